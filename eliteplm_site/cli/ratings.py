"""`eliteplm ratings`."""

import click

from annotation.studies.exporting import export_ratings
from annotation.studies.running import get_study
from eliteplm_site.cli.console import Group, output_option, write

ratings = Group("ratings", help="Export a study's ratings.")


@ratings.command("export")
@click.argument("name")
@click.option("--all", "uncounted", is_flag=True, help="Add the ratings that enter no mean, with their status.")
@output_option
def ratings_export(name: str, uncounted: bool, output: str | None) -> None:
    """Write a study's ratings as CSV."""
    write(export_ratings(get_study(name), uncounted=uncounted), output)
