"""The documents of a file as rows: text, header, catalog record and the year in its path."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from wordtide.dates.years import ESTIMATE, parse_year
from wordtide.private_columns import (
    ANNOTATION,
    FILE,
    GIVEN_ID,
    IS_SCAN,
    SKIPPED_PARTS,
    WHY_UNDATED,
    WORDLESS,
    WRITTEN_DATE,
)
from wordtide.runtime.wording import bare
from wordtide.sources import splitting
from wordtide.sources.annotation import moved
from wordtide.sources.archives import limits
from wordtide.sources.archives.limits import UnreadableError, parsing
from wordtide.sources.archives.walking import File, suffix
from wordtide.sources.decoding import storable
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats import Reader
from wordtide.sources.gutenberg import etexts
from wordtide.sources.gutenberg.catalog import Book
from wordtide.sources.metadata.path_years import PathYears
from wordtide.sources.options import ReadOptions
from wordtide.sources.problems import ProblemLog
from wordtide.sources.tables import column_roles

_LICENCE = 25_000  # Characters that even the shortest e-text loses.
_MOST_FACTS = 100
Row = dict[str, str | int | bool | None]


@dataclass(frozen=True)
class TextReader:
    """Reads the text files of one `add`, and remembers which books it has seen."""

    options: ReadOptions
    catalog: Mapping[int, Book] | None
    problems: ProblemLog
    books: dict[int, str] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)
    """The options that have had an effect."""
    parts_met: set[str] = field(default_factory=set)
    """The parts that some file has lost."""

    def read(
        self, file: File, reader: Reader, context: ReaderContext, years: PathYears
    ) -> Iterator[Row]:
        """A row for each document of a file, or none if its book is read already."""
        with parsing(f"in {suffix(file.id) or 'text'} format"):
            documents = self._counting_parts(reader(file, context), file)
            first = list(itertools.islice(documents, 2))
            if len(first) == 1:
                yield from self._rows_of_one_text(first[0], file, years)
            else:
                yield from self._rows(itertools.chain(first, documents), file, years)
        if not first and not self.problems.ends_with("not a document", file.id):
            self.problems.record("empty", file.id, "no text")
        if self.options.lemmas and not all(document.has_lemmas for document in first):
            self.problems.record("no lemmas", file.id, "its words are read as written")
        elif first:
            self.used.add("lemmas")

    def _counting_parts(self, documents: Iterable[Document], file: File) -> Iterator[Document]:
        """A file's documents. After the last, the parts that they lost are recorded."""
        words: Counter[str] = Counter()
        for document in documents:
            words.update(document.left_out)
            yield document
        self.parts_met.update(words)
        self.problems.record_parts(file.id, words)

    def _rows_of_one_text(self, raw: Document, file: File, years: PathYears) -> Iterator[Row]:
        limits.check_words(raw.text)
        etext = etexts.unwrap(raw)
        document = etext.book if etext else raw
        number = etext.number if etext else None
        if etext or self.catalog:  # the header first, since a name such as 1817.txt may be a year
            number = number or etexts.number_in_name(file.id)
        book = self.catalog.get(number or 0) if self.catalog else None
        if book and book.kind != "Text":
            raise UnreadableError(f'The catalog lists it as "{book.kind}", not as a text.')
        if number and number in self.books:
            self.problems.record("same book", file.id, f"e-book {number} is {self.books[number]}")
            return
        if number and document.text:
            self.books[number] = file.id
        if 2 * len(document.text) < len(raw.text) - _LICENCE:
            share = len(document.text) / len(raw.text)
            self.problems.record("mostly boilerplate", file.id, f"{share:.0%} of it is kept")
        if self.catalog and not book:
            self.problems.record("not in catalog", file.id, f"no e-book {number or 'number'}")

        parts = self._parts(document, file, is_plain=not etext and not document.is_whole)
        is_one = len(parts) == 1
        own_years = set(filter(None, (parse_year(part.date) for part in parts if part.date)))
        for row in self._rows(iter(parts), file, years, number):
            if row.get("date_source") == "path" and not is_one and _is_beyond(row, own_years):
                why = f"{row['year']} in its path is later than the other texts of its file"
                row |= {"year": None, "date_source": None, WHY_UNDATED: why}
            row["translated"] = str(etext.is_translation).lower() if etext else None
            row["ebook"] = str(number) if number and is_one else None
            if is_one:
                row["id"] = file.id
            yield row | _from_catalog(book, row) if book else row

    def _parts(self, document: Document, file: File, is_plain: bool) -> list[Document]:
        """The documents in a text: those between the user's marks, an export's, or itself."""
        if self.options.split:
            parts = list(
                splitting.by_pattern(document, splitting.split_pattern(self.options.split))
            )
            if [part.id for part in parts] != ["0"]:
                self.used.add("split")
                return self._dated(parts, document, file)
        if not is_plain:
            return [document]
        if articles := splitting.by_layout(document.text):
            return articles
        if table_sign := splitting.table_sign(document.text):
            self.problems.record("table as text", file.id, table_sign)
        elif many_sign := splitting.many_documents_sign(document.text):
            self.problems.record("many documents", file.id, many_sign)
        return [document]

    def _dated(self, parts: list[Document], whole: Document, file: File) -> list[Document]:
        """The parts with their own dates. Two digits are a year only if the user gave the order."""
        parts = splitting.with_own_dates(parts, whole)
        in_full = splitting.with_centuries(parts) if self.options.date_order else parts
        for short, full in zip(parts, in_full, strict=True):
            if short.date != full.date:
                self.problems.record("century", file.id, f"{short.date} is read as {full.date}")
                break
        return in_full

    def _rows(
        self, documents: Iterator[Document], file: File, years: PathYears, ebook: int | None = None
    ) -> Iterator[Row]:
        # Mirrors repeat the e-book's number in the names of its folder and its archive.
        path = re.sub(rf"(?<!\d){ebook}(?!\d)", "", file.id) if ebook else file.id
        by_path: Row | None = {} if self.catalog else None
        stem = _stem(file.id)
        columns_size = text_size = 0
        for count, document in enumerate(documents, 1):
            limits.check_words(document.text)
            row = self._columns(document)
            # Many documents may share a title or a speaker, and each gets its own copy.
            columns = (v for name, v in row.items() if name not in ("text", ANNOTATION))
            copied = sum(len(v) for v in columns if isinstance(v, str))
            columns_size += copied
            text_size += len(document.text)
            limits.check_copies(columns_size, text_size)
            if file.meter:
                file.meter.add(unpacked=limits.DOCUMENT_WEIGHT + copied)
            own = row[GIVEN_ID] = _one_line(document.id) or row.get(GIVEN_ID)
            row |= {"id": f"{file.id}:{own or count}", "title": row["title"] or stem}
            row |= {"folder": file.id.rpartition("/")[0], FILE: file.id}
            year = parse_year(row[WRITTEN_DATE]) if row[WRITTEN_DATE] else None
            if year is None or document.is_edition:
                by_path = from_path(path, years) if by_path is None else by_path
            # A work is no younger than its folder says, whenever this copy was printed.
            other = by_path.get("year") if by_path and document.is_edition else None
            if year is not None and not (isinstance(other, int) and other < year):
                yield row | {"year": year, "date_source": "header"}
            else:
                row[WRITTEN_DATE] = None if year is not None else row[WRITTEN_DATE]
                yield row | {WHY_UNDATED: document.undated} | (by_path or {})

    def _columns(self, document: Document) -> Row:
        """A document's columns. One that the user names wins; one with a usual name fills."""
        given = itertools.islice(document.facts.items(), _MOST_FACTS)
        lines = {name: _one_line(value) for name, value in given}
        facts = {name: line for name, line in lines.items() if line}
        row: Row = {
            "title": _one_line(document.title),
            "author": _one_line(document.author),
            WRITTEN_DATE: _one_line(document.date),
            "language": _one_line(document.language),
        }
        chosen = column_roles.chosen(self.options)
        roles = column_roles.roles(list(facts), self.options) if facts else {}
        for role, name in roles.items():
            ours = {"date": WRITTEN_DATE, "id": GIVEN_ID}.get(role, role)
            is_chosen = role in chosen and bare(chosen[role]) == bare(name)
            if is_chosen:
                self.used.add(f"{role}_column")
            if (ours in row or role == "id") and (is_chosen or not row.get(ours)):
                row[ours] = facts[name] if name not in column_roles.RESERVED else facts.pop(name)
        named = {column_roles.unreserved(name): value for name, value in facts.items()}
        if document.left_out is not None:
            row[SKIPPED_PARTS] = ",".join(sorted(k for k, n in document.left_out.items() if n))
        row |= {IS_SCAN: document.is_scan, WORDLESS: document.is_post}
        if document.annotation:
            row[ANNOTATION] = moved(document.annotation, document.annotated_text, document.text)
        return named | row | {"text": document.text}


