import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats import inter_rater

from benchmarks.coverage import webnlg
from eliteplm.stats import Rating, Ratings, Scale, agreement, alpha, fleiss_kappa, percent_agreement, rater_agreement


def table(*raters, level="ordinal", high=5):
    rows = [
        Rating(str(item), "system", str(rater), value)
        for rater, values in enumerate(raters)
        for item, value in enumerate(values)
        if value is not None
    ]
    return Ratings.of(rows, Scale(0, high, 1, level))


@pytest.mark.parametrize(
    ("first", "second", "level", "expected", "items"),
    [
        ([1, 2, 3], [1, 2, 4], "ordinal", 0.9495, 3),
        ([1, 2, 3, None], [1, 2, 4, 5], "ordinal", 0.9495, 3),
        ([1, 2, 5, 5], [2, 2, 5, 1], "ordinal", 0.1483, 4),
        ([1, 2, 5, 5], [2, 2, 5, 1], "interval", 0.3497, 4),
        ([4, 4, 4, 4], [4, 4, 4, 2], "ordinal", 0.0, 4),
        ([1, 2], [2, 1], "nominal", -0.5, 2),
    ],
)
def test_known_values(first, second, level, expected, items):
    result = alpha(table(first, second, level=level))
    assert (result.value, result.n) == (pytest.approx(expected, abs=5e-5), items)
    assert result.low < result.value < result.high <= 1


def test_alpha_is_undefined_without_variation_or_overlap():
    assert alpha(table([4, 4, 4], [4, 4, 4])).reason.startswith("no variation")
    assert alpha(table([1, None], [None, 2])).reason == "no item was rated twice"


def test_a_shared_text_and_a_score_by_rule_add_no_agreement():
    rows = [
        Rating(str(item), "a", rater, value)
        for item, pair in enumerate([(1, 2), (4, 4), (5, 3)])
        for rater, value in zip("xy", pair, strict=True)
    ]
    extra = [row._replace(system="b", same_text_as="a") for row in rows[:2]] + [Rating("1", "b", None, 1)]
    scale = Scale.of_points(1, 5)
    assert alpha(Ratings.of(rows + extra, scale)) == alpha(Ratings.of(rows, scale))


@given(st.integers(0, 10_000), st.sampled_from(["nominal", "ordinal", "interval"]))
def test_the_lean_computation_equals_the_package(seed, level):
    chance = np.random.default_rng(seed)
    data = np.where(chance.random((4, 15)) < 0.3, np.nan, chance.integers(0, 6, (4, 15)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(agreement, "_PACKAGE_LIMIT", 0)
        ours = alpha(table(*[[None if np.isnan(value) else value for value in row] for row in data], level=level))
    assert ours.value == pytest.approx(krippendorff.alpha(data, level_of_measurement=level))


@pytest.mark.parametrize(("second", "expected"), [([4, 4, 4, 4], 100), ([4, 4, 4, 2], 75)])
def test_percent_agreement(second, expected):
    assert percent_agreement(table([4, 4, 4, 4], second)).value == expected


@given(st.integers(0, 10_000))
def test_kappa_equals_statsmodels(seed):
    data = np.random.default_rng(seed).integers(0, 6, (3, 15))
    expected = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(data.T)[0])
    assert fleiss_kappa(table(*data.tolist())).value == pytest.approx(expected)


def test_webnlgs_published_kappa(reference_data):
    criteria = webnlg(reference_data)
    kappas = [fleiss_kappa(each.where(np.bincount(each.item)[each.item] == 3)).value for each in criteria]
    assert [round(kappas[place], 3) for place in (0, 2)] == [0.166, 0.113]


def test_each_rater_is_set_against_the_mean_of_the_others():
    first = rater_agreement(table([2, 3, 5, 1], [1, 2, 3, None], [1, 4, 3, None]))["0"]
    assert (first.ratings, first.shared_items, first.offset) == (4, 3, 1)
    assert first.correlation == pytest.approx(np.corrcoef([2, 3, 5], [1, 3, 3])[0, 1])
