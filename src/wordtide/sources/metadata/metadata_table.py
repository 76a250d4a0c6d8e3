"""Matching the rows of a metadata table to documents."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping

import polars as pl

from wordtide.sources.archives.limits import naming
from wordtide.sources.archives.walking import suffix
from wordtide.sources.batches import overlaid
from wordtide.sources.options import ReadOptions
from wordtide.sources.problems import Account
from wordtide.sources.tables import column_roles
from wordtide.sources.tables.frames import whole_table


class Metadata:
    """The user's table of facts about documents. Its values win over all others."""

    def __init__(self, options: ReadOptions, account: Account, renamed: set[str]) -> None:
        source = options.metadata
        self.name = os.fspath(source) if isinstance(source, str | os.PathLike) else "metadata"
        self._account = account
        with naming(self.name):
            table, self._places = column_roles.placed(whole_table(source, options, account))
            self.columns = table.columns
            found = column_roles.roles(table.columns, options)
            files = [options.id_column or "", *column_roles.FILE_NAMES, "fileattachments"]
            by_file = column_roles.find(table.columns, files)
            if "id" not in found:
                named = by_file or column_roles.find(
                    table.columns, ["name", "document", "doc", "text", "ebook"]
                )
                if not named:
                    raise column_roles.missing("id", table.columns, options.id_column)
                found["id"] = named
        found.pop("text", None)
        self._keys = {False: table[found["id"]], True: table[by_file or found["id"]]}
        self._indexes = {is_file: Index(keys) for is_file, keys in self._keys.items()}
        if by_file and by_file != found["id"]:
            found["id"] = by_file  # The table's own ids are then facts, and are kept.
        self._table = column_roles.standardise(table, found, renamed, account).drop("id")
        self._table = self._table.with_columns(self._places + " of the metadata")
        self._used: dict[int, str] = {}

    def apply(self, batch: pl.DataFrame) -> pl.DataFrame:
        """Lay the table's values over a batch of documents."""
        described = batch.select("id", "_file", pl.coalesce("_key", "ebook")).iter_rows()
        rows = pl.Series([self._match(*document) for document in described], dtype=pl.UInt32)
        return overlaid(batch, self._table[rows])

    def _match(self, name: str, file: str | None, number: str | None) -> int | None:
        index = self._indexes[file is not None]
        row = index.find(name, number)
        if row is None and file and file != name:  # A file's row is that of all its documents.
            row = index.find(file, None)
            name = name if row is None else file
        if row is None:
            self._account.record("no metadata", name, "no row names it")
        elif (first := self._used.setdefault(row, name)) != name:
            self._account.record("shared metadata", name, f"the row also matches {first}")
        return row

    def report_unused(self) -> None:
        """Record the rows that no document took."""
        keys = self._keys[True].to_list()
        taken = {keys[row] for row in self._used}
        for row, name in enumerate(keys):
            if row not in self._used:
                reason = "an earlier row names it" if name in taken else "it matches no document"
                place = self._places[row] or f"row {row + 1}"
                reason = f"{reason}, in {place}" if name else "it names no document"
                self._account.record("unused metadata", name or place, reason)


class Index:
    """Finds a document's row, though the table gives more or less of its path, or no ending."""

    def __init__(self, keys: pl.Series) -> None:
        self._exact: dict[str, int] = {}
        self._whole: dict[str, int] = {}
        self._tails: dict[str, int | None] = {}
        # Zotero lists all the files of an item in one cell.
        listed = keys.name == "File Attachments"
        cells = ((row, cell or "") for row, cell in enumerate(keys))
        for row, name in ((r, n) for r, c in cells for n in (c.split("; ") if listed else [c])):
            if name and self._exact.setdefault(name, row) == row:
                whole, *tails = _tails(name)
                self._whole.setdefault(whole, row)
                for tail in tails:  # One that two rows share tells nothing.
                    self._tails[tail] = None if tail in self._tails else row

    def find(self, name: str, number: str | None) -> int | None:
        if name in self._exact:
            return self._exact[name]
        whole, *tails = _tails(name)
        tries: list[tuple[Mapping[str, int | None], str]] = [
            (self._whole, whole),
            (self._tails, whole),
        ]
        tries += [(self._whole, tail) for tail in tails]
        for index, path in tries:
            ending = suffix(path)
            for form in (path, path[: path.rfind(ending)] if ending else path):
                if (row := index.get(form)) is not None:
                    return row
        return self._exact.get(number or "")


def _tails(name: str) -> Iterator[str]:
    """a/b/c, b/c and c, in one case and one Unicode form."""
    parts = re.split(r"[/\\]+", unicodedata.normalize("NFC", name.casefold()).removeprefix("./"))
    return ("/".join(parts[i:]) for i in range(len(parts)) if i == 0 or len(parts) - i < 20)
