"""`eliteplm study plan` and `eliteplm study simulate`."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import click

from annotation.studies.planning import Basis, advise, default_basis, pilot_basis
from annotation.studies.publishing import create_study, design_of
from annotation.studies.running import get_study
from annotation.studies.sampling import draw_sample, finished_runs
from eliteplm.budget import showing
from eliteplm.budget.advice import MOST_SOURCES
from eliteplm.budget.allocation import FIND_BEST, UNIFORM
from eliteplm.budget.raters import Raters, Replayed, Synthetic, read_replay
from eliteplm.budget.rehearsal import Summary, rehearse, within_budget
from eliteplm.design import Design
from eliteplm.documents import validate
from eliteplm.errors import InputError
from eliteplm.pairs import parse_list
from eliteplm.readers import InputFile
from eliteplm.readers.scales import parse_scales
from eliteplm.stats.sequential import contenders
from eliteplm_site.cli.console import (
    POSITIVE,
    SEED,
    Command,
    choose_format,
    format_option,
    output_option,
    pairs_option,
    tell,
    write,
)
from generation.datasets import get_dataset
from reporting.formats import FORMATS, json_text
from reporting.plots import MEDIA_TYPES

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
    click.option("--budget", type=int, metavar="N", help="The most ratings to spend."),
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
@click.option("--plot", metavar="FILE", help="Draw the trade-off, as SVG or PDF.")
@format_option
@output_option
def plan(systems: str, dataset: str | None, name: str | None, plot: str | None, **brief: Any) -> None:
    """Say what a design can detect and what it costs, or which design detects a difference most cheaply.

    Give --systems, and one or more of --sources, --difference, --budget and --funds.
    """
    output, criterion, names = brief.pop("output"), brief.pop("criterion"), _names(systems)
    kind, basis = choose_format(brief.pop("kind"), output), _basis(brief.pop("pilot"), criterion, brief.pop("scale"))
    if plot and Path(plot).suffix[1:].lower() not in MEDIA_TYPES:
        raise InputError("Give a --plot that ends in .svg or .pdf.")
    if name and not dataset:
        raise InputError("To create the study, give --dataset and the names of the --systems.")
    if dataset and names:
        covered = len(draw_sample(finished_runs(get_dataset(dataset), names), seed=0).keys)
        brief["available"] = min(covered, brief["available"] or covered)
    elif any(brief[key] for key in ("difference", "budget", "funds")):
        brief["available"] = brief["available"] or brief["sources"]
    advice = advise(basis, systems=len(names or basis.means), **brief)
    shown = json_text(showing.advice_json(advice))
    write(shown if kind == "json" else FORMATS[kind].of_table(showing.advice_table(advice)), output)
    if plot:
        write(showing.draw_trade_off(advice, Path(plot).suffix[1:].lower()), plot)
    if name and dataset:
        design: dict[str, Any] = {**showing.design_keys(advice), "looks": advice.brief.looks}
        design["criterion"] = criterion or ""
        create_study(name=name, dataset=get_dataset(dataset), systems=names, draft=True, **design)
        tell(f"{name!r} is a draft with the recommended design.")


def _synthetic(basis: Basis, names: list[str], raters: int, difference: float | None) -> Synthetic:
    """The pilot's own means, unless a difference or other systems are asked for."""
    names = names or list(basis.means)
    if difference is None and set(names) <= set(basis.means):
        return Synthetic({name: basis.means[name] for name in names}, basis.variances, raters, basis.scale)
    lead = basis.scale.width / 16 if difference is None else difference
    if not abs(lead) <= basis.scale.width:
        raise InputError(f"A difference of {lead:g} does not fit on the scale.")
    level, first = (basis.scale.low + basis.scale.high - lead) / 2, contenders(names)[:1]
    return Synthetic({name: level + lead * (name in first) for name in names}, basis.variances, raters, basis.scale)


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
    keys = ("allocation", "budget", "looks", "criterion", "ratings_per_item", "overlap_percent")
    fields = design_of(stored).model_dump(include={*keys, "systems"}) if stored else {}
    fields |= {key: given[key] for key in keys if given[key] is not None}
    if stored and stored.campaign.protocol != "single":
        raise InputError("Only a study that shows one text at a time can be rehearsed.")
    criterion, names = fields.get("criterion", ""), _names(given["systems"]) or fields.get("systems", [])
    raters: Raters
    if replay:
        criterion, ratings = read_replay(
            InputFile.open(replay), criterion, given["columns"], parse_list(given["systems"])
        )
        raters = Replayed(ratings)
    else:
        scales = stored.campaign.criteria.filter(kind="scale") if stored else None
        asked = scales and (scales.filter(key=criterion).first() or scales.last())
        basis = _basis(given["pilot"], criterion, given["scale"] or (f"{asked.low}-{asked.high}" if asked else ""))
        raters = _synthetic(basis, names, given["raters"], given["difference"])
    if len(raters.means) < 2:
        raise InputError("A rehearsal takes at least two systems. Give --systems, --pilot, --replay or a study.")
    sources = given["sources"] or (stored and stored.campaign.source_count)
    design = validate(
        Design, fields | {"dataset": "none", "systems": list(raters.means), "sample": sources or MOST_SOURCES}
    )
    searches = design.allocation == FIND_BEST
    if not (design.budget or (sources and not searches)):
        raise InputError("Give a --budget, in ratings.")
    if searches and design.looks:
        raise InputError("“Find the best” has rounds in place of planned looks.")
    allocation = design.model_copy(update={} if searches else {"budget": None}).allocation_on(design.sample)
    if design.budget and not searches:
        allocation = within_budget(allocation, design.budget)
    summary = Summary.of(raters, islice(rehearse(allocation, raters, looks=design.looks, seed=seed), repeats))
    if given["ratings_file"]:
        first = next(rehearse(allocation, raters, looks=design.looks, seed=seed))
        write(first.as_csv(criterion or "quality"), given["ratings_file"])
    shown = json_text(summary.as_json()) if kind == "json" else FORMATS[kind].of_table(summary.as_table())
    write(shown, given["output"])
