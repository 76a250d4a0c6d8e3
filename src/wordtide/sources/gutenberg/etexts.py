"""Recognising a Project Gutenberg e-text, and reading its name and header."""

import re
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from wordtide.sources.document import Document
from wordtide.sources.gutenberg.credits import clean
from wordtide.sources.gutenberg.licence import split

_FILE_NAME = re.compile(
    r"(?:^|/)(?:pg)?([1-9]\d{0,5})(?:-(?:[058h]|images(?:-3)?)|_(?:raw|text))?(?:\.[\w-]+)*$",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    r"\[e-?(?:book|text) ?#(\d{1,6})\]|GUTENBERG EBOOK (\d{1,6}) \*\*\*", re.IGNORECASE
)


class EText(NamedTuple):
    book: Document
    number: int | None
    is_translation: bool


def number_in_name(path: str) -> int | None:
    """105 for 105.txt, 105-0.txt, 105-8.txt, pg105.txt or 105.txt.utf-8."""
    match = _FILE_NAME.search(path)
    return int(match[1]) if match else None


def unwrap(document: Document) -> EText | None:
    """An e-text's book alone, and what its header says. None for any other text."""
    parts = split(document.text)
    if parts is None:
        return None
    header, body = parts

    def field(name: str) -> str | None:
        match = re.search(rf"^{name}s?: *(\S.*(?:\n +\S.*)*)", header, re.MULTILINE)
        return " ".join(match[1].split()) if match else None

    number = _NUMBER.search(header)
    book = replace(
        document,
        text=clean(body),
        title=field("Title") or document.title,
        author=field("Author") or document.author,
        language=field("Language") or document.language,
        date=None,  # Any date that an e-text gives for itself is that of its release.
    )
    return EText(
        book,
        number=int(number[1] or number[2]) if number else None,
        is_translation=bool(field("Translator")),
    )


def unwrap_cells(texts: pl.Series) -> pl.Series:
    """A table's texts, with any e-text among them reduced to its book."""
    rows = texts.str.contains("PROJECT GUTENBERG|SMALL PRINT!").arg_true()
    found = {row: split(re.sub("\r\n?", "\n", texts[row]).removeprefix("\ufeff")) for row in rows}
    books = {row: clean(parts[1]) for row, parts in found.items() if parts}
    return texts.clone().scatter(list(books), list(books.values())) if books else texts
