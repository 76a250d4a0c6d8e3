"""The paper's measure of change: how few of a word's neighbours two slices share."""

import numpy as np
import polars as pl

from wordtide.change.methods.scorer import ByVectors
from wordtide.embed.models import Models
from wordtide.embed.vectors import Vectors, shared
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note
from wordtide.runtime.wording import counted

PAPER_KS = (20, 30, 60, 100)


class Jaccard(ByVectors):
    def compare(self, before: Vectors, after: Vectors, words: pl.Series | None) -> pl.DataFrame:
        k, store = self.comparison.options["k"], self.models.store
        if words is None:
            ks = PAPER_KS if k in PAPER_KS else (k,)  # One search serves all of the paper's.
            table = store.cached_table(jaccard, before, after, ks, None).filter(k=k)
        else:
            table = jaccard(before, after, (k,), words)
        return table.select("word", "jaccard", score=1 - pl.col("jaccard"))

    def scores(self, words: list[str] | None, stable: bool) -> pl.DataFrame:
        table, k = super().scores(words, stable), self.comparison.options["k"]
        if not stable:
            tied = f"{(table['jaccard'] == 0).sum():,} of {counted(len(table), 'word')}"
            said = f"{tied} share none of their {k} neighbours. Ties are ranked by frequency."
            note(said, Message(Option("method", "context"), " tells them apart."))
        return table


def jaccard(
    before: Vectors, after: Vectors, ks: tuple[int, ...], words: pl.Series | None = None
) -> pl.DataFrame:
    """word, k and jaccard: shared neighbours over all neighbours, for each K."""
    first, second = shared(before, after, words)
    near_before, near_after = before.nearest(first, max(ks))[0], after.nearest(second, max(ks))[0]
    met = np.flatnonzero(np.bincount(near_after.ravel()))
    rows, as_before = before.rows(after.words.gather(met)), np.empty(len(after.words), np.int32)
    as_before[met] = np.where(rows < 0, -1 - met, rows)  # unknown words match nothing
    tables = []
    for k in ks:
        both = np.sort(np.hstack([near_before[:, :k], as_before[near_after[:, :k]]]), axis=1)
        common = (both[:, 1:] == both[:, :-1]).sum(axis=1)
        table = pl.DataFrame(
            {"word": before.words.gather(first), "jaccard": common / (both.shape[1] - common)}
        )
        tables.append(table.with_columns(k=k))
    return pl.concat(tables)


def sensitivity(models: Models, start: str, end: str) -> pl.DataFrame:
    """How many words have each Jaccard similarity, for each of the paper's values of K."""
    every = models.store.cached_table(jaccard, models.get(start), models.get(end), PAPER_KS, None)
    table = every.group_by("k", "jaccard").len("words")
    share = pl.col("words") / pl.col("words").sum().over("k")
    return table.with_columns(share=share).sort("k", "jaccard")
