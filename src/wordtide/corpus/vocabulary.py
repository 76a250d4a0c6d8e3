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
    """How the vocabulary's entries differ from the stored words."""

    spelling: Mapping[str, str] = field(default_factory=dict)  # from each variant to its entry
    phrases: Sequence[str] = field(default_factory=list)

    @cached_property
    def key(self) -> str | None:
        return fingerprint(self.spelling, self.phrases) if self.spelling or self.phrases else None


class Vocabulary:
    """The stored words, and after them the entries that are not among those."""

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
        variant = places(list(spelling), self.words)
        usual = places(list(spelling.values()), self.words)
        table = np.arange(len(self.words), dtype=np.uint32)
        table[variant[variant >= 0]] = usual[variant >= 0]
        return table

    def merged(self, tokens: np.ndarray) -> np.ndarray:
        """Tokens with each variant's id replaced by that of its usual spelling."""
        return self._entry_of[tokens] if self.entries.spelling else tokens

    def joined(self, tokens: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Tokens with each phrase's id in its first place. `ends` are those of their documents."""
        if not self.entries.phrases:
            return tokens
        found = self._phrases_in(tokens, ends)
        start, end, ids = found[leftmost(found[:, 0], found[:, 1])].T
        opened = np.bincount(start, minlength=len(tokens) + 1)
        closed = np.bincount(end, minlength=len(tokens) + 1)
        in_phrase = (opened - closed).cumsum()[:-1] > 0
        result = np.where(in_phrase, np.uint32(places([FILLER], self.words)[0]), tokens)
        result[start] = ids
        return result

    def _phrases_in(self, tokens: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """A row of start, end and id for each use of a phrase. They may overlap."""
        phrases = pl.Series("phrase", self.entries.phrases).str.split(" ").to_frame()
        phrases = phrases.with_columns(id=places(list(self.entries.phrases), self.words))
        found = []
        for (length,), some in phrases.group_by(pl.col("phrase").list.len().alias("length")):
            word_ids = places(some["phrase"].explode(), self.words).reshape(-1, length)
            starts = np.flatnonzero(np.isin(tokens, word_ids[:, 0], kind="table"))
            starts = starts[starts + length <= ends[np.searchsorted(ends, starts, "right")]]
            runs = pl.DataFrame(
                tokens[starts[:, None] + np.arange(length)].astype(int), orient="row"
            )
            known = pl.DataFrame(word_ids, orient="row").with_columns(some["id"])
            matched = runs.with_columns(start=starts, end=starts + length).join(known, runs.columns)
            found.append(matched.select("start", "end", "id").to_numpy())
        return np.concatenate(found)


def leftmost(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The indexes of spans that do not overlap. The first to start wins, and then the longest."""
    kept = np.lexsort((-ends, starts))
    while len(kept):
        free = np.append(True, starts[kept[1:]] >= np.maximum.accumulate(ends[kept])[:-1])
        if free.all():
            break
        # Only what overlaps a free span is sure to lose; the next may then fit.
        covered = np.maximum.accumulate(np.where(free, ends[kept], 0))
        kept = kept[free | (starts[kept] >= covered)]
    return kept
