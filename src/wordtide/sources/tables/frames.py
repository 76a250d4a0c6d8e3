"""Any table as Polars frames of strings."""

import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl

from wordtide.runtime.errors import WordtideError
from wordtide.runtime.feedback import watching
from wordtide.runtime.wording import bare, listing
from wordtide.sources.archives.limits import UnreadableError, naming, parsing
from wordtide.sources.archives.walking import File, existing, suffix, walk
from wordtide.sources.file_access import Reading
from wordtide.sources.options import ReadOptions
from wordtide.sources.problems import Account
from wordtide.sources.tables import column_roles, csv_and_headers, json_and_parquet, workbooks

Table = Callable[[File, Reading], Iterator[pl.DataFrame]]
TABLES: dict[str, Table] = {
    ".csv": csv_and_headers.delimited,
    ".tsv": csv_and_headers.delimited,
    ".tab": csv_and_headers.delimited,
    ".xlsx": workbooks.workbook,
    ".xlsm": workbooks.workbook,
    ".xls": workbooks.workbook,
    ".ods": workbooks.workbook,
    ".jsonl": json_and_parquet.json_lines,
    ".ndjson": json_and_parquet.json_lines,
    ".json": json_and_parquet.json_whole,
    ".parquet": json_and_parquet.parquet,
}


def by_start(head: str, reading: Reading) -> Table | None:
    """The reader for a table whose name does not say that it is one."""
    if json_and_parquet.TWITTER_ARCHIVE.match(head):
        return json_and_parquet.json_whole
    if re.match(r'\s*\{ ?"[^"\n]*" ?:', head):
        return json_and_parquet.json_lines
    for header, separator in itertools.product(head.split("\n", 8)[:8], "\t,;|"):
        cells = [cell.strip('"') for cell in header.split(separator)]
        usual = sum(len(cell) < 40 and bare(cell) in reading.names for cell in cells)
        is_prose = f"{separator} " in header or head.count(separator) < 2 * len(cells) - 2
        if usual > 1 and not is_prose and "text" in column_roles.roles(cells, reading.options):
            return csv_and_headers.delimited
    return None


def frames(file: File, reading: Reading, reader: Table | None = None) -> Iterator[pl.DataFrame]:
    """The rows of a table, in batches. What has no known ending is taken for CSV."""
    with parsing("a table"):
        yield from (reader or TABLES.get(suffix(file.id), csv_and_headers.delimited))(file, reading)


def whole_table(source: object, options: ReadOptions, account: Account) -> pl.DataFrame:
    """A small table, from a path or from Python, with its blank cells as nulls."""
    parts: Iterable[pl.DataFrame]
    if isinstance(source, str | os.PathLike):
        path = existing(source)
        if path.is_dir():
            raise UnreadableError(f"It is a folder. Give a table: {listing(TABLES, 'or')}.")
        reading = Reading(options, account.record)
        parts = [part for file in walk(path, account) for part in frames(file, reading)]
    else:
        parts = list(json_and_parquet.from_python(source))
    table = pl.concat(parts or [pl.DataFrame()], how="diagonal")
    return pl.DataFrame([column.str.strip_chars().replace("", None) for column in table])


class Layout(NamedTuple):
    columns: list[str]
    roles: dict[str, str]  # the columns that have a role by their names alone
    head: pl.DataFrame


def layout(path: Path) -> Layout | None:
    """How a table begins, or None if the file is no table that can be read."""
    if suffix(path.name) not in TABLES or not path.is_file():
        return None
    options, account = ReadOptions(), Account()
    with suppress(UnreadableError), watching():
        for file in walk(path, account):
            for part in frames(file, Reading(options, account.record)):
                table = column_roles.placed(part)[0].head(5)
                return Layout(table.columns, column_roles.roles(table.columns, options), table)
    return None


def read_table(source: object) -> pl.DataFrame:
    """Read a table from a file, however it was saved, or from Python, as strings."""
    account = Account()
    with naming(source if isinstance(source, str | os.PathLike) else "table"):
        table = whole_table(source, ReadOptions(), account)
    for _, item, reason, _ in account.table().filter(kind="bad row").iter_rows():
        raise WordtideError(f"Cannot read {item}. {reason}")
    return column_roles.placed(table)[0]
