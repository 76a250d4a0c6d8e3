import numpy as np
import pytest
from scipy.spatial.distance import cdist

from wordtide.change.methods.encoder_test.distances import compare_uses
from wordtide.runtime.errors import WordtideError

SENSES = 4 * np.eye(16)[:2] + 1


def draw(rng, count, second_share=0.0):
    return SENSES[(rng.random(count) < second_share).astype(int)] + rng.normal(size=(count, 16)) / 2


def test_the_figures_follow_their_definitions():
    rng = np.random.default_rng(0)
    a, b = (draw(rng, 30), rng.integers(0, 9, 30)), (draw(rng, 40, 0.5), rng.integers(6, 15, 40))
    both = np.vstack([a[0], b[0]]), np.concatenate([a[1], b[1]])

    def mean(x, y):
        return cdist(x[0], y[0], "cosine")[x[1][:, None] != y[1]].mean()

    change = compare_uses(a[0], b[0], a[1], b[1], seed=1)
    excess = mean(a, b) - (mean(a, a) + mean(b, b)) / 2
    assert change.pairwise_distance == pytest.approx(mean(a, b))
    assert change.score == pytest.approx(excess * mean(both, both) ** 2)
    assert change == compare_uses(a[0], b[0], a[1], b[1], seed=1)


def test_a_new_sense_is_change_and_two_steady_senses_are_not():
    rng = np.random.default_rng(0)
    units = np.arange(100), np.arange(100, 200)
    gained = compare_uses(draw(rng, 100), draw(rng, 100, 0.5), *units, seed=0)
    steady = compare_uses(draw(rng, 100, 0.5), draw(rng, 100, 0.5), *units, seed=0)
    assert gained.p == 0.001
    assert steady.p > 0.05
    assert abs(steady.score) < gained.score / 5


def test_through_a_lens_the_score_follows_the_shares_of_the_senses():
    shares = np.array([[0.8, 0.2, 0.0], [0.3, 0.3, 0.4]])
    senses = 3 * np.eye(3)  # a squared distance of 18 apart
    before, after = (np.repeat(senses, (200 * row).astype(int), axis=0) for row in shares)
    units = np.arange(200), np.arange(200, 400)
    change = compare_uses(before, after, *units, 0, through_lens=True)
    divergence = np.sum(np.diff(shares, axis=0) ** 2 / shares.sum(axis=0)) / 2
    distance = 18 * (1 - np.sum(shares.mean(axis=0) ** 2))
    assert change.score == pytest.approx(divergence * distance**2, rel=0.02)
    moved = compare_uses(before + 50, after + 50, *units, 0, through_lens=True)
    assert (moved.score, moved.p) == pytest.approx((change.score, 0.001))


def test_through_a_lens_a_use_unlike_any_other_does_no_harm():
    vectors = np.vstack([np.ones((19, 4)), np.full((1, 4), 1000)])
    change = compare_uses(*np.split(vectors, 2), *np.split(np.arange(20), 2), 0, through_lens=True)
    assert np.isfinite(change.score)
    assert change.p > 0.5


@pytest.mark.parametrize(("shared", "lens"), [(0, False), (4, False), (8, False), (4, True)])
def test_authors_habits_are_no_change(shared, lens):
    rng = np.random.default_rng(shared)
    first = np.repeat(np.arange(8), 4)
    second = first + 8 - shared
    p = []
    for seed in range(100):
        habits = rng.normal(size=(16, 16))
        before, after = (draw(rng, 32) + habits[units] for units in (first, second))
        p.append(compare_uses(before / 6, after / 6, first, second, seed, lens).p)
    assert np.mean(np.array(p) < 0.05) <= 0.1
    assert 0.4 < np.mean(p) < 0.6


def test_change_within_the_same_authors_is_found():
    rng = np.random.default_rng(0)
    units = np.repeat(np.arange(12), 5)
    assert compare_uses(draw(rng, 60), draw(rng, 60, 0.8), units, units, seed=0).p < 0.01


def test_copies_of_one_use_are_no_change():
    copies = np.tile(SENSES[0] / 3, (10, 1))
    change = compare_uses(copies, copies, np.arange(10), np.arange(10, 20), seed=0)
    assert (change.score, change.p) == (0, 1)


def test_one_author_in_a_slice_is_refused():
    vectors = draw(np.random.default_rng(0), 10)
    with pytest.raises(WordtideError, match="at least two authors"):
        compare_uses(vectors, vectors, np.zeros(10, int), np.arange(10), seed=0)
