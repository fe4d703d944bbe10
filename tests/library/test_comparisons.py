from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.weightstats import ttost_paired

from benchmarks import coverage
from eliteplm.stats import (
    YES_OR_NO,
    Rating,
    Ratings,
    Scale,
    compare_systems,
    distributions,
    holm,
    item_correlations,
    judges_accuracy,
    rank_ranges,
    system_correlations,
    turing_test,
    z_scores,
)


def of(scale=None, starts=None, **systems):
    """One rater's values for each system, over sources that count from that system's start."""
    rows = [
        Rating(str(source), system, "rater", float(value))
        for system, values in systems.items()
        for source, value in enumerate(values, (starts or {}).get(system, 0))
    ]
    return Ratings.of(rows, scale or Scale())


def test_shared_sources_give_the_paired_t_test():
    a, noise = np.random.default_rng(0).normal(size=(2, 40))
    [result] = compare_systems(of(a=a, b=a + noise / 3 - 0.1))
    expected = stats.ttest_rel(a, a + noise / 3 - 0.1)
    assert (result.pairing, result.p) == ("paired", pytest.approx(expected.pvalue))
    assert (result.difference.low, result.difference.high) == pytest.approx(tuple(expected.confidence_interval()))


def test_only_shared_sources_set_two_systems_against_each_other():
    a, b = np.random.default_rng(0).normal(size=(2, 40))
    [apart] = compare_systems(of(a=a, b=b, starts={"b": 100}))
    assert (apart.pairing, apart.p, apart.difference.value) == ("unpaired", None, None)
    assert "different sources" in apart.difference.reason
    [partly] = compare_systems(of(a=a, b=b, starts={"b": 20}))
    assert (partly.pairing, partly.p) == ("partly paired", pytest.approx(stats.ttest_rel(a[20:], b[:20]).pvalue))


def test_sources_that_were_drawn_apart_give_an_unpaired_test_on_request():
    a, b = np.random.default_rng(0).normal(size=(2, 40))
    [result] = compare_systems(of(a=a, b=b, starts={"b": 100}), unpaired=True)
    assert (result.pairing, result.p) == ("unpaired", pytest.approx(stats.ttest_ind(a, b).pvalue))


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_equals_statsmodels(p_values):
    with np.errstate(divide="ignore"), mock.patch("gc.collect"):  # statsmodels collects at every call
        assert holm(p_values) == pytest.approx(list(multipletests(p_values, method="holm")[1]))


def test_systems_that_cannot_be_told_apart_share_a_rank_range():
    noise = np.random.default_rng(0).normal(size=(3, 50))
    ratings = of(a=noise[0] + 3, b=noise[1], c=noise[2])
    assert rank_ranges(ratings.systems, compare_systems(ratings)) == {"a": (1, 1), "b": (2, 3), "c": (2, 3)}


def test_a_few_identical_ratings_prove_no_difference():
    [result] = compare_systems(of(Scale.of_points(1, 5), a=[5, 5], b=[4, 4]))
    assert result.winner is None
    assert result.difference.low < 1 < result.difference.high


def test_z_scores_remove_leniency_and_a_constant_rater_gives_zero():
    given = {"harsh": [1, 2, 3], "kind": [3, 4, 5], "flat": [2, 2, 2]}
    rows = [Rating(str(n), "s", rater, value) for rater, values in given.items() for n, value in enumerate(values)]
    ratings = Ratings.of(rows, Scale.of_points(1, 5))
    scores = z_scores(ratings).value
    for rater in ("harsh", "kind"):
        assert scores[ratings.rater == ratings.raters.index(rater)] == pytest.approx(stats.zscore([1, 2, 3]))
    assert not scores[ratings.rater == ratings.raters.index("flat")].any()
    assert distributions(ratings) == {"s": {"1": 1, "2": 4, "3": 2, "4": 1, "5": 1}}


@pytest.mark.parametrize(
    ("rate", "size", "verdict"),
    [
        (0.2, 200, "told apart from Gold"),
        (0.6, 2000, "indistinguishable within 10 points"),
        (0.6, 20, "not enough data"),
    ],
)
def test_turing_verdicts(rate, size, verdict):
    gold, model = 100.0 * (np.random.default_rng(1).random((2, size)) < [[0.6], [rate]])
    ratings = of(YES_OR_NO, gold=gold, model=model)
    result = turing_test(ratings)["model"]
    assert result.verdict == verdict
    assert result.p_equivalence == pytest.approx(ttost_paired(model, gold, -10, 10)[0])
    right = (gold.mean() + 100 - model.mean()) / 2
    assert (result.accuracy.value, judges_accuracy(ratings).value) == pytest.approx((right, right))


@pytest.mark.parametrize(
    ("method", "reference"), [("pearson", stats.pearsonr), ("spearman", stats.spearmanr), ("kendall", stats.kendalltau)]
)
def test_correlations_equal_scipys_and_their_intervals_a_bootstrap_over_sources(method, reference):
    chance = np.random.default_rng(0)
    x = chance.normal(size=(150, 1)) + chance.normal(size=(150, 4))
    y = (x + 1.5 * chance.normal(size=(150, 1)) + chance.normal(size=x.shape)).round()
    ours = item_correlations(x.ravel(), y.ravel(), np.repeat(np.arange(150), 4))[method]
    draws = [reference(x[rows].ravel(), y[rows].ravel()).statistic for rows in chance.integers(150, size=(600, 150))]
    assert ours.value == pytest.approx(reference(x.ravel(), y.ravel()).statistic)
    assert [ours.low, ours.high] == pytest.approx(np.percentile(draws, [2.5, 97.5]), abs=0.02)


def test_correlations_by_system():
    x, y = np.random.default_rng(0).normal(size=(2, 12))
    ours = system_correlations(x, y)["pearson"]
    assert (ours.low, ours.high) == pytest.approx(tuple(stats.pearsonr(x, y).confidence_interval()))
    assert system_correlations([1, 2, 3], [1, 2, 3])["kendall"].low < 0
    assert system_correlations([1, 2], [1, 2])["pearson"].reason == "fewer than three systems"


def test_intervals_hold_on_halves_of_real_ratings(reference_data):
    for share in coverage.split_test(coverage.webnlg(reference_data), 100).values():
        assert 93 <= share <= 97


def test_intervals_hold_in_simulation_and_equal_systems_stay_equal():
    result = coverage.simulation_test(coverage.DESIGNS[0], 500)
    assert 93 <= result["means"] <= 98
    assert 93 <= result["differences"] <= 98
    assert result["false winners"] <= 6
