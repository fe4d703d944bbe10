"""Simulated raters: made up from variances, or replayed from a file of real ratings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from eliteplm.budget.variances import Variances
from eliteplm.errors import InputError, unknown
from eliteplm.protocols import STUDY_PROTOCOLS
from eliteplm.questions import Better
from eliteplm.questions.registry import ranking_measures
from eliteplm.readers import InputFile
from eliteplm.readers.ratings import read_ratings
from eliteplm.readers.rows import normalise
from eliteplm.stats.estimate import Floats, Integers, Scale
from eliteplm.stats.means import mean_statistics
from eliteplm.stats.ratings import Rating, Ratings


class Raters(Protocol):
    @property
    def means(self) -> Mapping[str, float]:
        """Each system's true level."""

    @property
    def scale(self) -> Scale: ...

    @property
    def spread(self) -> float:
        """The standard deviation of all ratings."""

    def draw(self, places: Integers, chance: np.random.Generator) -> tuple[Floats, Integers]:
        """A rating and its rater for each system and turn. Turns with the same place share a source."""


@dataclass(frozen=True)
class Synthetic:
    """So many raters who differ in leniency and taste, and answer in whole points."""

    means: Mapping[str, float]
    variances: Variances
    raters: int
    scale: Scale

    @property
    def spread(self) -> float:
        return float(np.sqrt(self.variances.spread**2 + np.var(list(self.means.values()))))

    def rate(self, system: Integers, source: Integers, rater: Integers, chance: np.random.Generator) -> Floats:
        """The ratings of new raters on new sources, given who rates what."""
        parts = self.variances
        systems = len(self.means)
        sources = int(source.max()) + 1

        def effects(variance: float, *shape: int) -> Floats:
            return chance.normal(0, max(variance, 0) ** 0.5, shape)

        value = np.array(list(self.means.values()))[system] + effects(parts.source, sources)[source]
        value = value + effects(parts.item, systems, sources)[system, source]
        value += effects(parts.leniency, self.raters)[rater] + effects(parts.taste, systems, self.raters)[system, rater]
        value += effects(parts.noise - 1 / 12, *value.shape)  # rounding adds the twelfth
        return np.asarray(value.round().clip(self.scale.low, self.scale.high))

    def _deal(self, seats: list[int], chance: np.random.Generator) -> list[int]:
        """As a study does: everyone gets a system about equally often, and nobody gets a text twice."""
        dealt: list[int] = []
        deck: list[int] = []
        for hand in seats:
            if len(deck) < hand:
                deck += sorted(chance.permutation(self.raters).tolist(), key=deck.__contains__)
            dealt += deck[:hand]
            del deck[:hand]
        return dealt

    def draw(self, places: Integers, chance: np.random.Generator) -> tuple[Floats, Integers]:
        seats = np.bincount(places)
        if seats.max() > self.raters:
            raise InputError(f"It takes at least {seats.max()} raters to rate a text that often.")
        rater = np.empty((len(self.means), len(places)), dtype=np.intp)
        rater[:, np.argsort(places, kind="stable")] = [self._deal(seats.tolist(), chance) for _ in self.means]
        return self.rate(np.arange(len(self.means))[:, None], places[None, :], rater, chance), rater


class Replayed:
    """Draws sources, and each text's ratings, with replacement. The truth is the whole file's means."""

    def __init__(self, ratings: Ratings) -> None:
        self.means = {system: each.value for system, each in mean_statistics(ratings).items()}
        self.scale = ratings.scale
        self.spread = float(ratings.value.std())
        order = np.lexsort((ratings.source, ratings.system))
        shape = (len(ratings.systems), len(ratings.sources))
        self._values = ratings.value[order]
        self._raters = ratings.rater[order]
        self._counts = np.bincount(ratings.system * shape[1] + ratings.source, minlength=shape[0] * shape[1])
        self._starts = self._counts.cumsum() - self._counts
        self._rated = self._counts.reshape(shape) > 0

    def draw(self, places: Integers, chance: np.random.Generator) -> tuple[Floats, Integers]:
        systems, size = self._rated.shape
        sources = np.tile(chance.integers(size, size=int(places.max()) + 1), (systems, 1))
        for system in np.flatnonzero(~self._rated.all(axis=1)):  # where it has no text, another of its own stands in
            gaps = ~self._rated[system, sources[system]]
            sources[system, gaps] = chance.choice(np.flatnonzero(self._rated[system]), int(gaps.sum()))
        items = np.arange(systems)[:, None] * size + sources[:, places]
        rows = self._starts[items] + (chance.random(items.shape) * self._counts[items]).astype(np.intp)
        return self._values[rows], self._raters[rows]


def read_replay(
    file: InputFile, criterion: str, columns: Mapping[str, str], systems: Sequence[str] = ()
) -> tuple[str, Ratings]:
    """One criterion's name and counted ratings, of all systems or of those named. The best is the highest."""
    found = read_ratings(file, columns=columns)
    measures = ranking_measures(found.questions)
    if STUDY_PROTOCOLS[found.protocol].is_paired or not measures:
        raise file.error("it holds no ratings of single texts, so it cannot be replayed.")
    if not criterion and len(measures) > 1:
        raise file.error(f"it has several criteria. Choose one with --criterion: {', '.join(measures)}.")
    keys = [each for each in measures if not criterion or normalise(each) == normalise(criterion)]
    if not keys:
        raise unknown(f"criterion in {file.name}", criterion, measures)
    for system in systems:
        if system not in found.systems:
            raise unknown(f"system in {file.name}", system, found.systems)
    measure = measures[keys[0]]
    worst = measure.question.high if measure.better is Better.LOWER else measure.question.low
    rows = []
    for each in found.read():
        is_wanted = not systems or each.system in systems
        is_counted = each.status == "counted" and measure.key in each.answers
        if is_wanted and (is_counted or not each.rater):
            value = measure.factor * each.answers.get(measure.key, worst)
            rows.append(Rating(each.item, each.system, each.rater or "by rule", value))
    return measure.key, Ratings.of(rows, measure.scale()).upwards(measure.better)
