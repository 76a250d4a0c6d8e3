"""Tokens' places in the text: stored and read back."""

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from wordtide.corpus import spans
from wordtide.corpus.tokenizing.tokenizer import bounds_of

PAIRS = st.lists(st.tuples(st.integers(0, 60), st.integers(0, 40)), max_size=12)


@given(PAIRS, st.lists(st.integers(0, 50), max_size=4))
def test_any_spans_come_back_from_any_blocks(pairs, sizes):
    starts = np.array(sorted(start for start, _ in pairs), np.int32)
    ends = starts + np.array([length for _, length in pairs], np.int32)
    texts = pl.Series("text", ["é" * size for size in [*sizes, 100]])
    table = spans.packed(starts, ends, bounds_of(texts.str.len_chars())[:-1]).with_columns(texts)
    found_starts, found_ends, _ = spans.unpacked(table)
    assert (found_starts.tolist(), found_ends.tolist()) == (starts.tolist(), ends.tolist())
