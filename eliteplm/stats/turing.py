"""Can judges tell a system's texts from people's?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from eliteplm.names import GOLD
from eliteplm.stats.comparisons import LEVEL, Comparison, compare_like_for_like, compare_on_shared_sources, holm
from eliteplm.stats.estimate import YES_OR_NO, Estimate
from eliteplm.stats.like_for_like import LikeForLike
from eliteplm.stats.means import mean_statistics, system_means
from eliteplm.stats.preferences import Preferences
from eliteplm.stats.ratings import Ratings

DEFAULT_MARGIN = 10.0
TOLD_APART = "told apart from Gold"
NOT_ENOUGH = "not enough data"
SHOWS_NOTHING = "the test shows nothing"
NONE_SEEN = "the judges saw none of its texts"
_NEARLY_ALL = 95
_TIE = 50


@dataclass(frozen=True)
class TuringResult:
    """Of the texts that judges saw.

    `difference` is the system's rate minus Gold's. `accuracy` weighs its texts and Gold's equally: 50 is chance.
    """

    judged_human: Estimate
    difference: Estimate
    accuracy: Estimate
    p_adjusted: float | None
    p_equivalence: float | None
    margin: float
    flaw: str | None = None
    """Why a likeness to Gold would mean nothing here, if it would."""

    @property
    def verdict(self) -> str:
        if self.p_adjusted is not None and self.p_adjusted < LEVEL:
            return TOLD_APART
        if self.flaw:
            return SHOWS_NOTHING
        if self.p_equivalence is not None and self.p_equivalence < LEVEL:
            return f"indistinguishable within {self.margin:g} points"
        return NOT_ENOUGH

    def as_json(self) -> dict[str, Any]:
        parts = {key: value.as_json() if isinstance(value, Estimate) else value for key, value in vars(self).items()}
        return parts | {"verdict": self.verdict}


def turing_test(
    ratings: Ratings,
    *,
    margin: float = DEFAULT_MARGIN,
    gold: str = GOLD,
    in_rounds: bool = False,
    unpaired: bool = False,
) -> dict[str, TuringResult]:
    """Compare each system with Gold, on ratings of 100 (human) or 0 (machine). Empty without Gold's ratings.

    Failing to find a difference proves nothing, so "indistinguishable" needs a test of its own: two one-sided
    tests (Schuirmann 1987) that the gap is inside the margin, with Holm's correction over the systems.
    `in_rounds` sets each against Gold only on the sources that both were rated on. Scores by rule are left out.

    Where no two systems share a source the test is `unpaired`: it still says what the judges did with these texts.
    """
    judged = ratings.where(ratings.rater >= 0)
    if gold not in judged.systems:
        return {}
    rates = system_means(judged)
    # Corrected over all pairs, as the table of comparisons is.
    order = sorted(ratings.systems, key=lambda system: system == gold)
    if in_rounds:
        tests = compare_on_shared_sources(judged, order)
    else:
        tests = compare_like_for_like(LikeForLike(judged, unpaired or ratings.shares_no_source), order)
    against_gold = [each for each in tests if each.b == gold]
    return _results(rates, against_gold, margin, _flaw(judged, rates[gold], margin))


def paired_turing_test(
    choices: Preferences, *, margin: float = DEFAULT_MARGIN, gold: str = GOLD
) -> dict[str, TuringResult]:
    """The same, where judges picked the person's text out of a pair. The difference is between the two shares."""
    judged = choices.judged.of_system(gold)
    if gold not in judged.systems:
        return {}
    against_gold = []
    for each in judged.compare(sorted(choices.systems, key=lambda system: system == gold)):
        if each.b != gold:
            continue
        gap = judged.head_to_head(each.a, gold) if each.a in judged.systems else each.difference
        against_gold.append(Comparison(each.a, gold, gap) if gap.value is None else replace(each, difference=gap))
    flaw = "the judges called every pair a tie" if (judged.pairs.value == _TIE).all() else None
    return _results(judged.win_rates(), against_gold, margin, flaw)


def _flaw(judged: Ratings, of_gold: Estimate, margin: float) -> str | None:
    """Judges who never use one of the answers rate every system alike, whatever it writes."""
    if not judged.value.any():
        return "the judges called every text a machine's, Gold's too"
    if judged.value.mean() >= _NEARLY_ALL:
        return f"the judges called {'every' if judged.value.all() else 'nearly every'} text a person's"
    answers = np.bincount(judged.rater)
    human = np.bincount(judged.rater, judged.value > 0)
    if answers.max() > 1 and not np.any((human > 0) & (human < answers)):
        return "no judge ever changed their answer"
    if (of_gold.value or 0) <= margin:
        return (
            f"the judges called only {of_gold.value:.3g}% of Gold's own texts human, so no model could fall far below"
        )
    return None


def _results(
    rates: Mapping[str, Estimate], against_gold: Sequence[Comparison], margin: float, flaw: str | None
) -> dict[str, TuringResult]:
    raw = {each.a: _equivalence(each, margin) for each in against_gold}
    tested = {system: p for system, p in raw.items() if p is not None and not flaw}
    equivalence = dict(zip(tested, holm(list(tested.values())), strict=True))
    results = {}
    for each in against_gold:
        own_flaw = flaw
        if each.a not in rates:
            own_flaw = NONE_SEEN
        elif each.difference.value is None:
            own_flaw = each.difference.reason
        results[each.a] = TuringResult(
            judged_human=rates.get(each.a, Estimate.undefined(NONE_SEEN)),
            difference=each.difference,
            accuracy=_accuracy(each.difference),
            p_adjusted=each.p_adjusted,
            p_equivalence=equivalence.get(each.a),
            margin=margin,
            flaw=own_flaw,
        )
    return results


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
