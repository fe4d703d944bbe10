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
        image = profiles.draw(found, plot, plot_format(output))
        write(image, output)
        return
    kind = choose_format(kind, output)
    if table:
        _, make_table = profiles.TABLES[table]
        write(FORMATS[kind].of_table(make_table(found)), output)
    else:
        write(_all_tables(found, kind), output)


def _all_tables(found: profiles.Profile, kind: str) -> str | bytes:
    if kind == "json":
        return json_text(profiles.as_json(found))
    form = FORMATS[kind]
    if kind in ("csv", "html"):
        raise InputError(f"{form.label} holds one table. Choose it with --table.")
    tables = {}
    for title, make_table in profiles.TABLES.values():
        table = make_table(found)
        if table.rows:
            tables[title] = table
    if kind == "xlsx":
        return to_xlsx(tables)
    return "\n".join(str(form.of_table(table)) for table in tables.values())
