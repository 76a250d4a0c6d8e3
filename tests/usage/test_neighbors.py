"""Neighbours, Jaccard and Procrustes against brute force."""

import numpy as np
import polars as pl
import pytest
from corpora import MOVER, WORDS, vectors_of
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import orthogonal_procrustes

from wordtide.embed.vectors import nearest


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def brute_force(study, label, k):
    words, vectors = vectors_of(study, label)
    cosines = unit(vectors.astype(float)) @ unit(vectors.astype(float)).T
    order = np.argsort(-cosines)[:, 1 : k + 1]
    return {w: {words[j]: cosines[i, j] for j in order[i]} for i, w in enumerate(words)}


@given(st.integers(2, 700), st.integers(1, 120), st.integers(0, 99))
def test_the_blocked_search_finds_the_best(size, k, seed):
    vectors = np.random.default_rng(seed).normal(size=(size, 6)).astype(np.float32)
    found, products = nearest(vectors, vectors, k, exclude=np.arange(size))
    every = vectors @ vectors.T
    np.fill_diagonal(every, -np.inf)
    np.testing.assert_allclose(products, -np.sort(-every)[:, : min(k, size - 1)], atol=1e-5)
    np.testing.assert_allclose(np.take_along_axis(every, found, 1), products, atol=1e-5)


def test_neighbors(trained):
    expected = brute_force(trained, "1900", 7)[MOVER]
    table = trained.neighbors("Engine", slice=1900, k=7)
    assert table["neighbor"].to_list() == list(expected)
    assert table["similarity"].to_list() == pytest.approx(list(expected.values()), abs=1e-5)
    assert set(expected) <= set(WORDS["sea"])


@pytest.mark.parametrize("k", [3, 10, 20])
def test_jaccard(trained, k):
    early, late = brute_force(trained, "1800", k), brute_force(trained, "1900", k)
    expected = {w: len({*early[w]} & {*late[w]}) / len({*early[w], *late[w]}) for w in early}
    table = trained.drift(method="jaccard", k=k)
    assert dict(table.select("word", "jaccard").rows()) == pytest.approx(expected)
    assert (table["score"] == 1 - table["jaccard"]).all()
    assert table["score"].is_sorted(descending=True)
    assert trained.drift(method="jaccard", k=k, stable=True)["score"].is_sorted()


def test_jaccard_finds_the_planted_change_and_its_time(trained):
    assert trained.drift(method="jaccard", k=10, words=[MOVER])["jaccard"][0] == 0
    first, second, third = trained.timeline(MOVER, method="jaccard", k=10)["jaccard"]
    assert (first, third) == (None, 0)
    assert second > 0.5


def test_cosine_is_the_distance_after_procrustes(trained):
    (words, early), (others, late) = vectors_of(trained, "1800"), vectors_of(trained, "1900")
    late = late[[others.index(word) for word in words]]
    early, late = (unit(unit(x) - unit(x).mean(axis=0)) for x in (early, late))
    turned = early @ orthogonal_procrustes(early, late)[0]
    expected = dict(zip(words, 1 - (turned * late).sum(axis=1), strict=True))
    table = trained.drift(method="cosine", all=True)
    assert dict(table.select("word", "score").rows()) == pytest.approx(expected, abs=2e-3)
    assert table["word"][0] == MOVER


def test_a_timeline_counts_uses(trained):
    documents = trained.documents().filter(slice="1850")
    uses = sum(trained.text(id_).lower().count("engine") for id_ in documents["id"])
    row = trained.timeline(MOVER).row(by_predicate=pl.col("slice") == "1850", named=True)
    assert row["count"] == uses
    assert row["per_million"] == pytest.approx(1e6 * uses / documents["tokens"].sum())
