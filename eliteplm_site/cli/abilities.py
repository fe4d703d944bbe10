"""`eliteplm evaluate`, `eliteplm tasks` and `eliteplm profile`."""

from pathlib import Path, PurePath
from typing import Any

import click
import yaml

from eliteplm.abilities import built_in_tasks
from eliteplm.abilities.finding import Place
from eliteplm.abilities.spec import ABILITIES
from eliteplm.abilities.trial import FINE_TUNE, MODES
from eliteplm.arguments import parse_list
from eliteplm.errors import InputError
from eliteplm.readers import InputFile
from eliteplm.tables import Column, Row, Table, to_text, to_xlsx
from eliteplm.wording import count
from eliteplm_site.cli.console import (
    POSITIVE,
    Command,
    Group,
    choose_format,
    format_option,
    output_option,
    plot_format,
    queue_option,
    run_in_foreground,
    tell,
    write,
)
from evaluation import importing, results
from evaluation import profile as profiles
from evaluation.launching import Suite, check_models, delete_evaluation, launch_suite, parse_sizes, parse_sources
from evaluation.models import Evaluation, TaskData
from reporting.exports.formats import FORMATS, json_text
from workbench.log import delete_and_record

_data = click.option("--data", metavar="PATH", help="The task's test file, or a folder or zip that holds its files.")
_train = click.option("--train", metavar="PATH", help="Its training file, if that is not beside the test file.")
_hub = click.option("--hub", is_flag=True, help="Take the data from the Hugging Face hub.")


def _read(names: list[str], data: str | None, train: str | None, *, hub: bool, training: bool) -> list[importing.Found]:
    if hub == bool(data):
        raise InputError("Give --data or --hub, and not both.")
    if train and (len(names) > 1 or names[0] in importing.GROUPS):
        raise InputError("--train goes with one task.")
    file, extra, found = InputFile.open(data) if data else None, InputFile.open(train) if train else None, []
    for name in names:
        if name not in importing.GROUPS:
            is_file = name.endswith((".yaml", ".yml"))
            spec = importing.own_spec(InputFile.open(name)) if is_file else importing.get_spec(name)
            if file and len(names) > 1 and not Place(file).matching(spec.test):
                raise file.error(
                    f"it holds no file like {' or '.join(spec.test) or spec.name}. Import that task alone."
                )
            found.append(importing.read_task(spec, file, extra, training=training))
        elif file:
            found += importing.read_group(name, file, training=training)
        else:
            specs = [each for each in built_in_tasks().values() if each.hub and name in ("all", each.ability)]
            found += [importing.read_task(each, None, training=training) for each in specs]
    for note in (note for each in (file, extra) if each for note in each.notes):
        tell(f"Note: {note}")
    return found


@click.command(cls=Command)
@click.argument("task")
@_data
@_train
@_hub
@click.option("--model", "models", required=True, multiple=True, metavar="ID", help="A hub name or a folder.")
@click.option("--system", "systems", multiple=True, metavar="NAME", help="What tables call each model.")
@click.option(
    "--mode", type=click.Choice(MODES), default="auto", help="auto uses a tuned model's head, or else a prompt."
)
@click.option("--limit", type=POSITIVE, metavar="N", help="Only the first N test cases.")
@click.option("--vocabulary", metavar="FILE", help="Rank only these words, one on each line.")
@click.option("--common-vocabulary", is_flag=True, help="Rank only the words that all the models know.")
@click.option("--labels", default="", metavar="A,B", help="A tuned model's labels, in its own order.")
@click.option("--train-sizes", default="", metavar="16,64", help="Fine-tune on so many cases, for a few-shot curve.")
@click.option("--seeds", type=click.IntRange(1, 100), default=1, metavar="N", help="Repeat each training N times.")
@click.option(
    "--after", default="", metavar="A,B+C", help="Transfer: first train on the task A, or on B and C at once."
)
@click.option("--floor", is_flag=True, help="Add a frozen, untrained encoder.")
@click.option("--epochs", type=int, metavar="N", help="[default: 3, or enough to fine-tune for 100 steps]")
@click.option("--learning-rate", type=float, help="[default: 0.00003, or 0.0003 for T5]")
@click.option("--batch-size", type=int, metavar="N", help="[default: 16]")
@click.option("--max-tokens", type=int, metavar="N", help="For a model with a head.  [default: 384]")
@click.option("--seed", type=int, metavar="N", help="The first seed.  [default: 0]")
@click.option("--predictions", metavar="FILE", help="Also write each prediction, as JSON Lines.")
@queue_option
@format_option
@output_option
def evaluate(task: str, models: tuple[str, ...], systems: tuple[str, ...], **options: Any) -> None:
    """Have models take TASK: a name from `eliteplm tasks list`, a spec in YAML, an ability, "all", or several of these
    with commas. Without --data or --hub, its data must have been imported.

    The same arguments again resume, or show the stored result.
    """
    kind, output, queue, predictions = (options.pop(key) for key in ("kind", "output", "queue", "predictions"))
    kind = choose_format(kind, output)
    if systems and len(systems) != len(models):
        raise InputError("Give one --system for each --model, or none.")
    names = systems or [PurePath(Path(each).resolve() if Path(each).is_dir() else each).name for each in models]
    named = list(zip(names, models, strict=True))
    if not queue:
        check_models(named)
    before = list(TaskData.objects.values_list("pk", flat=True))
    try:
        evaluations = launch_suite(_suite(task, named, **options), foreground=not queue)
    except InputError:
        if options["data"] or options["hub"]:
            TaskData.objects.exclude(pk__in=before).filter(evaluations=None).delete()
        raise
    if queue:
        click.echo(f"Queued {count(sum(not each.is_finished for each in evaluations), 'evaluation')}.")
        return
    for each in evaluations:
        if not each.is_finished:
            run_in_foreground(each.job, f"{each} ({each.how})", unit="steps")
            each.refresh_from_db()
    if predictions:
        write((line for each in evaluations for line in results.export_predictions(each)), predictions)
    if kind != "json":
        write(FORMATS[kind].of_table(results.score_table(evaluations, parts=len(evaluations) == 1)), output)
        return
    found = list(map(results.as_json, evaluations))
    write(json_text(found[0] if len(found) == 1 else {"evaluations": found}), output)


