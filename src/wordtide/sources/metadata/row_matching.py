"""Which row of a user's table describes a document, whether on `add` or on `annotate`."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import polars as pl

from wordtide.sources.archives.walking import suffix

_LONGEST_TAIL = 20  # names in a path


class Match(NamedTuple):
    row: int
    name: str  # the one of the document's names that the row has


class RowMatcher:
    """Finds a document's row, though the table gives more or less of its path, or no ending.

    Where several rows have one name, the first counts. A row for a.htm that fits none of `names`,
    which are those of all the documents, is also that of a.txt.
    """

    def __init__(self, keys: pl.Series, names: Callable[[], Iterable[str]] | None = None) -> None:
        self._keys = keys
        self._names = names  # Called only on need: listing an archive may mean unpacking it.
        self._as_typed: dict[str, int] = {}
        self._by_path: dict[str, int] = {}
        self._by_tail: dict[str, int | None] = {}
        for row, cell in enumerate(keys.fill_null("")):
            # Zotero lists all the files of an item in one cell.
            for name in cell.split("; ") if keys.name == "File Attachments" else [cell]:
                if name:
                    self._add(name, row)

    def _add(self, name: str, row: int) -> None:
        if self._as_typed.setdefault(name, row) != row:
            return
        path, *tails = _path_and_tails(name)
        self._by_path.setdefault(path, row)
        for tail in tails:  # One that two rows share tells nothing.
            self._by_tail[tail] = None if tail in self._by_tail else row

    def match(
        self, id_: str, fallbacks: Sequence[str | None] = (), number: str | None = None
    ) -> Match | None:
        """The row for a document's id, else for its `number`, else for one of the `fallbacks`.

        A number, such as an e-book's, must be in the table to the letter. A fallback is another
        name, or that of its file, since a file's row is that of all its documents.
        """
        row = self._find(id_)
        if row is None and number:
            row = self._as_typed.get(number)
        if row is not None:
            return Match(row, id_)
        for name in fallbacks:
            if name and name != id_:
                row = self._find(name)
                if row is not None:
                    return Match(row, name)
        return self._in_another_format([id_, *filter(None, fallbacks)])

    def _in_another_format(self, names: list[str]) -> Match | None:
        for name in names:
            row = self._by_stem._find(_stem(name)) if self._names and suffix(name) else None
            if row is not None and row not in self._taken:
                return Match(row, name)
        return None

    @cached_property
    def _by_stem(self) -> "RowMatcher":
        return RowMatcher(pl.Series([key and _stem(key) for key in self._keys], dtype=pl.String))

    @cached_property
    def _taken(self) -> set[int | None]:
        return set(map(self._find, self._names() if self._names else ()))

    def _find(self, name: str) -> int | None:
        if name in self._as_typed:
            return self._as_typed[name]
        whole, *tails = _path_and_tails(name)
        attempts: list[tuple[Mapping[str, int | None], str]] = [
            (self._by_path, whole),
            (self._by_tail, whole),  # The table gives more of the path.
            *((self._by_path, tail) for tail in tails),  # It gives less.
        ]
        for rows, path in attempts:
            row = rows.get(path)
            ending = suffix(path)
            if row is None and ending:
                row = rows.get(path[: path.rfind(ending)])
            if row is not None:
                return row
        return None


def _stem(name: str) -> str:
    return name[: name.lower().rfind(suffix(name))]


def _path_and_tails(name: str) -> list[str]:
    """a/b/c, b/c and c, in one case and one Unicode form."""
    parts = re.split(r"[/\\]+", unicodedata.normalize("NFC", name.casefold()).removeprefix("./"))
    starts = [0, *range(max(1, len(parts) - _LONGEST_TAIL + 1), len(parts))]
    return ["/".join(parts[start:]) for start in starts]


class UnusedRow(NamedTuple):
    row: int
    place: str  # as the user's file counts it, such as "row 7"
    earlier: int | None  # the row with its key that was used instead

    @property
    def reason(self) -> str:
        cause = "it matches no document" if self.earlier is None else "an earlier row names it"
        return f"{cause}, in {self.place}"


def unused_rows(
    keys: Sequence[str | None], used: Iterable[int], places: pl.Series
) -> Iterator[UnusedRow]:
    """The rows that describe no document. `places` are those of `column_roles.placed`."""
    key_of_used = {row: keys[row] for row in used}
    used_by_key = {key: row for row, key in key_of_used.items()}
    for row, key in enumerate(keys):
        if row not in key_of_used:
            yield UnusedRow(row, places[row] or f"row {row + 1}", used_by_key.get(key))
