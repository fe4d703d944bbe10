"""Other views of the same ratings: z-scores by rater, and bands."""

from dataclasses import replace

import numpy as np

from eliteplm.stats.estimate import Integers, Scale
from eliteplm.stats.ratings import Ratings


def z_scores(ratings: Ratings) -> Ratings:
    """Each rating in units of its rater's own spread (population SD), or 0 where that rater never varies.

    A score given by rule gets the mean of what it would have been for each rater.
    """
    if not ratings.distinct.any():
        return replace(ratings, scale=Scale(), value=np.zeros_like(ratings.value))
    rater, value = ratings.rater[ratings.distinct], ratings.value[ratings.distinct]
    size = len(ratings.raters)
    number = np.maximum(np.bincount(rater, minlength=size), 1)
    mean = np.bincount(rater, value, size) / number
    spread = np.sqrt(np.bincount(rater, (value - mean[rater]) ** 2, size) / number)
    unit = np.divide(1, spread, out=np.zeros(size), where=spread > 1e-12)
    by_rule = ratings.value * unit.mean() - (mean * unit).mean()
    scores = np.where(ratings.rater < 0, by_rule, (ratings.value - mean[ratings.rater]) * unit[ratings.rater])
    step = ratings.scale.step / value.std() if value.std() > 0 else 1.0
    return replace(ratings, scale=Scale(step=float(step)), value=scores)


def categories(ratings: Ratings, bands: int | None = None) -> tuple[Integers, list[str]]:
    """Each rating's category, and their names: the points of a narrow scale, or equal bands of a wide one."""
    scale, value = ratings.scale, ratings.value
    whole = bool((value == value.round()).all())
    if bands is None and scale.level != "interval":
        points = np.union1d(np.arange(scale.low, scale.high + scale.step / 2, scale.step), value)
        return np.searchsorted(points, value), [f"{point:g}" for point in points]
    bands = bands or 5
    low, high = (scale.low, scale.high) if np.isfinite(scale.width) else (value.min(), value.max())
    # 0 to 100 has 101 whole points. This is how the WebNLG 2020 challenge banded its ratings.
    width = (high - low + whole) or 1
    edges = low + width * np.arange(bands + 1) / bands
    if whole:
        names = [f"{np.ceil(edges[band]):g}–{np.ceil(edges[band + 1]) - 1:g}" for band in range(bands)]
    else:
        names = [f"{edges[band]:.3g}–{edges[band + 1]:.3g}" for band in range(bands)]
    return np.minimum((bands * (value - low) / width).astype(np.intp), bands - 1), names


def distributions(ratings: Ratings) -> dict[str, dict[str, int]]:
    """How often raters gave each system each rating."""
    code, names = categories(ratings)
    counts = (
        np.bincount(code[(ratings.system == system) & (ratings.rater >= 0)], minlength=len(names))
        for system in range(len(ratings.systems))
    )
    return {
        system: dict(zip(names, own.tolist(), strict=True)) for system, own in zip(ratings.systems, counts, strict=True)
    }
