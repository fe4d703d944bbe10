"""What the planner and the simulator take from an earlier study, or from the defaults."""

import statistics
from dataclasses import dataclass, field
from typing import Any

from annotation.studies.models import Study
from annotation.studies.results.unblinding import unblind
from eliteplm.budget import Variances, estimate_variances
from eliteplm.budget.advice import Advice, Brief
from eliteplm.documents import validate
from eliteplm.errors import InputError, unknown
from eliteplm.stats import Scale
from eliteplm.stats.means import mean_statistics
from eliteplm.tasks import TURING
from eliteplm.wording import count

_QUICKEST_PERSON = 2


@dataclass(frozen=True)
class Basis:
    variances: Variances
    scale: Scale
    about: str
    unit: str
    seconds: float | None = None
    means: dict[str, float] = field(default_factory=dict)


def default_basis(low: float = 1, high: float = 5) -> Basis:
    variances, unit = Variances().on_scale(high - low), f"points on a {low:g}–{high:g} scale"
    return Basis(variances, Scale.of_points(low, high), "defaults, which a pilot would improve on", unit)


def pilot_basis(study: Study, criterion: str = "") -> Basis:
    """Without a `criterion`, the last one on a scale."""
    results = unblind(study)
    questions = {each.key: each for each in results.questions if each.kind in ("scale", TURING)}
    if study.campaign.is_paired or not questions:
        raise InputError(f"{study.name!r} has no ratings of single texts, so it cannot serve as a pilot.")
    key = criterion or sorted(questions, key=lambda key: key != TURING)[-1]
    if key not in questions:
        raise unknown(f"criterion in {study.name!r}", key, questions)
    ratings = results.ratings(questions[key])
    times = [said.seconds for entry in results.entries for said in entry.counted if said.seconds]
    seconds = statistics.median(times) if times and study.campaign.protocol == "single" else 0
    unit = f"points of {questions[key].label.lower()} ({ratings.scale.low:g}–{ratings.scale.high:g})"
    kind = "simulated rating" if study.simulated else "rating"
    return Basis(
        estimate_variances(ratings),
        ratings.scale,
        f"from {count(len(ratings.value), kind)} by {count(len(ratings.raters), 'rater')} in {study.name}",
        "points of the Turing rate" if key == TURING else unit,
        seconds if seconds >= _QUICKEST_PERSON else None,
        {system: each.value for system, each in mean_statistics(ratings).items()},
    )


def advise(basis: Basis, **brief: Any) -> Advice:
    """`brief` takes the keys of a `Brief`. None stands for a key's default."""
    given = {key: value for key, value in brief.items() if value is not None}
    given = ({"seconds": basis.seconds} if basis.seconds else {}) | given
    return Advice(validate(Brief, given), basis.variances, basis.about, basis.unit)
