"""Systems' levels and gaps, allowing for the sources and the raters that each one met."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eliteplm.stats.calibration import Calibration, calibrate
from eliteplm.stats.estimate import Floats, Integers, Scale
from eliteplm.stats.ratings import Ratings, pair_codes
from eliteplm.stats.uncertainty import Clusters, Statistic

NO_COMMON_SOURCES = "they were rated on different sources, which may simply differ in difficulty"
NO_COMMON_RATERS = "they were rated by different people, who may simply differ in leniency"
NO_COMMON_GROUND = "each rater saw them on different sources, so the gap may come from the raters or the sources"

_NEGLIGIBLE = 1e-9


class _Grouping:
    """The ratings by one kind of cluster. A part is one system's ratings in one cluster."""

    def __init__(self, ratings: Ratings, codes: Integers) -> None:
        self._cluster = np.unique(codes, return_inverse=True)[1]
        self._part = pair_codes(self._cluster, ratings.system)
        example = np.unique(self._part, return_index=True)[1]
        self._system_of_part = ratings.system[example]
        self._is_judged = ratings.rater[example] >= 0
        self._first_parts = np.unique(self._cluster[example], return_index=True)[1]

    def clusters(self, lever: Floats, residual: Floats) -> Clusters:
        share = np.maximum.reduceat(np.abs(np.bincount(self._part, lever)), self._first_parts)
        share[share < _NEGLIGIBLE] = 0
        # A large cluster draws the estimate toward itself and so hides part of its own pull.
        hidden = np.where(share < 1 - _NEGLIGIBLE, share, 0)
        return Clusters(np.bincount(self._cluster, lever * residual) / np.sqrt(1 - hidden), share)

    def fewest(self, lever: Floats, a: int, b: int, *, judged_only: bool = False) -> int:
        """The number of clusters that count, for whichever of the two systems has fewer."""
        counts = np.abs(np.bincount(self._part, lever)) >= _NEGLIGIBLE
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
    def _residuals(self) -> Floats:
        """They keep the sources' and raters' effects, which cancel within their own clusters."""
        return self.ratings.value - self._levels[self.ratings.system]

    @cached_property
    def _groupings(self) -> list[_Grouping]:
        return [_Grouping(self.ratings, codes) for codes in (self.ratings.source, *self.ratings.clusters)]

    def obstacle(self, a: str, b: str) -> str:
        """Why the design cannot separate the two from their sources or raters, if it cannot."""
        ratings = self.ratings
        first = ratings.systems.index(a)
        second = ratings.systems.index(b)
        if self._calibration.sources_differ(first, second):
            return NO_COMMON_SOURCES
        if not self._calibration.raters_differ(first, second):
            return ""
        return NO_COMMON_GROUND if ratings.share_a_rater(a, b) else NO_COMMON_RATERS

    def gap(self, a: str, b: str) -> Statistic:
        """a minus b. Its `n` counts the sources that bear on it."""
        first = self.ratings.systems.index(a)
        second = self.ratings.systems.index(b)
        lever = self._calibration.weights[:, first] - self._calibration.weights[:, second]
        by_source, by_rater, by_cell = self._groupings
        sources = by_source.clusters(lever, self._residuals)
        scale = self.ratings.scale
        gap = Statistic(
            value=float(np.clip(self._levels[first] - self._levels[second], -scale.width, scale.width)),
            scale=Scale(-scale.width, scale.width, scale.step),
            n=int(np.count_nonzero(sources.share)),
            fewest_sources=by_source.fewest(lever, first, second),
            sources=sources,
            raters=by_rater.clusters(lever, self._residuals),
            cells=by_cell.clusters(lever, self._residuals),
            fewest_raters=by_rater.fewest(lever, first, second, judged_only=True),
        )
        return gap.wary_of_few_raters()
