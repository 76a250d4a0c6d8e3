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
from wordtide.runtime.messages import FileName, Message
from wordtide.runtime.notes_and_progress import watching
from wordtide.runtime.wording import bare, listing
from wordtide.sources.archives.limits import UnreadableError, naming, parsing
from wordtide.sources.archives.walking import File, archive_of, existing, packed_file, suffix, walk
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.options import ReadOptions
from wordtide.sources.problems import ProblemLog
from wordtide.sources.tables import column_roles, csv_and_headers, json_and_parquet, workbooks

TableReader = Callable[[File, ReaderContext], Iterator[pl.DataFrame]]
TABLE_READERS: dict[str, TableReader] = {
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


def table_reader_by_start(head: str, context: ReaderContext) -> TableReader | None:
    """The reader for a table whose name does not say that it is one."""
    if json_and_parquet.TWITTER_ARCHIVE.match(head):
        return json_and_parquet.json_whole
    if re.match(r'\s*\{ ?"[^"\n]*" ?:', head):
        return json_and_parquet.json_lines
    for header, separator in itertools.product(head.split("\n", 8)[:8], "\t,;|"):
        if separator not in header:
            continue
        cells = [cell.strip('"') for cell in header.split(separator)]
        usual = sum(len(cell) < 40 and bare(cell) in context.expected_columns for cell in cells)
        is_prose = f"{separator} " in header or head.count(separator) < 2 * len(cells) - 2
        if usual > 1 and not is_prose and "text" in column_roles.roles(cells, context.options):
            return csv_and_headers.delimited
    return None


def read_frames(
    file: File, context: ReaderContext, reader: TableReader | None = None
) -> Iterator[pl.DataFrame]:
    """The rows of a table, in batches. What has no known ending is taken for CSV."""
    with parsing("a table"):
        reader = reader or TABLE_READERS.get(suffix(file.id), csv_and_headers.delimited)
        yield from reader(file, context)


def table_path(source: str | os.PathLike[str]) -> Path:
    """The path of a table, which may lead into an archive."""
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises on "~$draft.xlsx")
    return path if archive_of(path) else existing(source)


def whole_table(source: object, options: ReadOptions, problems: ProblemLog) -> pl.DataFrame:
    """A small table, from a path or from Python, with its blank cells as nulls."""
    parts: Iterable[pl.DataFrame]
    if isinstance(source, str | os.PathLike):
        path = table_path(source)
        if path.is_dir():
            raise UnreadableError(
                "It is a folder.", advice=f"Give a table: {listing(TABLE_READERS, 'or')}."
            )
        context = ReaderContext(options, problems.record)
        archive = archive_of(path)
        files = packed_file(path, archive) if archive else walk(path, problems)
        parts = [part for file in files for part in read_frames(file, context)]
    else:
        parts = list(json_and_parquet.from_python(source))
    table = pl.concat(parts or [pl.DataFrame()], how="diagonal")
    return pl.DataFrame([column.str.strip_chars().replace("", None) for column in table])


class Layout(NamedTuple):
    """The columns of a table, and its first rows."""

    columns: list[str]
    roles: dict[str, str]  # the columns that have a role by their names alone
    head: pl.DataFrame


def layout(path: Path) -> Layout | None:
    """How a table begins, or None if the file is no table that can be read."""
    if suffix(path.name) not in TABLE_READERS or not path.is_file():
        return None
    with suppress(UnreadableError):
        for file in walk(path, ProblemLog()):
            return _layout(file)
    return None


def packed_layouts(archive: Path, most: int) -> dict[str, Layout]:
    """How an archive's tables begin, by their paths in it. Those nearest its top are taken."""
    found = {}
    with suppress(UnreadableError):
        names = [file.id for file in walk(archive, ProblemLog())]
        tables = [name for name in names if suffix(name) in TABLE_READERS]
        # Many JSON files are likelier to be the texts than to describe them.
        tables.sort(key=lambda name: (name.count("/"), "json" in suffix(name)))
        for file in walk(archive, ProblemLog()) if tables else ():
            if file.id in tables[:most] and (table := _layout(file)):
                found[file.id] = table
    return found


def _layout(file: File) -> Layout | None:
    options = ReadOptions()
    with suppress(UnreadableError), watching():
        for part in read_frames(file, ReaderContext(options, ProblemLog().record)):
            table = column_roles.placed(part)[0].head(5)
            return Layout(table.columns, column_roles.roles(table.columns, options), table)
    return None


def read_table(source: object) -> pl.DataFrame:
    """Read a table from a file, however it was saved, or from Python, as strings."""
    problems = ProblemLog()
    with naming(source if isinstance(source, str | os.PathLike) else "table"):
        table = whole_table(source, ReadOptions(), problems)
    for _, item, reason, _ in problems.table().filter(kind="bad row").iter_rows():
        raise WordtideError(Message("Cannot read ", FileName(item), f". {reason}"))
    return column_roles.placed(table)[0]
