"""`eliteplm dataset` and `eliteplm outputs`."""

import click

from eliteplm.readers import InputFile, read_examples, read_outputs
from eliteplm.tasks import TASKS
from eliteplm.wording import count
from eliteplm_site.cli.console import Group, columns_option, dataset_option, output_option, tell_notes, write
from generation.datasets import export_dataset, get_dataset, import_dataset
from generation.outputs import describe_import, example_keys, export_outputs, import_outputs
from generation.scoring import score_run

dataset = Group("dataset", help="Import or export a data set.")
outputs = Group("outputs", help="Import or export systems' outputs.")


@dataset.command("import")
@click.argument("path")
@click.option("--name", required=True, help="What to call the data set.")
@click.option("--task", required=True, type=click.Choice(list(TASKS)))
@click.option("--references", metavar="FILE", help="For plain text: the reference for each line of PATH.")
@click.option("--note", default="", help="Where the texts come from. Reports repeat it.")
@columns_option
def dataset_import(path: str, name: str, task: str, references: str | None, note: str, columns: dict[str, str]) -> None:
    """Import CSV, JSON Lines, SQuAD JSON or plain text. The fields are id, source, reference and answer."""
    file, second = InputFile.open(path), InputFile.open(references) if references else None
    examples = read_examples(file, task=task, references=second, columns=columns)
    stored, created = import_dataset(name=name, task=task, examples=examples, note=note)
    tell_notes(file, second)
    size = count(stored.size, "example")
    click.echo(
        f"Imported {size} as {stored.name!r}."
        if created
        else f"{stored.name!r} is already imported, with the same {size}."
    )


@dataset.command("export")
@click.argument("name")
@output_option
def dataset_export(name: str, output: str | None) -> None:
    """Write a data set as JSON Lines."""
    write(export_dataset(get_dataset(name)), output)


@outputs.command("import")
@click.argument("path", metavar="FILE")
@dataset_option
@click.option("--system", metavar="NAME", help="Needed unless the file has a system column.")
@columns_option
def outputs_import(path: str, dataset_name: str, system: str | None, columns: dict[str, str]) -> None:
    """Import and score texts written elsewhere. The fields are id, system and text."""
    target, file = get_dataset(dataset_name), InputFile.open(path)
    records = read_outputs(file, ids=example_keys(target), system=system, columns=columns)
    imported = import_outputs(dataset=target, records=records)
    tell_notes(file)
    for run, added in imported:
        score_run(run)
        click.echo(describe_import(run, added))


@outputs.command("export")
@dataset_option
@click.option("--system", metavar="NAME", help="[default: every system but gold]")
@output_option
def outputs_export(dataset_name: str, system: str | None, output: str | None) -> None:
    """Write outputs as JSON Lines."""
    write(export_outputs(get_dataset(dataset_name), system), output)
