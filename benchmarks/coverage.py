"""Do the 95% intervals hold 95% of the time, and do equal systems stay equal?"""

import argparse
import math
from dataclasses import dataclass

import numpy as np
from scipy import stats

from benchmarks.reference import reference_data
from eliteplm.readers import InputFile, read_ratings
from eliteplm.stats import YES_OR_NO, Rating, Ratings, Scale, compare_systems, system_means


def webnlg(data):
    ratings = read_ratings(InputFile.open(data / "ratings/webnlg2020.csv"))
    return [
        Ratings.of(
            [Rating(each.item, each.system, each.rater, each.answers[question.key]) for each in ratings.read()],
            Scale.of_points(question.low, question.high),
        )
        for question in ratings.questions
    ]


def gap_between(first, second):
    """The gap between two independent estimates, its standard error, and Welch's degrees of freedom."""
    variances = [each.standard_error**2 for each in (first, second)]
    freedom = sum(variances) ** 2 / (
        variances[0] ** 2 / first.degrees_of_freedom + variances[1] ** 2 / second.degrees_of_freedom
    )
    return abs(first.value - second.value), math.sqrt(sum(variances)), freedom


def split_test(criteria, splits, seed=0):
    """Split real ratings into two studies that share no rater and no source. Each split takes the next criterion."""
    chance = np.random.default_rng(seed)
    gaps = {"means": [], "differences": []}
    for number in range(splits):
        ratings = criteria[number % len(criteria)]
        source = (chance.permutation(len(ratings.sources)) % 2)[ratings.source]
        rater = (chance.permutation(len(ratings.raters)) % 2)[ratings.rater]
        halves = [ratings.where((source == side) & (rater == side)) for side in (0, 1)]
        means = [system_means(half) for half in halves]
        differences = [{(each.a, each.b): each.difference for each in compare_systems(half)} for half in halves]
        for kind, (first, second) in (("means", means), ("differences", differences)):
            gaps[kind] += [gap_between(first[key], second[key]) for key in first if key in second]
    coverage = {}
    for kind, rows in gaps.items():
        gap, error, freedom = np.array(rows).T
        coverage[kind] = 100 * np.mean(gap <= stats.t.ppf(0.975, freedom) * error)
    return coverage


@dataclass(frozen=True)
class Design:
    name: str
    raters: int = 10
    sources: int = 100
    per_item: int = 3
    taste: float = 0.2
    level: float = 0.0
    uneven: bool = False
    turing: bool = False
    systems: int = 4


DESIGNS = [
    Design("10 raters"),
    Design("10 raters, no taste for a system", taste=0.0),
    Design("10 raters, strong tastes", taste=0.4),
    Design("10 raters, 30 sources", sources=30),
    Design("10 raters, near the top of the scale", level=1.3),
    Design("10 raters, human or machine", turing=True),
    Design("30 raters, 1 rating an item", raters=30, per_item=1),
    Design("30 raters, a few do most", raters=30, uneven=True),
    Design("100 raters, 200 sources", raters=100, sources=200),
    Design("5 raters", raters=5),
]
SOURCE, ITEM, LENIENCY, NOISE = 0.4, 0.5, 0.4, 0.7


def simulate(design, shifts, chance):
    """Simulated ratings: the system, the source, the item, the rater's leniency and taste, and noise, then rounded."""
    shape = (design.sources, design.systems, design.per_item)
    eagerness = chance.normal(size=design.raters) if design.uneven else 0
    rater = np.argsort(-(eagerness + chance.gumbel(size=(*shape[:2], design.raters))))[..., : design.per_item]
    source, system, _ = np.indices(shape)
    latent = (
        design.level
        + shifts[system]
        + chance.normal(0, SOURCE, design.sources)[source]
        + chance.normal(0, ITEM, shape[:2])[source, system]
        + chance.normal(0, LENIENCY, design.raters)[rater]
        + chance.normal(0, design.taste, (design.raters, design.systems))[rater, system]
        + chance.normal(0, NOISE, shape)
    )
    value = 100.0 * (latent > 0) if design.turing else np.clip(np.round(latent + 3), 1, 5)
    names = [[str(number) for number in range(size)] for size in (design.sources, design.systems, design.raters)]
    arrays = [each.ravel() for each in (source, system, rater, value)]
    return Ratings(YES_OR_NO if design.turing else Scale.of_points(1, 5), *names, *arrays, np.ones(value.size, bool))


def true_means(design, shifts):
    spread = math.hypot(SOURCE, ITEM, LENIENCY, NOISE, design.taste)
    if design.turing:
        return 100 * stats.norm.sf(0, design.level + shifts, spread)
    return 1 + sum(stats.norm.sf(edge, design.level + shifts, spread) for edge in (-1.5, -0.5, 0.5, 1.5))


def simulation_test(design, runs, seed=0):
    chance = np.random.default_rng(seed)
    shifts = np.linspace(-0.3, 0.3, design.systems)
    truth = dict(zip(map(str, range(design.systems)), true_means(design, shifts), strict=True))
    means, differences, false_winners = [], [], []
    for _ in range(runs):
        ratings = simulate(design, shifts, chance)
        means += [mean.low <= truth[system] <= mean.high for system, mean in system_means(ratings).items()]
        differences += [
            each.difference.low <= truth[each.a] - truth[each.b] <= each.difference.high
            for each in compare_systems(ratings)
        ]
        false_winners.append(any(each.winner for each in compare_systems(simulate(design, 0 * shifts, chance))))
    results = {"means": means, "differences": differences, "false winners": false_winners}
    return {name: 100 * np.mean(values) for name, values in results.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=1000)
    parser.add_argument("--simulations", type=int, default=2000)
    options = parser.parse_args()

    def show(name, results):
        print(f"{name:48}", "  ".join(f"{kind} {value:.1f}%" for kind, value in results.items()), flush=True)

    if options.splits:
        show(f"WebNLG 2020, {options.splits} splits", split_test(webnlg(reference_data()), options.splits))
    for design in DESIGNS if options.simulations else []:
        show(f"Simulated: {design.name}", simulation_test(design, options.simulations))


if __name__ == "__main__":
    main()
