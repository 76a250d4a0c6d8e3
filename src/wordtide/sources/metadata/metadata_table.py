"""The metadata table that is given to `add`, and its values for each batch of documents."""

from collections.abc import Callable, Iterable

import polars as pl

from wordtide.private_columns import FILE, GIVEN_ID
from wordtide.runtime.messages import file_name_or
from wordtide.sources.archives.limits import naming
from wordtide.sources.batches import overlaid
from wordtide.sources.metadata.row_matching import RowMatcher, unused_rows
from wordtide.sources.options import ReadOptions
from wordtide.sources.problems import ProblemLog
from wordtide.sources.tables import column_roles
from wordtide.sources.tables.frames import whole_table

_UNUSUAL_ID_NAMES = ("name", "document", "doc", "text", "ebook")


class Metadata:
    """The user's table of facts about documents. Its values win over all others.

    It may have both a column of ids and one of file names. The rows of a table of texts are then
    matched by the first, and files by the second.
    """

    def __init__(
        self,
        options: ReadOptions,
        problems: ProblemLog,
        renamed: set[str],
        files: Callable[[], Iterable[str]],
    ) -> None:
        source = options.metadata
        self.name = file_name_or(source, "metadata")
        self._problems = problems
        with naming(self.name):
            table, self._places = column_roles.placed(whole_table(source, options, problems))
            self.columns = table.columns
            roles = column_roles.roles(table.columns, options)
            id_column, file_column = _key_columns(table.columns, roles.get("id"), options)
        self._files = table[file_column]
        self._by_file = RowMatcher(self._files, files)
        self._by_id = self._by_file if id_column == file_column else RowMatcher(table[id_column])
        roles.pop("text", None)
        roles["id"] = file_column  # Any other ids of the table's are facts, and are kept.
        facts = column_roles.standardise(table, roles, renamed, problems).drop("id")
        self._facts = facts.with_columns(self._places + " of the metadata")
        self._first_user: dict[int, str] = {}  # for each row, the first document that matched it

    def apply(self, batch: pl.DataFrame) -> pl.DataFrame:
        """The batch of documents with the table's values."""
        names = batch.select("id", FILE, pl.coalesce(GIVEN_ID, "ebook")).iter_rows()
        rows = [self._row(id_, file, number) for id_, file, number in names]
        return overlaid(batch, self._facts[pl.Series(rows, dtype=pl.UInt32)])

    def _row(self, id_: str, file: str | None, number: str | None) -> int | None:
        matcher = self._by_id if file is None else self._by_file
        match = matcher.match(id_, [file], number)
        if match is None:
            self._problems.record("no metadata", id_, "no row names it")
            return None
        first = self._first_user.setdefault(match.row, match.name)
        if first != match.name:
            self._problems.record("shared metadata", match.name, f"the row also matches {first}")
        return match.row

    def report_unused(self) -> None:
        """Record the rows that no document took."""
        names = self._files.to_list()
        for unused in unused_rows(names, self._first_user, self._places):
            if name := names[unused.row]:
                self._problems.record("unused metadata", name, unused.reason)
            else:
                self._problems.record("unused metadata", unused.place, "it names no document")


def _key_columns(
    columns: list[str], id_column: str | None, options: ReadOptions
) -> tuple[str, str]:
    """The column of ids and that of files. If there is only one, it serves as both."""
    file_names = [options.id_column or "", *column_roles.FILE_NAMES, "fileattachments"]
    file_column = column_roles.find(columns, file_names)
    id_column = id_column or file_column or column_roles.find(columns, _UNUSUAL_ID_NAMES)
    if not id_column:
        raise column_roles.missing("id", columns, options.id_column)
    return id_column, file_column or id_column
