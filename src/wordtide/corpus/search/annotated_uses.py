"""The uses of annotated words in a row, and what they are written as.

A contraction is a token for each of its parts. A written word, such as "zum", takes them all, and a
lemma or a bare tag takes one.
"""

import numpy as np
import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search import uses
from wordtide.corpus.search.annotated_words import Word
from wordtide.corpus.vocabulary import FORM

_LEFT, _RIGHT = 0, 1


def sequences(corpus: Corpus, words: list[Word]) -> pl.DataFrame:
    """Every run of tokens in the kept documents that fits the words. Runs may overlap."""
    counts = corpus.stored_counts
    rarest = int(np.argmin([counts[word.rows].sum() for word in words]))
    found = uses.sequences(corpus, [words[rarest].ids], corpus.kept)
    if not words[rarest].is_exact:
        found = found.filter(words[rarest].rows[uses.first_ids(corpus, found, "stored")])
    if words[rarest].is_written_word:
        found = _with_later_parts(corpus, found, _RIGHT)
    for word in words[rarest + 1 :]:
        found = _longer(found.filter(_is_beside(corpus, found, word.rows, _RIGHT)), _RIGHT)
        if word.is_written_word:
            found = _with_later_parts(corpus, found, _RIGHT)
    for word in reversed(words[:rarest]):
        if word.is_written_word:
            begins_inside = _is_later_part(corpus)[uses.first_ids(corpus, found, "stored")]
            found = _with_later_parts(corpus, found.filter(~begins_inside), _LEFT)
        found = _longer(found.filter(_is_beside(corpus, found, word.rows, _LEFT)), _LEFT)
    return found


def written_windows(corpus: Corpus, found: pl.DataFrame, reach: int, part: str) -> np.ndarray:
    """Like `uses.windows`, but a contraction takes one place, which has its first part."""
    wide = reach * (int(corpus.analyses["part"].to_numpy().max(initial=0)) + 1)
    ids = uses.windows(corpus, found, wide, part)
    if wide == reach:
        return ids
    stored = ids if part == "stored" else uses.windows(corpus, found, wide, "stored")
    is_later = np.append(_is_later_part(corpus), False)[stored]
    # Sorting moves the later parts to the outer ends, and keeps the order of the rest.
    left = np.argsort(~is_later[:, :wide], axis=1, kind="stable")[:, -reach:]
    right = np.argsort(is_later[:, wide:], axis=1, kind="stable")[:, :reach] + wide
    return np.take_along_axis(ids, np.hstack([left, right]), axis=1)


def spelt_out(corpus: Corpus, found: pl.DataFrame, column: str) -> pl.DataFrame:
    """`word` and `count`: the uses, as a column of `Vocabulary.analyses` has their words."""
    rows = uses.own_ids(corpus, found, "stored")
    if column == FORM:  # A contraction is written once.
        rows[:, 1:][_is_later_part(corpus)[rows[:, 1:]]] = -1
    return uses.phrase_counts(corpus.analyses[column], rows)


def counts_by(corpus: Corpus, rows: np.ndarray, column: str) -> pl.DataFrame:
    """`word` and `count`: the uses of some rows of `Vocabulary.analyses`, by one of its columns."""
    counts = corpus.stored_counts
    table = pl.DataFrame({"word": corpus.analyses[column], "count": counts})
    table = table.filter(rows & (counts > 0)).drop_nulls()
    totals = table.group_by("word").agg(pl.col("count").sum().cast(pl.Int64))
    return totals.sort("count", "word", descending=[True, False])


def _is_later_part(corpus: Corpus) -> np.ndarray:
    return corpus.analyses["is_later_part"].to_numpy()


def _is_beside(corpus: Corpus, found: pl.DataFrame, rows: np.ndarray, side: int) -> np.ndarray:
    """For each use, whether the next token on that side is one of some rows."""
    return np.append(rows, False)[uses.windows(corpus, found, 1, "stored")[:, side]]


def _longer(found: pl.DataFrame, side: int, which: np.ndarray | None = None) -> pl.DataFrame:
    """The uses, or some of them, with one more token on that side."""
    step = pl.lit(1 if which is None else pl.Series(which).cast(pl.Int64))
    position = pl.col("position") - step if side == _LEFT else pl.col("position")
    return found.with_columns(position=position, length=pl.col("length") + step)


def _with_later_parts(corpus: Corpus, found: pl.DataFrame, side: int) -> pl.DataFrame:
    """The uses, with the later parts of a contraction that stand next on that side."""
    is_later_part = _is_later_part(corpus)
    while is_later_part.any():
        goes_on = _is_beside(corpus, found, is_later_part, side)
        if not goes_on.any():
            break
        found = _longer(found, side, goes_on)
    return found
