"""Context vectors, against sums taken word by word."""

import time
from contextlib import contextmanager

import numpy as np
import polars as pl
import pytest
from corpora import MOVER

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.terms import parse
from wordtide.embed.contexts.vocabulary_sums import WeightedSums
from wordtide.embed.contexts.window_sums import Windows, by_group
from wordtide.embed.contexts.word_features import features_of
from wordtide.embed.models import Models
from wordtide.private_columns import UNIT, WEIGHT
from wordtide.runtime.threads import workers
from wordtide.store import Store


def test_windows_stop_at_a_documents_ends_and_add_up():
    rng = np.random.default_rng(0)
    documents = [rng.integers(9, size=n) for n in (1, 7, 3)]
    vectors, direction = rng.normal(size=(9, 4)), rng.normal(size=4)
    expected = np.array(
        [
            vectors[words[max(0, i - 2) : i + 3]].sum(axis=0) - vectors[words[i]]
            for words in documents
            for i in range(len(words))
        ]
    )
    windows = Windows.in_scan(np.concatenate(documents), np.array([1, 7, 3]), np.arange(11), 2, 9)
    contexts = windows.summed(vectors)
    assert contexts.array() == pytest.approx(expected)
    assert windows.sums(vectors) == pytest.approx(expected)
    assert contexts.along(direction) == pytest.approx(expected @ direction)
    halves = contexts.sums(by_group(np.arange(11) % 2, np.full(11, 3.0), 2))
    assert halves[1] == pytest.approx(3 * expected[1::2].sum(axis=0))


def test_a_words_uses_add_up_to_its_sum_in_the_pass_over_the_vocabulary(trained):
    corpus = Corpus(Store(trained.path))
    features = features_of(Models(corpus))
    one_unit = corpus.of("1800").with_columns(pl.lit(0).alias(UNIT), pl.lit(1.0).alias(WEIGHT))
    rows = features.pooled.rows([MOVER, "ship", "the"])
    sums, mass = WeightedSums(features).of(one_unit, rows[:1], others=rows)
    expected = []
    for word, row in zip([MOVER, "ship", "the"], rows, strict=True):
        uses = parse(corpus, word).uses(one_unit)
        assert mass[row] == pytest.approx(len(uses) ** 0.5)
        expected.append(features.as_tested(corpus, uses).sum(axis=0) / mass[row])
    assert np.count_nonzero(mass) == 3
    assert sums[0] == pytest.approx(expected[0], abs=1e-3)
    assert sums[1] == pytest.approx(expected[1] + expected[2], abs=1e-2)


def test_a_pass_waits_for_its_vectors_though_their_thread_is_slow_to_begin(trained, monkeypatch):
    @contextmanager
    def busy_workers():
        with workers(1) as pool:
            pool.executor.submit(time.sleep, 0.05)
            yield pool

    corpus = Corpus(Store(trained.path))
    features = features_of(Models(corpus))
    WeightedSums(features)  # Once Numba is loaded, nothing else delays the pool's end.
    monkeypatch.setattr("wordtide.embed.contexts.vocabulary_sums.workers", busy_workers)
    one_unit = corpus.of("1800").with_columns(pl.lit(0).alias(UNIT), pl.lit(1.0).alias(WEIGHT))
    _, mass = WeightedSums(features).of(one_unit, features.pooled.rows([MOVER]))
    assert mass.sum() == pytest.approx(len(parse(corpus, MOVER).uses(one_unit)) ** 0.5)
