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
_DROPPED_AT_THE_END = (WHY_UNDATED, FILE, GIVEN_ID, PLACE_IN_TABLE, WORDLESS)
SCHEMA = pl.Schema(
    dict.fromkeys((*_ALWAYS, *_WHERE_KNOWN, WRITTEN_DATE, *_DROPPED_AT_THE_END), pl.String)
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
    batch = _without_empty(batch, problems)
    batch = _in_language(batch, language, problems)
    places = batch["id", PLACE_IN_TABLE].iter_rows()
    unique = [_unique(name, place, ids, problems) for name, place in places]
    batch = batch.with_columns(id=pl.Series(unique, dtype=pl.String))

    undated = pl.col("year").is_null()
    written = pl.col(WRITTEN_DATE)
    why = pl.col(WHY_UNDATED)
    _record(batch.filter(undated & written.is_not_null()), "vague date", written, problems)
    _record(batch.filter(undated & written.is_null() & why.is_not_null()), "undated", why, problems)

    # The written date stays, since months are read from it once a whole source is known.
    blank = (name for name in (WRITTEN_DATE, *_WHERE_KNOWN) if batch[name].is_null().all())
    batch = batch.drop(*_DROPPED_AT_THE_END, *blank)
    start = 0
    for run in limits.batches(batch["text"].str.len_bytes(), int):
        if run:
            yield batch.slice(start, len(run))
        start += len(run)


def _record(documents: pl.DataFrame, kind: str, reason: pl.Expr, problems: ProblemLog) -> None:
    with_place = pl.concat_str(reason, PLACE_IN_TABLE, separator=", in ", ignore_nulls=True)
    for item, why in documents.select("id", reason=with_place).iter_rows():
        problems.record(kind, item, why)


def _without_empty(batch: pl.DataFrame, problems: ProblemLog) -> pl.DataFrame:
    text = pl.col("text").fill_null("")
    if batch["text"].str.contains(r"[\r\x00]").any():
        text = text.str.replace_all("\0", "", literal=True).str.replace_all("\r\n?", "\n")
    batch = batch.with_columns(text)
    empty = ~pl.col("text").str.contains(r"\S") & ~pl.col(WORDLESS).fill_null(False)
    _record(batch.filter(empty), "empty", pl.lit("no text"), problems)
    return batch.filter(~empty)


def _in_language(batch: pl.DataFrame, language: str | None, problems: ProblemLog) -> pl.DataFrame:
    """The documents that are not known to be in another language, with codes for its name."""
    named = {name: codes(name) for name in batch["language"].drop_nulls().unique()}
    if not named:
        return batch
    wanted = codes(language or "")
    others = [name for name, found in named.items() if wanted and found and not wanted & found]
    column = pl.col("language")
    is_other = column.is_in(pl.Series(others, dtype=pl.String).implode()).fill_null(False)
    _record(batch.filter(is_other), "other language", column, problems)
    as_codes = {name: "; ".join(sorted(found)) or None for name, found in named.items()}
    return batch.filter(~is_other).with_columns(column.replace(as_codes))


def _unique(name: str, place: str | None, ids: Counter[str], problems: ProblemLog) -> str:
    new = name
    while new in ids:
        ids[name] += 1
        new = f"{name} ({ids[name]})"
    ids[new] = 1
    if new != name:
        problems.record("repeated id", name, f'now "{new}"' + (f", in {place}" if place else ""))
    return new
