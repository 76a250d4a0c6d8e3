"""The vocabulary as the analyses see it: spellings merged, and phrases joined into entries.

The stored tokens never change. Both are applied as the tokens are read, and every token keeps its
place, so passages still show the original.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from wordtide.corpus.tokenizing.tokenizer import places
from wordtide.store import fingerprint
from wordtide.store.cache_keys import digest

FILLER = ""  # stands in the places of a phrase's later words


@dataclass(frozen=True)
class Entries:
    spelling: Mapping[str, str] = field(default_factory=dict)  # from each variant to its entry
    phrases: Sequence[str] = field(default_factory=list)

    @cached_property
    def key(self) -> str | None:
        return fingerprint(self.spelling, self.phrases) if self.spelling or self.phrases else None


class Vocabulary:
    def __init__(self, stored: pl.Series, entries: Entries) -> None:
        self.entries, self.words = entries, stored
        if entries.key:
            more = [*entries.spelling.values(), *entries.phrases, FILLER]
            new = pl.Series(more).unique(maintain_order=True)
            self.words = pl.concat([stored, new.filter(places(new, stored) < 0)])

    @cached_property
    def cache_key(self) -> str:
        return digest(self.words, self.entries.key)

    @cached_property
    def _entry_of(self) -> np.ndarray:
        spelling = self.entries.spelling
        variant, usual = (places([*x], self.words) for x in (spelling, spelling.values()))
        table = np.arange(len(self.words), dtype=np.uint32)
        table[variant[variant >= 0]] = usual[variant >= 0]
        return table

    def merged(self, tokens: np.ndarray) -> np.ndarray:
        return self._entry_of[tokens] if self.entries.spelling else tokens

    def joined(self, tokens: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Tokens with each phrase's id in its first place. `ends` are those of their documents."""
        if not self.entries.phrases:
            return tokens
        phrases = pl.Series("phrase", self.entries.phrases).str.split(" ").to_frame()
        phrases = phrases.with_columns(id=places([*self.entries.phrases], self.words))
        found = []
        for (n,), some in phrases.group_by(pl.col("phrase").list.len().alias("n")):
            ids = places(some["phrase"].explode(), self.words).reshape(-1, n)
            at = np.flatnonzero(np.isin(tokens, ids[:, 0], kind="table"))
            at = at[at + n <= ends[np.searchsorted(ends, at, "right")]]
            runs = pl.DataFrame(tokens[at[:, None] + np.arange(n)].astype(int), orient="row")
            known = pl.DataFrame(ids, orient="row").with_columns(some["id"])
            matched = runs.with_columns(at=at).join(known, on=runs.columns)
            found.append(matched.select("at", pl.col("at").add(n).alias("end"), "id").to_numpy())
        spans = np.concatenate(found)
        start, end, ids = spans[leftmost(spans[:, 0], spans[:, 1])].T
        edges = np.bincount(start, minlength=len(tokens) + 1)
        inside = (edges - np.bincount(end, minlength=len(edges))).cumsum()[:-1] > 0
        result = np.where(inside, np.uint32(places([FILLER], self.words)[0]), tokens)
        result[start] = ids
        return result


def leftmost(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Which spans a reader takes, in order: the first to start, and of those the longest."""
    kept = np.lexsort((-ends, starts))
    while len(kept):
        free = np.append(True, starts[kept[1:]] >= np.maximum.accumulate(ends[kept])[:-1])
        if free.all():
            break
        # Only what overlaps a free span is sure to lose; the next may then fit.
        covered = np.maximum.accumulate(np.where(free, ends[kept], 0))
        kept = kept[free | (starts[kept] >= covered)]
    return kept
