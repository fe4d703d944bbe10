"""`eliteplm study plan` and `eliteplm study simulate`."""

from collections.abc import Callable
from itertools import chain, islice
from typing import Any

import click

from annotation.studies.adaptive import rehearsal
from annotation.studies.adaptive.planner import Basis, advise, default_basis, pilot_basis
from annotation.studies.design.publication import create_study
from annotation.studies.design.sample import draw_sample, finished_runs
from annotation.studies.status import get_study
from eliteplm.arguments import parse_list
from eliteplm.budget import showing
from eliteplm.budget.allocation import FIND_BEST, UNIFORM
from eliteplm.budget.raters import Raters, Replayed, read_replay
from eliteplm.budget.rehearsal import Summary
from eliteplm.errors import InputError
from eliteplm.readers import InputFile
from eliteplm.readers.scales import parse_scales
from eliteplm_site.cli.console import (
    POSITIVE,
    SEED,
    Command,
    choose_format,
    format_option,
    output_option,
    pairs_option,
    plot_format,
    system_names,
    tell,
    write,
)
from generation.datasets.examples import get_dataset
from reporting.exports.formats import FORMATS, json_text

Function = Callable[..., None]


def _together(*options: Callable[[Function], Function]) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


_size_options = _together(
    click.option("--ratings-per-item", type=int, metavar="N", help="[default: 3]"),
    click.option("--overlap-percent", type=int, metavar="N", help="So many of the sources are rated at least twice."),
    click.option("--budget", type=int, metavar="N", help="The most ratings to spend. A real study needs find-best."),
    click.option("--looks", type=int, metavar="N", help="Planned early looks, which may stop the study."),
    click.option("--criterion", metavar="NAME", help="The question that decides.  [default: the last scale]"),
)
spending_options = _together(
    click.option("--design", "allocation", type=click.Choice([UNIFORM, FIND_BEST]), help="[default: uniform]"),
    _size_options,
)
_crowd_options = _together(
    click.option("--systems", default="", metavar="N|A,B", help="How many systems, or their names."),
    click.option("--sources", type=int, metavar="N", help="How many sources to draw."),
    click.option("--raters", type=click.IntRange(1, 10**5), default=30, metavar="N", show_default=True),
    click.option("--pilot", metavar="STUDY", help="Take the variances from this study.  [default: those of a crowd]"),
    click.option("--scale", default="", metavar="LOW-HIGH", help="Without a pilot.  [default: the study's, or 1-5]"),
)


def _basis(pilot: str | None, criterion: str | None, scale: str) -> Basis:
    if pilot:
        return pilot_basis(get_study(pilot), criterion or "")
    return default_basis(*next(iter(parse_scales([scale]).values()), (1, 5)))


def _names(systems: str) -> list[str]:
    is_count = systems.isascii() and systems.isdecimal() and len(systems) < 5
    return [f"system-{number + 1}" for number in range(int(systems))] if is_count else parse_list(systems)


