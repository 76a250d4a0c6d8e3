"""What the formats with a token on each line share."""

import itertools
import re
from typing import NamedTuple

from wordtide.sources.archives.walking import File
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats.annotated import marked_words
from wordtide.sources.formats.annotated.marked_words import NO_SPACE

SENTENCE_END = "\0"  # Readers put this, or NO_SPACE, on a line in the place of a token.
_COMPOUND = re.compile(r"[^\W\d][-./_&][^\W\d]")


class Columns(NamedTuple):
    """How many cells after the word each of these stands, or 0 if the file has none."""

    lemma: int = 0
    pos: int = 0
    tag: int = 0


def running_text(lines: str, before: str, columns: Columns) -> str:
    """The token that follows `before` on each line, marked with its annotation if there is any."""
    further = r"(?:\t([^\t\n]*))?" * max(columns)
    rows = re.findall(rf"(?m)^{before}([^\t\n]+){further}", lines)
    if any(columns):
        cells = [f"{{{place}}}" if place else "" for place in columns]
        text = " ".join(itertools.starmap(marked_words.marked("{0}", *cells).format, rows))
        text = marked_words.unmarked(text, f"{SENTENCE_END}|{NO_SPACE}")
    else:
        text = " ".join(rows)
    text = text.replace(f" {NO_SPACE}", NO_SPACE)
    return re.sub(rf" ?{SENTENCE_END}[{SENTENCE_END}{NO_SPACE} ]*", "\n", text).strip()


def finished(document: Document, file: File, context: ReaderContext) -> Document:
    """The document without marks. Once for a source, it says that tokens will be divided."""
    document = marked_words.resolved(document, context.options)
    keeps_tokens = document.annotation or context.options.tokenized
    if not keeps_tokens and "compounds" not in context.remembered:
        text = document.text
        if found := _COMPOUND.search(text):
            start = max(text.rfind(space, 0, found.start()) for space in " \n") + 1
            token = text[start : start + 80].split()[0]
            context.remembered["compounds"] = token
            context.record("divided tokens", file.id, f'such as "{token}"')
    return document
