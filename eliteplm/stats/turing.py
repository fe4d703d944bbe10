"""Can judges tell a system's texts from people's?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from eliteplm.names import GOLD
from eliteplm.stats.comparisons import LEVEL, Comparison, compare, compare_on_shared_sources, holm
from eliteplm.stats.estimate import YES_OR_NO, Estimate
from eliteplm.stats.means import mean_statistics
from eliteplm.stats.preferences import Preferences
from eliteplm.stats.ratings import Ratings
from eliteplm.stats.uncertainty import Statistic

DEFAULT_MARGIN = 10.0
TOLD_APART = "told apart from Gold"
NOT_ENOUGH = "not enough data"


@dataclass(frozen=True)
class TuringResult:
    """`difference` is the system's rate minus Gold's. `accuracy` weighs its texts and Gold's equally: 50 is chance."""

    judged_human: Estimate
    difference: Estimate
    accuracy: Estimate
    p_adjusted: float | None
    p_equivalence: float | None
    margin: float

    @property
    def verdict(self) -> str:
        if self.p_adjusted is not None and self.p_adjusted < LEVEL:
            return TOLD_APART
        if self.p_equivalence is not None and self.p_equivalence < LEVEL:
            return f"indistinguishable within {self.margin:g} points"
        return NOT_ENOUGH

    def as_json(self) -> dict[str, Any]:
        parts = {key: value.as_json() if isinstance(value, Estimate) else value for key, value in vars(self).items()}
        return parts | {"verdict": self.verdict}


def turing_test(
    ratings: Ratings, *, margin: float = DEFAULT_MARGIN, gold: str = GOLD, in_rounds: bool = False
) -> dict[str, TuringResult]:
    """Compare each system with Gold, on ratings of 100 (human) or 0 (machine). Empty without Gold's ratings.

    Failing to find a difference proves nothing, so "indistinguishable" needs a test of its own: two one-sided
    tests (Schuirmann 1987) that the gap is inside the margin, with Holm's correction over the systems.
    `in_rounds` sets each against Gold only on the sources that both were rated on.
    """
    statistics = mean_statistics(ratings)
    if gold not in statistics:
        return {}
    systems = [system for system in ratings.systems if system != gold]
    # Corrected over all pairs, so that a verdict never contradicts the table of comparisons.
    order, judged = [*systems, gold], ratings.where(ratings.rater >= 0)
    if in_rounds:
        tests, of_judged = compare_on_shared_sources(ratings, order), compare_on_shared_sources(judged, order)
    else:
        tests, of_judged = compare(statistics, order), compare(mean_statistics(judged), order)
    return _results(statistics, tests, of_judged, margin, gold)


def paired_turing_test(
    choices: Preferences, *, margin: float = DEFAULT_MARGIN, gold: str = GOLD
) -> dict[str, TuringResult]:
    """The same, where judges picked the person's text out of a pair. The difference is between the two shares."""
    order = sorted(choices.systems, key=lambda system: system == gold)
    return _results(choices.win_statistics, choices.compare(order), choices.judged.compare(order), margin, gold)


def _results(
    statistics: Mapping[str, Statistic],
    tests: Sequence[Comparison],
    judged: Sequence[Comparison],
    margin: float,
    gold: str,
) -> dict[str, TuringResult]:
    against_gold = [each for each in tests if each.b == gold]
    raw = {each.a: p for each in against_gold if (p := _equivalence(each, margin)) is not None}
    equivalence = dict(zip(raw, holm(list(raw.values())), strict=True))
    accuracies = {each.a: _accuracy(each.difference) for each in judged if each.b == gold}
    return {
        each.a: TuringResult(
            statistics[each.a].estimate(),
            each.difference,
            accuracies[each.a],
            each.p_adjusted,
            equivalence.get(each.a),
            margin,
        )
        for each in against_gold
    }


def _equivalence(comparison: Comparison, margin: float) -> float | None:
    gap = comparison.difference
    if gap.value is None or not gap.standard_error or not gap.degrees_of_freedom:
        return None
    return float(special.stdtr(gap.degrees_of_freedom, (abs(gap.value) - margin) / gap.standard_error))


def _accuracy(gap: Estimate) -> Estimate:
    """The mean of "Gold judged human" and "the system judged machine" is 50 plus half their gap."""
    value, low, high = (None if end is None else 50 - end / 2 for end in (gap.value, gap.high, gap.low))
    return replace(gap, value=value, low=low, high=high, standard_error=gap.standard_error and gap.standard_error / 2)


def judges_accuracy(ratings: Ratings, *, gold: str = GOLD) -> Estimate:
    """The percentage of all judgments that were right. With few Gold texts, always saying "machine" scores high."""
    judged = ratings.where(ratings.rater >= 0)
    if gold not in judged.systems:
        return Estimate.undefined("there are no ratings of Gold")
    right = np.where(judged.system == judged.systems.index(gold), judged.value, 100 - judged.value)
    pooled = replace(judged, scale=YES_OR_NO, systems=["all"], system=np.zeros_like(judged.system), value=right)
    return mean_statistics(pooled, item=np.arange(len(right)))["all"].estimate()
