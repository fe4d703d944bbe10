"""On uneven designs, how often is a winner named among equal systems, and how often is a better one found?

All ratings are simulated. Beside each figure stands that of the test on plain means, on the same studies.
"""

import argparse
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy import special

from eliteplm.stats import Preference, Preferences, Ratings, Scale, compare_systems
from eliteplm.stats.comparisons import compare, compare_two, corrected
from eliteplm.stats.means import mean_statistics

SOURCE, ITEM, NOISE = 0.4, 0.5, 0.7


@dataclass(frozen=True)
class Rated:
    """Ratings from 1 to 5. `lead` is how much better the first system is, where one is."""

    name: str
    systems: int = 4
    raters: int = 12
    sources: int = 100
    per_item: int = 3
    leniency: float = 0.4
    taste: float = 0.2
    lead: float = 0.5
    in_turn: bool = False
    """Every rater sees every system equally often. Otherwise each text draws its raters."""
    lopsided: float = 0.0
    """The SD of the logarithm of each rater's chance to get each system."""
    busy: float = 1.0
    """How many times as eager the first rater is as each other one."""
    drop_outs: bool = False
    """The harder a source, the likelier it is that the last systems' texts for it go unrated."""

    def _raters(self, chance):
        shape = (self.sources, self.systems, self.per_item)
        if self.in_turn:
            source, system, seat = np.indices(shape)
            return (self.per_item * (source + system) + seat) % self.raters
        eagerness = chance.normal(0, self.lopsided, (self.systems, self.raters))
        eagerness[:, 0] += np.log(self.busy)
        return np.argsort(-(eagerness + chance.gumbel(size=(*shape[:2], self.raters))))[..., : self.per_item]

    def simulate(self, lead, chance):
        rater = self._raters(chance)
        source, system, _ = np.indices(rater.shape)
        ease = chance.normal(0, SOURCE, self.sources)
        latent = (
            lead * (system == 0)
            + ease[source]
            + chance.normal(0, ITEM, rater.shape[:2])[source, system]
            + chance.normal(0, self.leniency, self.raters)[rater]
            + chance.normal(0, self.taste, (self.raters, self.systems))[rater, system]
            + chance.normal(0, NOISE, rater.shape)
        )
        value = np.clip(np.round(latent + 3), 1, 5)
        names = [[str(number) for number in range(size)] for size in (self.sources, self.systems, self.raters)]
        arrays = [each.ravel() for each in (source, system, rater, value)]
        ratings = Ratings(Scale.of_points(1, 5), *names, *arrays, np.ones(value.size, bool))
        if not self.drop_outs:
            return ratings
        risk = np.outer(special.expit(-3 * ease / SOURCE), np.linspace(0, 0.9, self.systems))
        return ratings.where((chance.random(risk.shape) >= risk)[ratings.source, ratings.system])

    def compare(self, ratings):
        return compare_systems(ratings)

    def compare_plainly(self, ratings):
        return compare(mean_statistics(ratings), ratings.systems)


@dataclass(frozen=True)
class Bridged(Rated):
    """One crowd rates the first two systems and another the rest. One rater saw the middle two on a few sources."""

    bridge: int = 2

    def _raters(self, chance):
        half = self.raters // 2
        rater = np.argsort(chance.random((self.sources, self.systems, half)))[..., : self.per_item]
        rater[:, 2:] += half
        rater[: self.bridge, 2, 0] = rater[: self.bridge, 1, 0] = self.raters - 1
        return rater


