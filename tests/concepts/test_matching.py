import numpy as np
import pytest

from wordtide.concepts.encoder_rule import fit_matcher

PARTS = ["bank", "loan", "shore", "economy", "money", "river"]


@pytest.fixture(params=[0, 5], ids=["spread", "narrow cone"])
def draw(request):
    """Uses whose vectors hold both the word and its meaning, as an encoder's do."""
    rng = np.random.default_rng(0)
    axes = dict(zip(PARTS, 4 * np.eye(64), strict=False))

    def uses(word, meaning, count=100):
        return request.param + axes[word] + axes[meaning] + rng.normal(size=(count, 64)) / 4

    return uses


def test_a_related_word_counts_only_in_the_seeds_sense(draw):
    others = np.vstack([draw("bank", "money"), draw("bank", "river")])
    matcher = fit_matcher(draw("economy", "money"), others)
    assert matcher.counts(draw("economy", "money")).all()
    assert matcher.counts(draw("bank", "money")).mean() > 0.95
    assert matcher.counts(draw("bank", "river")).mean() < 0.05


@pytest.mark.parametrize("share", [10, 50, 80])
def test_three_examples_pick_out_their_sense_in_this_word_and_others(draw, share):
    others = np.vstack([draw("loan", "money"), draw("shore", "river")])
    own = np.vstack([draw("bank", "money", share), draw("bank", "river", 100 - share)])
    matcher = fit_matcher(draw("bank", "money", 3), others, pinned=own)
    assert matcher.counts(draw("bank", "money"), pinned=True).mean() > 0.95
    assert matcher.counts(draw("bank", "river"), pinned=True).mean() < 0.05
    assert matcher.counts(draw("loan", "money")).mean() > 0.95
    assert matcher.counts(draw("shore", "river")).mean() < 0.05


def test_a_word_with_one_sense_keeps_its_uses(draw):
    others = np.vstack([draw("loan", "money"), draw("shore", "river")])
    own = draw("bank", "money")
    assert fit_matcher(draw("bank", "money", 3), others, own).counts(own, True).mean() > 0.95


def test_chunks_give_the_same_answer_as_the_whole(draw):
    vectors = np.vstack([draw("bank", "river"), draw("loan", "money"), draw("shore", "river")])
    pinned = np.arange(300) < 100
    matcher = fit_matcher(draw("bank", "money", 3), vectors[~pinned], vectors[pinned])
    chunks = [matcher.counts(vectors[i : i + 7], pinned[i : i + 7]) for i in range(0, 310, 7)]
    assert np.concatenate(chunks).tolist() == matcher.counts(vectors, pinned).tolist()
