"""Uncertainty for a score that is a function of sums over sources, as BLEU is."""

from collections.abc import Callable

import numpy as np

from eliteplm.stats.estimate import Floats, Integers, Scale
from eliteplm.stats.uncertainty import Clusters, Statistic


def jackknife(
    rows: Floats,
    score: Callable[[Floats], Floats],
    scale: Scale,
    *,
    places: Integers,
    size: int,
    total: Floats | None = None,
) -> Statistic:
    """Score the sum of `rows`, and again without each row (Efron and Tibshirani 1993, chapter 11).

    For a mean this gives the usual standard error. `places` gives each row's source, out of `size`, so that
    two systems' statistics line up when subtracted. `total` is for a whole that is not the sum of its rows.
    """
    n = len(rows)
    total = rows.sum(axis=0) if total is None else total
    pull, share = np.zeros(size), np.zeros(size)
    share[places] = 1 / n
    if n > 1:
        without = score(total - rows)
        pull[places] = (without.mean() - without) * np.sqrt((n - 1) / n)
    value = float(np.clip(score(total[np.newaxis])[0], scale.low, scale.high))
    return Statistic(value, scale, n, n, Clusters(pull, share))
