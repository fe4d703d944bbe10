"""One criterion's ratings, as arrays."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from eliteplm.errors import InputError
from eliteplm.stats.better import Better
from eliteplm.stats.estimate import Floats, Integers, Scale

Label = TypeVar("Label", bound=Hashable)


class Rating(NamedTuple):
    """One answer about one system's text for one source.

    `rater` is None for a score given by rule, such as the lowest for an empty output: it enters means, but
    not agreement. Where systems wrote the same text and share its ratings, all but one of them name that
    one in `same_text_as`, so that agreement counts the ratings once.
    """

    source: str
    system: str
    rater: str | None
    value: float
    same_text_as: str | None = None


def encode(labels: Iterable[Label]) -> tuple[Integers, list[Label]]:
    """Number labels in order of first appearance."""
    codes: dict[Label, int] = {}
    return np.array([codes.setdefault(label, len(codes)) for label in labels], dtype=np.intp), list(codes)


def pair_codes(first: Integers, second: Integers) -> Integers:
    """Number the distinct pairs of two codes from 0."""
    return np.unique(first * (second.max(initial=0) + 1) + second, return_inverse=True)[1]


@dataclass(frozen=True)
class Ratings:
    """Build with `Ratings.of`. The arrays hold one entry a rating; `rater` is -1 for a score by rule."""

    scale: Scale
    sources: list[str]
    systems: list[str]
    raters: list[str]
    source: Integers
    system: Integers
    rater: Integers
    value: Floats
    distinct: NDArray[np.bool_]
    """True for answers that a rater gave, leaving out the copies that a shared text makes."""

    @classmethod
    def of(cls, ratings: Iterable[Rating], scale: Scale) -> Self:
        # Sorted, so that no result depends on the order of the rows.
        rows = sorted(ratings, key=lambda row: (row.source, row.system, row.rater or ""))
        value = np.array([row.value for row in rows], dtype=np.float64)
        outside = np.flatnonzero(~(np.isfinite(value) & (value >= scale.low) & (value <= scale.high)))
        if outside.size:
            raise InputError(f"{rows[outside[0]]} is outside the scale {scale.low:g} to {scale.high:g}.")
        source, sources = encode(row.source for row in rows)
        system, systems = encode(row.system for row in rows)
        rater, raters = encode([None, *(row.rater for row in rows)])
        distinct = np.array([row.rater is not None and not row.same_text_as for row in rows], dtype=np.bool_)
        names = [name for name in raters if name is not None]
        return cls(scale, sources, systems, names, source, system, rater[1:] - 1, value, distinct)

    @cached_property
    def item(self) -> Integers:
        return pair_codes(self.source, self.system)

    @cached_property
    def clusters(self) -> tuple[Integers, Integers]:
        """Each rating's rater, and its rater and source together. A score by rule is a cluster of its own."""
        rater = np.where(self.rater < 0, len(self.raters) + self.source, self.rater)
        return rater, pair_codes(self.source, rater)

    @cached_property
    def _has_source(self) -> NDArray[np.bool_]:
        table = np.zeros((len(self.systems), len(self.sources)), dtype=np.bool_)
        table[self.system, self.source] = True
        return table

    def sources_of(self, system: str) -> NDArray[np.bool_]:
        """For each source, whether the system has a rating on it."""
        return np.asarray(self._has_source[self.systems.index(system)])

    @property
    def shares_no_source(self) -> bool:
        """Each of several systems has sources of its own, as when every conversation has its own id."""
        return len(self.systems) > 1 and int(self._has_source.sum(axis=0).max()) == 1

    @cached_property
    def _raters_of(self) -> dict[str, set[int]]:
        return {name: set(self.rater[self.system == code].tolist()) - {-1} for code, name in enumerate(self.systems)}

    def share_a_rater(self, a: str, b: str) -> bool:
        return not self._raters_of[a].isdisjoint(self._raters_of[b])

    def upwards(self, better: Better) -> Self:
        """Mirrored on their scale where lower is better, so that the best is the highest."""
        if better is not Better.LOWER:
            return self
        return replace(self, value=self.scale.low + self.scale.high - self.value)

    def where(self, kept: NDArray[np.bool_]) -> Self:
        """Some of the ratings. Systems that are left with none are dropped."""
        present, system = np.unique(self.system[kept], return_inverse=True)
        return replace(
            self,
            systems=[self.systems[code] for code in present],
            source=self.source[kept],
            system=system,
            rater=self.rater[kept],
            value=self.value[kept],
            distinct=self.distinct[kept],
        )
