"""The last steps, the same for every document: filters, unique ids, and batches of even size."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from wordtide.private_columns import (
    FILE,
    GIVEN_ID,
    PLACE_IN_TABLE,
    WHY_UNDATED,
    WORDLESS,
    WRITTEN_DATE,
)
from wordtide.sources.archives import limits
from wordtide.sources.metadata.languages import codes
from wordtide.sources.problems import ProblemLog

_ALWAYS = ("id", "title", "author", "year", "date_source", "folder", "text")
_WHERE_KNOWN = ("language", "translated", "ebook")
# The date as written, the reason for having none, the file of a document that is no row, its
# name within that file, the place of its row, and whether it is kept though it has no text.
_WORKING = (WRITTEN_DATE, WHY_UNDATED, FILE, GIVEN_ID, PLACE_IN_TABLE, WORDLESS)
SCHEMA = pl.Schema(
    dict.fromkeys(_ALWAYS + _WHERE_KNOWN + _WORKING, pl.String)
    | {"year": pl.Int32, WORDLESS: pl.Boolean}
)


def from_rows(rows: Sequence[Mapping[str, object]]) -> pl.DataFrame:
    """Documents as a batch. Going by columns copies each text once, not twice."""
    schema = dict(SCHEMA) | {name: pl.String for row in rows for name in row if name not in SCHEMA}
    limits.check_table(len(rows), len(schema))
    return pl.DataFrame({name: [row.get(name) for row in rows] for name in schema}, schema)


def complete(table: pl.DataFrame) -> pl.DataFrame:
    """The table with every column of SCHEMA, in that order, and then its own."""
    return pl.concat([pl.DataFrame(schema=SCHEMA), table], how="diagonal")


def overlaid(batch: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """The batch with these columns, a row for each document. A blank changes nothing."""
    return batch.with_columns(
        column.fill_null(batch[column.name]) if column.name in batch.columns else column
        for column in facts
    )


def finish(
    batch: pl.DataFrame, ids: Counter[str], language: str | None, problems: ProblemLog
) -> Iterator[pl.DataFrame]:
    """Leave out and record what is empty or in another language. `ids` counts those in use."""

    def record(kind: str, which: pl.Expr, reason: pl.Expr) -> None:
        placed = pl.concat_str(reason, PLACE_IN_TABLE, separator=", in ", ignore_nulls=True)
        for item, why in batch.filter(which).select("id", placed.alias("reason")).iter_rows():
            problems.record(kind, item, why)

    text = pl.col("text").fill_null("")
    if batch["text"].str.contains(r"[\r\x00]").any():
        text = text.str.replace_all("\0", "", literal=True).str.replace_all("\r\n?", "\n")
    batch = batch.with_columns(text)
    empty = ~pl.col("text").str.contains(r"\S") & ~pl.col(WORDLESS).fill_null(False)
    record("empty", empty, pl.lit("no text"))
    batch = batch.filter(~empty)

    named = {name: codes(name) for name in batch["language"].drop_nulls().unique()}
    if named:
        tidy = {name: "; ".join(sorted(found)) or None for name, found in named.items()}
        wanted = codes(language or "")
        others = [name for name, found in named.items() if wanted and found and not wanted & found]
        other = (
            pl.col("language").is_in(pl.Series(others, dtype=pl.String).implode()).fill_null(False)
        )
        record("other language", other, pl.col("language"))
        batch = batch.filter(~other).with_columns(pl.col("language").replace(tidy))

    unique = (
        _unique(i, place, ids, problems) for i, place in batch["id", PLACE_IN_TABLE].iter_rows()
    )
    batch = batch.with_columns(id=pl.Series(list(unique), dtype=pl.String))
    undated, written = pl.col("year").is_null(), pl.col(WRITTEN_DATE)
    dated_table = pl.col(WHY_UNDATED).is_not_null()
    record("vague date", undated & written.is_not_null(), written)
    record("undated", undated & written.is_null() & dated_table, pl.col(WHY_UNDATED))

    blank = (name for name in (WRITTEN_DATE, *_WHERE_KNOWN) if batch[name].is_null().all())
    batch = batch.drop(*_WORKING[1:], *blank)  # Months are read from `_date`, for a whole source.
    start = 0
    for run in limits.batches(batch["text"].str.len_bytes(), int):
        if run:
            yield batch.slice(start, len(run))
        start += len(run)


def _unique(name: str, place: str | None, ids: Counter[str], problems: ProblemLog) -> str:
    new = name
    while new in ids:
        ids[name] += 1
        new = f"{name} ({ids[name]})"
    ids[new] = 1
    if new != name:
        problems.record("repeated id", name, f'now "{new}"' + (f", in {place}" if place else ""))
    return new
