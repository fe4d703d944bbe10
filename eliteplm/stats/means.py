"""Each system's mean rating."""

import numpy as np

from eliteplm.stats.estimate import Estimate, Floats, Integers
from eliteplm.stats.ratings import Ratings
from eliteplm.stats.uncertainty import Clusters, Statistic


def system_means(ratings: Ratings) -> dict[str, Estimate]:
    """The mean over each system's items of each item's mean, with an interval over sources and raters."""
    return {system: statistic.estimate() for system, statistic in mean_statistics(ratings).items()}


def mean_statistics(ratings: Ratings, *, item: Integers | None = None) -> dict[str, Statistic]:
    """Each item weighs the same. `item` groups the ratings otherwise than by source and system."""
    item = ratings.item if item is None else item
    per_item = np.bincount(item)[item]
    statistics = {}
    for code, system in enumerate(ratings.systems):
        own = np.flatnonzero(ratings.system == code)
        items = int(np.count_nonzero(np.bincount(item[own])))
        weight = 1 / (per_item[own] * items)
        values = ratings.value[own]
        mean = float(np.clip(weight @ values, values.min(), values.max()))
        statistics[system] = clustered(ratings, own, value=mean, n=items, pull=weight * (values - mean), weight=weight)
    return statistics


def clustered(ratings: Ratings, own: Integers, *, value: float, n: int, pull: Floats, weight: Floats) -> Statistic:
    """A statistic of the ratings at `own`, from how far each pulls it, and each one's share of it."""
    rater, cell = ratings.clusters
    return Statistic(
        value=value,
        scale=ratings.scale,
        n=n,
        fewest_sources=int(np.count_nonzero(np.bincount(ratings.source[own]))),
        sources=_clusters(ratings.source, own, pull, weight),
        raters=_clusters(rater, own, pull, weight),
        cells=_clusters(cell, own, pull, weight),
        fewest_raters=int(np.count_nonzero(np.bincount(ratings.rater[own] + 1)[1:])),
    )


def _clusters(codes: Integers, own: Integers, pull: Floats, weight: Floats) -> Clusters:
    size = int(codes.max()) + 1
    share = np.bincount(codes[own], weight, size).astype(np.float64)
    # A large cluster draws the mean toward itself and so hides part of its own pull.
    return Clusters(np.bincount(codes[own], pull, size) / np.sqrt(np.maximum(1 - share, 1e-9)), share)
