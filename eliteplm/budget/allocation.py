"""Which texts get how many ratings, and who stays in a search for the best. Live studies and rehearsals share this.

A *turn* is one rating of one source, for each system that is still in.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice

import numpy as np

from eliteplm.errors import InputError
from eliteplm.stats.better import Better
from eliteplm.stats.estimate import Floats, Integers
from eliteplm.stats.ratings import Ratings

UNIFORM = "uniform"
FIND_BEST = "find-best"
_KEPT = 0.5
_FITS = 30


@dataclass(frozen=True)
class Round:
    """So many contenders are rated until each has had `depth` turns."""

    contenders: int
    depth: int


@dataclass(frozen=True)
class Allocation:
    """`systems` includes the `yardsticks`, which cannot be the best and never leave.

    With a `budget` it is a search for the best, and `sources` and `ratings_per_item` are only limits.
    """

    systems: int
    sources: int
    ratings_per_item: int = 3
    overlap_percent: int = 0
    budget: int | None = None
    yardsticks: int = 0

    def _is_overlap(self, place: int) -> bool:
        """Evenly spread, so that late raters have some too."""
        return place * self.overlap_percent % 100 < self.overlap_percent

    def seats(self, place: int) -> int:
        """The most ratings of a text for the source at this place in the draw."""
        return max(self.ratings_per_item, 1 + self._is_overlap(place))

    @property
    def doubled(self) -> int:
        """How many sources are rated twice only for the sake of agreement."""
        has_any = self.ratings_per_item == 1 and self.overlap_percent
        return (self.sources - 1) * self.overlap_percent // 100 + 1 if has_any else 0

    @property
    def most_turns(self) -> int:
        return self.sources * self.ratings_per_item + self.doubled

    @property
    def ratings(self) -> int:
        return min(self.systems * self.most_turns, self.budget or 2**62)

    def turns(self) -> Iterator[tuple[int, int]]:
        """Each one's source and seat. A search takes new sources first, as they tell more than a second opinion."""

        def at_once(place: int) -> int:
            return self.seats(place) if self.budget is None else 1 + self._is_overlap(place)

        places = range(self.sources)
        yield from ((place, seat) for place in places for seat in range(at_once(place)))
        for seat in range(1, self.ratings_per_item):
            yield from ((place, seat) for place in places if seat >= at_once(place))

    @cached_property
    def places(self) -> Integers:
        """The source of each turn, to the end of the last round."""
        return np.array([place for place, _ in islice(self.turns(), self.rounds[-1].depth)], dtype=np.intp)

    @cached_property
    def rounds(self) -> list[Round]:
        """Successive halving (Karnin, Koren and Somekh 2013): each round spends about as much, on fewer systems."""
        sizes = [self.systems - self.yardsticks]
        if self.budget is None:
            return [Round(sizes[0], self.most_turns)]
        if self.budget < self.systems:
            raise InputError(f"A budget of {self.budget:,} ratings is too small to rate {self.systems} systems once.")
        while sizes[-1] > 2:
            sizes.append(max(2, min(sizes[-1] - 1, round(sizes[-1] * _KEPT))))
        shape = list(accumulate(1 / (size + self.yardsticks) for size in sizes))

        def stretched(last: int) -> list[Round]:
            depths = [min(self.most_turns, math.ceil(last * each / shape[-1])) for each in shape]
            steps = zip(sizes, depths, [0, *depths], strict=False)
            return [Round(size, depth) for size, depth, before in steps if depth > before]

        low = 1
        high = self.budget * self.systems
        while low < high:
            middle = (low + high + 1) // 2
            if self._cost(stretched(middle), 2**62) <= self.budget:
                low = middle
            else:
                high = middle - 1
        return stretched(low)

    def _cost(self, rounds: list[Round], depth: int) -> int:
        ends = [min(each.depth, depth) for each in rounds]
        steps = zip(rounds, ends, [0, *ends], strict=False)
        return sum((each.contenders + self.yardsticks) * (end - start) for each, end, start in steps)

    def spent_by(self, depth: int) -> int:
        """The ratings of the first so many turns, if all goes to plan. The last round goes on as long as need be."""
        last = self.rounds[-1]
        return self._cost(self.rounds, depth) + max(0, depth - last.depth) * (last.contenders + self.yardsticks)


def item_means(ratings: Ratings, systems: list[str]) -> Floats:
    """A row for each of these systems and a column for each source, with NaN where there is no rating."""
    sums, counts = np.zeros((2, len(ratings.systems) + 1, max(1, len(ratings.sources))))
    np.add.at(sums, (ratings.system, ratings.source), ratings.value)
    np.add.at(counts, (ratings.system, ratings.source), 1)
    rows = [ratings.systems.index(each) if each in ratings.systems else -1 for each in systems]
    return np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)[rows]


def standing(table: Floats) -> Floats:
    """Each system's level, from its mean for each source, with NaN where it has none. NaN if it has none at all.

    With gaps, a system's effect is fitted beside each source's, so that missing a hard source earns nothing.
    """
    known = ~np.isnan(table)
    if known.all():
        return np.asarray(table.mean(axis=1))
    values = np.nan_to_num(table)
    of_sources = np.zeros(table.shape[1])
    level = np.zeros(len(table))
    for _ in range(_FITS):
        level = ((values - of_sources) * known).sum(axis=1) / np.maximum(known.sum(axis=1), 1)
        of_sources = ((values - level[:, None]) * known).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    return np.where(known.any(axis=1), level, np.nan)


def in_order_of_merit(
    levels: Mapping[str, float], systems: Sequence[str], better: Better, chance: np.random.Generator
) -> list[str]:
    """These systems by their like-for-like levels, best first, with ties by lot."""
    merits = np.array([better.sign * levels[system] for system in systems]).reshape(-1, 1)
    return [systems[place] for place in best_first(merits, chance)]


def best_first(table: Floats, chance: np.random.Generator) -> Integers:
    """The rows by their standing. Ties fall by lot, so that a system's place in the list earns nothing."""
    return np.lexsort((chance.random(len(table)), -np.nan_to_num(standing(table), nan=-np.inf).round(9)))
