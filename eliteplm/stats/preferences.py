"""Choices between two texts: win rates, head-to-head tests, and Bradley and Terry's (1952) strengths."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np
from scipy import special
from scipy.sparse.csgraph import connected_components

from eliteplm.stats.comparisons import Comparison, compare_two, corrected
from eliteplm.stats.estimate import YES_OR_NO, Estimate, Integers, Scale
from eliteplm.stats.means import clustered, mean_statistics
from eliteplm.stats.ratings import Rating, Ratings, pair_codes
from eliteplm.stats.uncertainty import Statistic

# Near even odds, one source changing sides moves the log-odds by about 4 over the number of sources.
_LOG_ODDS = Scale(step=4.0)


class Preference(NamedTuple):
    """`share` is a's: 1 for a win, 0.5 for a tie, 0 for a loss. `rater` is None for a result by rule.

    `is_copy` marks a choice that already stands for another pair with the same texts; agreement counts it once.
    """

    source: str
    a: str
    b: str
    rater: str | None
    share: float
    is_copy: bool = False


@dataclass(frozen=True)
class Preferences:
    """Build with `Preferences.of`. In `pairs`, each pair of systems is one "system", with its first's share."""

    pairs: Ratings
    members: dict[str, tuple[str, str]]

    @classmethod
    def of(cls, choices: Iterable[Preference]) -> Self:
        rows = [
            each if each.a < each.b else each._replace(a=each.b, b=each.a, share=1 - each.share) for each in choices
        ]
        label = {pair: str(number) for number, pair in enumerate(sorted({(row.a, row.b) for row in rows}))}
        ratings = (
            Rating(row.source, label[row.a, row.b], row.rater, 100 * row.share, "copy" if row.is_copy else None)
            for row in rows
        )
        return cls(Ratings.of(ratings, YES_OR_NO), {name: pair for pair, name in label.items()})

    @property
    def judged(self) -> Self:
        """Without the results by rule."""
        return replace(self, pairs=self.pairs.where(self.pairs.rater >= 0))

    @cached_property
    def systems(self) -> list[str]:
        return sorted({system for label in self.pairs.systems for system in self.members[label]})

    @cached_property
    def _sides(self) -> Integers:
        """For each choice, the codes of its two systems."""
        codes = [[self.systems.index(system) for system in self.members[label]] for label in self.pairs.systems]
        return np.array(codes, dtype=np.intp).reshape(-1, 2)[self.pairs.system]

    @cached_property
    def by_system(self) -> Ratings:
        """Each choice twice: once as each of its systems fared."""
        pairs = self.pairs
        source, rater, distinct = np.tile(pairs.source, 2), np.tile(pairs.rater, 2), np.tile(pairs.distinct, 2)
        value = np.concatenate([pairs.value, 100 - pairs.value])
        return Ratings(
            YES_OR_NO, pairs.sources, self.systems, pairs.raters, source, self._sides.T.ravel(), rater, value, distinct
        )

    @cached_property
    def win_statistics(self) -> dict[str, Statistic]:
        return mean_statistics(self.by_system, item=pair_codes(np.tile(self.pairs.item, 2), self.by_system.system))

    def win_rates(self) -> dict[str, Estimate]:
        """The percentage of its pairs that each system won, with a tie as half. Each pair of texts weighs the same."""
        return {system: statistic.estimate() for system, statistic in self.win_statistics.items()}

    def compare(self, systems: Sequence[str] | None = None) -> list[Comparison]:
        """a's share minus b's where they met, and otherwise the gap between their win rates. Holm-corrected."""
        labels = self.pairs.systems
        sides = np.concatenate([self.pairs.system, self.pairs.system + len(labels)])
        shares = mean_statistics(
            replace(self.by_system, systems=[*labels, *(f"-{each}" for each in labels)], system=sides)
        )
        met = {
            frozenset(self.members[label]): dict(
                zip(self.members[label], (shares[label], shares[f"-{label}"]), strict=True)
            )
            for label in labels
        }
        pairs = combinations(self.systems if systems is None else systems, 2)
        return corrected([compare_two(a, b, met.get(frozenset((a, b)), self.win_statistics)) for a, b in pairs])

    def bradley_terry(self) -> dict[str, Estimate]:
        """Strengths in log-odds, with mean 0 and a tie as half a win each.

        Undefined where some systems never won or never lost against the rest, as the best fit is then infinite.
        """
        pairs, size, (first, second) = self.pairs, len(self.systems), self._sides.T
        share, beaten = pairs.value / 100, np.zeros((size, size))
        np.add.at(beaten, (first, second), share)
        np.add.at(beaten, (second, first), 1 - share)
        if not size or connected_components(beaten, connection="strong")[0] > 1:
            return dict.fromkeys(
                self.systems, Estimate.undefined("some system never won or never lost against the rest")
            )
        design = np.eye(size)[first] - np.eye(size)[second]
        weight, strength = 1 / np.bincount(pairs.item)[pairs.item], np.zeros(size)
        for _ in range(100):
            expected = special.expit(design @ strength)
            inverse = np.linalg.pinv(
                design.T @ (design * (weight * expected * (1 - expected))[:, np.newaxis]), rcond=1e-10
            )
            step = inverse @ (design.T @ (weight * (share - expected)))
            strength += step / max(1.0, np.abs(step).max())
            if np.abs(step).max() < 1e-10:
                break
        estimates, everything = {}, replace(pairs, scale=_LOG_ODDS)
        for code, system in enumerate(self.systems):
            lever = weight * (design @ inverse[code])
            estimates[system] = clustered(
                everything,
                np.arange(len(share)),
                value=float(strength[code]),
                n=self.win_statistics[system].n,
                pull=lever * (share - expected),
                weight=np.abs(lever) / np.abs(lever).sum(),
            ).estimate()
        return estimates
