"""The ratings that each design needs to pick a near-best system 95% of the time, in replays of real ratings.

The replay draws sources and ratings with replacement, and the truth is the whole file's means. A design's share of
good picks is measured at budgets 12% apart, made monotone, and read off where it passes 95%.
"""

import argparse
import statistics
from itertools import islice

import numpy as np
from scipy.optimize import isotonic_regression

from benchmarks.reference import reference_data
from benchmarks.simulated import fill, installation, make_study
from eliteplm.budget import Allocation
from eliteplm.budget.raters import Replayed, read_replay
from eliteplm.budget.rehearsal import NEAR_BEST, Summary, rehearse, within_budget
from eliteplm.readers import InputFile

CRITERIA = {
    "webnlg2020.csv": ("Correctness", "DataCoverage", "Fluency", "Relevance", "TextStructure"),
    "summeval/expert_ratings.csv": ("coherence", "consistency", "fluency", "relevance"),
}
DESIGNS = {
    "3 ratings": lambda systems, budget: within_budget(Allocation(systems, 10**5, 3), budget),
    "1 rating": lambda systems, budget: within_budget(Allocation(systems, 10**5, 1), budget),
    "find the best": lambda systems, budget: Allocation(systems, 10**5, 1, budget=budget),
}
STEP = 1.12


def replays():
    for name, criteria in CRITERIA.items():
        file = InputFile.open(str(reference_data() / "ratings" / name))
        yield from ((f"{name.partition('/')[0]} {key}", Replayed(read_replay(file, key, {})[1])) for key in criteria)


def needed(design, raters, repeats, seed):
    def trial(budget, repeats):
        outcomes = rehearse(design(len(raters.means), round(budget)), raters, seed=seed + round(budget))
        summary = Summary.of(raters, islice(outcomes, repeats), tests=False)
        return summary.ratings.sum(), summary.near_best

    budget = 3 * len(raters.means)
    while trial(budget * STEP**3, 200)[1] < 90:
        budget *= STEP**3
    found = [trial(budget, repeats)]
    while len(found) < 3 or min(share for _, share in found[-2:]) < 95.5:
        found.append(trial(budget := budget * STEP, repeats))
    used, shares = np.transpose(found)
    return float(np.interp(95, isotonic_regression(shares).x + 1e-9 * np.arange(len(used)), used))


def live(raters, budget, repeats, chance):
    """How many good picks are made by real studies with 20 raters at work, read from their reports."""
    from reporting.analysis.report import build_report

    names, good = list(raters.means), 0
    sources = Allocation(len(names), 10**5, 1, budget=budget).rounds[-1].depth + 10
    for _ in range(repeats):
        values, _ = raters.draw(np.arange(sources), chance)
        study = make_study(len(names), sources, ratings_per_item=1, allocation="find-best", budget=budget)
        fill(study, 20, lambda *item, values=values: values[item], chance)
        study.refresh_from_db()
        report = build_report(study)
        assert report.ratings <= budget
        good += raters.means[names[int(report.finalists[0])]] >= max(raters.means.values()) - NEAR_BEST * raters.spread
    return good


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--live", type=int, default=10, help="real studies to run at each budget that was found")
    options = parser.parse_args()
    shares, good, chance = [], 0, np.random.default_rng(options.seed)
    with installation():
        for name, raters in replays():
            found = {label: needed(design, raters, options.repeats, options.seed) for label, design in DESIGNS.items()}
            shares.append([each / found["3 ratings"] for each in found.values()])
            parts = (f"{label} {each:,.0f} ({each / found['3 ratings']:.0%})" for label, each in found.items())
            print(f"{name}, {len(raters.means)} systems: {'; '.join(parts)}", flush=True)
            good += live(raters, round(found["find the best"]), options.live, chance)
    _, once, searching = (statistics.median(own) for own in zip(*shares, strict=True))
    print(f"Median: 1 rating {once:.0%}; find the best {searching:.0%}")
    print(f"Real studies at those budgets: {good} of {options.live * len(shares)} picks are near-best")
