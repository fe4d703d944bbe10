"""Differences between systems."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from scipy import special

from eliteplm.stats.estimate import Estimate
from eliteplm.stats.means import mean_statistics
from eliteplm.stats.ratings import Ratings
from eliteplm.stats.uncertainty import THESE_RATERS, Statistic

LEVEL = 0.05


@dataclass(frozen=True)
class Comparison:
    """`difference` is a minus b, and its `n` counts sources. Both p are two-sided, and None where undefined."""

    a: str
    b: str
    difference: Estimate
    p: float | None = None
    p_adjusted: float | None = None
    pairing: str = "unpaired"
    """"paired" where the two have the same sources, "partly paired" where they share some."""
    shared_sources: int = 0

    @property
    def winner(self) -> str | None:
        """The higher system, if the corrected test tells them apart."""
        if self.p_adjusted is None or self.p_adjusted >= LEVEL or not self.difference.value:
            return None
        return self.a if self.difference.value > 0 else self.b

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"difference": self.difference.as_json(), "paired": self.shared_sources > 0}


def compare_systems(ratings: Ratings) -> list[Comparison]:
    """Test every pair of systems, with Holm's correction over the pairs."""
    return compare(mean_statistics(ratings), ratings.systems)


def compare(statistics: Mapping[str, Statistic], systems: Sequence[str]) -> list[Comparison]:
    return corrected([compare_two(a, b, statistics) for a, b in combinations(systems, 2)])


def compare_on_shared_sources(ratings: Ratings, systems: Sequence[str]) -> list[Comparison]:
    """Test each pair only where both were rated, and so by the same crowd in the same company of other texts."""
    rated = np.zeros((len(ratings.systems), len(ratings.sources)), dtype=np.bool_)
    rated[ratings.system, ratings.source] = True
    own = dict(zip(ratings.systems, rated, strict=True))
    known: dict[bytes, dict[str, Statistic]] = {}
    comparisons = []
    for a, b in combinations(systems, 2):
        shared = own[a] & own[b] if a in own and b in own else np.ones(len(ratings.sources), dtype=np.bool_)
        if (key := shared.tobytes()) not in known:
            known[key] = mean_statistics(ratings.where(shared[ratings.source]))
        comparisons.append(compare_two(a, b, known[key]))
    return corrected(comparisons)


def corrected(comparisons: Sequence[Comparison]) -> list[Comparison]:
    adjusted = iter(holm([each.p for each in comparisons if each.p is not None]))
    return [each if each.p is None else replace(each, p_adjusted=next(adjusted)) for each in comparisons]


def compare_two(a: str, b: str, statistics: Mapping[str, Statistic]) -> Comparison:
    if missing := [system for system in (a, b) if system not in statistics]:
        return Comparison(a, b, Estimate.undefined(f"{missing[0]} has no value"))
    gap = statistics[a].minus(statistics[b])
    shared = int(np.count_nonzero(statistics[a].sources.share * statistics[b].sources.share))
    pairing = "paired" if shared == gap.n else "partly paired" if shared else "unpaired"
    estimate, p = gap.estimate(symmetric=True), None
    first, second = statistics[a].raters, statistics[b].raters
    if first and second and gap.scope == THESE_RATERS and gap.fewest_raters and not (first.share * second.share).any():
        reason = "their few raters are different people, who may simply differ in leniency"
        estimate = Estimate(gap.value, None, None, gap.n, reason, scope=gap.scope)
    if estimate.standard_error and estimate.degrees_of_freedom:
        p = 2 * float(special.stdtr(estimate.degrees_of_freedom, -abs(gap.value) / estimate.standard_error))
    return Comparison(a, b, estimate, p, None, pairing, shared)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) correction. It bounds the chance of any false finding, however the tests depend."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(1.0, float(p)) for p in adjusted]


def rank_ranges(systems: Sequence[str], comparisons: Sequence[Comparison]) -> dict[str, tuple[int, int]]:
    """The best and the worst rank that the tests leave open to each system; rank 1 is the highest value."""
    decided = [each for each in comparisons if each.winner and each.a in systems and each.b in systems]
    ranges = {}
    for system in systems:
        wins = sum(each.winner == system for each in decided)
        losses = sum(system in (each.a, each.b) for each in decided) - wins
        ranges[system] = (1 + losses, len(systems) - wins)
    return ranges
