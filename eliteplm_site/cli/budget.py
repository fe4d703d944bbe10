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
    scales = list(parse_scales([scale]).values())
    low, high = scales[0] if scales else (1, 5)
    return default_basis(low, high)


def _names(systems: str) -> list[str]:
    is_count = systems.isascii() and systems.isdecimal() and len(systems) < 5
    if is_count:
        return [f"system-{number + 1}" for number in range(int(systems))]
    return parse_list(systems)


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
    output = brief.pop("output")
    criterion = brief.pop("criterion")
    chosen_format = brief.pop("kind")
    pilot = brief.pop("pilot")
    scale = brief.pop("scale")

    names = _names(systems)
    if dataset:
        names = system_names(systems, get_dataset(dataset))
    kind = choose_format(chosen_format, output)
    basis = _basis(pilot, criterion, scale)
    plot_suffix = plot_format(plot) if plot else None
    if name and not dataset:
        raise InputError("To create the study, give --dataset and the names of the --systems.")
    brief["available"] = _available_sources(dataset, names, brief)
    advice = advise(basis, systems=len(names or basis.means), **brief)
    if name and advice.falls_short:
        raise InputError(f"{' '.join(showing.shortfall(advice))} No study was created.")

    if kind == "json":
        write(json_text(showing.advice_json(advice)), output)
    else:
        write(FORMATS[kind].of_table(showing.advice_table(advice)), output)
    if plot_suffix:
        write(showing.draw_trade_off(advice, plot_suffix), plot)
    if name and dataset:
        design: dict[str, Any] = {**showing.design_keys(advice), "looks": advice.brief.looks}
        design["criterion"] = criterion or ""
        create_study(name=name, dataset=get_dataset(dataset), systems=names, draft=True, **design)
        tell(f"{name!r} is a draft with the recommended design.")


def _available_sources(dataset: str | None, systems: list[str], brief: dict[str, Any]) -> int | None:
    """The most sources that a recommendation may use, if there is a limit."""
    available: int | None = brief["available"]
    if dataset and systems:
        runs = finished_runs(get_dataset(dataset), systems)
        covered = len(draw_sample(runs, seed=0).keys)
        return min(covered, available or covered)
    has_goal = brief["difference"] or brief["budget"] or brief["funds"]
    if has_goal and not available:
        available = brief["sources"]
    return available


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
    kind = choose_format(given["kind"], given["output"])
    stored = get_study(study) if study else None
    overridden = {key: given[key] for key in rehearsal.KEYS if given[key] is not None}
    fields = rehearsal.design_keys(stored) | overridden
    criterion = fields.get("criterion", "")
    names = _names(given["systems"])
    sources = given["sources"] or None
    if stored:
        names = names or stored.systems
        sources = sources or stored.campaign.source_count

    raters: Raters
    if replay:
        file = InputFile.open(replay)
        criterion, ratings = read_replay(file, criterion, given["columns"], parse_list(given["systems"]))
        raters = Replayed(ratings)
        about = f"The ratings of {criterion} are drawn from the file, with replacement."
    else:
        scale = given["scale"] or rehearsal.scale_of(stored, criterion)
        basis = _basis(given["pilot"], criterion, scale)
        raters, about = rehearsal.synthetic(basis, names, given["raters"], given["difference"])

    outcomes = rehearsal.outcomes(raters, fields, sources=sources, seed=seed)
    first = next(outcomes)
    others = islice(outcomes, repeats - 1)
    summary = Summary.of(raters, chain([first], others))
    if given["ratings_file"]:
        write(first.as_csv(criterion or "quality"), given["ratings_file"])
    if kind == "json":
        write(json_text(summary.as_json() | {"notes": [about]}), given["output"])
    else:
        write(FORMATS[kind].of_table(summary.as_table(about)), given["output"])