def _suite(
    task: str, systems: list[tuple[str, str]], *, data: str | None, train: str | None, hub: bool, **options: Any
) -> Suite:
    sizes, sources = parse_sizes(options.pop("train_sizes")), parse_sources(options.pop("after"))
    seeds, floor, common = (options.pop(key) for key in ("seeds", "floor", "common_vocabulary"))
    words = options["vocabulary"] and InputFile.open(options["vocabulary"])
    if not (names := parse_list(task)):
        raise InputError("Name a task.")
    if data or hub or train:
        training = options["mode"] == FINE_TUNE or bool(sizes or sources or floor)
        found, folder = _read(names, data, train, hub=hub, training=training), data and Place(InputFile.open(data))
        # A source comes from the same place as the targets if it is there, and is otherwise one that is stored.
        wanted = {name for source in sources for name in source} - {each.spec.name for each in found}
        specs = [each for each in built_in_tasks().values() if each.name in wanted]
        earlier = [each.name for each in specs if (folder.matching(each.test) if folder else each.hub)]
        stored = list(
            map(importing.store, found + (_read(earlier, data, None, hub=hub, training=True) if earlier else []))
        )
        targets, named = stored[: len(found)], {each.spec.name: each.name for each in stored}
        sources = [[named.get(name, name) for name in source] for source in sources]
    else:
        targets = importing.stored_data(names)
    options |= {"labels": parse_list(options["labels"]), "vocabulary": words and importing.store_words(words)}
    return Suite(targets, systems, options, sizes, seeds, sources, floor, common)


tasks = Group("tasks", help="List, show, import or delete the tasks of `eliteplm evaluate`.")


@tasks.command("list")
def list_() -> None:
    """The built-in tasks and your own, with the cases that are stored."""
    stored = {each.name: each for each in TaskData.objects.all()}
    rows = [
        Row(
            name,
            {"ability": spec.ability, "kind": spec.kind, "files": spec.test[0] if spec.test else ""}
            | ({"test": stored[name].size, "train": stored[name].train_size} if name in stored else {}),
        )
        for name, spec in (built_in_tasks() | {name: each.spec for name, each in stored.items()}).items()
    ]
    columns = [Column(key, key.capitalize()) for key in ("ability", "kind", "files", "test", "train")]
    write(
        to_text(
            Table(
                f"An ability stands for all its tasks: {', '.join(ABILITIES)}.", Column("task", "Task"), columns, rows
            )
        )
    )


@tasks.command("show")
@click.argument("name")
def show(name: str) -> None:
    """A task's spec, to start one of your own from."""
    spec = importing.get_spec(name).model_dump(mode="json", exclude_defaults=True)
    write(yaml.safe_dump(spec, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120))


@tasks.command("import")
@click.argument("task")
@_data
@_train
@_hub
def import_(task: str, data: str | None, train: str | None, hub: bool) -> None:
    """Store the data of TASK, which is as for `eliteplm evaluate`, so that the admin offers it."""
    for each in _read(parse_list(task) or [""], data, train, hub=hub, training=True):
        click.echo(f"{importing.describe(importing.store(each))}.")


@tasks.command("delete")
@click.argument("name")
@click.option("--with-evaluations", is_flag=True, help="Delete the evaluations on it too.")
def delete(name: str, with_evaluations: bool) -> None:
    """Delete a task's stored data."""
    data = importing.get_data(name)
    if (evaluations := list(Evaluation.objects.filter(data=data))) and not with_evaluations:
        raise InputError(
            f"{name} has {count(len(evaluations), 'evaluation')}. Add --with-evaluations to delete them too."
        )
    for each in evaluations:
        delete_evaluation(each)
    delete_and_record(data)
    click.echo(f"Deleted {name}.")


@click.command(cls=Command)
@click.option("--system", "systems", multiple=True, metavar="NAME", help="[default: every evaluated model]")
@click.option("--table", type=click.Choice(list(profiles.TABLES)), help="[default: all that have rows]")
@click.option("--plot", type=click.Choice(profiles.PLOTS), help="Draw this instead, to an SVG or PDF --output.")
@format_option
@output_option
def profile(
    systems: tuple[str, ...], table: str | None, plot: str | None, kind: str | None, output: str | None
) -> None:
    """Set evaluated models side by side on all four abilities."""
    found = profiles.Profile(systems)
    if not found.results:
        raise InputError("No model has been evaluated yet. Start with `eliteplm evaluate`.")
    if plot:
        return write(profiles.draw(found, plot, plot_format(output)), output)
    form = FORMATS[kind := choose_format(kind, output)]
    if table:
        return write(form.of_table(profiles.TABLES[table][1](found)), output)
    if kind == "json":
        return write(json_text(profiles.as_json(found)), output)
    if kind in ("csv", "html"):
        raise InputError(f"{form.label} holds one table. Choose it with --table.")
    tables = {title: own for title, make in profiles.TABLES.values() if (own := make(found)).rows}
    return write(
        to_xlsx(tables) if kind == "xlsx" else "\n".join(str(form.of_table(own)) for own in tables.values()), output
    )
