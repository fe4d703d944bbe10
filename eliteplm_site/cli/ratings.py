"""`eliteplm ratings`."""

import click

from annotation.studies.exporting import export_ratings
from annotation.studies.importing import describe_ratings, import_ratings, known_scales
from annotation.studies.running import get_study
from eliteplm.pairs import parse_list
from eliteplm.readers import InputFile, read_ratings
from eliteplm.readers.ratings import parse_scales
from eliteplm_site.cli.console import Group, columns_option, output_option, tell_notes, write
from generation.datasets import get_dataset

ratings = Group("ratings", help="Import ratings collected elsewhere, or export a study's.")


@ratings.command("import")
@click.argument("path", metavar="FILE")
@click.option("--study", "name", required=True, metavar="NAME", help="It is made, closed, if need be.")
@click.option("--dataset", metavar="NAME", help="Join the ratings to this data set's outputs, for texts and metrics.")
@click.option("--criteria", default="", metavar="A,B", help="[default: every other column of numbers]")
@click.option(
    "--scale", "scales", multiple=True, metavar="[CRITERION=]LOW-HIGH", help="[default: guessed from the values]"
)
@click.option("--gold", default="", metavar="SYSTEM", help="The file's name for people's texts, if it is not gold.")
@columns_option
def ratings_import(
    path: str,
    name: str,
    dataset: str | None,
    criteria: str,
    scales: tuple[str, ...],
    gold: str,
    columns: dict[str, str],
) -> None:
    """Import a table of item, system and rater, with a column for each criterion, or criterion and value.

    --column naturalness=HEADER also names a criterion. A turing column holds human or machine.
    """
    file, joined = InputFile.open(path), get_dataset(dataset) if dataset else None
    read = read_ratings(
        file,
        columns=columns,
        criteria=parse_list(criteria),
        scales=parse_scales(scales),
        known_scales=known_scales(name),
        gold=gold,
    )
    study, added = import_ratings(name=name, ratings=read, dataset=joined)
    tell_notes(file)
    click.echo(describe_ratings(study, read, added))


@ratings.command("export")
@click.argument("name")
@click.option("--all", "uncounted", is_flag=True, help="Add the ratings that enter no mean, with their status.")
@output_option
def ratings_export(name: str, uncounted: bool, output: str | None) -> None:
    """Write a study's ratings as CSV."""
    write(export_ratings(get_study(name), uncounted=uncounted), output)
