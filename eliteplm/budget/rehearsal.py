"""Run a design many times on simulated raters, with the allocation and the tests of a real study. Nothing is stored."""

import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from eliteplm.budget.allocation import Allocation, best_first
from eliteplm.budget.raters import Raters
from eliteplm.errors import InputError
from eliteplm.spreadsheet import Value, write_csv
from eliteplm.stats.comparisons import Comparison, compare_on_shared_sources
from eliteplm.stats.estimate import Floats, Integers
from eliteplm.stats.ratings import Ratings
from eliteplm.stats.sequential import (
    Allowance,
    clear_winner,
    contenders,
    planned_shares,
    risk_at,
)
from eliteplm.tables import Column, Row, Table
from eliteplm.wording import count

NEAR_BEST = 0.05
"""A pick is as good as the best if it is within this many standard deviations of all ratings."""
WARNING = "Simulated ratings: no person rated anything in this rehearsal."
_MOST_CELLS = 5_000_000


@dataclass(frozen=True)
class Outcome:
    """One simulated study. `depths` says how many turns each system had, and `order` ranks the last contenders."""

    raters: Raters
    places: Integers
    values: Floats
    rater: Integers
    depths: Integers
    order: Integers
    allowance: Allowance

    @property
    def pick(self) -> str:
        return list(self.raters.means)[int(self.order[0])]

    @cached_property
    def ratings(self) -> Ratings:
        system, turn = np.nonzero(np.arange(len(self.places)) < self.depths[:, None])
        rater = self.rater[system, turn]
        source = self.places[turn]
        sources = [str(each + 1) for each in range(source.max() + 1)]
        raters = [str(each + 1) for each in range(rater.max() + 1)]
        names = list(self.raters.means)
        value = self.values[system, turn]
        return Ratings(self.raters.scale, sources, names, raters, source, system, rater, value, rater >= 0)

    def comparisons(self, systems: Sequence[str]) -> list[Comparison]:
        return self.allowance.comparisons(compare_on_shared_sources(self.ratings, systems), self.raters.scale)

    @cached_property
    def winner(self) -> str | None:
        """The system that its report would put ahead of every other."""
        names = self.ratings.systems
        # One pair is quick to test, and mostly decides it.
        leads = self.comparisons([names[each] for each in self.order[:2]])[0].winner
        return leads and clear_winner(self.comparisons(names), names)

    def as_csv(self, criterion: str) -> str:
        """As `eliteplm ratings export` writes. A replay that draws one rating twice gives it to a second rater."""
        ratings = self.ratings
        seen = Counter[tuple[int, ...]]()
        rows: list[list[Value]] = [["item", "system", "rater", criterion, "simulated"]]
        for *codes, value in zip(ratings.source, ratings.system, ratings.rater, ratings.value.tolist(), strict=True):
            key = tuple(map(int, codes))
            source, system, rater = key
            seen[key] += 1
            name = f"simulated-{rater + 1}" + (f"-{seen[key]}" if seen[key] > 1 else "")
            rows.append([source + 1, ratings.systems[system], name, value, "yes"])
        return write_csv(rows)


def within_budget(allocation: Allocation, budget: int) -> Allocation:
    """A uniform allocation, cut to the whole sources that so many ratings pay for."""
    each = allocation.systems * replace(allocation, sources=100).most_turns / 100
    cut = replace(allocation, sources=min(allocation.sources, int(budget / each) + 1))
    while cut.sources and cut.ratings > budget:
        cut = replace(cut, sources=cut.sources - 1)
    if not cut.sources:
        least = replace(cut, sources=1).ratings
        raise InputError(f"A budget of {count(budget, 'rating')} is too small: one source takes {least}.")
    return cut


