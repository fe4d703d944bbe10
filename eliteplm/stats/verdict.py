"""Who is ahead on one criterion. Bold cells, ranks, sentences, plots and a search's pick all follow from this."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from eliteplm.names import GOLD
from eliteplm.stats.better import Better
from eliteplm.stats.comparisons import Comparison, rank_ranges

# Sums in another order differ in their last digits, which must not decide a tie.
_EXACT_DIGITS = 9


@dataclass(frozen=True)
class Verdict:
    levels: Mapping[str, float]
    """Each rated system's value, like for like."""
    comparisons: Sequence[Comparison]
    """Of every pair, each with this verdict's `better`."""
    better: Better = Better.HIGHER
    digits: int = 2
    """Levels that print alike tie."""
    left: Collection[str] = ()
    """Systems that left a search, and so cannot lead."""
    is_withheld: bool = False
    """The levels do not cover the same texts, so none leads."""
    is_interim: bool = False

    @cached_property
    def _by_pair(self) -> dict[frozenset[str], Comparison]:
        return {frozenset((each.a, each.b)): each for each in self.comparisons}

    def between(self, a: str, b: str) -> Comparison:
        return self._by_pair[frozenset((a, b))]

    def is_tested(self, a: str, b: str) -> bool:
        return self.between(a, b).p is not None

    def beats(self, a: str, b: str) -> bool:
        return not self.is_interim and self.between(a, b).winner == a

    def _merit(self, system: str) -> float:
        return round(self.better.sign * self.levels[system], _EXACT_DIGITS)

    @cached_property
    def groups(self) -> list[list[str]]:
        """The systems that tests join, each group best first. Nothing ranks one group against another."""
        groups: list[list[str]] = []
        for system in self.levels:
            joined = [system]
            for group in list(groups):
                if any(self.is_tested(system, other) for other in group):
                    joined += group
                    groups.remove(group)
            groups.append(sorted(joined, key=lambda each: (-self._merit(each), each)))
        return sorted(groups, key=lambda group: (-len(group), group))

    @cached_property
    def order(self) -> list[str]:
        return [system for group in self.groups for system in group]

    @cached_property
    def ranks(self) -> dict[str, tuple[int, int]]:
        """The best and the worst rank that the tests leave open. While interim, every rank is open."""
        return rank_ranges(self.order, [] if self.is_interim else self.comparisons)

    @cached_property
    def models(self) -> list[str]:
        """Those that can lead, in order. Gold is the yardstick."""
        return [system for system in self.order if system != GOLD and system not in self.left]

    def highest_of(self, systems: Sequence[str]) -> list[str]:
        """Those with the best level, unless one of them was not tested against the rest or lost to one."""
        if not systems:
            return []
        best = max(round(self._merit(each), self.digits) for each in systems)
        tied = [each for each in systems if round(self._merit(each), self.digits) == best]
        unbeaten = [each for each in tied if not any(self.beats(other, each) for other in systems if other != each)]
        rest = [each for each in systems if each not in unbeaten]
        return unbeaten if all(self.is_tested(each, other) for each in unbeaten for other in rest) else []

    @cached_property
    def leaders(self) -> list[str]:
        """What is in bold, which is no test of significance. Where all models tie, none leads."""
        if self.better is Better.NEITHER or self.is_withheld:
            return []
        found = self.highest_of(self.models)
        return found if len(found) < len(self.models) else []

    @cached_property
    def runners_up(self) -> list[str]:
        return self.highest_of([each for each in self.models if each not in self.leaders]) if self.leaders else []

    @property
    def winner(self) -> str | None:
        """The leader, if the tests put it ahead of every other model."""
        for leader in self.leaders:
            if all(self.beats(leader, other) for other in self.order if other not in (leader, GOLD)):
                return leader
        return None

    def as_json(self) -> dict[str, Any]:
        return {
            "better": self.better.value,
            "levels": {system: self.levels[system] for system in self.order},
            "groups": self.groups,
            "leaders": self.leaders,
            "winner": self.winner,
        }
