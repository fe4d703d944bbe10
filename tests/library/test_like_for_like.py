from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from benchmarks import verdicts
from eliteplm.stats import Rating, Ratings, Scale, compare_systems, system_means
from eliteplm.stats.comparisons import compare
from eliteplm.stats.means import mean_statistics

DESIGNS = {design.name: design for design in verdicts.DESIGNS}
FIVE = Scale.of_points(1, 5)


def test_gaps_equal_those_of_a_regression_on_system_source_and_rater():
    design = replace(DESIGNS["Drop-outs on hard sources"], lopsided=1, sources=40)
    chance = np.random.default_rng(0)
    ratings = design.simulate(0.5, chance)
    ratings = ratings.where(chance.random(len(ratings.value)) < 0.8)
    frame = pd.DataFrame({name: getattr(ratings, name) for name in ("source", "system", "rater", "value")})
    weights = 1 / frame.groupby(["source", "system"]).value.transform("size")
    theirs = smf.wls("value ~ C(system) + C(source) + C(rater)", frame, weights=weights).fit().params
    ours = {each.b: -each.difference.value for each in compare_systems(ratings) if each.a == "0"}
    assert ours == pytest.approx({system: theirs[f"C(system)[T.{system}]"] for system in "123"}, abs=1e-9)


@pytest.mark.parametrize("raters", [3, 6, 12])
def test_a_balanced_design_keeps_the_numbers_of_the_plain_means(raters):
    ratings = replace(DESIGNS["Balanced"], raters=raters).simulate(0.3, np.random.default_rng(0))
    plain = compare(mean_statistics(ratings), ratings.systems)
    for ours, theirs in zip(compare_systems(ratings), plain, strict=True):
        assert ours.difference.as_json() == pytest.approx(theirs.difference.as_json())
        assert ours.p_adjusted == pytest.approx(theirs.p_adjusted)


def test_an_empty_output_counts_against_its_system_and_says_nothing_of_a_rater():
    rows = []
    for source in range(20):
        for system in "ab":
            if system == "a" and source < 5:
                rows.append(Rating(str(source), system, None, 1))
                continue
            rows += [Rating(str(source), system, rater, value) for rater, value in (("kind", 5), ("harsh", 3))]
    ratings = Ratings.of(rows, FIVE)
    means = system_means(ratings)
    assert compare_systems(ratings)[0].difference.value == pytest.approx(means["a"].value - means["b"].value)


def test_a_third_system_joins_two_crowds():
    rows = [
        Rating(str(source), system, f"{crowd}{source % 6}", value + kindness)
        for crowd, own, kindness in (("x", {"a": 3, "gold": 4}, 1), ("y", {"b": 3, "gold": 4}, -1))
        for system, value in own.items()
        for source in range(30)
    ]
    [gap] = [each for each in compare_systems(Ratings.of(rows, FIVE)) if {each.a, each.b} == {"a", "b"}]
    assert (gap.difference.value, gap.winner) == (pytest.approx(0, abs=1e-9), None)
    [alone] = compare_systems(Ratings.of([row for row in rows if row.system != "gold"], FIVE))
    assert (alone.p, alone.difference.value) == (None, None)
    assert "different people" in alone.difference.reason


def test_sources_and_raters_that_separate_systems_only_one_at_a_time_give_no_test():
    """Each rater saw both systems, and each source has both, but no path leaves all three effects apart."""
    rows = [
        Rating("1", "a", "x", 5),
        Rating("1", "b", "y", 3),
        Rating("2", "a", "y", 4),
        Rating("2", "b", "z", 2),
    ]
    [found] = compare_systems(Ratings.of(rows, FIVE))
    assert found.p is None
    assert "the raters or the sources" in found.difference.reason


@pytest.mark.parametrize("name", ["Three lopsided raters, without tastes", "One rater does four fifths"])
def test_equal_systems_stay_equal_where_plain_means_name_winners(name):
    found = verdicts.rates(DESIGNS[name], 150)
    assert found["like for like"][0] <= 6.5 < found["plain"][0]


@pytest.mark.parametrize("crowds", [1, 2])
def test_an_empty_output_leaves_a_pair_comparable_where_each_source_has_one_rater(crowds):
    rows = [
        Rating(str(source), f"{system}{crowd}", f"{crowd}-{source % 10}", value + source % 2)
        for crowd in range(crowds)
        for system, value in (("a", 4), ("b", 2))
        for source in range(40)
    ]
    rows[0] = rows[0]._replace(rater=None, value=1)
    ratings = Ratings.of(rows, FIVE)
    means = system_means(ratings)
    [found] = [each for each in compare_systems(ratings) if {each.a, each.b} == {"a0", "b0"}]
    assert found.winner == "a0"
    assert found.difference.value == pytest.approx(means["a0"].value - means["b0"].value, abs=0.01)


def test_two_crowds_that_two_ratings_join_are_not_compared():
    ratings = replace(DESIGNS["Two crowds, thinly joined"], bridge=1).simulate(0, np.random.default_rng(0))
    assert {each.a + each.b for each in compare_systems(ratings) if each.p is not None} == {"01", "23"}


def test_thousands_of_raters_give_the_gaps_that_factoring_does(monkeypatch):
    ratings = replace(DESIGNS["Lopsided raters"], raters=60).simulate(0.5, np.random.default_rng(0))
    [factored] = compare_systems(ratings)
    monkeypatch.setattr("eliteplm.stats.calibration._MOST_TO_FACTOR", 1)
    assert compare_systems(ratings)[0].difference.as_json() == pytest.approx(factored.difference.as_json())