def from_path(path: str, years: PathYears) -> Row:
    """The year that a path gives, or why it gives none."""
    doubt: Row = {}
    for year, is_serial in years.candidates(path):
        if not is_serial:
            return {"year": year, "date_source": "path"}
        doubt = {WHY_UNDATED: f"{year} in its path seems to be a serial number"}
    return doubt


def _is_beyond(row: Row, years: set[int]) -> bool:
    """Whether a row's year is later than all of these, as the day of an export is."""
    return bool(years) and int(row["year"] or 0) > max(years)


def _from_catalog(book: Book, row: Row) -> Row:
    lack = "no dates of birth and death for its author" if book.author else "no author"
    return {
        "title": book.title or row["title"],
        "author": book.author,
        "language": book.language or row["language"],
        "translated": "true" if book.translated else row["translated"] or "false",
        "year": book.year,
        "date_source": None if book.year is None else ESTIMATE,
        WHY_UNDATED: f"the catalog has {lack}",
    }


def _one_line(text: str | None) -> str | None:
    words = storable(text or "").replace("\0", "").split()
    return " ".join(words) or None


def _stem(path: str) -> str:
    name, ending = path.rpartition("/")[2], suffix(path)
    return (
        re.split(re.escape(ending) + r"(?=\.|$)", name, flags=re.IGNORECASE)[0] if ending else name
    )
