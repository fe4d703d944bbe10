import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.sandwich_covariance import cov_cluster_2groups

from eliteplm.errors import InputError
from eliteplm.stats import Rating, Ratings, Scale, system_means

FIVE = Scale.of_points(1, 5)


def mean_of(rows, scale=FIVE):
    return system_means(Ratings.of([Rating(str(item), "s", str(rater), value) for item, rater, value in rows], scale))[
        "s"
    ]


def test_each_item_weighs_the_same():
    mean = mean_of([(1, "a", 5), (1, "b", 5), (1, "c", 5), (2, "a", 1)])
    assert (mean.value, mean.n) == (3, 2)


def test_with_few_raters_the_interval_is_students_over_items_and_says_so():
    values = np.random.default_rng(0).normal(size=(40, 3))
    mean = mean_of([(item, rater, value) for (item, rater), value in np.ndenumerate(values)], Scale())
    assert (mean.low, mean.high) == pytest.approx(
        tuple(stats.ttest_1samp(values.mean(axis=1), 0).confidence_interval())
    )
    assert mean.scope == "these raters"


def test_with_many_raters_the_error_is_statsmodels_two_way_one():
    chance = np.random.default_rng(0)
    source, rater = np.repeat(np.arange(60), 3), (np.arange(180) + np.repeat(np.arange(60) // 4, 3)) % 12
    values = chance.normal(size=60)[source] + chance.normal(size=12)[rater] + chance.normal(size=180)
    mean = mean_of(zip(source, rater, values, strict=True), Scale())
    theirs = cov_cluster_2groups(sm.OLS(values, np.ones(180)).fit(), source, rater)[0][0, 0] ** 0.5
    assert mean.standard_error == pytest.approx(theirs, rel=0.01)
    assert mean.scope == "raters in general"


@given(st.dictionaries(st.tuples(st.integers(0, 5), st.integers(0, 7)), st.sampled_from([1, 4, 5, 5]), min_size=1))
def test_an_interval_stays_in_its_scale_and_never_has_zero_width(ratings):
    mean = mean_of([(*key, value) for key, value in ratings.items()])
    assert 1 <= mean.low <= mean.value <= mean.high <= 5
    assert mean.high - mean.low > 0.1


def test_a_rating_outside_the_scale_is_refused():
    with pytest.raises(InputError, match="outside the scale 1 to 5"):
        mean_of([(1, "a", 9)])
