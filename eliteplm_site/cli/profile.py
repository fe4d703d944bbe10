"""`eliteplm profile`."""

import click

from eliteplm.errors import InputError
from eliteplm.tables import to_xlsx
from eliteplm_site.cli.console import (
    Command,
    choose_format,
    format_option,
    output_option,
    plot_format,
    write,
)
from evaluation import profile as profiles
from reporting.exports.formats import FORMATS, json_text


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
