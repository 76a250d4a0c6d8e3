"""The vocabulary that shards add to, against a dict."""

import numpy as np
import polars as pl

from wordtide.corpus.editing.growing_vocabulary import GrowingVocabulary


def test_rows_keep_the_ids_that_they_first_got():
    rng, expected = np.random.default_rng(0), {("w1", None): 0, ("w0", None): 1}
    vocabulary = GrowingVocabulary(pl.DataFrame({"word": ["w1", "w0"]}))
    for size in rng.integers(0, 60, 30):
        lemmas = [None, "a", "b"] if size % 3 == 0 else [None]
        rows = [(f"w{n}", rng.choice(lemmas)) for n in rng.integers(0, 400, size)]
        rows = list(dict.fromkeys(rows))
        table = pl.DataFrame(rows, {"word": pl.String, "lemma": pl.String}, orient="row")
        ids = vocabulary.ids(table if len(lemmas) > 1 else table.drop("lemma"))
        assert ids.tolist() == [expected.setdefault(row, len(expected)) for row in rows]
    assert vocabulary.table().rows() == list(expected)


def test_words_whose_hashes_agree_stay_apart():
    words = pl.select(word=pl.format("w{}", pl.int_range(300_000)))
    twins = words.filter(pl.col("word").hash().cast(pl.UInt32, wrap_numerical=True).is_duplicated())
    assert len(twins) > 1
    vocabulary = GrowingVocabulary(twins[:1])
    assert vocabulary.ids(twins).tolist() == list(range(len(twins)))
    assert vocabulary.ids(twins.reverse()).tolist() == list(range(len(twins)))[::-1]
