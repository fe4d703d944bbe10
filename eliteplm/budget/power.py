"""The chance that a study's own test tells two systems apart, where raters see one text at a time.

It follows `eliteplm.stats.uncertainty` step by step, since that test is more cautious than the textbook's.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import special

from eliteplm.budget.allocation import Allocation
from eliteplm.budget.variances import Variances
from eliteplm.stats.comparisons import LEVEL
from eliteplm.stats.estimate import Floats
from eliteplm.stats.uncertainty import MIN_RATERS, most_freedom_with, two_way

USUAL_POWER = 0.8


def _likely(freedom: float, points: int) -> Floats:
    """Equally likely values of an estimated variance, over the true one."""
    return np.asarray(special.chdtri(freedom, (np.arange(points) + 0.5) / points) / freedom)


def _curve(allocation: Allocation, raters: int, parts: Variances, risk: float) -> Callable[[float], float]:
    n = allocation.sources
    doubled = allocation.doubled
    each = allocation.most_turns / n
    weight = ((n - doubled) / allocation.ratings_per_item + doubled / 2) / n**2
    raters = min(raters, allocation.ratings)
    apart = max(0.0, 1 - each / raters)  # the chance that two texts for a source go to different raters
    # Each rater gets every system about equally often, so that most of their leniency cancels.
    uneven = 2 * raters * min(n * each / raters, 1) * apart / (n * each) ** 2 + 2 * (weight - 1 / (n * each))
    effective = raters / (1 + apart * raters / allocation.ratings)  # by chance, some rate more than others
    of_raters = parts.leniency * uneven + parts.taste * (2 / effective + uneven)
    of_texts = 2 * parts.item / n + 2 * parts.noise * weight

    by_source = of_texts + 2 * (parts.leniency + parts.taste) * apart * weight
    of_cells = 2 * (parts.item + parts.noise + parts.source * apart) * weight
    by_cell = of_cells + 2 * (parts.taste + parts.leniency * apart) * weight
    by_rater = of_cells + of_raters - 2 * parts.item * weight * (each - 1) / max(1, raters - 1)
    if raters < MIN_RATERS:
        tests = [(by_source * luck, n - 1.0) for luck in _likely(n - 1, 40)]
    else:
        freedom = raters / (1 + apart * raters / (2 * allocation.most_turns)) - 1
        tests = [
            two_way((by_source * luck, n - 1), (by_rater * luck * other, freedom), by_cell * luck)
            for luck in _likely(n - 1, 5)
            for other in _likely(freedom, 30)
        ]
    variances, freedoms = np.transpose(tests)
    if raters >= MIN_RATERS:
        freedoms = np.minimum(freedoms, most_freedom_with(1 / raters, raters))
    bars = -special.stdtrit(freedoms, risk / 2 / math.comb(allocation.systems, 2)) * np.sqrt(variances)
    return lambda difference: float(special.ndtr((difference - bars) / math.sqrt(of_texts + of_raters)).mean())


def power(
    allocation: Allocation, raters: int, variances: Variances, difference: float, *, risk: float = LEVEL
) -> float:
    """For two of the systems that are this far apart, after the correction over all pairs."""
    return _curve(allocation, raters, variances, risk)(difference)


def detectable_difference(
    allocation: Allocation, raters: int, variances: Variances, *, power: float = USUAL_POWER, risk: float = LEVEL
) -> float:
    from scipy.optimize import brentq  # takes a fifth of a second to load

    curve = _curve(allocation, raters, variances, risk)
    return float(brentq(lambda difference: curve(difference) - power, 0, 1e9 * variances.spread))
