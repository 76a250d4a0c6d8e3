import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cosine

from wordtide.embed.encoder.lens import Lens
from wordtide.senses.clusters import cluster, name_senses, typicality

LENS = Lens(np.zeros(64), np.eye(64), sense_gap=1.0)


def planted(sizes):
    rng = np.random.default_rng(0)
    senses = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    centers = rng.normal(size=(len(sizes), 64))
    return centers[senses] + 0.7 * rng.normal(size=(len(senses), 64)), senses


@pytest.mark.parametrize("offset", [0, 20])  # some encoders put all vectors in a narrow cone
@pytest.mark.parametrize("sizes", [[200], [20], [180, 20], [90, 60, 30, 15], [1500, 300]])
def test_planted_senses_are_found_in_order_of_size(sizes, offset):
    vectors, senses = planted(sizes)
    assert cluster(vectors + offset, seed=0).tolist() == senses.tolist()


def test_stray_uses_make_no_sense_of_their_own():
    assert not cluster(planted([150, 2, 1])[0], seed=0).any()


@pytest.mark.parametrize("offset", [0, 20])  # another language moves all of a word's vectors
@pytest.mark.parametrize("sizes", [[200], [9], [180, 20], [90, 60, 30, 15], [1500, 300]])
def test_planted_senses_are_found_through_a_lens(sizes, offset):
    vectors, senses = planted(sizes)
    assert cluster(vectors / 8 + offset, 0, LENS).tolist() == senses.tolist()


def test_through_a_lens_distinct_groups_that_lie_close_are_one_sense():
    vectors, _ = planted([100, 80])  # their centres are a squared distance of about 128 apart
    assert cluster(vectors / 8, 0, LENS).max() == 1
    assert cluster(vectors / 16, 0, LENS).max() == 0


def test_through_a_lens_stray_uses_make_no_sense_of_their_own():
    assert not cluster(planted([150, 2, 1])[0] / 8, 0, LENS).any()


@pytest.mark.parametrize("lens", [None, LENS])
@pytest.mark.parametrize("count", [0, 1, 3, 50])
def test_few_or_identical_uses_have_one_sense(count, lens):
    assert cluster(np.ones((count, 8), np.float32), 0, lens).tolist() == [0] * count


def test_typicality_is_the_cosine_to_the_senses_centre():
    vectors, senses = planted([30, 20])
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    expected = [1 - cosine(v, unit[senses == s].mean(0)) for v, s in zip(unit, senses, strict=True)]
    np.testing.assert_allclose(typicality(vectors, senses), expected)


def test_names_are_what_sets_a_sense_apart_in_any_language():
    money = ["die bank und das geld", "die bank gibt kredit und geld 1850", "die bank der kredit"]
    seat = ["die bank im park und der baum", "die bank und das holz im park", "die bank der park"]
    contexts = pl.Series([*money * 8, *seat * 3, "einmal " * 9, ""]).str.split(" ")
    names = name_senses(contexts, np.repeat([0, 1], [24, 11]), exclude={"bank", "im"})
    assert names == [["geld", "kredit", "gibt"], ["park", "baum", "holz"]]


def test_a_lone_sense_is_named_by_its_commonest_words():
    contexts = pl.Series([["the", "tea", "late"], ["the", "tea", "sun"], ["tea", "late"], []])
    assert name_senses(contexts, np.zeros(4, int), exclude=["the"]) == [["tea", "late"]]


def test_a_sense_without_context_has_no_name():
    assert name_senses(pl.Series([[], []]), np.array([0, 1]), exclude=[]) == [[], []]
