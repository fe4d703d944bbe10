"""`eliteplm metrics`."""

import click

from eliteplm.pairs import parse_list
from eliteplm.readers import InputFile, read_scores
from eliteplm.wording import count
from eliteplm_site.cli.console import Group, columns_option, dataset_option, queue_option, run_in_foreground, tell_notes
from generation.bertscoring import DEFAULT_MODEL, queue_bertscore
from generation.datasets import get_dataset
from generation.scoring import import_scores, output_keys

metrics = Group("metrics", help="Add BERTScore, or your own metric's scores.")


@metrics.command("import")
@click.argument("path", metavar="FILE")
@dataset_option
@click.option("--system", metavar="NAME", help="Needed unless the file has a system column.")
@click.option("--metrics", "names", default="", metavar="A,B", help="[default: every other column of numbers]")
@click.option("--replace", is_flag=True, help="Replace stored values that differ.")
@columns_option
def metrics_import(
    path: str, dataset_name: str, system: str | None, names: str, replace: bool, columns: dict[str, str]
) -> None:
    """Import a table with the columns id and system, and either one for each metric, or metric and value."""
    dataset, file = get_dataset(dataset_name), InputFile.open(path)
    values = read_scores(file, outputs=output_keys(dataset), system=system, metrics=parse_list(names), columns=columns)
    changed = import_scores(dataset=dataset, values=values, replace=replace)
    tell_notes(file)
    click.echo(f"Imported {count(changed, 'score')}." if changed else "These scores are already imported.")


@metrics.command("bertscore")
@dataset_option
@click.option("--model", default=DEFAULT_MODEL, show_default=True, metavar="ID")
@click.option("--layer", type=int, metavar="N", help="[default: the usual one for the model]")
@queue_option
def bertscore(dataset_name: str, model: str, layer: int | None, queue: bool) -> None:
    """Compute BERTScore for every system of a data set."""
    job = queue_bertscore(get_dataset(dataset_name), model=model, layer=layer, foreground=not queue)
    if not queue:
        run_in_foreground(job, "BERTScore")
    click.echo("Queued BERTScore." if queue else "BERTScore is stored. `eliteplm score` and reports now show it.")
