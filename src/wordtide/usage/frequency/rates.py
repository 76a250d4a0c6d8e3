"""A term's uses and its rate in each period, with an interval over independent units."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from wordtide.argument_types import Where
from wordtide.compare.comparison import group_values, named
from wordtide.compare.intervals import ratio_interval
from wordtide.compare.thresholds import LEAST_UNITS
from wordtide.compare.units import named_unit, placed, with_units
from wordtide.corpus.columns.selection import column
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.terms import Term, names_of, parse
from wordtide.output.result import Result
from wordtide.private_columns import NAMED_AUTHOR, ROW, UNIT, UNIT_START, WEIGHT
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.wording import counted, plural
from wordtide.usage.frequency.periods import Periods, periods_of

_MILLION = 1e6
_WIDEST_WINDOW = 100  # periods
_UNSEEN_BURSTS = 2  # chosen on real authors, dealt at random into periods
# A point is one group in one period. Both are numbered, beside the user's own columns.
_GROUP, _PERIOD = "_group", "_period"
_POINT = [_GROUP, _PERIOD]


def frequency(
    corpus: Corpus,
    queries: Sequence[str],
    every: int | str | None,
    smooth: int | None,
    by: str | None,
    where: Where,
    unit: str | None,
) -> Result:
    """A row for each term, group and period that has text. The counts are those of `passages`."""
    terms = [parse(corpus, name) for name in names_of(corpus, queries)]
    periods = periods_of(corpus, corpus.of(where=where).filter(pl.col("tokens") > 0), every)
    size = _window_size(periods, smooth)
    by = None if by is None else column(corpus.documents, by)
    documents, groups = _numbered(periods, by)
    unit = _default_unit(documents, size) if unit is None else named_unit(documents, unit)
    pieces = _pieces(documents, unit)

    label = pl.col(_PERIOD).replace_strict(periods.numbers, periods.table["slice"])
    tables = [_points(term, documents, pieces, size) for term in terms]
    if corpus.has_copies:
        counted_once = corpus.counted(where=where)
        tables = [
            table.with_columns(copied=table["count"] - _original(term, documents, counted_once))
            for term, table in zip(terms, tables, strict=True)
        ]
    table = pl.concat(tables).select(
        "word",
        pl.col(_GROUP).replace_strict(range(len(groups)), groups).alias("group"),
        label.alias("slice"),
        pl.exclude("word", *_POINT),
    )
    table = named(table, by) if by else table.drop("group")
    _describe(table, periods, unit, size)
    return Result.of(
        table, by=table.columns[1] if by else None, unit=unit, smooth=size, periods=periods
    )


def _window_size(periods: Periods, smooth: int | None) -> int:
    if smooth is None:
        return 1
    if not 1 <= smooth <= _WIDEST_WINDOW:
        raise WordtideError(
            Message(Option("smooth"), f" is {smooth}."),
            advice=f"Give a number of periods from 1 to {_WIDEST_WINDOW}.",
        )
    if smooth > 1 and not periods.in_sequence:
        warn(Message(Option("smooth"), " has no effect, as the slices are no sequence in time."))
        return 1
    return smooth


def _numbered(periods: Periods, by: str | None) -> tuple[pl.DataFrame, pl.Series]:
    """The documents with the numbers of their points, and the groups that those stand for."""
    period = pl.col("slice").replace_strict(periods.table["slice"], periods.numbers)
    documents = periods.documents.with_columns(period.alias(_PERIOD))
    if by is None:
        return documents.with_columns(pl.lit(0, pl.Int64).alias(_GROUP)), pl.Series([""])
    cells, groups = group_values(documents, by)
    group = cells.replace_strict(groups, range(len(groups)), default=None, return_dtype=pl.Int64)
    return documents.with_columns(group.alias(_GROUP)).drop_nulls(_GROUP), groups


def _in_windows(rows: pl.DataFrame, size: int) -> pl.DataFrame:
    """Each row once for every period whose window holds it, with its `weight` there.

    An even window is centred by taking half of each of the two periods at its ends.
    """
    steps = np.arange(-(size // 2), size // 2 + 1)
    window = pl.DataFrame({"step": steps, "weight": np.minimum(1, (size + 1) / 2 - np.abs(steps))})
    return rows.join(window, how="cross").with_columns(pl.col(_PERIOD) + pl.col("step"))


def _default_unit(documents: pl.DataFrame, size: int) -> str:
    """The author, if most of the text is in points whose windows have enough of them."""
    authors = documents.group_by(*_POINT, NAMED_AUTHOR).agg(pl.col("tokens").sum())
    points = (
        _in_windows(authors, size)
        .group_by(_POINT)
        .agg(pl.col("tokens").sum(), authors=pl.col(NAMED_AUTHOR).drop_nulls().n_unique())
    )
    enough = points.filter(pl.col("authors") >= LEAST_UNITS)
    return "author" if 2 * enough["tokens"].sum() >= points["tokens"].sum() else "document"


def _pieces(documents: pl.DataFrame, unit: str) -> pl.DataFrame:
    """Documents, or blocks of them, with their units. A unit keeps its number in every period."""
    if unit != "block" or unit in documents.columns:
        return with_units(documents, unit)
    blocks = pl.concat(with_units(some, unit) for some in documents.partition_by(_POINT))
    numbers = pl.struct(*_POINT, UNIT).rank("dense")
    return blocks.with_columns(numbers.alias(UNIT), pl.lit(1).alias(WEIGHT))


def _uses_in(term: Term, documents: pl.DataFrame, pieces: pl.DataFrame) -> pl.Series:
    """The number of uses in each piece."""
    uses = term.uses(documents)
    if UNIT_START not in pieces.columns:
        in_each = np.bincount(uses[ROW].to_numpy(), minlength=len(term.corpus.documents))
        return pl.Series(in_each[pieces[ROW].to_numpy()])
    found = placed(uses, pieces).group_by(ROW, UNIT).len()
    joined = pieces.select(ROW, UNIT).join(found, on=[ROW, UNIT], how="left", maintain_order="left")
    return joined["len"].fill_null(0).cast(pl.Int64)


def _points(term: Term, documents: pl.DataFrame, pieces: pl.DataFrame, size: int) -> pl.DataFrame:
    counts = pieces.select(*_POINT, ROW, UNIT, "tokens", count=_uses_in(term, documents, pieces))
    own = counts.group_by(_POINT).agg(
        pl.col("count", "tokens").sum(),
        documents=pl.col(ROW).filter(pl.col("count") > 0).n_unique().cast(pl.Int64),
        all_documents=pl.col(ROW).n_unique().cast(pl.Int64),
    )
    own = own.sort(_POINT)
    return own.hstack(_rates(counts, own.select(_POINT), size)).select(
        pl.lit(term.name).alias("word"),
        *_POINT,
        "count",
        "per_million",
        "low",
        "high",
        "documents",
        "all_documents",
        "tokens",
        "units",
    )


def _original(term: Term, documents: pl.DataFrame, counted_once: pl.DataFrame) -> pl.Series:
    """For each point, the uses that are in no copy of another passage."""
    counts = documents.select(*_POINT, count=_uses_in(term, counted_once, documents))
    return counts.group_by(_POINT).sum().sort(_POINT)["count"]


def _rates(counts: pl.DataFrame, points: pl.DataFrame, size: int) -> pl.DataFrame:
    """For each point, the rate in the window of `size` periods around it, and its interval."""
    sums = pl.col("count", "tokens")
    units = (
        _in_windows(counts.group_by(*_POINT, UNIT).agg(sums.sum()), size)
        .with_columns(sums * pl.col("weight"))
        .join(points.with_row_index("point"), on=_POINT)
        .group_by("point", UNIT)
        .agg(sums.sum())
        .sort("point", UNIT)
    )
    point, uses, tokens = (units[name].to_numpy() for name in ("point", "count", "tokens"))
    low, high = ratio_interval(uses, tokens, point, counts=True)
    high += _room_for_bursts(point, uses, tokens)
    return pl.DataFrame(
        {
            "per_million": _MILLION * np.bincount(point, uses) / np.bincount(point, tokens),
            "low": _MILLION * low,
            "high": _MILLION * np.minimum(high, 1),
            "units": np.bincount(point),
        }
    ).fill_nan(None)


def _room_for_bursts(point: np.ndarray, uses: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """What is added to the top of each interval, as a rate.

    A rare word is mostly the work of a few authors, and a period that happens to lack them shows
    no sign of it. So there is room for more such units, as far as the text is of units without the
    word. One is as large as the period's own or, if that is more, as the word's usual one.
    """
    size, total = np.bincount(point, tokens), np.bincount(point, uses)
    without = np.bincount(point, tokens * (uses == 0)) / size
    own = np.bincount(point, uses**2) / total.clip(1)
    usual = uses.sum() / max(1, np.count_nonzero(uses))
    return _UNSEEN_BURSTS * without * np.maximum(own, usual) / size


def _describe(table: pl.DataFrame, periods: Periods, unit: str, size: int) -> None:
    units = table.filter(word=table["word"][0])["units"]
    said = f"Intervals are 95%, over {plural(unit)}."
    if size > 1:
        said += f" Each rate pools {counted(size, periods.noun)}; the counts are not pooled."
    note(said)
    if "copied" in table.columns and table["copied"].sum():
        copied = counted(int(table["copied"].sum()), "use")
        note(f"The counts include {copied} in copies of other passages.", kind="finding")
    alone, few = int((units == 1).sum()), int(units.is_between(2, LEAST_UNITS - 1).sum())
    parts = []
    if alone:
        parts.append(f"{alone:,} with a single {unit} and no interval")
    if few:
        parts.append(f"{few:,} with under {LEAST_UNITS} {plural(unit)} and a rough one")
    if parts:
        advice = Message(
            "Longer periods (", Option("every"), ") or ", Option("smooth"), " pool more."
        )
        note(
            f"Of {counted(len(units), 'rate')}: {', and '.join(parts)}.",
            advice if periods.in_sequence else "",
            kind="finding",
        )