@click.command(cls=Command)
@_crowd_options
@_size_options
@click.option("--difference", type=float, help="The difference to detect, in points.")
@click.option("--funds", type=float, help="The most money to spend.")
@click.option("--pay", type=float, help="For an hour's work.  [default: 15]")
@click.option("--seconds", type=float, help="For one rating.  [default: the pilot's median, or 45]")
@click.option("--power", type=float, metavar="PERCENT", help="[default: 80]")
@click.option("--available", type=int, metavar="N", help="The most sources that there are.")
@click.option("--dataset", metavar="NAME", help="Take that number from the systems' outputs on this data set.")
@click.option("--create", "name", metavar="NAME", help="Make a draft study with the recommended design.")
@click.option("--plot-file", "plot", metavar="FILE", help="Draw the trade-off, as SVG or PDF.")
@format_option
@output_option
def plan(systems: str, dataset: str | None, name: str | None, plot: str | None, **brief: Any) -> None:
    """Say what a design can detect and what it costs, or which design detects a difference most cheaply.

    Give --systems, and one or more of --sources, --difference, --budget and --funds.
    """
    output, criterion, names = brief.pop("output"), brief.pop("criterion"), _names(systems)
    names = system_names(systems, get_dataset(dataset)) if dataset else names
    kind, basis = choose_format(brief.pop("kind"), output), _basis(brief.pop("pilot"), criterion, brief.pop("scale"))
    image = plot and plot_format(plot)
    if name and not dataset:
        raise InputError("To create the study, give --dataset and the names of the --systems.")
    if dataset and names:
        covered = len(draw_sample(finished_runs(get_dataset(dataset), names), seed=0).keys)
        brief["available"] = min(covered, brief["available"] or covered)
    elif any(brief[key] for key in ("difference", "budget", "funds")):
        brief["available"] = brief["available"] or brief["sources"]
    advice = advise(basis, systems=len(names or basis.means), **brief)
    if name and advice.falls_short:
        raise InputError(f"{' '.join(showing.shortfall(advice))} No study was created.")
    shown = json_text(showing.advice_json(advice))
    write(shown if kind == "json" else FORMATS[kind].of_table(showing.advice_table(advice)), output)
    if image:
        write(showing.draw_trade_off(advice, image), plot)
    if name and dataset:
        design: dict[str, Any] = {**showing.design_keys(advice), "looks": advice.brief.looks}
        design["criterion"] = criterion or ""
        create_study(name=name, dataset=get_dataset(dataset), systems=names, draft=True, **design)
        tell(f"{name!r} is a draft with the recommended design.")


@click.command(cls=Command)
@click.argument("study", required=False)
@click.option("--replay", metavar="RATINGS_FILE", help="Draw from these ratings, in place of synthetic raters.")
@pairs_option("--column", "columns", "FIELD=HEADER", "As for `eliteplm ratings import`.")
@spending_options
@_crowd_options
@click.option("--difference", type=float, help="How far the first system leads.  [default: a 16th of the scale]")
@click.option("--repeats", type=POSITIVE, default=200, metavar="N", show_default=True)
@click.option("--seed", type=SEED, default=0, metavar="N", show_default=True)
@click.option("--ratings", "ratings_file", metavar="FILE", help="Write one repeat's ratings, marked as simulated.")
@format_option
@output_option
def simulate(study: str | None, replay: str | None, repeats: int, seed: int, **given: Any) -> None:
    """Rehearse a design, or that of STUDY, on simulated raters. Nothing is stored."""
    kind, stored = choose_format(given["kind"], given["output"]), get_study(study) if study else None
    fields = rehearsal.design_keys(stored) | {key: given[key] for key in rehearsal.KEYS if given[key] is not None}
    criterion, names = fields.get("criterion", ""), _names(given["systems"]) or (stored.systems if stored else [])
    raters: Raters
    if replay:
        file = InputFile.open(replay)
        criterion, ratings = read_replay(file, criterion, given["columns"], parse_list(given["systems"]))
        raters, about = Replayed(ratings), f"The ratings of {criterion} are drawn from the file, with replacement."
    else:
        basis = _basis(given["pilot"], criterion, given["scale"] or rehearsal.scale_of(stored, criterion))
        raters, about = rehearsal.synthetic(basis, names, given["raters"], given["difference"])
    sources = given["sources"] or (stored.campaign.source_count if stored else None)
    outcomes = rehearsal.outcomes(raters, fields, sources=sources, seed=seed)
    first = next(outcomes)
    summary = Summary.of(raters, chain([first], islice(outcomes, repeats - 1)))
    if given["ratings_file"]:
        write(first.as_csv(criterion or "quality"), given["ratings_file"])
    shown = (
        json_text(summary.as_json() | {"notes": [about]})
        if kind == "json"
        else FORMATS[kind].of_table(summary.as_table(about))
    )
    write(shown, given["output"])
