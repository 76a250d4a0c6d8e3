"""Intervals against Student's, and against the truth in simulation."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import stdtrit

from wordtide.compare.intervals import ratio_interval, student

SIZES = {
    "five alike": [5000] * 5,
    "forty alike": [5000] * 40,
    "Zipf": [40_000 // rank for rank in range(1, 13)],
    "one dominant": [60_000] + [2000] * 19,
    "three dominant": [40_000] * 3 + [2000] * 17,
    "three among many": [40_000] * 3 + [200] * 200,
}
RUNS = 2000


@pytest.mark.parametrize("sizes", SIZES.values(), ids=SIZES)
@pytest.mark.parametrize("habits", [0.2, 0.5])
def test_intervals_of_counts_and_of_means_cover_the_truth(sizes, habits):
    rng, n = np.random.default_rng(1), np.array(sizes)[:, None]
    own = rng.normal(0, habits, (len(n), RUNS))
    hits = rng.poisson(n * 0.01 * np.exp(own - habits**2 / 2))
    low, high = ratio_interval(hits, n[:, 0], counts=True)
    assert 0.90 <= np.mean((low <= 0.01) & (high >= 0.01)) <= 0.99
    low, high = ratio_interval(rng.normal(n * own, 5 * n**0.5), n[:, 0])
    assert 0.90 <= np.mean((low <= 0) & (high >= 0)) <= 0.99


def test_units_of_one_size_give_students_interval():
    values = np.random.default_rng(1).normal(size=7)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert ratio_interval(3 * values, np.full(7, 3)) == pytest.approx(tuple(expected))


def test_two_units_get_the_widest_interval_however_their_numbers_round():
    rng = np.random.default_rng(1)
    sizes = np.array([900, 100])
    rates = rng.normal(size=(2, 500))
    low, high = ratio_interval(rates * sizes[:, None], sizes)
    # If a unit's size does not steady its rate, each rate has half the squared difference.
    variance = (rates[0] - rates[1]) ** 2 / 2 * (0.9**2 + 0.1**2)
    assert (high - low) / 2 == pytest.approx(stats.t.ppf(0.975, 1) * np.sqrt(variance), rel=0.01)


def test_groups_are_as_if_asked_alone_and_empty_units_count_for_nothing():
    rng = np.random.default_rng(1)
    sizes, groups = rng.integers(0, 6, 60) * 100, rng.integers(0, 3, 60)
    hits = rng.poisson(sizes[:, None] * [0.01, 0.1])
    together = np.array(ratio_interval(hits, sizes, groups, counts=True))
    for group in range(3):
        own = (groups == group) & (sizes > 0)
        alone = ratio_interval(hits[own], sizes[own], counts=True)
        assert together[:, group] == pytest.approx(np.array(alone))


def test_one_unit_gives_no_interval_and_no_hit_gives_poissons():
    for units in (0, 1):
        assert np.isnan(ratio_interval(np.ones(units), np.ones(units))).all()
    ends = ratio_interval(np.zeros(4), np.full(4, 250), counts=True)
    assert ends == pytest.approx((0, -np.log(0.025) / 1000), rel=1e-3)
    low, high = ratio_interval(np.full(4, 2), np.full(4, 250), counts=True)
    assert 0 < low < 0.008 < high


def test_students_percentile_is_scipys():
    freedom = np.concatenate([np.arange(1, 40), np.geomspace(1, 1e9, 500)])
    assert student(freedom) == pytest.approx(stdtrit(freedom, 0.975), rel=1e-9)
    assert np.isnan(student(np.array([0, -1, np.nan]))).all()
