"""One estimate from several."""

import math
import statistics
from collections.abc import Sequence

from scipy import special

from eliteplm.stats.estimate import Estimate, Scale


def _combined(estimates: Sequence[Estimate], parts: Sequence[tuple[float, float]], n: int, scale: Scale) -> Estimate:
    """`parts` are independent variances, each with its degrees of freedom, which combine by Satterthwaite (1946)."""
    value, variance = statistics.fmean(each.value or 0 for each in estimates), sum(part for part, _ in parts)
    if any(each.standard_error is None for each in estimates):
        return Estimate(value, None, None, n, "one of its parts has no interval")
    freedom = variance**2 / sum(part**2 / own for part, own in parts)
    half = float(special.stdtrit(freedom, 0.975)) * math.sqrt(variance)
    return Estimate(value, max(scale.low, value - half), min(scale.high, value + half), n, None, variance**0.5, freedom)


def over_seeds(estimates: Sequence[Estimate], scale: Scale) -> Estimate:
    """The mean of several trainings on one test set.

    More seeds average out the luck of training, but not that of the test set, so the interval holds both.
    """
    if undefined := [each for each in estimates if each.value is None]:
        return undefined[0]
    if len(estimates) == 1:
        return estimates[0]
    of_cases = statistics.fmean((each.standard_error or 0) ** 2 for each in estimates)
    of_seeds = statistics.variance(each.value or 0 for each in estimates) / len(estimates)
    parts = [(of_cases, estimates[0].degrees_of_freedom or 1), (of_seeds, len(estimates) - 1)]
    return _combined(estimates, parts, estimates[0].n, scale)


def mean_of_independent(estimates: Sequence[Estimate], scale: Scale) -> Estimate:
    """The plain mean of scores on different test sets."""
    if undefined := [each for each in estimates if each.value is None]:
        return undefined[0]
    parts = [(((each.standard_error or 0) / len(estimates)) ** 2, each.degrees_of_freedom or 1) for each in estimates]
    return _combined(estimates, parts, sum(each.n for each in estimates), scale)
