"""Matching the table that is given to `annotate` with a study's documents."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from wordtide.corpus.columns.annotations import SET
from wordtide.corpus.columns.selection import column
from wordtide.corpus.columns.value_variants import folded
from wordtide.corpus.editing.annotating import own_export
from wordtide.private_columns import OWN_ID
from wordtide.runtime.errors import NotFoundError, WordtideError
from wordtide.runtime.messages import Message, Option, Text, file_name_or
from wordtide.runtime.notes_and_progress import note
from wordtide.runtime.wording import counted, listing
from wordtide.sources import ProblemLog, ReadOptions
from wordtide.sources.archives.limits import naming
from wordtide.sources.metadata.row_matching import RowMatcher, unused_rows
from wordtide.sources.tables import column_roles
from wordtide.sources.tables.frames import whole_table


def facts_from_table(
    documents: pl.DataFrame,
    source: Any,
    on: Sequence[str],
    options: ReadOptions,
    problems: ProblemLog,
) -> pl.DataFrame:
    """The table's row for each document, under our names and without the columns that match."""
    name = file_name_or(source, "the table")
    pairs = [_column_pair(text) for text in on or ["id"]]
    with naming(name):
        # The name of a column helps to find the header, which may not be the first row.
        options = replace(options, id_column=pairs[0][1])
        table, places = column_roles.placed(whole_table(source, options, problems))
    keys = {column(documents, ours): _table_column(table, theirs, name) for ours, theirs in pairs}
    document_keys, table_keys = documents.select(list(keys)), table.select(keys.values())
    facts = table.drop(table_keys.columns)
    if not facts.width or not facts.height:
        has = "no rows" if facts.width else f"only {listing(table.columns)}"
        raise WordtideError(
            Message(name, f" has {has}, so it has nothing to add."),
            advice="Give it rows, with a column for each new fact.",
        )
    problems.origins.append(SET + facts.columns[0])

    if document_keys.columns == ["id"]:
        rows = _rows_by_id(documents, table_keys.to_series())
    else:
        rows = _rows_by_values(document_keys, table_keys)
    if not rows.count():
        raise _nothing_matches(name, document_keys, table_keys)
    _record_unmatched_documents(document_keys, rows, problems)
    _record_unused_rows(table, table_keys, rows, places, problems)
    with naming(name):
        named = _named_roles(facts.columns, options)
    if not own_export.is_export(facts.columns):
        return _standardised(facts, named, problems)[rows]
    if "author" in named:
        facts = facts.with_columns(facts[named["author"]].alias("author"))
    return _standardised(
        own_export.corrections(facts[rows], documents, named.get("date")), {}, problems
    )


def _named_roles(columns: list[str], options: ReadOptions) -> dict[str, str]:
    """The columns of dates and authors that the user named."""
    named = {}
    for role, wanted in {"date": options.date_column, "author": options.author_column}.items():
        if wanted:
            found = column_roles.find(columns, [wanted])
            if not found:
                raise column_roles.missing(role, columns, wanted)
            named[role] = found
    return named


def _standardised(facts: pl.DataFrame, named: dict[str, str], problems: ProblemLog) -> pl.DataFrame:
    others = [name for name in facts.columns if name not in named.values()]
    roles = column_roles.exact_roles(others) | named
    return column_roles.standardise(facts, roles, set(), problems)


def _column_pair(text: str) -> tuple[str, str]:
    """The documents' column and the table's, from OURS=THEIRS or from a name that both have."""
    ours, _, theirs = text.partition("=")
    return ours, theirs or ours


def _table_column(table: pl.DataFrame, wanted: str, name: Text) -> str:
    others = [*column_roles.FILE_NAMES, *column_roles.USUAL["id"].split()] if wanted == "id" else []
    if found := column_roles.find(table.columns, [wanted, *others]):
        return found
    columns = listing(table.columns, most=30)
    raise NotFoundError(
        Message(name, f' has no column "{wanted}". Its columns are {columns}.'),
        advice=Message(
            "Name one that the documents have too with ",
            Option("on", "COLUMN"),
            ", or pair two with ",
            Option("on", "OURS=THEIRS"),
            ".",
        ),
        about="reading",
    )


def _rows_by_id(documents: pl.DataFrame, ids: pl.Series) -> pl.Series:
    """The number of each document's row, found as a metadata table's is."""
    matcher = RowMatcher(ids, lambda: documents[OWN_ID].str.replace(":[^:]+$", ""))
    file = pl.col("id").str.extract("^(.+):[^:]+$")  # One of a file's many documents is FILE:NAME.
    names = documents.select("id", OWN_ID, file=file).iter_rows()
    matches = [matcher.match(id_, fallbacks) for id_, *fallbacks in names]
    return pl.Series([match.row if match else None for match in matches], dtype=pl.UInt32)


def _rows_by_values(document_keys: pl.DataFrame, table_keys: pl.DataFrame) -> pl.Series:
    """The number of the first row that has each document's values."""
    ours, theirs = _comparable(document_keys), _comparable(table_keys)
    firsts = theirs.with_row_index().unique(theirs.columns, keep="first")
    return ours.join(firsts, on=ours.columns, how="left", maintain_order="left")["index"]


def _comparable(keys: pl.DataFrame) -> pl.DataFrame:
    """Cells without what a spreadsheet or a typist adds, in columns named by their places."""
    plain = (folded(cells.cast(pl.String)).str.replace(r"^(-?\d+)\.0+$", "${1}") for cells in keys)
    return pl.DataFrame({str(i): cells for i, cells in enumerate(plain)})


def _as_text(keys: pl.DataFrame) -> pl.Series:
    return keys.select(pl.concat_str(pl.all().cast(pl.String), separator=", ")).to_series()


def _nothing_matches(
    name: Text, document_keys: pl.DataFrame, table_keys: pl.DataFrame
) -> NotFoundError:
    def examples(keys: pl.DataFrame) -> str:
        return listing(_as_text(keys.unique(maintain_order=True).head(3)))

    both = f"it has {examples(table_keys)}, where the documents have {examples(document_keys)}"
    return NotFoundError(
        Message("No row of ", name, f" matches a document: {both}."),
        advice=Message(
            "Name the column that they share with ",
            Option("on"),
            ", or make one with ",
            Option("pattern"),
            ".",
        ),
        about="reading",
    )


def _record_unmatched_documents(keys: pl.DataFrame, rows: pl.Series, problems: ProblemLog) -> None:
    lacking = _as_text(keys).filter(rows.is_null()).alias("value").value_counts()
    for value, n in lacking.sort("count", "value", descending=[True, False]).iter_rows():
        problems.record("no row", value or "a blank", f"the value of {counted(n, 'document')}")
    if len(lacking):
        note(f"{rows.count():,} of {counted(len(rows), 'document')} match a row.")


def _record_unused_rows(
    table: pl.DataFrame,
    keys: pl.DataFrame,
    rows: pl.Series,
    places: pl.Series,
    problems: ProblemLog,
) -> None:
    """A row that only repeats one that was used loses nothing, and is not recorded."""
    typed = _as_text(keys)
    for unused in unused_rows(_as_text(_comparable(keys)).to_list(), rows.drop_nulls(), places):
        if unused.earlier is None or table.row(unused.earlier) != table.row(unused.row):
            problems.record("unused row", typed[unused.row] or unused.place, unused.reason)
