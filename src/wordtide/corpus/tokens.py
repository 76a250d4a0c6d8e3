"""A corpus's tokens without its documents' columns or slices: what cached functions are given.

A result that is computed from `Tokens` and `token_places` alone stays in the cache when documents
are annotated or sliced anew.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from wordtide.corpus.copies.stretches import stretches
from wordtide.corpus.vocabulary import Vocabulary
from wordtide.private_columns import DIGEST, FIRST_BLOCK, FIRST_TOKEN, SHARD, STRETCHES
from wordtide.store import Store


def token_places(documents: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """The documents or their stretches, with what finds their tokens and any `columns` named."""
    names = [SHARD, FIRST_BLOCK, FIRST_TOKEN, "tokens", DIGEST, *columns]
    unwanted = [name for name in documents.columns if name not in (*names, STRETCHES)]
    return stretches(documents.drop(unwanted)).select(names)


def by_shard(documents: pl.DataFrame) -> list[pl.DataFrame]:
    """The documents of each shard, or their stretches, in the order in which they lie there."""
    return stretches(documents).sort(SHARD, FIRST_BLOCK, FIRST_TOKEN).partition_by(SHARD)


@dataclass(frozen=True, eq=False)
class Tokens:
    """Some methods of `Corpus`. A shard never changes, so they depend on the vocabulary alone."""

    vocabulary: Vocabulary
    store: Store = field(compare=False)
    ids: Callable[[list[str] | pl.Series], np.ndarray] = field(compare=False)
    row_of: Callable[[np.ndarray], np.ndarray] = field(compare=False)
    shard: Callable[[str, str], np.ndarray] = field(compare=False)
    scan: Callable[..., Iterator[tuple[pl.DataFrame, np.ndarray]]] = field(compare=False)
    counts: Callable[[pl.DataFrame], np.ndarray] = field(compare=False)

    @property
    def words(self) -> pl.Series:
        return self.vocabulary.words
