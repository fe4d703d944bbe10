"""Bradley and Terry's (1952) model of choices between two texts, and the gaps between systems that follow from it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import special
from scipy.sparse.csgraph import connected_components, shortest_path

from eliteplm.stats.estimate import Floats, Integers, Scale
from eliteplm.stats.means import clustered
from eliteplm.stats.ratings import Ratings
from eliteplm.stats.uncertainty import Statistic

NEVER_MET = "they never met, and no chain of shared opponents joins them"
NOT_ORDERED = "they never met, and both always won or always lost against the opponents that join them"

# Near even odds, one source changing sides moves the log-odds by about 4 over the number of sources.
_LOG_ODDS = Scale(step=4.0)
_POINTS = Scale(-100.0, 100.0, 100.0)
# Agresti and Coull (1998) add four trials to a proportion, so that a short run of wins does not look certain.
_CAUTIOUS_TIES = 4.0
# Where a system never lost, the best fit is infinite. So few added ties come close enough to it.
_VANISHING_TIES = 1e-7
# The variance under that cautious fit is only a floor, which should not bind where the choices are many.
_SLACK = 0.9
_MOST_STEPS = 200


@dataclass(frozen=True)
class BradleyTerry:
    """`pairs` holds the first side's share of each choice, and `sides` the codes of its two systems."""

    pairs: Ratings
    sides: Integers
    size: int

    @cached_property
    def _share(self) -> Floats:
        return self.pairs.value / 100

    @cached_property
    def _weight(self) -> Floats:
        """Each pair of texts weighs the same."""
        return 1 / np.bincount(self.pairs.item)[self.pairs.item]

    @cached_property
    def _wins(self) -> Floats:
        """The row's system over the column's, with a tie as half a win each."""
        first, second = self.sides.T
        wins = np.zeros((self.size, self.size))
        np.add.at(wins, (first, second), self._weight * self._share)
        np.add.at(wins, (second, first), self._weight * (1 - self._share))
        return wins

    @cached_property
    def island(self) -> Integers:
        """Systems have the same number where a chain of opponents joins them."""
        return np.asarray(connected_components(self._wins > 0, connection="weak")[1], dtype=np.intp)

    @cached_property
    def league(self) -> Integers:
        """The same, for chains of wins in both directions. Only within a league is a gap in log-odds finite."""
        return np.asarray(connected_components(self._wins > 0, connection="strong")[1], dtype=np.intp)

    def _with_ties(self, ties: float) -> Floats:
        """The wins, with about so many more ties for each system, spread over its opponents."""
        met = self._wins + self._wins.T > 0
        each = ties / met.sum(axis=1)
        return np.asarray(self._wins + met * np.add.outer(each, each) / 4)

    @cached_property
    def strengths(self) -> Floats:
        """In log-odds, with mean 0 on each island."""
        return self._fit(self._wins if self._is_finite else self._with_ties(_VANISHING_TIES))

    @property
    def _is_finite(self) -> bool:
        return bool(self.league.max() == self.island.max())

    @cached_property
    def _reaches(self) -> NDArray[np.bool_]:
        """Whether a chain of wins leads from the row's system to the column's."""
        return np.asarray(np.isfinite(shortest_path(self._wins > 0, unweighted=True)))

    def obstacle(self, a: int, b: int) -> str:
        if self.island[a] != self.island[b]:
            return NEVER_MET
        return "" if self._reaches[a, b] or self._reaches[b, a] else NOT_ORDERED

    def _fit(self, wins: Floats) -> Floats:
        """Newton's method."""
        strengths = np.zeros(self.size)
        for _ in range(_MOST_STEPS):
            chances = _chances(strengths)
            step = self._inverse_information(wins + wins.T, chances) @ _surplus(wins, chances)
            longest = np.abs(step).max()
            strengths += step / max(1.0, longest)
            if longest < 1e-7:
                break
        return strengths

    def _inverse_information(self, games: Floats, chances: Floats) -> Floats:
        certainty = games * chances * chances.T
        information = np.diag(certainty.sum(axis=1)) - certainty
        # Only gaps within an island are known, so the mean of each island is pinned.
        return np.asarray(np.linalg.inv(information + self._means) - self._means, dtype=np.float64)

    @cached_property
    def _means(self) -> Floats:
        same = np.equal.outer(self.island, self.island)
        return np.asarray(same / same.sum(axis=1))

    @cached_property
    def _opponents(self) -> Floats:
        """Each system's share of games against each other one, in a round robin on its island."""
        others = np.equal.outer(self.island, self.island) & ~np.eye(self.size, dtype=np.bool_)
        return np.asarray(others / others.sum(axis=1, keepdims=True))

    @cached_property
    def levels(self) -> Floats:
        """The win rates that the model expects in such a round robin. Where one was played, these are its win rates.

        An infinite fit would put a system that never lost far above one that lost once. The levels are then one
        Newton step on from the cautious fit, which still gives a round robin's own win rates.
        """
        if self._is_finite:
            return self._win_rates(self.strengths)
        surplus = _surplus(self._wins, _chances(self._cautious_strengths))
        return np.asarray(np.clip(self._cautious_levels + self._response @ surplus, 0, 100))

    @cached_property
    def _cautious_levels(self) -> Floats:
        return self._win_rates(self._cautious_strengths)

    def _win_rates(self, strengths: Floats) -> Floats:
        return np.asarray(100 * (self._opponents * _chances(strengths)).sum(axis=1))

    def _expected(self, strengths: Floats) -> Floats:
        first, second = self.sides.T
        return np.asarray(special.expit(strengths[first] - strengths[second]))

    @cached_property
    def _residuals(self) -> Floats:
        return self._share - self._expected(self.strengths)

    @cached_property
    def _cautious_strengths(self) -> Floats:
        return self._fit(self._with_ties(_CAUTIOUS_TIES))

    @cached_property
    def _response(self) -> Floats:
        """How far a win for the column's system moves the row's level."""
        chances = _chances(self._cautious_strengths)
        slopes = 100 * self._opponents * chances * chances.T
        gradient = np.diag(slopes.sum(axis=1)) - slopes
        return np.asarray(gradient @ self._inverse_information(self._wins + self._wins.T, chances))

    def _statistic(self, value: float, response: Floats, scale: Scale) -> tuple[Statistic, Floats]:
        """A value that a win for each system moves by `response`, and how far each choice moves it."""
        first, second = self.sides.T
        lever = self._weight * (response[first] - response[second])
        counting = np.flatnonzero(np.abs(lever) > 1e-9 * np.abs(lever).max())
        size = np.abs(lever[counting])
        pull = (lever * self._residuals)[counting]
        found = clustered(self.pairs, counting, value=value, n=0, pull=pull, weight=size / size.sum())
        return replace(found, scale=scale, n=found.fewest_sources), lever

    def strength(self, system: int) -> Statistic:
        """Only for a single league."""
        inverse = self._inverse_information(self._wins + self._wins.T, _chances(self.strengths))
        return self._statistic(float(self.strengths[system]), inverse[system], _LOG_ODDS)[0]

    @cached_property
    def _spread(self) -> Floats:
        """The variance of each choice under the cautious fit. A tie has none of its own."""
        expected = self._expected(self._cautious_strengths)
        return expected * (1 - expected) - self._share * (1 - self._share)

    @cached_property
    def _counts(self) -> list[tuple[int, int]]:
        """Each system's numbers of sources and of raters."""
        counts = []
        for system in range(self.size):
            own = (self.sides == system).any(axis=1)
            raters = np.unique(self.pairs.rater[own])
            counts.append((len(np.unique(self.pairs.source[own])), int(np.count_nonzero(raters >= 0))))
        return counts

    def gap(self, a: int, b: int) -> Statistic:
        """a's level minus b's, on one island. Its error is the delta method's."""
        value = float(self.levels[a] - self.levels[b])
        gap, lever = self._statistic(value, self._response[a] - self._response[b], _POINTS)
        sources, raters = np.minimum(self._counts[a], self._counts[b]).tolist()
        least = max(0.0, _SLACK * float(np.square(lever) @ self._spread))
        if not self._wins[a, b] + self._wins[b, a]:
            # Through a lopsided opponent a few losses move the gap far, so its test must hold for the cautious fit too.
            cautious = self._cautious_levels[a] - self._cautious_levels[b]
            least = (math.sqrt(least) + abs(value - cautious) / 2) ** 2
        gap = replace(gap, fewest_sources=sources, fewest_raters=raters, least_variance=least)
        return gap.wary_of_few_raters()

    def log_odds(self, a: int, b: int) -> float | None:
        return float(self.strengths[a] - self.strengths[b]) if self.league[a] == self.league[b] else None


def _surplus(wins: Floats, chances: Floats) -> Floats:
    """Each system's wins, minus those expected."""
    return np.asarray((wins * chances.T - wins.T * chances).sum(axis=1))


def _chances(strengths: Floats) -> Floats:
    """That the row's system beats the column's."""
    return np.asarray(special.expit(np.subtract.outer(strengths, strengths)))
