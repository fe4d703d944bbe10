"""Where the spread of one criterion's ratings comes from."""

import math
from dataclasses import astuple, dataclass

import numpy as np

from eliteplm.errors import InputError
from eliteplm.stats.estimate import Floats, Integers
from eliteplm.stats.ratings import Ratings, pair_codes


@dataclass(frozen=True)
class Variances:
    """In squared points. The defaults are the shares in WebNLG 2020's crowd ratings, for an SD of 1 on 1 to 5."""

    source: float = 0.05
    """Some sources are hard for every system."""
    item: float = 0.20
    """One text is better than its system and source would suggest."""
    leniency: float = 0.15
    taste: float = 0.06
    """One rater likes one system. Only more raters average this out."""
    noise: float = 0.54

    @property
    def spread(self) -> float:
        """The standard deviation of one system's ratings."""
        return math.sqrt(sum(astuple(self)))

    def on_scale(self, width: float) -> "Variances":
        """The same shares, moved from a scale of 1 to 5 to one whose ends are this far apart."""
        return Variances(*(each * (width / 4) ** 2 for each in astuple(self)))


def estimate_variances(ratings: Ratings) -> Variances:
    """Henderson's (1953) first method, which is the analysis of variance where a design is balanced.

    An estimate below 0 becomes 0. Where no text was rated twice, `item` and `noise` share their sum equally.
    """
    given = ratings.where(ratings.rater >= 0)
    counts = [len(np.unique(each)) for each in (given.system, given.rater, given.source)]
    if min(counts[:2]) < 2 or counts[2] < 5:
        raise InputError("A pilot needs ratings of at least 2 systems on 5 sources, from at least 2 raters.")
    value = given.value - (np.bincount(given.system, given.value) / np.bincount(given.system))[given.system]
    if np.allclose(value, 0):
        raise InputError("The pilot's ratings never vary, so they say nothing about a larger study.")
    parts = [given.source, given.item, given.rater, pair_codes(given.rater, given.system), np.arange(len(value))]
    parts += [given.system, np.zeros_like(given.system)]

    def sum_of_squares(groups: Integers, totals: Floats) -> float:
        return float((totals / np.maximum(np.bincount(groups), 1)).sum())

    def expected(groups: Integers, part: Integers) -> float:
        cells = pair_codes(groups, part)
        return sum_of_squares(groups, np.bincount(groups, np.bincount(cells)[cells]).astype(float))

    found = [sum_of_squares(groups, np.bincount(groups, value).astype(float) ** 2) for groups in parts]
    solved = np.linalg.lstsq([[expected(groups, part) for part in parts] for groups in parts], found, rcond=1e-10)[0]
    return Variances(*np.maximum(solved[:5], 0).tolist())
