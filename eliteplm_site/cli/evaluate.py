"""`eliteplm evaluate`."""

from pathlib import Path, PurePath
from typing import Any

import click

from eliteplm.abilities import built_in_tasks
from eliteplm.abilities.finding import Place
from eliteplm.abilities.trial import FINE_TUNE, MODES
from eliteplm.arguments import parse_list
from eliteplm.errors import InputError
from eliteplm.readers import InputFile
from eliteplm.wording import count
from eliteplm_site.cli.console import (
    POSITIVE,
    Command,
    choose_format,
    format_option,
    output_option,
    queue_option,
    run_in_foreground,
    write,
)
from eliteplm_site.cli.task_data import data_option, hub_option, read_tasks, train_option
from evaluation import importing, results
from evaluation.launching import Suite, check_models, launch_suite, parse_sizes, parse_sources
from evaluation.models import TaskData
from reporting.exports.formats import FORMATS, json_text


@click.command(cls=Command)
@click.argument("task")
@data_option
@train_option
@hub_option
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
        found, folder = read_tasks(names, data, train, hub=hub, training=training), data and Place(InputFile.open(data))
        # A source comes from the same place as the targets if it is there, and is otherwise one that is stored.
        wanted = {name for source in sources for name in source} - {each.spec.name for each in found}
        specs = [each for each in built_in_tasks().values() if each.name in wanted]
        earlier = [each.name for each in specs if (folder.matching(each.test) if folder else each.hub)]
        stored = list(
            map(importing.store, found + (read_tasks(earlier, data, None, hub=hub, training=True) if earlier else []))
        )
        targets, named = stored[: len(found)], {each.spec.name: each.name for each in stored}
        sources = [[named.get(name, name) for name in source] for source in sources]
    else:
        targets = importing.stored_data(names)
    options |= {"labels": parse_list(options["labels"]), "vocabulary": words and importing.store_words(words)}
    return Suite(targets, systems, options, sizes, seeds, sources, floor, common)
