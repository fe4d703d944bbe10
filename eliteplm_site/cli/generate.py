"""`eliteplm generate`."""

import click

from eliteplm.decoding import parse_settings
from eliteplm_site.cli.console import POSITIVE, SEED, Command, dataset_option, pairs_option, run_in_foreground
from generation.datasets import get_dataset
from generation.outputs import tally
from generation.runs import RunRequest, launch_run


@click.command(cls=Command)
@dataset_option
@click.option("--model", required=True, metavar="ID", help="A Hugging Face hub name, or a folder.")
@click.option("--system", required=True, metavar="NAME", help="What reports call these texts.")
@click.option("--limit", type=POSITIVE, metavar="N", help="Only the first N examples.")
@click.option("--seed", type=SEED, default=0, metavar="N", help="For sampling.  [default: 0]")
@click.option("--engine", default="auto", metavar="auto|transformers")
@pairs_option("--set", "settings", "KEY=VALUE", "A decoding setting, by transformers' name, such as num_beams=4.")
@click.option(
    "--prompt", default="", metavar="TEMPLATE", help="Replaces the default. It may use {source} and {answer}."
)
@click.option("--queue", is_flag=True, help="Leave the work to the worker of `eliteplm serve`.")
def generate(
    dataset_name: str,
    model: str,
    system: str,
    limit: int | None,
    seed: int,
    engine: str,
    settings: dict[str, str],
    prompt: str,
    queue: bool,
) -> None:
    """Have a model write a text for each source, and score the texts.

    The same arguments again resume the run, and a larger --limit extends it.
    """
    request = RunRequest(model, parse_settings(settings), prompt, seed, engine)
    run = launch_run(
        dataset=get_dataset(dataset_name), system=system, request=request, limit=limit, foreground=not queue
    )
    if queue:
        click.echo(f"Queued {run}.")
    else:
        run_in_foreground(run.job, run.system)
        click.echo(f"{run}: {tally([run])[run.pk]}.")
