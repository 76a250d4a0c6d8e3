"""How often each id occurs in some documents. `Corpus` caches the results."""

import numpy as np
import polars as pl

from wordtide.corpus.tokens import Tokens
from wordtide.corpus.vocabulary import FILLER


def counts(tokens: Tokens, documents: pl.DataFrame, part: str) -> np.ndarray:
    """Two rows: the ids that occur, and their counts. Most words are absent from any one slice."""
    total = _tally(tokens, documents, part, len(tokens.words))
    total[(tokens.words == FILLER).arg_true()] = 0
    ids = np.flatnonzero(total)
    return np.array([ids, total[ids]], np.min_scalar_type(max(len(total), total.max(initial=0))))


def stored_counts(tokens: Tokens, documents: pl.DataFrame) -> np.ndarray:
    assert tokens.vocabulary.analyses is not None
    return _tally(tokens, documents, "stored", len(tokens.vocabulary.analyses))


def _tally(tokens: Tokens, documents: pl.DataFrame, part: str, size: int) -> np.ndarray:
    total = np.zeros(size, np.int64)
    for _, ids in tokens.scan(documents, part):
        np.add.at(total, ids, 1)  # bincount would walk the whole vocabulary for each shard
    return total
