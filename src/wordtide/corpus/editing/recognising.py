"""Which of the documents that are being read the study has already."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

import polars as pl

from wordtide.corpus import shards
from wordtide.corpus.editing.duplicates import NO_TEXT
from wordtide.private_columns import (
    DIGEST,
    IS_NEW_TEXT,
    KNOWN_AS,
    LIKENESS,
    ORIGIN,
    OWN_ID,
    RESEMBLES,
)
from wordtide.sources.archives.walking import suffix
from wordtide.sources.tables.frames import TABLE_READERS
from wordtide.store import Store

# How a document is like one of the study's. Only the user can say if the second or third is it.
Likeness = Literal["read before", "same text", "same name", "part"]
_MOST_NAMESAKES = 100  # A commoner name, such as text.txt, tells nothing.
_COMPARED = 200  # characters of a part, which the whole must hold


class _Document(NamedTuple):
    id: str
    origin: str | None
    own_id: str
    digest: str
    source: str
    year: int | None
    author: str | None
    date_source: str | None

    @property
    def path(self) -> list[str]:
        """Its folders and its name. A row's name starts with that of its table."""
        is_row = _is_table(self.source)
        return (f"{self.source}:{self.own_id}" if is_row else self.own_id).split("/")


class _Match(NamedTuple):
    stored: _Document
    likeness: Likeness