@dataclass(frozen=True)
class Chosen:
    """Choices between two texts, in which only some pairs of systems meet. `lead` is in log-odds."""

    name: str
    systems: int = 8
    raters: int = 12
    pairs: int = 10
    games: tuple[int, int] = (5, 60)
    """The fewest and the most for a pair."""
    taste: float = 0.2
    ties: float = 0.1
    lead: float = 1.5
    baseline: float = 0.0
    """If set, each system meets only the last one, which is so much worse. Beating that is no false win."""

    def simulate(self, lead, chance):
        last = self.systems - 1
        everyone = [pair for pair in combinations(range(self.systems), 2) if last in pair or not self.baseline]
        quality = chance.normal(0, ITEM, (self.games[1], self.systems))
        quality[:, 0] += lead
        quality[:, last] -= self.baseline
        taste = chance.normal(0, self.taste, (self.raters, self.systems))
        choices = []
        for a, b in chance.permutation(everyone)[: self.pairs]:
            games = chance.integers(self.games[0], self.games[1] + 1)
            source = chance.permutation(self.games[1])[:games]
            rater = chance.integers(self.raters, size=games)
            edge = quality[source, a] - quality[source, b] + taste[rater, a] - taste[rater, b]
            share = np.where(chance.random(games) < self.ties, 0.5, chance.random(games) < special.expit(edge))
            for each in zip(source.tolist(), rater.tolist(), share.tolist(), strict=True):
                choices.append(Preference(str(each[0]), str(a), str(b), str(each[1]), each[2]))
        return Preferences.of(choices)

    def compare(self, choices):
        return choices.compare()

    def compare_plainly(self, choices):
        """Head to head where two systems met, and otherwise by their win rates."""
        pairs = choices.pairs
        met = {}
        for code, label in enumerate(pairs.systems):
            met[choices.members[label]] = replace(choices, pairs=pairs.where(pairs.system == code)).win_statistics
        everyone = combinations(choices.systems, 2)
        return corrected([compare_two(a, b, met.get((a, b), choices.win_statistics)) for a, b in everyone])


DESIGNS = [
    Rated("Balanced", in_turn=True),
    Rated("Raters dealt at random"),
    Rated("Lopsided raters", systems=2, raters=8, per_item=2, leniency=0.8, lopsided=1.5, lead=1),
    Rated("Three lopsided raters, without tastes", systems=2, raters=3, per_item=1, leniency=0.8, lopsided=1, taste=0),
    Rated("One rater does half", per_item=1, sources=300, busy=11, lead=1),
    Rated("One rater does four fifths", raters=6, per_item=1, sources=300, leniency=0.2, taste=0.3, busy=22, lead=1),
    Rated("Drop-outs on hard sources", drop_outs=True),
    Rated("5 raters, 8 systems", systems=8, raters=5, lead=1),
    Bridged("Two crowds, thinly joined", raters=13, per_item=2, sources=60, lead=1),
    Chosen("Sparse preferences"),
    Chosen("Very sparse preferences", games=(2, 10), pairs=12, ties=0, lead=3),
    Chosen("Preferences against a weak baseline", systems=3, games=(30, 200), ties=0, baseline=3.2, lead=2),
]


def rates(design, runs, seed=0):
    """For the report's test and for the plain one: the percentage of studies with a false winner, and the power.

    Power is the percentage of the better system's comparisons that it wins.
    """
    chance = np.random.default_rng(seed)
    tests = {"like for like": design.compare, "plain": design.compare_plainly}
    false_winners = dict.fromkeys(tests, 0)
    wins = dict.fromkeys(tests, 0)
    worse = str(design.systems - 1) if getattr(design, "baseline", 0) else None
    for _ in range(runs):
        equal = design.simulate(0, chance)
        unequal = design.simulate(design.lead, chance)
        for name, test in tests.items():
            false_winners[name] += any(each.winner for each in test(equal) if worse not in (each.a, each.b))
            wins[name] += sum(each.winner == "0" for each in test(unequal))
    return {name: (100 * false_winners[name] / runs, 100 * wins[name] / runs / (design.systems - 1)) for name in tests}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=2000)
    options = parser.parse_args()
    print(f"{'Simulated design':40} {'false winners':>14} {'(plain)':>8} {'power':>8} {'(plain)':>8}")
    for design in DESIGNS:
        found = rates(design, options.simulations)
        false, power = found["like for like"]
        plainly_false, plain_power = found["plain"]
        print(f"{design.name:40} {false:13.1f}% {plainly_false:7.1f}% {power:7.1f}% {plain_power:7.1f}%", flush=True)


if __name__ == "__main__":
    main()
