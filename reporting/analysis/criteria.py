"""The statistics of one criterion."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eliteplm import stats
from eliteplm.names import GOLD
from eliteplm.questions import Better, Measure, kind_of
from eliteplm.stats import Comparison, Estimate, Preferences, RaterAgreement, Ratings, Scale, Verdict
from eliteplm.stats.comparisons import compare_like_for_like, compare_on_shared_sources
from eliteplm.stats.like_for_like import LikeForLike
from eliteplm.stats.means import mean_statistics
from eliteplm.stats.sequential import Allowance
from eliteplm.stats.uncertainty import Statistic

NOT_RATED = Estimate.undefined("no ratings yet")


@dataclass(frozen=True)
class CriterionResult:
    """Means, comparisons and correlations follow `standardised`. Agreement and distributions are always raw."""

    measure: Measure
    raw: Ratings
    systems: list[str]
    standardised: bool
    allowance: Allowance
    in_rounds: bool
    interim: bool
    left: frozenset[str]
    """The systems that left a search."""
    unpaired: bool

    @property
    def key(self) -> str:
        return self.measure.key

    @property
    def name(self) -> str:
        return self.measure.heading

    @property
    def is_ranked(self) -> bool:
        return self.measure.better is not Better.NEITHER

    @property
    def asks_for_author(self) -> bool:
        return kind_of(self.measure.question).asks_for_author

    @property
    def agreed_on(self) -> Ratings:
        return self.raw

    @property
    def label(self) -> str:
        return f"{self.name} (z)" if self.standardised else self.name

    @property
    def digits(self) -> int:
        return 3 if self.standardised else 2

    @cached_property
    def ratings(self) -> Ratings:
        return stats.z_scores(self.raw) if self.standardised else self.raw

    @cached_property
    def _statistics(self) -> dict[str, Statistic]:
        return mean_statistics(self.ratings)

    @cached_property
    def means(self) -> dict[str, Estimate]:
        found = {system: self.allowance.mean(each.estimate(), each.scale) for system, each in self._statistics.items()}
        return {system: found.get(system, NOT_RATED) for system in self.systems}

    @cached_property
    def _fit(self) -> LikeForLike:
        return LikeForLike(self.ratings, self.unpaired)

    def _levels(self) -> dict[str, float]:
        return self._fit.levels

    def _compare(self) -> list[Comparison]:
        if self.in_rounds:
            return compare_on_shared_sources(self.ratings, self.systems, rescaled=self.standardised)
        return compare_like_for_like(self._fit, self.systems, rescaled=self.standardised)

    @cached_property
    def verdict(self) -> Verdict:
        better = self.measure.better
        comparisons = stats.directed(self.allowance.comparisons(self._compare(), self.ratings.scale), better)
        return Verdict(self._levels(), comparisons, better, self.digits, left=self.left, is_interim=self.interim)

    @property
    def comparisons(self) -> list[Comparison]:
        return list(self.verdict.comparisons)

    @property
    def ranks(self) -> dict[str, tuple[int, int]]:
        return self.verdict.ranks

    def plain_gap(self, a: str, b: str) -> float:
        return self._statistics[a].value - self._statistics[b].value

    @cached_property
    def misled(self) -> Comparison | None:
        """The pair on which the plain means are furthest from the verdict, if they would give a reader another one."""

        def harm(each: Comparison) -> tuple[bool, float]:
            plain = self.plain_gap(each.a, each.b)
            gap = each.difference.value or 0
            return bool(each.higher) and plain * gap < 0, abs(plain - gap)

        return max(filter(self._misleads, self.comparisons), key=harm, default=None)

    def _misleads(self, comparison: Comparison) -> bool:
        """The plain gap is a standard error or more off, or it goes against a test or a mark in the table."""
        gap = comparison.difference
        if gap.value is None or not gap.standard_error:
            return False
        plain = self.plain_gap(comparison.a, comparison.b)
        marked = {*self.verdict.leaders, *self.verdict.runners_up}
        is_shown = comparison.higher or (
            marked & {comparison.a, comparison.b} and GOLD not in (comparison.a, comparison.b)
        )
        is_reversed = np.sign(round(plain, self.digits)) != np.sign(round(gap.value, self.digits))
        return bool(abs(plain - gap.value) >= gap.standard_error or (is_shown and is_reversed))

    def uneven_in(self, a: str, b: str) -> list[str]:
        """What makes the plain gap between two systems differ from the like-for-like one."""
        by_source = self._fit.levels_by_source[a] - self._fit.levels_by_source[b]
        moves = {
            "sources": abs(by_source - self.plain_gap(a, b)),
            "raters": abs(self._fit.levels[a] - self._fit.levels[b] - by_source),
        }
        return [cause for cause, move in moves.items() if move >= max(moves.values()) / 3]

    @cached_property
    def alpha(self) -> Estimate:
        return stats.alpha(self.agreed_on)

    @cached_property
    def percent_agreement(self) -> Estimate:
        return stats.percent_agreement(self.agreed_on)

    @cached_property
    def kappa(self) -> Estimate:
        return stats.fleiss_kappa(self.agreed_on)

    @cached_property
    def raters(self) -> dict[str, RaterAgreement]:
        found = stats.rater_agreement(self.agreed_on)
        in_order_of_number = sorted(found, key=lambda rater: (len(rater), rater))
        return {rater: found[rater] for rater in in_order_of_number}

    @cached_property
    def distributions(self) -> dict[str, dict[str, int]]:
        found = stats.distributions(self.raw)
        names = self.measure.value_names
        if names:
            found = {
                system: {name: own.get(value, 0) for value, name in names.items()} for system, own in found.items()
            }
        return {system: found[system] for system in self.systems if system in found}

    @cached_property
    def item_means(self) -> dict[str, dict[str, float]]:
        """For each system, by source: the mean of what raters gave. A score by rule is no one's judgment."""
        ratings = self.ratings.where(self.ratings.rater >= 0)
        means = np.bincount(ratings.item, ratings.value) / np.maximum(np.bincount(ratings.item), 1)
        first = np.unique(ratings.item, return_index=True)[1]
        found: dict[str, dict[str, float]] = {system: {} for system in self.systems}
        systems = ratings.system[first].tolist()
        sources = ratings.source[first].tolist()
        for system, source, mean in zip(systems, sources, means.tolist(), strict=True):
            found[ratings.systems[system]][ratings.sources[source]] = mean
        return found


@dataclass(frozen=True)
class PairedResult(CriterionResult):
    """A question about two texts. Its means are win rates, and its verdict is a Bradley-Terry model's."""

    choices: Preferences

    @property
    def agreed_on(self) -> Ratings:
        return self.choices.pairs

    @cached_property
    def _statistics(self) -> dict[str, Statistic]:
        return self.choices.win_statistics

    def _compare(self) -> list[Comparison]:
        return self.choices.compare(self.systems)

    def _levels(self) -> dict[str, float]:
        return self.choices.levels

    def uneven_in(self, a: str, b: str) -> list[str]:
        return ["opponents"]

    @cached_property
    def strengths(self) -> dict[str, Estimate]:
        found = self.choices.bradley_terry()
        return {system: self.allowance.mean(found.get(system, NOT_RATED), Scale()) for system in self.systems}
