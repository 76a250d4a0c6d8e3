"""Project Gutenberg's catalogs, in RDF or CSV."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from wordtide.runtime.messages import Message, Option
from wordtide.sources.archives.limits import UnreadableError, naming, parsing, read_whole
from wordtide.sources.archives.walking import existing, skipping, suffix, walk
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.options import ReadOptions
from wordtide.sources.problems import ProblemLog
from wordtide.sources.tables import column_roles
from wordtide.sources.tables.frames import TABLE_READERS, read_frames

_ADVICE = Message(
    "Give Project Gutenberg's rdf-files.tar.bz2 or pg_catalog.csv; other tables are ",
    Option("metadata"),
    ".",
)
_LIFE = re.compile(r", (?:(\d{1,4})\??( BCE?)?\??)?-(?:(\d{1,4})\??( BCE?)?\??)?(?=$|, | \()")
_ROLE = re.compile(r" \[([^\[\]]*)\]$")
_NAMESPACES = {
    "dc": "http://purl.org/dc/terms/",
    "pg": "http://www.gutenberg.org/2009/pgterms/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "role": "http://id.loc.gov/vocabulary/relators/",
}


class _Person(NamedTuple):
    name: str
    birth: int | None
    death: int | None


@dataclass(frozen=True, slots=True)
class Book:
    """What the catalog knows of one e-book."""

    title: str | None
    author: str | None
    year: int | None
    language: str | None
    translated: bool
    kind: str


def read_catalog(source: str | os.PathLike[str], problems: ProblemLog) -> dict[int, Book]:
    """The books of a catalog, by e-book number."""
    books: dict[int, Book] = {}
    with naming(source):
        for file in walk(existing(source), ProblemLog()):
            with skipping(file.id, problems, unless=file.is_source):
                if suffix(file.id) == ".rdf":
                    with parsing("RDF"):
                        books.update(_from_rdf(read_whole(file.stream)))
                elif suffix(file.id) in TABLE_READERS:
                    for table in read_frames(file, ReaderContext(ReadOptions(), problems.record)):
                        books.update(_from_table(table))
        if not books:
            raise UnreadableError("It lists no books.", advice=_ADVICE)
    return books


def _book(
    title: str | None,
    authors: Sequence[_Person],
    language: str | None,
    translated: bool,
    kind: str | None,
) -> Book:
    """The year is the mean of the authors' mid-lives. One date alone says too little to count."""
    lives = [
        birth + death for _, birth, death in authors if birth is not None and death is not None
    ]
    return Book(
        title=" ".join((title or "").split()) or None,
        author="; ".join(sorted(author.name for author in authors if author.name)) or None,
        year=sum(lives) // (2 * len(lives)) if lives else None,
        language=language or None,
        translated=translated,
        kind=kind or "Text",
    )


def _from_rdf(data: bytes) -> Iterator[tuple[int, Book]]:
    from lxml import etree

    root = etree.fromstring(_without_formats(data), etree.XMLParser(resolve_entities=False))
    for ebook in root.iterfind("pg:ebook", _NAMESPACES):
        authors = []
        for agent in ebook.iterfind("dc:creator/pg:agent", _NAMESPACES):
            name, *life = (
                agent.findtext(f"pg:{tag}", "", _NAMESPACES)
                for tag in ("name", "birthdate", "deathdate")
            )
            birth, death = (int(y) if re.fullmatch(r"-?\d{1,4}", y) else None for y in life)
            authors.append(_Person(name, birth, death))
        languages = (
            node.text or "" for node in ebook.iterfind("dc:language//rdf:value", _NAMESPACES)
        )
        yield (
            int(ebook.get(f"{{{_NAMESPACES['rdf']}}}about", "").rpartition("/")[2]),
            _book(
                ebook.findtext("dc:title", None, _NAMESPACES),
                authors,
                "; ".join(sorted(languages)),
                ebook.find("role:trl", _NAMESPACES) is not None,
                ebook.findtext("dc:type//rdf:value", None, _NAMESPACES),
            ),
        )


def _without_formats(record: bytes) -> bytes:
    """The list of a book's files is most of its record, and would take most of the time."""
    start, *formats = record.split(b"<dcterms:hasFormat>")
    return start + b"".join(rest.rpartition(b"</dcterms:hasFormat>")[2] for rest in formats)


def _from_table(table: pl.DataFrame) -> Iterator[tuple[int, Book]]:
    wanted = ("Text#", "Title", "Authors", "Language", "Type")
    names = [column_roles.find(table.columns, [name]) for name in wanted]
    found = [table[name] for name in names if name]
    if len(found) < len(wanted):
        raise UnreadableError(f"It lacks one of the columns {', '.join(wanted)}.", advice=_ADVICE)
    for number, title, people, language, kind in zip(*found, strict=True):
        if re.fullmatch(r"\d{1,9}", number or ""):
            credits = [(p, _ROLE.search(p)) for p in (people or "").split("; ") if p]
            authors = [_person(person) for person, role in credits if not role]
            translated = any(role and role[1] == "Translator" for _, role in credits)
            yield int(number), _book(title, authors, language, translated, kind)


def _person(credit: str) -> _Person:
    """Name, birth and death in "Austen, Jane, 1775-1817" or "Plato, 428? BCE-348? BCE"."""
    life = _LIFE.search(credit)
    if not life:
        return _Person(credit, None, None)
    birth = int(life[1]) * (-1 if life[2] or life[4] else 1) if life[1] else None
    death = int(life[3]) * (-1 if life[4] else 1) if life[3] else None
    return _Person(credit[: life.start()] + credit[life.end() :], birth, death)
