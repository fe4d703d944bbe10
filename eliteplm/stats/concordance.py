"""Measures of agreement that go beside alpha."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from eliteplm.stats.agreement import NO_OVERLAP, NO_VARIATION, pairable
from eliteplm.stats.estimate import YES_OR_NO, Estimate, Floats, Scale
from eliteplm.stats.jackknife import jackknife
from eliteplm.stats.ratings import Ratings
from eliteplm.stats.rescaling import categories
from eliteplm.stats.uncertainty import THESE_RATERS


@dataclass(frozen=True)
class RaterAgreement:
    """One rater against the mean of the others on the same items. None where it is undefined."""

    ratings: int
    shared_items: int
    offset: float | None
    mean_distance: float | None
    correlation: float | None


def percent_agreement(ratings: Ratings, *, bands: int | None = None) -> Estimate:
    """How often two raters of an item give the same answer, averaged over items. Wide scales get five bands."""
    return _estimate(_source_sums(ratings, bands), lambda sums: 100 * sums[:, 1] / sums[:, 0], YES_OR_NO)


def fleiss_kappa(ratings: Ratings, *, bands: int | None = None) -> Estimate:
    """Fleiss' (1971) kappa. Items with different numbers of ratings weigh the same. Wide scales get five bands.

    Undefined with no item rated twice, or with every rating in one category.
    """

    def kappa(sums: Floats) -> Floats:
        chance = np.square(sums[:, 2:] / sums[:, :1]).sum(axis=1)
        beyond: Floats = sums[:, 1] / sums[:, 0] - chance
        return np.asarray(np.divide(beyond, 1 - chance, out=np.zeros(len(sums)), where=chance < 1 - 1e-12))

    rows = _source_sums(ratings, bands)
    if np.count_nonzero(rows[:, 2:].sum(axis=0)) == 1:
        return Estimate.undefined(NO_VARIATION, int(rows[:, 0].sum()))
    return _estimate(rows, kappa, Scale(-1.0, 1.0, 1.0))


def _source_sums(ratings: Ratings, bands: int | None) -> Floats:
    """For each source: its items, the sum of their shares of agreeing pairs, and of each category's share."""
    chosen, item = pairable(ratings)
    if not chosen.size:
        return np.zeros((0, 2))
    code, names = categories(ratings, bands)
    counts = np.zeros((item.max() + 1, len(names)))
    np.add.at(counts, (item, code[chosen]), 1)
    size = counts.sum(axis=1, keepdims=True)
    agreeing = (counts * (counts - 1) / (size * (size - 1))).sum(axis=1)
    source = np.unique(ratings.source[chosen][np.unique(item, return_index=True)[1]], return_inverse=True)[1]
    parts = [np.ones(len(counts)), agreeing, *(counts / size).T]
    return np.column_stack([np.bincount(source, part) for part in parts]).astype(np.float64)


def _estimate(rows: Floats, score: Callable[[Floats], Floats], scale: Scale) -> Estimate:
    if not len(rows):
        return Estimate.undefined(NO_OVERLAP)
    statistic = jackknife(rows, score, scale, places=np.arange(len(rows)), size=len(rows))
    return replace(statistic.estimate(), n=int(rows[:, 0].sum()), scope=THESE_RATERS)


def rater_agreement(ratings: Ratings) -> dict[str, RaterAgreement]:
    """Each rater's leniency (`offset`), distance from the others, and Pearson correlation with them."""
    chosen, item = pairable(ratings)
    own, rater = ratings.value[chosen], ratings.rater[chosen]
    others = (np.bincount(item, own)[item] - own) / (np.bincount(item)[item] - 1)
    size = len(ratings.raters)
    given, shared = np.bincount(ratings.rater[ratings.distinct], minlength=size), np.bincount(rater, minlength=size)

    def mean(values: Floats) -> Floats:
        return np.bincount(rater, values, size) / np.maximum(shared, 1)

    x, y = own - mean(own)[rater], others - mean(others)[rater]
    offset, distance = mean(own - others), mean(np.abs(own - others))
    together, apart = mean(x * y), np.sqrt(mean(x * x) * mean(y * y))
    return {
        name: RaterAgreement(
            ratings=int(given[code]),
            shared_items=int(shared[code]),
            offset=float(offset[code]) if shared[code] else None,
            mean_distance=float(distance[code]) if shared[code] else None,
            correlation=float(together[code] / apart[code]) if shared[code] > 2 and apart[code] > 1e-9 else None,
        )
        for code, name in enumerate(ratings.raters)
    }