def rehearse(allocation: Allocation, raters: Raters, *, looks: int = 0, seed: int = 0) -> Iterator[Outcome]:
    """One simulated study after another."""
    names = list(raters.means)
    rounds = allocation.rounds
    chance = np.random.default_rng(seed)
    if len(names) * rounds[-1].depth > _MOST_CELLS:
        raise InputError("That study is too large to rehearse. Give a smaller budget.")
    places = allocation.places
    rivals = np.array([names.index(each) for each in contenders(names)])
    yardsticks = np.delete(np.arange(len(names)), rivals)
    shares = planned_shares(looks)
    steps = [(each, Allowance.for_rounds(len(rounds), len(rivals))) for each in rounds]
    if looks:
        risks = [risk_at(shares[: number + 1]) for number in range(len(shares))]
        depths = [int(np.ceil(share * len(places))) for share in shares]
        steps = [(replace(rounds[0], depth=at), Allowance(risk, risk)) for at, risk in zip(depths, risks, strict=True)]
    while True:
        values, rater = raters.draw(places, chance)
        order = rivals
        reached = np.zeros(len(names), dtype=np.intp)
        for step, allowance in steps:
            order = order[: step.contenders]
            reached[order] = step.depth
            reached[yardsticks] = step.depth
            # A study deals its raters evenly, so like for like is close to these means, which are 50 times as quick.
            own = places[: step.depth]
            table = np.array([np.bincount(own, row) for row in values[order, : step.depth]]) / np.bincount(own)
            order = order[best_first(table, chance)]
            outcome = Outcome(raters, places, values, rater, reached, order, allowance)
            if looks and outcome.winner:
                break
        yield outcome


@dataclass(frozen=True)
class Summary:
    """`picked`, `told_apart` and `stopped` count repeats. `ratings` is each system's mean number."""

    raters: Raters
    repeats: int
    picked: Counter[str]
    told_apart: Counter[str]
    stopped: int
    ratings: Floats

    @classmethod
    def of(cls, raters: Raters, outcomes: Iterator[Outcome], *, tests: bool = True) -> "Summary":
        found = [
            (each.pick, each.winner if tests else None, each.depths.max() < len(each.places), each.depths)
            for each in outcomes
        ]
        picks, winners, early, depths = zip(*found, strict=True)
        told_apart = Counter(filter(None, winners))
        return cls(raters, len(picks), Counter(picks), told_apart, int(sum(early)), np.mean(depths, axis=0))

    @property
    def near_best(self) -> float:
        """The percentage of the picks that are as good as the best."""
        means = self.raters.means
        bar = max(means[each] for each in contenders(list(means))) - NEAR_BEST * self.raters.spread
        return 100 * statistics.fmean(means[pick] >= bar for pick in self.picked.elements())

    def as_json(self) -> dict[str, Any]:
        return {
            "simulated": True,
            "repeats": self.repeats,
            "picked": {name: self.picked[name] for name in self.raters.means},
            "ratings_used": float(self.ratings.sum()),
            "near_best": self.near_best,
            "told_apart": {name: self.told_apart[name] for name in self.raters.means},
            "stopped_early": self.stopped,
            "means": dict(self.raters.means),
        }

    def as_table(self, about: str) -> Table:
        rows = [
            Row(name, {"mean": mean, "ratings": used, "picked": self.picked[name], "told_apart": self.told_apart[name]})
            for (name, mean), used in zip(self.raters.means.items(), self.ratings.tolist(), strict=True)
        ]
        caption = (
            f"In {count(self.repeats, 'simulated study', 'simulated studies')} of {self.ratings.sum():,.0f} "
            f"ratings on average, {self.near_best:.1f}% picked a system within {NEAR_BEST} SD of the best. "
            f"In {self.told_apart.total() / self.repeats:.1%}, the tests put one ahead of all the others."
        )
        if self.stopped:
            caption += f" {self.stopped / self.repeats:.0%} stopped at an early look."
        return Table(
            caption=caption,
            heading=Column("system", "System"),
            columns=[
                Column("mean", "True mean"),
                Column("ratings", "Simulated ratings", 0),
                Column("picked", "Picked"),
                Column("told_apart", "Told apart from all"),
            ],
            rows=sorted(rows, key=lambda row: -self.raters.means[row.key]),
            warnings=[WARNING],
            notes=[about],
        )
