"""On random designs, no two parts of a report disagree, and names and the order of rows play no part."""

import re
from itertools import combinations

import numpy as np
import pytest

from annotation.studies.status import get_study
from eliteplm.stats import Preferences, compare_systems, directed
from reporting.analysis.report import build_report
from reporting.exports.plots import PlotChoice, draw
from reporting.tables import get_table
from tests.reporting.uneven import PAIRED, SINGLE, as_csv, bold, records

NAMES = ["ash", "birch", "cedar", "dogwood", "elm"]


def random_design(chance):
    """Rows that are left out at random, by rater, by source or by pair, so that some systems cannot be compared."""
    systems = NAMES[: chance.integers(2, 6)] + (["gold"] if chance.random() < 0.4 else [])
    level = dict(zip(systems, chance.choice([-1, 0, 0, 1], len(systems)), strict=True))
    raters = chance.integers(1, 9)
    if chance.random() < 0.4:
        pairs = [each for each in combinations(systems, 2) if chance.random() < 0.5] or [systems[:2]]
        rows = [
            (n, a, f"r{chance.integers(raters)}", b, chance.choice([0, 0.5, 1][max(0, level[a] - level[b]) :]))
            for a, b in pairs
            for n in range(chance.choice([1, 4, 25]))
        ]
        return PAIRED, rows
    rows = []
    leniency = chance.normal(size=raters)
    for system in systems:
        crowd = chance.permutation(raters)[: chance.integers(1, raters + 1)]
        empty = chance.choice([0, 0, 0, 0.1, 1])
        start = chance.choice([0, 0, 0, 10, 30])
        for n in range(start, start + chance.choice([2, 20, 20])):
            if rows and chance.random() < empty:
                rows.append((n, system, "", 1, "empty"))
                continue
            for rater in chance.permutation(crowd)[:2]:
                value = 3 + level[system] + leniency[rater] + chance.normal(0, 0.5)
                rows.append((n, system, f"r{rater}", int(np.clip(round(value), 1, 5)), ""))
    return f"{SINGLE},status", rows


def assert_agrees(cli, found, study):
    verdict = found["verdicts"]["quality"]
    ranks = found["ranks"]["quality"]
    sign = -1 if verdict["better"] == "lower" else 1
    wins = set()
    for each in found["comparisons"]:
        gap = each["difference"]["value"]
        assert each["p"] is not None or each["difference"]["reason"]
        if gap is not None:
            width = 100 if found["bradley_terry"] else 4  # no gap is wider than its scale
            of_levels = verdict["levels"][each["a"]] - verdict["levels"][each["b"]]
            assert gap == pytest.approx(np.clip(of_levels, -width, width), abs=1e-6)
        if each["p"] is not None and each["p_adjusted"] < 0.05:
            wins.add((each["a"], each["b"]) if sign * gap > 0 else (each["b"], each["a"]))
    winners = [winner for winner, _ in wins]
    losers = [loser for _, loser in wins]
    assert ranks == {system: [1 + losers.count(system), len(ranks) - winners.count(system)] for system in ranks}
    assert all(list(ranks).index(winner) < list(ranks).index(loser) for winner, loser in wins)

    models = set(ranks) - {"gold"}
    assert bold(cli, study) == set(verdict["leaders"])
    latex = cli("report", study, "--format", "latex").stdout
    assert set(re.findall(r"^(\w+) &.*textbf", latex, re.MULTILINE)) == set(verdict["leaders"])
    assert not any(winner in models and loser in verdict["leaders"] for winner, loser in wins)
    clear = [system for system in models if len(models) > 1 and all((system, x) in wins for x in models - {system})]
    assert [verdict["winner"]] == (clear or [None])
    said = re.match(r"Quality: (\w+) is ahead of (?!Gold)", found["findings"][0])
    assert (said and said[1]) == verdict["winner"]
    assert not (verdict["leaders"] and "no verdict" in found["findings"][0])
    for winner, loser in re.findall(r"(\w+) is ahead of (\w+)\.", " ".join(found["findings"])):
        assert winner in ("It", "Each") or (winner, loser.lower()) in wins

    rows = records(cli("report", study, "--table", "comparisons", "--format", "csv").stdout)
    assert sorted(row["result"].split()[0].lower() for row in rows if " is " in row["result"][:12]) == sorted(winners)
    report = build_report(get_study(study))
    assert draw(report, PlotChoice("pairs"), "svg").decode().count("▲") == len(wins) + 1
    strengths = get_table(report, "strengths").rows
    assert all((row.marks.get("quality") == "best") == (row.key in verdict["leaders"]) for row in strengths)

    result = report.criteria["quality"]
    observed = report.results.observations(result.measure)
    alone = observed.compare() if isinstance(observed, Preferences) else compare_systems(observed)
    assert {each.winner for each in directed(alone, result.measure.better)} - {None} == set(winners)


def outcome(found, name):
    """All that is decided, under other names."""
    verdict = found["verdicts"]["quality"]
    tests = {
        frozenset(map(name, (each["a"], each["b"]))): each["p_adjusted"] and pytest.approx(each["p_adjusted"], abs=1e-6)
        for each in found["comparisons"]
    }
    return {
        "tests": tests,
        "ranks": {name(system): span for system, span in found["ranks"]["quality"].items()},
        "leaders": set(map(name, verdict["leaders"])),
        "groups": {frozenset(map(name, group)) for group in verdict["groups"]},
        "winner": verdict["winner"] and name(verdict["winner"]),
    }


@pytest.mark.parametrize("seed", range(24))
def test_one_verdict_whatever_the_names_and_the_order(cli, report, write, seed):
    chance = np.random.default_rng(seed)
    header, rows = random_design(chance)
    options = ["--lower-is-better", "quality"] if seed % 3 == 0 else []
    if header != PAIRED:
        options += ["--scale", "1-5"]
    other = dict(zip(NAMES, reversed(NAMES), strict=True))
    shuffled = [[other.get(cell, cell) for cell in rows[place]] for place in chance.permutation(len(rows))]
    for study, own in (("s", rows), ("renamed", shuffled)):
        cli("ratings", "import", write(as_csv(header, own)), "--study", study, *options)
    found = report("s")
    assert_agrees(cli, found, "s")
    assert outcome(report("renamed"), str) == outcome(found, lambda system: other.get(system, system))
