"""Tests and intervals for a study whose course depended on its own ratings.

A *risk* is the level at which one analysis is made, so that all the analyses that could have been the last together
err 5% of the time.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy import special

from eliteplm.names import GOLD
from eliteplm.stats.comparisons import LEVEL, Comparison
from eliteplm.stats.estimate import YES_OR_NO, Estimate, Scale
from eliteplm.stats.turing import TuringResult
from eliteplm.stats.uncertainty import wilson

_GRID = 400
_HIGHEST_Z = 7.0
# An interval at the level of a very early look would cover the whole scale.
_LEAST_RISK = 0.0005


def _spent(share: float) -> float:
    return 4 * float(special.ndtr(special.ndtri(LEVEL / 4) / math.sqrt(share)))


@lru_cache(maxsize=256)
def risk_at(shares: tuple[float, ...]) -> float:
    """The two-sided level for the last of the looks after these rising shares of a study's ratings.

    This is Lan and DeMets's (1983) spending function of O'Brien-Fleming type, which asks much of an early look and
    leaves the last nearly all of the 5%. The recursion over the paths that have not stopped is Armitage's (1969).
    """
    from scipy.optimize import brentq  # takes a fifth of a second to load

    def excess(z: float) -> float:
        return 2 * float(weights @ special.ndtr((sums - z * root) / step)) - allowed

    sums, weights, before, z = np.zeros(1), np.ones(1), 0.0, _HIGHEST_Z
    for share in shares:
        step, root, allowed = math.sqrt(share - before), math.sqrt(share), _spent(share) - (before and _spent(before))
        z = brentq(excess, 0.5, _HIGHEST_Z) if excess(_HIGHEST_Z) < 0 else _HIGHEST_Z
        edges = np.linspace(-z * root, z * root, _GRID + 1)
        weights = np.diff(special.ndtr((edges[:, None] - sums) / step), axis=0) @ weights
        sums, before = (edges[1:] + edges[:-1]) / 2, share
    return 2 * float(special.ndtr(-z))


def planned_shares(looks: int) -> tuple[float, ...]:
    """So many early looks, evenly spaced, and then the end."""
    return tuple(number / (looks + 1) for number in range(1, looks + 2))


def contenders(systems: Sequence[str]) -> list[str]:
    """Those that can be the best. Gold is the yardstick, unless there is only one model to set against it."""
    models = [system for system in systems if system != GOLD]
    return models if len(models) > 1 else list(systems)


def clear_winner(comparisons: Sequence[Comparison], systems: Sequence[str]) -> str | None:
    """The contender that the tests put ahead of every other one."""
    rivals = contenders(systems)
    wins = [each.winner for each in comparisons if each.a in rivals and each.b in rivals]
    return next((system for system in rivals if wins.count(system) == len(rivals) - 1 > 0), None)


def _widened(estimate: Estimate, risk: float, scale: Scale, *, symmetric: bool = True) -> Estimate:
    value, error, freedom = estimate.value, estimate.standard_error, estimate.degrees_of_freedom
    if risk == LEVEL or value is None or not error or not freedom:
        return estimate
    quantile = -float(special.stdtrit(freedom, max(risk, _LEAST_RISK) / 2))
    low, high = value - quantile * error, value + quantile * error
    if not symmetric and math.isfinite(scale.width):
        low, high = wilson(value, error, quantile, scale, estimate.n)
    return replace(estimate, low=max(scale.low, min(low, value)), high=min(scale.high, max(high, value)))


@dataclass(frozen=True)
class Allowance:
    """The risks for differences and for means. The intervals are Jennison and Turnbull's (1989) repeated ones.

    A corrected p is scaled up as far as its risk is below 5%, so that it is still read against 0.05.
    """

    tests: float = LEVEL
    means: float = LEVEL

    @classmethod
    def for_rounds(cls, rounds: int, systems: int) -> "Allowance":
        """Bonferroni's: a pair may part after any round, and any system may end up as the pick."""
        return cls(LEVEL / rounds, LEVEL / systems if rounds > 1 else LEVEL)

    @property
    def width(self) -> str:
        """What each mean's interval would be called on its own."""
        return f"{100 * (1 - max(self.means, _LEAST_RISK)):.4g}%"

    def _p(self, p: float | None) -> float | None:
        return p if p is None or self.tests == LEVEL else min(1.0, p * LEVEL / self.tests)

    def mean(self, estimate: Estimate, scale: Scale) -> Estimate:
        return _widened(estimate, self.means, scale, symmetric=False)

    def comparisons(self, found: Sequence[Comparison], scale: Scale) -> list[Comparison]:
        gaps = Scale(-scale.width, scale.width)
        return [
            replace(each, difference=_widened(each.difference, self.tests, gaps), p_adjusted=self._p(each.p_adjusted))
            for each in found
        ]

    def turing(self, result: TuringResult) -> TuringResult:
        return replace(
            result,
            judged_human=self.mean(result.judged_human, YES_OR_NO),
            difference=_widened(result.difference, self.tests, Scale(-100, 100)),
            accuracy=_widened(result.accuracy, self.tests, YES_OR_NO),
            p_adjusted=self._p(result.p_adjusted),
            p_equivalence=self._p(result.p_equivalence),
        )