class Recogniser:
    """Compares incoming documents with a study's, and says for each how it is like one of them.

    - "read before": it has its id in the source at the same path; or both its name and its text,
      as when files have moved, or come loose or in another archive.
    - "same text", under another name. It may be a reprint, so it counts only with `update`.
    - "same name", with another text. It may be another file, so it counts only with `replace`.
    - "part": it was cut from a file that the study holds whole.
    """

    def __init__(self, store: Store, before: pl.DataFrame, update: bool, replace: bool) -> None:
        self._store, self._before = store, before
        accepted = {"read before": True, "same text": update, "same name": replace}
        self._accepted = [likeness for likeness, counts in accepted.items() if counts]
        self._by_source: dict[tuple[str | None, str], _Document] = {}
        self._by_text: dict[str, list[_Document]] = defaultdict(list)
        self._by_name: dict[str, list[_Document]] = defaultdict(list)
        self._by_both: dict[tuple[str, str], list[_Document]] = defaultdict(list)
        for stored in _documents(before):
            name = stored.path[-1]
            self._by_text[stored.digest].append(stored)
            self._by_both[name, stored.digest].append(stored)
            if stored.origin:
                self._by_source[stored.origin, stored.own_id] = stored
                self._by_name[name].append(stored)
        self._matched: set[str] = set()  # the ids of stored documents
        self._just_read: set[tuple[str | None, str]] = set()
        self._wholes: dict[tuple[str | None, str], _Document | None] = {}

    def mark(self, batch: pl.DataFrame) -> pl.DataFrame:
        """The batch with RESEMBLES, LIKENESS, KNOWN_AS and IS_NEW_TEXT.

        A source that was named twice counts once.
        """
        matches = self._matches(batch)
        marked = batch.with_columns(
            pl.Series(RESEMBLES, [match and match.stored.id for match in matches], pl.String),
            pl.Series(LIKENESS, [match and match.likeness for match in matches], pl.String),
        )
        stored_digests = pl.Series(
            [match and match.stored.digest for match in matches], dtype=pl.String
        )
        is_known = pl.col(LIKENESS).is_in(self._accepted).fill_null(False)
        marked = marked.with_columns(
            pl.when(is_known).then(RESEMBLES).alias(KNOWN_AS),
            (~is_known | pl.col(DIGEST).ne_missing(stored_digests)).alias(IS_NEW_TEXT),
        )
        is_first = []
        for origin, own_id in batch.select(ORIGIN, OWN_ID).iter_rows():
            is_first.append((origin, own_id) not in self._just_read)
            if origin:
                self._just_read.add((origin, own_id))
        return marked.filter(pl.Series(is_first, dtype=pl.Boolean))

    def _matches(self, batch: pl.DataFrame) -> list[_Match | None]:
        if self._before.is_empty():
            return [None for _ in range(len(batch))]
        documents = list(_documents(batch))
        # The surest matches come first, so that no copy takes the place of its original.
        sure = [self._noted(self._read_before(document)) for document in documents]
        return [
            sure[row] or self._part(document, batch, row) or self._noted(self._alike(document))
            for row, document in enumerate(documents)
        ]

    def _noted(self, match: _Match | None) -> _Match | None:
        if match:
            self._matched.add(match.stored.id)
        return match

    def _read_before(self, document: _Document) -> _Match | None:
        if stored := self._by_source.get((document.origin, document.own_id)):
            return _Match(stored, "read before")
        alike = self._by_both.get((document.path[-1], document.digest), [])
        possible = [
            stored
            for stored in alike
            if _may_be_one(stored, document)
            and (stored.id not in self._matched or _has_its_path(stored, document))
        ]
        if not possible:
            return None
        return _Match(max(possible, key=lambda x: _shared_names(x, document)), "read before")

    def _alike(self, document: _Document) -> _Match | None:
        twins = self._by_text.get(document.digest, []) if document.digest != NO_TEXT else []
        while twins:
            stored = twins.pop()
            if stored.id not in self._matched:
                return _Match(stored, "same text")
        namesakes = self._namesakes(document)
        if len(namesakes) == 1 and namesakes[0].id not in self._matched:
            return _Match(namesakes[0], "same name")
        return None

    def _namesakes(self, document: _Document) -> list[_Document]:
        """Those in other sources that have its name, and the most of its path."""
        named = self._by_name.get(document.path[-1], []) if document.origin else []
        if len(named) > _MOST_NAMESAKES:
            return []
        named = [stored for stored in named if _may_be_one(stored, document)]
        most = max((_shared_names(stored, document) for stored in named), default=0)
        return [stored for stored in named if _shared_names(stored, document) == most]

    def _part(self, document: _Document, batch: pl.DataFrame, row: int) -> _Match | None:
        """One of a file's many documents is FILE:NAME. Its first is looked for in the whole."""
        file = document.own_id.partition(":")[0]
        if file == document.own_id:
            return None
        key = document.origin, file
        if key not in self._wholes:
            start = batch["text"][row][:_COMPARED]
            namesakes = self._namesakes(document._replace(own_id=file, date_source=None))
            holding = (stored for stored in namesakes if start in self._text(stored))
            self._wholes[key] = self._by_source.get(key) or next(holding, None)
        whole = self._wholes[key]
        return whole and _Match(whole, "part")

    def _text(self, stored: _Document) -> str:
        return shards.read_texts(self._store, self._before.filter(id=stored.id))[0]


@lru_cache
def _is_table(source: str) -> bool:
    return suffix(source) in TABLE_READERS


def _documents(table: pl.DataFrame) -> Iterator[_Document]:
    columns = ["id", ORIGIN, OWN_ID, DIGEST, "source", "year", "author", "date_source"]
    return map(_Document._make, table.select(columns).iter_rows())


def _may_be_one(stored: _Document, document: _Document) -> bool:
    """Whether two documents of one name are not shown to be two."""
    if not (stored.origin and document.origin):  # A data frame has no name to go by.
        same_row = (stored.source, stored.own_id) == (document.source, document.own_id)
        return same_row and (stored.year, stored.author) == (document.year, document.author)
    dated_by_paths = stored.date_source == document.date_source == "path"
    return stored.origin != document.origin and not (
        dated_by_paths and stored.year != document.year
    )


def _shared_names(one: _Document, other: _Document) -> int:
    """How many names two paths have in common, counted from their ends."""
    pairs = list(zip(reversed(one.path), reversed(other.path), strict=False))
    return next((n for n, (first, second) in enumerate(pairs) if first != second), len(pairs))


def _has_its_path(one: _Document, other: _Document) -> bool:
    """Whether one's path is the end of the other's."""
    return _shared_names(one, other) == min(len(one.path), len(other.path))
