"""The estimator and the classifier on simulated uses, whose true shares are known."""

import numpy as np
import pytest
from scipy.special import expit

from wordtide.senses.classifier import probabilities
from wordtide.senses.estimator import Evidence, estimate, outlook

EVEN = [10] * 20  # the uses of each author of a slice
ONE_DOMINATES = [162] + [2] * 19
RISING = [0.05, 0.1, 0.3, 0.5, 0.75, 0.9]


def simulated(rng, shares, signal, authors=EVEN, likeness=0.2, labels=10):
    """Authors' own shares vary about those of their slices, and `signal` parts the scores."""
    shares, size = np.array(shares), sum(authors)
    slices = np.arange(len(shares)).repeat(size)
    units = np.arange(len(shares) * len(authors)).repeat(authors * len(shares))
    means, strength = shares.repeat(len(authors)), 1 / likeness - 1
    has_sense = rng.random(len(units)) < rng.beta(strength * means, strength * (1 - means))[units]
    drawn = np.concatenate([rng.permutation(size) < labels for _ in shares])
    scores = expit(signal * (signal * (has_sense - 0.5) + rng.normal(size=len(units))))
    return Evidence(slices, units, scores, drawn * 1.0, has_sense & drawn), has_sense


@pytest.mark.parametrize(
    ("shares", "signal", "authors"),
    [
        (RISING, 2, EVEN),
        (RISING, 0, EVEN),
        (RISING, 2, ONE_DOMINATES),
        ([0.1, 0.1, 0.8, 0.1, 0.1, 0.1], 0, EVEN),
        ([0.05, 0.05, 0.05, 0.9, 0.9, 0.9], 1, EVEN),
        ([0.01, 0.02, 0.04, 0.06, 0.08, 0.1], 1, EVEN),
    ],
    ids=["rising", "useless scores", "one author dominates", "turning back", "jump", "rare"],
)
def test_intervals_cover_the_shares_of_the_language(shares, signal, authors):
    rng, covered = np.random.default_rng(0), []
    for _ in range(30):
        low, high = estimate(simulated(rng, shares, signal, authors)[0]).interval()
        covered.append((low <= shares) & (shares <= high))
    assert np.mean(covered) >= 0.9


def test_good_scores_beat_the_labels_alone():
    rng, errors = np.random.default_rng(1), []
    for _ in range(30):
        evidence, has_sense = simulated(rng, RISING, signal=2)
        found, truth = estimate(evidence), has_sense.reshape(6, -1).mean(axis=1)
        errors.append([found.share - truth, found.labelled_share - truth])
    ours, by_hand = np.sqrt(np.square(errors).mean(axis=(0, 2)))
    assert ours < 0.7 * by_hand


def test_a_change_is_found_and_a_steady_share_is_not():
    rng = np.random.default_rng(2)
    steady = [estimate(simulated(rng, [0.3] * 6, 2)[0]).change_p(0) for _ in range(60)]
    rising = [estimate(simulated(rng, RISING, 2)[0]).change_p(0) for _ in range(10)]
    assert np.mean(np.array(steady) < 0.05) <= 0.1
    assert max(rising) < 0.05


def test_unequal_chances_are_weighed():
    """The first author holds a tenth of the uses, half the labels, and all of the sense."""
    has_sense = np.arange(10_000) < 1000
    drawn = np.where(has_sense, np.arange(10_000) % 5 == 0, np.arange(10_000) % 45 == 0)
    weights = drawn * np.where(has_sense, 5.0, 45.0)
    evidence = Evidence(np.zeros(10_000, int), has_sense * 1, np.zeros(10_000), weights, has_sense)
    assert estimate(evidence).share == pytest.approx(0.1, abs=0.01)


def test_the_labels_that_are_asked_for_halve_the_intervals():
    def found(labels):
        rng = np.random.default_rng(3)
        return estimate(simulated(rng, [0.3, 0.6], 0, [1] * 4000, labels=labels)[0])

    more = outlook([found(40)], 80).to_halve
    before, after = (np.ptp(found(n).interval(), axis=0).mean() for n in (40, 40 + more // 2))
    assert after / before == pytest.approx(0.5, abs=0.08)


def test_no_more_labels_are_asked_for_than_there_are_uses():
    sizes = np.repeat([60, 600], 4)
    slices = np.repeat(np.arange(8), sizes)
    place = np.concatenate([np.arange(size) for size in sizes])
    weight = np.where(place < 10, sizes[slices] / 10, 0)
    evidence = Evidence(slices, np.arange(len(slices)), 0.0 * place, weight, place % 2 == 0)
    more = outlook([estimate(evidence)], 80).to_halve
    assert 0 < more <= sizes.sum() - 80


def test_a_label_plays_no_part_in_its_own_answer():
    """With more dimensions than labels, a classifier that saw them would be right on them all."""
    rng = np.random.default_rng(4)
    vectors, senses = rng.normal(size=(200, 300)), rng.integers(0, 2, 200)
    assert np.mean(probabilities(vectors, senses, 2).argmax(axis=1) == senses) < 0.62
    vectors[:, :30] += senses[:, None]
    assert np.mean(probabilities(vectors / 17, senses, 2).argmax(axis=1) == senses) > 0.9
