"""Corpora of real books in which the words that changed are known."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

import wordtide

FIRST = 1901  # Slices are named by years, since only periods that follow one another date a change.


class Change(NamedTuple):
    """From slice `start` on, two words trade a share of their uses, or only the first gains."""

    word: int
    other: int
    share: float
    start: int = 1
    traded: bool = True


class Books:
    def __init__(self, study: wordtide.Study, slices: list[str], genres: Path | None) -> None:
        documents = study.documents(where={"slice": slices})
        self.table = documents.select("id", "author")
        self.period = documents["slice"].replace_strict(slices, range(len(slices))).to_numpy()
        if genres:
            kinds = pl.read_csv(genres, infer_schema=False).select("genre", id="file")
            self.table = self.table.join(kinds, on="id", how="left", maintain_order="left")
        texts = pl.Series([study.text(id_) for id_ in self.table["id"]])
        words = texts.str.to_lowercase().str.extract_all(r"\p{L}+")
        self.lengths = words.list.len().to_numpy()
        self.words = words.explode().unique().sort()
        self.tokens = words.explode().cast(pl.Enum(self.words)).to_physical().to_numpy()
        self.author = self.table["author"].rank("dense").to_numpy() - 1
        self.counts = np.bincount(self.tokens)
        each = np.split(self.tokens, self.lengths.cumsum()[:-1])
        self.books_using = np.bincount(np.concatenate(list(map(np.unique, each))))

    def deal(self, shares: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A slice for each book, by its author."""
        place = rng.permutation(self.author.max() + 1) / (self.author.max() + 1)
        return np.searchsorted(np.cumsum(shares), place, "right")[self.author]

    def deal_unevenly(self, share: float, rng: np.random.Generator) -> np.ndarray:
        """That share of the novelists go to the later slice, and of the others to the earlier."""
        fiction = (self.table["genre"] == "fiction").fill_null(False).to_numpy()
        novelist = np.bincount(self.author, self.lengths * (fiction - 0.5)) > 0
        late = np.zeros(len(novelist), int)
        for kind, chance in ((novelist, share), (~novelist, 1 - share)):
            late[kind] = rng.permutation(kind.sum()) < chance * kind.sum()
        return late[self.author]

    def pairs(
        self, low: int, high: int, n: int, rng: np.random.Generator, among: np.ndarray | bool = True
    ) -> np.ndarray:
        """Pairs of words that are next to each other in frequency."""
        fit = (self.counts >= low) & (self.counts <= high) & (self.books_using >= 30)
        pool = np.flatnonzero(fit & among)
        pool = pool[np.argsort(self.counts[pool], kind="stable")]
        return rng.permutation(pool[: len(pool) // 2 * 2].reshape(-1, 2))[:n]

    def in_both(self, slices: np.ndarray, least: int) -> np.ndarray:
        """Which words have that many uses in each of two slices."""
        late = np.bincount(self.tokens, np.repeat(slices, self.lengths))
        return np.minimum(late, self.counts - late) >= least

    def planted(self, slices: np.ndarray, changes: list[Change], seed: int) -> pl.DataFrame:
        """The books with their `period`, and their `text` with the changes made."""
        rng, tokens = np.random.default_rng(seed), self.tokens.copy()
        slice_of = np.repeat(slices, self.lengths)
        at = np.flatnonzero(np.isin(tokens, [change[:2] for change in changes]))
        for a, b, share, start, traded in changes:
            uses = [at[(self.tokens[at] == w) & (slice_of[at] >= start)] for w in (a, b)]
            size = min(round(share * len(uses[0])), len(uses[1]))
            if traded:
                tokens[rng.choice(uses[0], size, replace=False)] = b
            tokens[rng.choice(uses[1], size, replace=False)] = a
        parts = np.split(tokens, self.lengths.cumsum()[:-1])
        texts = pl.Series([self.words.gather(part).str.join(" ").item() for part in parts])
        return self.table.with_columns(period=(FIRST + slices).astype(str), text=texts)

    def study(
        self, path: Path, slices: np.ndarray, changes: list[Change], seed: int, models: bool = True
    ) -> wordtide.Study:
        """Without `models` only the pooled one is trained, which is all that p and q need."""
        study = wordtide.Study.create(path)
        study.add(self.planted(slices, changes, seed))
        study.train(seed=seed)
        study.slice(by="period")
        if models:
            study.train(seed=seed)
        return study
