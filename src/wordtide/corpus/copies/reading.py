"""The stored tokens, as the search for copies reads them: before any merging or phrases."""

import os
import tempfile
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO

import numpy as np
import polars as pl

from wordtide.corpus.shards import file_of
from wordtide.private_columns import FIRST_TOKEN, SHARD
from wordtide.runtime.threads import Workers, cores, workers
from wordtide.store import Store

TEXT_STEP = 2**32  # text * TEXT_STEP + position is a place, which sorts all the texts' tokens
_MOST_JOBS = 4  # more would only wait for the disk, and each takes memory


@dataclass(frozen=True)
class Shards:
    """Where texts are read. A shard never changes, so its name is enough for a cache's key."""

    store: Store = field(compare=False)
    jobs: int | None = field(default=None, compare=False)

    @cached_property
    def vocabulary(self) -> pl.DataFrame:
        return self.store.table(self.store.manifest["corpus"]["vocabulary"])

    @cached_property
    def _first_ids(self) -> np.ndarray:
        first = self.vocabulary.with_row_index().select(pl.col("index").first().over("word"))
        return first.to_series().to_numpy()

    def tokens(self, part: pl.DataFrame) -> np.ndarray:
        """Some texts of one shard, end to end. If lemmas give a word several ids, it has one."""
        whole = self.store.array(file_of(part[SHARD][0], "tokens"))
        spans = part.select(FIRST_TOKEN, "tokens").iter_rows()
        tokens = np.concatenate([whole[start : start + n] for start, n in spans])
        return self._first_ids[tokens] if "lemma" in self.vocabulary.columns else tokens

    def workers(self) -> AbstractContextManager[Workers]:
        return workers(min(self.jobs or cores(), _MOST_JOBS))

    def temporary_file(self) -> IO[bytes]:
        """On the study's drive if it may be written to, since the system's may be in memory."""
        is_writable = os.access(self.store.cache, os.W_OK)
        return tempfile.TemporaryFile(dir=self.store.cache if is_writable else None)
