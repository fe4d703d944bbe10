"""`eliteplm evaluate`."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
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
from evaluation.models import Evaluation, TaskData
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
    output = options.pop("output")
    queue = options.pop("queue")
    predictions = options.pop("predictions")
    kind = choose_format(options.pop("kind"), output)
    if systems and len(systems) != len(models):
        raise InputError("Give one --system for each --model, or none.")
    names = systems or [_system_name(model) for model in models]
    named = list(zip(names, models, strict=True))
    if not queue:
        check_models(named)
    evaluations = _launch(task, named, options, foreground=not queue)
    if queue:
        waiting = sum(not each.is_finished for each in evaluations)
        click.echo(f"Queued {count(waiting, 'evaluation')}.")
        return
    for each in evaluations:
        if not each.is_finished:
            run_in_foreground(each.job, f"{each} ({each.how})", unit="steps")
            each.refresh_from_db()
    if predictions:
        write(_prediction_lines(evaluations), predictions)
    write(_scores(evaluations, kind), output)


def _system_name(model: str) -> str:
    path = Path(model)
    if path.is_dir():
        return path.resolve().name
    return path.name


def _prediction_lines(evaluations: list[Evaluation]) -> Iterator[str]:
    for evaluation in evaluations:
        yield from results.export_predictions(evaluation)


def _scores(evaluations: list[Evaluation], kind: str) -> str | bytes:
    is_single = len(evaluations) == 1
    if kind != "json":
        table = results.score_table(evaluations, parts=is_single)
        return FORMATS[kind].of_table(table)
    documents = [results.as_json(each) for each in evaluations]
    if is_single:
        return json_text(documents[0])
    return json_text({"evaluations": documents})


def _launch(
    task: str, systems: list[tuple[str, str]], options: dict[str, Any], *, foreground: bool
) -> list[Evaluation]:
    """A suite that is refused leaves none of the data behind that was imported for it."""
    stored_before = list(TaskData.objects.values_list("pk", flat=True))
    try:
        suite = _suite(task, systems, **options)
        return launch_suite(suite, foreground=foreground)
    except InputError:
        if options["data"] or options["hub"]:
            TaskData.objects.exclude(pk__in=stored_before).filter(evaluations=None).delete()
        raise


def _suite(
    task: str, systems: list[tuple[str, str]], *, data: str | None, train: str | None, hub: bool, **options: Any
) -> Suite:
    sizes = parse_sizes(options.pop("train_sizes"))
    sources = parse_sources(options.pop("after"))
    seeds = options.pop("seeds")
    floor = options.pop("floor")
    common_vocabulary = options.pop("common_vocabulary")
    words = InputFile.open(options["vocabulary"]) if options["vocabulary"] else None
    names = parse_list(task)
    if not names:
        raise InputError("Name a task.")
    if data or hub or train:
        training = options["mode"] == FINE_TUNE or bool(sizes or sources or floor)
        found_targets = read_tasks(names, data, train, hub=hub, training=training)
        found_sources = _read_sources(sources, found_targets, data, hub=hub)
        targets = [importing.store(each) for each in found_targets]
        stored_sources = [importing.store(each) for each in found_sources]
        sources = _by_stored_names(sources, targets + stored_sources)
    else:
        targets = importing.stored_data(names)
    options["labels"] = parse_list(options["labels"])
    if words:
        options["vocabulary"] = importing.store_words(words)
    return Suite(targets, systems, options, sizes, seeds, sources, floor, common_vocabulary)


def _read_sources(
    sources: list[list[str]], targets: list[importing.Found], data: str | None, *, hub: bool
) -> list[importing.Found]:
    """A source comes from the same place as the targets if it is there, and is otherwise one that is stored."""
    place = Place(InputFile.open(data)) if data else None
    wanted = set(chain.from_iterable(sources)) - {each.spec.name for each in targets}
    names = []
    for spec in built_in_tasks().values():
        if spec.name not in wanted:
            continue
        is_there = place.matching(spec.test) if place else spec.hub
        if is_there:
            names.append(spec.name)
    if not names:
        return []
    return read_tasks(names, data, None, hub=hub, training=True)


def _by_stored_names(sources: list[list[str]], stored: list[TaskData]) -> list[list[str]]:
    """A task's data may be stored under another name than the task's own."""
    stored_names = {each.spec.name: each.name for each in stored}
    renamed = []
    for source in sources:
        renamed.append([stored_names.get(name, name) for name in source])
    return renamed
