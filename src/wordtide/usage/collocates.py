"""A term's collocates: plain counts, ranked by logDice (Rychlý 2008)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from wordtide.argument_types import Label
from wordtide.compare.balance import NONE
from wordtide.compare.balance_summary import describe_weights
from wordtide.compare.comparison import Comparison, as_written
from wordtide.compare.options import Comparing
from wordtide.compare.units import placed, with_units
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.annotated_uses import written_windows
from wordtide.corpus.search.annotated_words import has_tag
from wordtide.corpus.search.annotation_notes import describe_tag
from wordtide.corpus.search.terms import Term, term
from wordtide.corpus.search.uses import first_ids, starts_and_ends, windows
from wordtide.corpus.tokens import Tokens, token_places
from wordtide.corpus.vocabulary import FILLER, FORM
from wordtide.output.result import Result
from wordtide.private_columns import ROW, UNIT, USE, WEIGHT
from wordtide.runtime.errors import WordtideError, choice
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.wording import counted

_WIDEST = 50  # words on a side
_AT_ONCE = 2_000_000  # places that are looked at together
_FEW = 50  # uses, in which a collocate of one use in twenty is missed one time in thirteen
_WEIGHTED = "^weighted_.*$"  # the columns that rank collocates, and are not shown


@dataclass(frozen=True)
class Window:
    reach: int = 5
    side: str = "both"
    pos: str | None = None  # the only part of speech that is counted in it

    def __post_init__(self) -> None:
        choice("The side", self.side, ("both", "left", "right"))
        if not 1 <= self.reach <= _WIDEST:
            raise WordtideError(
                f"The window is {self.reach}.", advice=f"Give 1 to {_WIDEST} words."
            )

    def __str__(self) -> str:
        side = "on each side" if self.side == "both" else f"to the {self.side}"
        only = f", if tagged {self.pos.upper()}" if self.pos else ""
        return f"{counted(self.reach, 'word')} {side}{only}"

    def check(self, corpus: Corpus) -> None:
        """Refuse a part of speech that the study lacks, and say what one that it has covers."""
        if self.pos:
            has_tag(corpus, self.pos)
            describe_tag(corpus, self.pos)

    def frequencies(self, comparison: Comparison, label: str) -> np.ndarray:
        """How often each word occurs in a slice, as the part of speech that is counted."""
        if not self.pos:
            return comparison.counts(label)
        corpus, documents = comparison.corpus, token_places(comparison.of(label))
        rows = has_tag(corpus, self.pos)
        return corpus.store.cached_array(_tagged_counts, corpus.tokens, documents, rows)

    def weighted_frequencies(self, corpus: Corpus, units: pl.DataFrame) -> np.ndarray:
        """Those frequencies, with each use counting for the weight of its unit."""
        total = np.zeros(len(corpus.words))
        rows = has_tag(corpus, self.pos) if self.pos else None
        for some, ids, fits in _tagged_scan(corpus.tokens, units, rows):
            weights = some[WEIGHT].to_numpy().repeat(some["tokens"])
            total += np.bincount(ids[fits], weights[fits], len(total))
        return total

    def around(self, corpus: Corpus, uses: pl.DataFrame) -> np.ndarray:
        """[use, place]: the ids in the window; -1 beyond a document's ends, or for other tags."""
        is_written = corpus.vocabulary.analyses is not None and corpus.count_by == FORM
        read = written_windows if is_written else windows
        ids = read(corpus, uses, self.reach, "entries")
        if self.pos:
            fits = np.append(has_tag(corpus, self.pos), False)
            ids[~fits[read(corpus, uses, self.reach, "stored")]] = -1
        if self.side == "both":
            return ids
        return ids[:, : self.reach] if self.side == "left" else ids[:, self.reach :]

    def times_beside(self, uses: pl.DataFrame, other: Term) -> np.ndarray:
        """How many uses of another term each of the uses has in its window."""
        corpus = other.corpus
        self.check(corpus)
        if other.is_entry:
            parts = (self.around(corpus, x) for x in uses.iter_slices(_AT_ONCE // self.reach))
            times = [(ids == corpus.ids([other.name])).sum(axis=1) for ids in parts]
            return np.concatenate([np.zeros(0, int), *times])
        starts, ends = starts_and_ends(uses)
        its_uses = other.uses(corpus.kept)
        if self.pos:
            fits = has_tag(corpus, self.pos)[first_ids(corpus, its_uses, "stored")]
            its_uses = its_uses.filter(fits)
        others, _ = starts_and_ends(its_uses)
        left, right = (
            np.searchsorted(others, edge + self.reach) - np.searchsorted(others, edge)
            for edge in (starts - self.reach, ends)
        )
        return {"left": left, "right": right, "both": left + right}[self.side]


def _tagged_scan(
    tokens: Tokens, documents: pl.DataFrame, rows: np.ndarray | None
) -> Iterator[tuple[pl.DataFrame, np.ndarray, np.ndarray]]:
    """A `scan`, with whether each token is one of some `rows` of the analyses. None means all."""
    stored = tokens.scan(documents, "stored")
    for some, ids in tokens.scan(documents):
        yield some, ids, np.ones(len(ids), bool) if rows is None else rows[next(stored)[1]]


def _tagged_counts(tokens: Tokens, documents: pl.DataFrame, rows: np.ndarray) -> np.ndarray:
    total = np.zeros(len(tokens.words), np.int64)
    for _, ids, fits in _tagged_scan(tokens, documents, rows):
        total += np.bincount(ids[fits], minlength=len(total))
    return total


def collocates(
    corpus: Corpus,
    query: str,
    start: Label,
    end: Label,
    window: Window,
    least: int,
    top: int | None,
    options: Comparing,
    by: str | None = None,
) -> Result:
    """Each slice's collocates, the strongest first or, given a slice, those that differ most."""
    found = term(corpus, query)
    window.check(corpus)
    options = as_written(options)

    def strongest(part: Comparison) -> pl.DataFrame:
        tables = (x.filter(pl.col("count") >= least) for x in _tables(part, found, window))
        return pl.concat(x.head(top or len(x)) for x in tables).drop(_WEIGHTED)

    formula = "logdice = 14 + log2(2 × count / (uses + frequency))"
    if options["balance"] != NONE:
        formula += ", but with each document weighted for balance; the counts shown are plain"
    if start is None and end is None:
        note(
            f"Counted within {window}. The higher the logDice, the closer the tie.", kind="finding"
        )
        table = Comparison.of_any(corpus, options).by_group(by, strongest)
    else:
        note(
            f"Counted within {window}. This is no test: every word has such a list, even one whose "
            "meaning has not changed.",
            kind="finding",
        )
        formula += ". change is in that fraction, as if the term were as frequent in both slices"
        table = Comparison.between(corpus, start, end, options).by_group(
            by, lambda part: _changes(part, found, window, least, top)
        )
    note(f"{formula}.")
    return Result.of(table, window=window, by=table.columns[1] if by else None)


def _changes(
    comparison: Comparison, term: Term, window: Window, least: int, top: int | None
) -> pl.DataFrame:
    """The collocates that are stronger in the later slice, then in the earlier, with both rows.

    A term that doubles in frequency doubles its Dice coefficient with every commoner word, though
    it keeps the same company. So its uses in the slice where it is rarer count for more.
    """
    both = pl.concat(_tables(comparison, term, window))
    if len(comparison.labels) < 2:  # a group of one slice
        warn(f"There is enough text only in {comparison.labels[0]}, so nothing is compared.")
        return both.drop(_WEIGHTED, "units").with_columns(change=0.0, units=both["units"]).clear()
    uses = [len(term.uses(comparison.of(label))) for label in comparison.labels]
    if min(uses) < _FEW:
        label = comparison.labels[uses.index(min(uses))]
        warn(
            f'"{term.name}" has {counted(min(uses), "use")} in {label}, so a collocate may be '
            "missing there by chance."
        )
    scale = pl.col("weighted_rate").max() / pl.col("weighted_rate")
    dice = (
        2
        * scale
        * pl.col("weighted_count")
        / (scale * pl.col("weighted_uses") + pl.col("weighted_frequency"))
    )
    both = both.with_columns(weighted_dice=dice.fill_nan(0))
    later = pl.col("slice") == comparison.labels[1]
    change = (
        pl.col("weighted_dice").filter(later).sum() - pl.col("weighted_dice").filter(~later).sum()
    )
    moves = both.group_by("collocate").agg(
        change=change.round(12),
        stronger=pl.col("count").filter(later == (change > 0)).sum(),
    )
    moves = moves.filter(pl.col("stronger") >= least, pl.col("change") != 0).drop("stronger")
    moves = moves.sort(pl.col("change") < 0, -pl.col("change").abs(), "collocate")
    moves = moves.filter(pl.int_range(pl.len()).over(pl.col("change") < 0) < (top or len(moves)))
    grid = moves.join(
        pl.DataFrame({"slice": comparison.labels}), how="cross", maintain_order="left_right"
    )
    table = grid.join(both, on=["slice", "collocate"], how="left", maintain_order="left")
    ids = comparison.corpus.ids(table["collocate"])
    # Where a word is no collocate at all, it still has a frequency, and the term its uses.
    side = np.tile([0, 1], len(moves))
    frequencies = np.array([window.frequencies(comparison, label) for label in comparison.labels])
    table = table.with_columns(
        pl.col("count", "documents", "units").fill_null(0),
        word=pl.lit(term.name),
        frequency=frequencies[side, ids],
        uses=np.array(uses)[side],
    )
    return table.select(*both.drop(_WEIGHTED, "units").columns, "change", "units")


def _tables(comparison: Comparison, term: Term, window: Window) -> list[pl.DataFrame]:
    """A table for each slice. `weighted_rate` is the term's share of the text."""
    describe_weights(comparison)
    note(f"The independent unit is the {comparison.unit}.")
    return [_table(comparison, label, term, window) for label in comparison.labels]


def _table(comparison: Comparison, label: str, term: Term, window: Window) -> pl.DataFrame:
    corpus = comparison.corpus
    units = comparison.units(label)
    uses = term.uses(comparison.of(label))
    weights = np.zeros(len(uses))
    weighed = placed(uses.with_row_index(USE), units)
    weights[weighed[USE]] = weighed[WEIGHT]
    # Counts are plain, so the units are all of the slice's, even those that weigh nothing.
    every_unit = with_units(comparison.of(label), comparison.unit).with_columns(
        pl.lit(1).alias(WEIGHT)
    )
    uses = placed(uses, every_unit)
    counts = np.zeros(len(corpus.words) + 1)  # -1 is the last
    weighted = np.zeros(len(counts))
    in_documents = []
    in_units = []
    step = _AT_ONCE // window.reach
    for first in range(0, len(uses), step):
        some = uses.slice(first, step)
        ids = window.around(corpus, some) % len(counts)
        counts += np.bincount(ids.ravel(), minlength=len(counts))
        weighted += np.bincount(
            ids.ravel(), weights[first : first + step].repeat(ids.shape[1]), len(counts)
        )
        in_documents.append(_pairs(ids, some[ROW]))
        in_units.append(_pairs(ids, some[UNIT]))
    documents = _holders(in_documents, len(counts))
    met = np.flatnonzero(counts[:-1])
    plain = frequency = window.frequencies(comparison, label)
    size = comparison.counts(label).sum()
    if comparison.is_weighted:
        frequency = window.weighted_frequencies(corpus, units)
        size = (units[WEIGHT] * units["tokens"]).sum()
    dice = 2 * weighted[met] / (weights.sum() + frequency[met]).clip(1e-12)
    table = pl.DataFrame({"collocate": corpus.words.gather(met), "count": counts[met].astype(int)})
    table = table.with_columns(
        logdice=14 + pl.lit(pl.Series(dice)).replace(0, None).log(2),
        frequency=plain[met],
        uses=pl.lit(len(uses), pl.Int64),
        documents=documents[met],
        units=_holders(in_units, len(counts))[met],
        weighted_dice=dice,
        weighted_count=weighted[met],
        weighted_uses=weights.sum(),
        weighted_frequency=frequency[met].astype(float),
        weighted_rate=weights.sum() / max(size, 1e-12),
    )
    table = table.filter(pl.col("collocate") != FILLER).sort(-pl.col("weighted_dice"), "collocate")
    return table.select(pl.lit(term.name).alias("word"), pl.lit(label).alias("slice"), pl.all())


def _pairs(ids: np.ndarray, holders: pl.Series) -> np.ndarray:
    """Each distinct pair of a word in a window and that use's document or unit, as one number."""
    return pl.Series((ids << 32 | holders.to_numpy()[:, None]).ravel()).unique().to_numpy()


def _holders(pairs: list[np.ndarray], words: int) -> np.ndarray:
    """In how many documents or units each word was met, from batches of `_pairs`."""
    distinct = pl.Series(np.concatenate([np.zeros(0, int), *pairs])).unique().to_numpy()
    return np.bincount(distinct >> 32, minlength=words)
