"""Standard errors and intervals from how much each source and each rater moves a statistic.

Ratings are not independent: those of one source move together, and so do those of one rater. The variance
is clustered both ways (Cameron, Gelbach and Miller 2011), with Bell and McCaffrey's (2002) correction for
large clusters, and Satterthwaite's degrees of freedom.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from eliteplm.stats.estimate import Estimate, Floats, Scale

MIN_RATERS = 5
"""With fewer raters than this, an interval is about these raters only."""

THESE_RATERS = "these raters"
RATERS_IN_GENERAL = "raters in general"


@dataclass(frozen=True)
class Clusters:
    """For each cluster of one kind, how far it pulls a statistic, and its share of the statistic's weight."""

    pull: Floats
    share: Floats

    @property
    def variance(self) -> float:
        return float(np.square(self.pull).sum())

    @property
    def degrees_of_freedom(self) -> float:
        """One less than the effective number of clusters, which is lower where a few are large."""
        return max(float(self.share.sum() ** 2 / np.square(self.share).sum()) - 1, 1.0)

    def minus(self, other: Self) -> "Clusters":
        return Clusters(self.pull - other.pull, self.share + other.share)


def wilson(value: float, error: float, quantile: float, scale: Scale, n: int) -> tuple[float, float]:
    """Wilson's interval at the effective sample size (Kish 1965), or at `n`. It leans away from the scale's ends."""
    share = (value - scale.low) / scale.width
    spread = share * (1 - share)
    shrink = quantile**2 / (spread / (error / scale.width) ** 2 if spread > 1e-12 else n)
    centre = (share + shrink / 2) / (1 + shrink)
    half = math.sqrt(shrink * max(spread, 0) + shrink**2 / 4) / (1 + shrink)
    return scale.low + scale.width * (centre - half), scale.low + scale.width * (centre + half)


def two_way(sources: tuple[float, float], raters: tuple[float, float], cells: float) -> tuple[float, float]:
    """Join the variances by source and by rater. Each comes, like the result, with its degrees of freedom."""
    noise = sum(variance**2 / freedom for variance, freedom in (sources, raters))
    # The two-way sum can come out below either one-way variance, or below zero.
    variance = max(sources[0] + raters[0] - cells, sources[0], raters[0])
    return variance, min(sources[1], max(variance**2 / noise, raters[1])) if noise > 0 else sources[1]


def most_freedom_with(largest_share: float, effective_raters: float) -> float:
    """Where one rater carries a fifth of a test or more, its degrees of freedom are at most the effective raters.

    So few raters often agree by chance, and Satterthwaite's formula then credits the test with those of the sources.
    `benchmarks/verdicts.py` shows the false winners that this prevents.
    """
    return max(effective_raters, 2.0) if largest_share > 1 / MIN_RATERS - 1e-9 else math.inf


@dataclass(frozen=True)
class Statistic:
    """A value with all that its interval needs. Subtracting two pairs them by source and by rater."""

    value: float
    scale: Scale
    n: int
    fewest_sources: int
    sources: Clusters
    raters: Clusters | None = None
    cells: Clusters | None = None
    """One cluster for each source and rater together: what the other two both count."""
    fewest_raters: int | None = None
    least_variance: float = 0.0
    most_freedom: float = math.inf

    def minus(self, other: Self) -> "Statistic":
        sources = self.sources.minus(other.sources)
        return Statistic(
            value=self.value - other.value,
            scale=Scale(-self.scale.width, self.scale.width, self.scale.step),
            n=int(np.count_nonzero(sources.share)),
            fewest_sources=min(self.fewest_sources, other.fewest_sources),
            sources=sources,
            raters=self.raters and other.raters and self.raters.minus(other.raters),
            cells=self.cells and other.cells and self.cells.minus(other.cells),
            fewest_raters=None if self.raters is None else min(self.fewest_raters or 0, other.fewest_raters or 0),
        )

    def wary_of_few_raters(self) -> "Statistic":
        """For a test, whose shares are of one system's weight. See `most_freedom_with`."""
        if self.raters is None or self.scope != RATERS_IN_GENERAL:
            return self
        share = self.raters.share
        most = most_freedom_with(float(share.max()), 1 / float(np.square(share).sum()))
        return replace(self, most_freedom=min(self.most_freedom, most))

    @property
    def scope(self) -> str | None:
        if self.fewest_raters is None:
            return None
        return RATERS_IN_GENERAL if self.fewest_raters >= MIN_RATERS else THESE_RATERS

    def error(self) -> tuple[float, float]:
        """The standard error and its degrees of freedom. Undefined with fewer than two sources."""
        variance = self.sources.variance
        freedom = min(self.sources.degrees_of_freedom, 2.0 * (self.fewest_sources - 1))
        if self.raters and self.cells and self.scope == RATERS_IN_GENERAL:
            variance, freedom = two_way(
                (variance, freedom), (self.raters.variance, self.raters.degrees_of_freedom), self.cells.variance
            )
        # Identical ratings show no spread, yet the next source may differ: allow one that does by one step.
        error = max(math.sqrt(variance), math.sqrt(self.least_variance), self.scale.step / self.fewest_sources)
        return error, min(freedom, self.most_freedom)

    def estimate(self, *, symmetric: bool = False) -> Estimate:
        """The value with its 95% interval, which stays inside the scale."""
        scale = self.scale
        if self.fewest_sources < 2:
            reason = "one source is too few to narrow the interval"
            if math.isfinite(scale.width):
                return Estimate(self.value, scale.low, scale.high, self.n, reason, scope=self.scope)
            return Estimate(self.value, None, None, self.n, reason, scope=self.scope)
        error, freedom = self.error()
        if error == 0:
            return Estimate(self.value, None, None, self.n, "the values never vary", scope=self.scope)
        quantile = float(special.stdtrit(freedom, 0.975))
        if symmetric or not math.isfinite(scale.width):
            low = self.value - quantile * error
            high = self.value + quantile * error
        else:
            low, high = wilson(self.value, error, quantile, scale, self.fewest_sources)
        low = max(scale.low, min(low, self.value))
        high = min(scale.high, max(high, self.value))
        return Estimate(self.value, low, high, self.n, None, error, freedom, self.scope)
