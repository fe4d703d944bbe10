"""`eliteplm score` and `eliteplm report`."""

from collections.abc import Iterable
from pathlib import Path

import click

from annotation.studies.running import get_study
from eliteplm.errors import InputError
from eliteplm.tables import to_csv, to_latex, to_markdown, to_text
from eliteplm_site.cli.console import Command, dataset_option, output_option, tell, write
from generation.datasets import get_dataset
from generation.models import Run
from generation.score_table import dataset_scores
from generation.scoring import score_run
from reporting.formats import FORMATS, json_text
from reporting.report import build_report

_TABLE_FORMATS = {"table": to_text, "csv": to_csv, "latex": to_latex, "markdown": to_markdown}


def _format(chosen: str | None, output: str | None, offered: Iterable[str]) -> str:
    """The format that was asked for, or else the one that the file's suffix suggests."""
    suffix = Path(output or "").suffix.lower()
    return chosen or next((name for name in offered if suffix == f".{FORMATS[name].suffix}"), "table")


@click.command(cls=Command)
@dataset_option
@click.option("--format", "kind", type=click.Choice([*_TABLE_FORMATS, "json"]), help="[default: table]")
@output_option
def score(dataset_name: str, kind: str | None, output: str | None) -> None:
    """Show each system's automatic scores over all of its outputs."""
    dataset = get_dataset(dataset_name)
    for run in dataset.runs.exclude(kind=Run.Kind.REFERENCE):
        score_run(run)
    scores = dataset_scores(dataset)
    if not scores.scores:
        raise InputError(f"{dataset.name!r} has no outputs to score yet. Generate or import some first.")
    kind = _format(kind, output, [*_TABLE_FORMATS, "json"])
    write(json_text(scores.as_json()) if kind == "json" else _TABLE_FORMATS[kind](scores.as_table()), output)
    if kind in ("json", "csv"):
        for note in scores.notes:
            tell(f"Note: {note}")


@click.command(cls=Command)
@click.argument("name")
@click.option("--format", "kind", type=click.Choice(list(FORMATS)), help="[default: by --output's suffix, or table]")
@output_option
def report(name: str, kind: str | None, output: str | None) -> None:
    """Report a study's human and automatic scores."""
    study = get_study(name)
    for run in Run.objects.filter(dataset=study.dataset, system__in=study.systems):
        score_run(run)
    write(FORMATS[_format(kind, output, FORMATS)].write(build_report(study)), output)
