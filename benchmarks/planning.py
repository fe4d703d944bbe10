"""Predicted power beside simulated power, and false winners under planned looks. All ratings are simulated.

Who rates what, and in which order, comes from real studies that raters work through. Each such allocation is then
given fresh ratings many times, and tested as a report tests it.
"""

import argparse
import math

import numpy as np

from benchmarks.simulated import fill, installation, make_study
from eliteplm.budget import Allocation, Variances, detectable_difference
from eliteplm.budget.raters import Synthetic
from eliteplm.stats import Ratings, Scale, compare_systems
from eliteplm.stats.sequential import Allowance, clear_winner, planned_shares, risk_at

SCALE = Scale.of_points(1, 5)
CROWDS = {
    "usual": Variances(),
    "experts": Variances(0.1, 0.45, 0.05, 0.02, 0.3),
    "opinionated": Variances(0.05, 0.15, 0.3, 0.15, 0.35),
}
# Systems, sources, ratings an item, overlap, raters.
DESIGNS = [
    (2, 30, 3, 0, 3),
    (2, 50, 3, 0, 10),
    (2, 200, 1, 10, 30),
    (3, 100, 2, 0, 6),
    (3, 150, 1, 20, 15),
    (4, 40, 3, 0, 100),
    (4, 100, 3, 0, 30),
    (4, 300, 1, 10, 60),
    (8, 60, 2, 0, 20),
]
# The same, and the number of early looks.
WATCHED = [((2, 100, 3, 0, 10), 3), ((2, 300, 1, 10, 30), 9), ((4, 100, 3, 0, 30), 4), ((3, 100, 2, 0, 6), 3)]


def allocations(design, chance, count=2):
    systems, sources, seats, overlap, raters = design
    options = {"ratings_per_item": seats, "overlap_percent": overlap}
    return [fill(make_study(systems, sources, **options), raters, lambda *_: 1, chance) for _ in range(count)]


def studies(design, crowd, gap, dealt, repeats, chance):
    """The first two systems are `gap` apart, and the rest lie between them."""
    levels = [3 + gap / 2, 3 - gap / 2, *[3] * (design[0] - 2)]
    raters = Synthetic({str(place): level for place, level in enumerate(levels)}, crowd, design[4], SCALE)
    sources, people = (list(map(str, range(size))) for size in (design[1], design[4]))
    for repeat in range(repeats):
        system, source, rater = dealt[repeat % len(dealt)]
        value = raters.rate(system, source, rater, chance)
        yield Ratings(SCALE, sources, list(raters.means), people, source, system, rater, value, rater >= 0)


def power_grid(repeats, chance):
    errors = []
    for design in DESIGNS:
        dealt, found = allocations(design, chance), []
        for name, crowd in CROWDS.items():
            for predicted in (50, 80):
                gap = detectable_difference(Allocation(*design[:4]), design[4], crowd, power=predicted / 100)
                pairs = (compare_systems(each)[0] for each in studies(design, crowd, gap, dealt, repeats, chance))
                simulated = 100 * np.mean([each.winner == "0" for each in pairs])
                errors.append(simulated - predicted)
                found.append(f"{name} {predicted}: {simulated:.1f}")
        print(design, "; ".join(found), flush=True)
    print(f"Simulated minus predicted power, in {len(errors)} cases: {min(errors):+.1f} to {max(errors):+.1f} points")


def watch(ratings, looks, allows=True):
    """Whether the final report tells any pair apart, and the share of the ratings that were used."""
    shares = planned_shares(looks)
    for number, share in enumerate(shares, 1):
        so_far = ratings.where(np.arange(len(ratings.value)) < math.ceil(share * len(ratings.value)))
        allowance = Allowance(risk_at(shares[:number])) if allows else Allowance()
        tested = allowance.comparisons(compare_systems(so_far), SCALE)
        if clear_winner(tested, ratings.systems):
            break
    return any(each.winner for each in tested), share


def false_winners(repeats, chance):
    for design, looks in WATCHED:
        dealt, found = allocations(design, chance), []
        for name in ("usual", "opinionated"):
            drawn = list(studies(design, CROWDS[name], 0, dealt, repeats, chance))
            planned, naive = (100 * np.mean([watch(each, looks, way)[0] for each in drawn]) for way in (True, False))
            found.append(f"{name} {planned:.1f}% ({naive:.1f}% without the allowance)")
        if design[0] == 2:
            gap = 1.5 * detectable_difference(Allocation(*design[:4]), design[4], CROWDS["usual"])
            used = np.mean(
                [watch(each, looks)[1] for each in studies(design, CROWDS["usual"], gap, dealt, 300, chance)]
            )
            found.append(f"at 1.5 times the detectable difference it uses {used:.0%} of the ratings")
        print(design, f"{looks} looks, false winners:", "; ".join(found), flush=True)


if __name__ == "__main__":
    parts = {"power": power_grid, "looks": false_winners}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--repeats", type=int, default=2000)
    options = parser.parse_args()
    with installation():
        for part in options.parts:
            parts[part](options.repeats, np.random.default_rng(0))
