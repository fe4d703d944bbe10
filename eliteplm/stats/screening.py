"""Signs that an annotator is not reading. They advise; none is proof. `benchmarks/screening.py` measures them."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from eliteplm.stats.ratings import Ratings, pair_codes

RANDOM, FAST, STRAIGHT = "looks random", "very fast", "straight-lining"

# How often a careful person passes each kind of check, and how much such people differ in agreement (Fisher's z).
_PASS_RATES = {"attention": 0.95, "damaged": 0.85}
_SPREAD = 0.15
# The answers must be this many times likelier from random clicks than from care.
_ODDS = 3
_FEWEST_ITEMS = 8


@dataclass(frozen=True)
class Work:
    """One annotator's screens. A pattern is all the answers on one; a check is its kind, guessing odds and result."""

    seconds: list[float] = field(default_factory=list)
    patterns: list[Hashable] = field(default_factory=list)
    checks: list[tuple[str, float, bool]] = field(default_factory=list)


@dataclass(frozen=True)
class Screening:
    """`sameness` is the percentage of screens with their commonest pattern. None where there is too little to say."""

    median_seconds: float | None
    sameness: float | None
    agreement: float | None
    flags: list[str]


def screen(work: Mapping[str, Work], criteria: Sequence[Ratings]) -> dict[str, Screening]:
    agreements = _agreements(criteria)
    typical = statistics.median(math.atanh(r) for r, _ in agreements.values()) if len(agreements) >= 3 else 0.0
    paces = {name: statistics.median(own.seconds) for name, own in work.items() if own.seconds}
    usual_pace = statistics.median(paces.values()) if len(paces) >= 3 else 0.0
    everyone = Counter(pattern for own in work.values() for pattern in own.patterns)
    screens = everyone.total()

    results = {}
    for name, own in work.items():
        evidence = sum(_check_evidence(*check) for check in own.checks)
        agreement, items = agreements.get(name, (None, 0))
        if agreement is not None and typical >= 0.2:
            evidence += _agreement_evidence(math.atanh(agreement), items, typical)
        sameness, straight = None, False
        if (size := len(own.patterns)) >= _FEWEST_ITEMS:
            [(pattern, times)] = Counter(own.patterns).most_common(1)
            sameness, others = 100 * times / size, (everyone[pattern] - times + 1) / (screens - size + 2)
            # Where most texts are flawless, a careful rater repeats too, but marks down the same texts as the others.
            straight = (
                sameness >= 70 and (agreement or 0) < 0.4 and float(special.bdtrc(times - 1, size, others)) < 0.001
            )
        fast = len(own.seconds) >= 5 and paces[name] < max(2.0, usual_pace / 3)
        flags = {RANDOM: evidence > math.log(_ODDS), FAST: fast, STRAIGHT: straight}
        results[name] = Screening(
            paces.get(name), sameness, agreement, [flag for flag, raised in flags.items() if raised]
        )
    return results


def _check_evidence(kind: str, chance: float, passed: bool) -> float:
    """The log of how much likelier this result is from random clicks. One slip alone must not raise a flag."""
    careful = max(_PASS_RATES[kind], chance)
    return (
        math.log(chance / careful)
        if passed
        else min(math.log((1 - chance + 1e-9) / (1 - careful + 1e-9)), 0.99 * math.log(_ODDS))
    )


def _agreement_evidence(z: float, items: int, typical: float) -> float:
    by_chance = statistics.NormalDist(0, math.sqrt(1 / (items - 3)))
    by_care = statistics.NormalDist(typical, math.hypot(by_chance.stdev, _SPREAD))
    z = min(max(z, -3 * by_chance.stdev), typical + by_care.stdev)
    return math.log(by_care.stdev / by_chance.stdev) + (by_care.zscore(z) ** 2 - by_chance.zscore(z) ** 2) / 2


def _agreements(criteria: Sequence[Ratings]) -> dict[str, tuple[float, int]]:
    """Each rater's correlation with what the others say, over all criteria together, and the items that it rests on.

    The others' mean for the system stands in as one more rating, so this works with one rating an item too.
    """
    points: dict[str, dict[Hashable, list[float]]] = defaultdict(lambda: defaultdict(lambda: [0.0, 0.0]))
    for ratings in (each.where(each.distinct) for each in criteria):
        if not ratings.value.size or not ratings.value.std():
            continue
        own = (ratings.value - ratings.value.mean()) / ratings.value.std()
        mine = pair_codes(ratings.system, ratings.rater)
        rest = np.bincount(ratings.system)[ratings.system] - np.bincount(mine)[mine]
        system = (np.bincount(ratings.system, own)[ratings.system] - np.bincount(mine, own)[mine]) / np.maximum(rest, 1)
        others = (np.bincount(ratings.item, own)[ratings.item] - own + system) / np.bincount(ratings.item)[ratings.item]
        columns = (ratings.rater, ratings.source, ratings.system, own, others)
        for rater, source, code, x, y in zip(*(column.tolist() for column in columns), strict=True):
            point = points[ratings.raters[rater]][ratings.sources[source], ratings.systems[code]]
            point[0] += x
            point[1] += y
    found = {}
    for name, items in points.items():
        x, y = np.array(list(items.values())).T
        if len(x) >= _FEWEST_ITEMS and min(x.std(), y.std()) > 1e-9:
            found[name] = (float(np.clip(np.corrcoef(x, y)[0, 1], -0.999, 0.999)), len(x))
    return found
