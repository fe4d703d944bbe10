"""Systems' levels and gaps, allowing for the sources and the raters that each one met."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eliteplm.stats.calibration import Calibration, calibrate
from eliteplm.stats.estimate import Floats, Integers, Scale
from eliteplm.stats.ratings import Ratings, pair_codes
from eliteplm.stats.uncertainty import Clusters, Statistic

NO_COMMON_SOURCES = "they were rated on different sources, which may simply differ in difficulty"
NO_COMMON_RATERS = "they were rated by different people, who may simply differ in leniency"
NO_COMMON_GROUND = "each rater saw them on different sources, so the gap may come from the raters or the sources"

_NEGLIGIBLE = 1e-7
_FEW_SOURCES = 6


class _Grouping:
    """The ratings by one kind of cluster. A part is one system's ratings in one cluster."""

    def __init__(self, ratings: Ratings, codes: Integers, weights: Floats, residuals: Floats) -> None:
        cluster = np.unique(codes, return_inverse=True)[1]
        part = pair_codes(cluster, ratings.system)
        example = np.unique(part, return_index=True)[1]
        self._first_parts = np.unique(cluster[example], return_index=True)[1]
        self._system_of_part = ratings.system[example]
        self._is_judged = ratings.rater[example] >= 0
        # A row for each system's level, so that a pair costs one subtraction.
        self._totals = np.array([np.bincount(part, column) for column in weights.T])
        self._pulls = np.array([np.bincount(cluster, column * residuals) for column in weights.T])

    def clusters(self, a: int, b: int) -> Clusters:
        share = np.maximum.reduceat(np.abs(self._totals[a] - self._totals[b]), self._first_parts)
        share[share < _NEGLIGIBLE] = 0
        # A large cluster draws the estimate toward itself and so hides part of its own pull.
        hidden = np.where(share < 1 - _NEGLIGIBLE, share, 0)
        return Clusters((self._pulls[a] - self._pulls[b]) / np.sqrt(1 - hidden), share)

    def fewest(self, a: int, b: int, *, judged_only: bool = False) -> int:
        """The number of clusters that count, for whichever of the two systems has fewer."""
        counts = np.abs(self._totals[a] - self._totals[b]) >= _NEGLIGIBLE
        if judged_only:
            counts &= self._is_judged
        return min(int(np.count_nonzero(counts & (self._system_of_part == system))) for system in (a, b))


@dataclass(frozen=True)
class LikeForLike:
    ratings: Ratings
    unpaired: bool = False
    """Takes each system's sources as a random sample of one pool, and so allows for the raters only."""

    @cached_property
    def _calibration(self) -> Calibration:
        return calibrate(self.ratings, unpaired=self.unpaired)

    @cached_property
    def _levels(self) -> Floats:
        return self.ratings.value @ self._calibration.weights

    @cached_property
    def levels(self) -> dict[str, float]:
        """Each system's mean, had all met the same sources and raters. A gap means nothing where `obstacle` says so."""
        if not self.ratings.systems:
            return {}
        return dict(zip(self.ratings.systems, self._levels.tolist(), strict=True))

    @cached_property
    def levels_by_source(self) -> dict[str, float]:
        """The same with the raters left as they were, which shows what each of the two changes."""
        levels = self.ratings.value @ self._calibration.source_weights
        return dict(zip(self.ratings.systems, levels.tolist(), strict=True))

    @cached_property
    def _groupings(self) -> list[_Grouping]:
        ratings = self.ratings
        # These keep the sources' and the raters' effects, which cancel within their own clusters.
        residuals = ratings.value - self._levels[ratings.system]
        weights = np.asfortranarray(self._calibration.weights)
        return [_Grouping(ratings, codes, weights, residuals) for codes in (ratings.source, *ratings.clusters)]

    @cached_property
    def _judged(self) -> "LikeForLike":
        return replace(self, ratings=self.ratings.where(self.ratings.rater >= 0))

    def obstacle(self, a: str, b: str) -> str:
        """Why the design cannot separate the two from their sources or raters, if it cannot."""
        ratings = self.ratings
        first = ratings.systems.index(a)
        second = ratings.systems.index(b)
        if self._calibration.sources_differ(first, second):
            return NO_COMMON_SOURCES
        if not self._calibration.raters_differ(first, second):
            return ""
        if (ratings.rater < 0).any():  # a score by rule leaves a gap in the mix of raters, which is nobody's leniency
            are_judged = a in self._judged.ratings.systems and b in self._judged.ratings.systems
            return self._judged.obstacle(a, b) if are_judged else ""
        return NO_COMMON_GROUND if ratings.share_a_rater(a, b) else NO_COMMON_RATERS

    def gap(self, a: str, b: str) -> Statistic:
        """a minus b. Its `n` counts the sources that bear on it.

        A gap that passes through other systems is only as sure as its narrowest link, which the largest share shows.
        """
        first = self.ratings.systems.index(a)
        second = self.ratings.systems.index(b)
        by_source, by_rater, by_cell = self._groupings
        sources = by_source.clusters(first, second)
        raters = by_rater.clusters(first, second)
        narrowest = max(1, round(1 / sources.share.max()))
        fewest_raters = by_rater.fewest(first, second, judged_only=True)
        if raters.share.max() > 1 - _NEGLIGIBLE:
            fewest_raters = min(fewest_raters, 1)
        scale = self.ratings.scale
        gap = Statistic(
            value=float(np.clip(self._levels[first] - self._levels[second], -scale.width, scale.width)),
            scale=Scale(-scale.width, scale.width, scale.step),
            n=int(np.count_nonzero(sources.share)),
            fewest_sources=min(narrowest, by_source.fewest(first, second)),
            sources=sources,
            raters=raters,
            cells=by_cell.clusters(first, second),
            fewest_raters=fewest_raters,
            most_freedom=max(1.0, 1 / float(np.square(sources.share).sum())) if narrowest < _FEW_SOURCES else math.inf,
        )
        return gap.wary_of_few_raters()
