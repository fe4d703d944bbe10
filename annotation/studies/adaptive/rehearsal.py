"""Set up a rehearsal, from a stored study's design or from single keys."""

import statistics
from collections.abc import Iterator, Mapping
from typing import Any

from annotation.studies.adaptive.planner import Basis
from annotation.studies.models import Study
from annotation.studies.status import design_of
from eliteplm.budget.advice import MOST_SOURCES
from eliteplm.budget.allocation import FIND_BEST
from eliteplm.budget.raters import Raters, Synthetic
from eliteplm.budget.rehearsal import Outcome, rehearse, within_budget
from eliteplm.design import Design
from eliteplm.design.completing import ROUNDS_OR_LOOKS
from eliteplm.documents import validate
from eliteplm.errors import InputError
from eliteplm.stats.sequential import contenders
from eliteplm.wording import listing

KEYS = ("allocation", "budget", "looks", "criterion", "ratings_per_item", "overlap_percent")


def design_keys(study: Study | None) -> dict[str, Any]:
    if study and study.campaign.protocol != "single":
        raise InputError("Only a study that shows one text at a time can be rehearsed.")
    return design_of(study).model_dump(include=set(KEYS)) if study else {}


def scale_of(study: Study | None, criterion: str) -> str:
    """As LOW-HIGH, or empty."""
    scales = (
        {each.key: f"{each.low}-{each.high}" for each in study.campaign.criteria.filter(kind="scale")} if study else {}
    )
    return scales.get(criterion) or next(reversed(scales.values()), "")


def synthetic(basis: Basis, names: list[str], raters: int, difference: float | None) -> tuple[Synthetic, str]:
    """With the pilot's means where it knows two of the systems, unless a difference is asked for. Also says which."""
    names = names or list(basis.means)
    known = {name: basis.means[name] for name in names if name in basis.means}
    if difference is None and len(known) > 1:
        means, missing = dict.fromkeys(names, statistics.fmean(known.values())) | known, set(names) - set(known)
        about = "The true means are the pilot's" + f", and their average for {listing(sorted(missing))}" * bool(missing)
    else:
        lead, first = basis.scale.width / 16 if difference is None else difference, contenders(names)[:1]
        if not abs(lead) <= basis.scale.width:
            raise InputError(f"A difference of {lead:g} does not fit on the scale.")
        means = {name: (basis.scale.low + basis.scale.high - lead) / 2 + lead * (name in first) for name in names}
        about = f"The true means are made up: {listing(first)} leads by {lead:.3g}"
    return Synthetic(means, basis.variances, raters, basis.scale), f"{about}. The variances are {basis.about}."


def outcomes(raters: Raters, keys: Mapping[str, Any], *, sources: int | None, seed: int) -> Iterator[Outcome]:
    """Here a uniform design may have a budget too, which sets its number of sources."""
    if len(raters.means) < 2:
        raise InputError("A rehearsal takes at least two systems. Give --systems, --pilot, --replay or a study.")
    rest = {"dataset": "none", "systems": list(raters.means), "sample": sources or MOST_SOURCES}
    design = validate(Design, {**keys, **rest})
    searches = design.allocation == FIND_BEST
    if not (design.budget or (sources and not searches)):
        raise InputError("Give a --budget, in ratings.")
    if searches and design.looks:
        raise InputError(ROUNDS_OR_LOOKS)
    allocation = design.model_copy(update={} if searches else {"budget": None}).allocation_on(design.sample)
    if design.budget and not searches:
        allocation = within_budget(allocation, design.budget)
    return rehearse(allocation, raters, looks=design.looks, seed=seed)
