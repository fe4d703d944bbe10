"""`eliteplm study`."""

from urllib.parse import urlsplit

import click

from annotation.blind.models import Campaign
from annotation.studies.bundle import export_bundle, import_bundle
from annotation.studies.publishing import DEFAULT_SAMPLE, create_study
from annotation.studies.running import close_study, completion_of, get_study, invite, link_of, open_study
from eliteplm.errors import InputError
from eliteplm.readers import InputFile
from eliteplm.wording import count
from eliteplm_site.cli.console import POSITIVE, SEED, Group, dataset_option, output_option, tell, write
from eliteplm_site.serving import site_address
from generation.datasets import get_dataset

study = Group("study", help="Create a study, open or close it, and invite annotators.")


@study.command("create")
@click.argument("name")
@dataset_option
@click.option("--systems", required=True, metavar="A,B,gold", help="gold is the data set's references.")
@click.option("--sample", type=POSITIVE, default=DEFAULT_SAMPLE, metavar="N", help="Sources to draw.  [default: 500]")
@click.option("--ratings-per-item", type=int, default=3, metavar="N", show_default=True)
@click.option("--seed", type=SEED, default=0, metavar="N", help="Decides which sources are drawn.  [default: 0]")
@click.option("--draft", is_flag=True, help="Do not open it yet.")
def create(
    name: str, dataset_name: str, systems: str, sample: int, ratings_per_item: int, seed: int, draft: bool
) -> None:
    """Create and open a blinded study, with the task's rubric and the Turing question."""
    dataset = get_dataset(dataset_name)
    created = create_study(
        name=name,
        dataset=dataset,
        systems=split_names(systems, set(dataset.runs.values_list("system", flat=True))),
        sample=sample,
        ratings_per_item=ratings_per_item,
        seed=seed,
        draft=draft,
    )
    if absent := created.origins.filter(candidate=None).count():
        tell(f"Note: {count(absent, 'empty or failed output')} will get the lowest score instead of being shown.")
    if created.sources_uncovered:
        tell(f"Note: left out {count(created.sources_uncovered, 'source')} that only some of the systems cover.")
    sources, items = created.campaign.sources.count(), created.campaign.size
    click.echo(
        f"{created.name!r} is {'a draft' if draft else 'open'}: {count(sources, 'source')}, {count(items, 'item')}, "
        f"{count(completion_of(created).wanted, 'rating')} wanted."
    )


def split_names(text: str, known: set[str]) -> list[str]:
    """Split at commas, but not inside a known name that holds one."""
    parts, names = text.split(","), []
    while parts:
        size = next((n for n in range(len(parts), 1, -1) if ",".join(parts[:n]).strip() in known), 1)
        names.append(",".join(parts[:size]).strip())
        del parts[:size]
    return list(filter(None, names))


@study.command("open")
@click.argument("name")
def open_(name: str) -> None:
    """Let annotators rate."""
    open_study(get_study(name))
    click.echo(f"{name!r} is open.")


@study.command("close")
@click.argument("name")
def close(name: str) -> None:
    """Stop handing out items. Answers that arrive later are kept, but not counted."""
    close_study(get_study(name))
    click.echo(f"{name!r} is closed.")


@study.command("invite")
@click.argument("name")
@click.option("--count", "number", type=int, default=1, metavar="N", show_default=True)
@click.option("--base-url", metavar="URL", help="[default: ELITEPLM_BASE_URL, or where the server last ran]")
def invite_(name: str, number: int, base_url: str | None) -> None:
    """Print a personal link for each new annotator."""
    found, base_url = get_study(name), base_url or site_address()
    if urlsplit(base_url).scheme not in ("http", "https"):
        raise InputError(f"The base URL {base_url!r} must start with http:// or https://.")
    for participant in invite(found, count=number):
        click.echo(link_of(participant, base_url))
    if found.campaign.status != Campaign.Status.OPEN:
        tell(f"Note: the links work once you open the study. Its status is {found.campaign.status}.")


@study.command("export")
@click.argument("name")
@output_option
def export(name: str, output: str | None) -> None:
    """Write a bundle: the design, texts, pseudonymous ratings and scores, in one JSON file."""
    write(export_bundle(get_study(name)), output)


@study.command("import")
@click.argument("path", metavar="FILE")
@click.option("--name", default="", help="[default: the study's own]")
def import_(path: str, name: str) -> None:
    """Import a bundle, as a closed study that gives the same report."""
    click.echo(f"Imported {import_bundle(InputFile.open(path), name=name).name!r}.")
