"""While a reader builds a text, each word's annotation stands beside it, between marks.

So the text can still be tidied. At the end, `resolved` takes the marks out and counts the places.
"""

import re
from dataclasses import replace

from wordtide.sources.annotation import NEXT_PART
from wordtide.sources.document import Document
from wordtide.sources.options import ReadOptions

# XML allows none of these characters, and `without_marks` takes them out of other formats.
OPEN, NEXT_CELL, CLOSE = "\3", "\5", "\6"
NO_SPACE = "\7"  # The original has no space here, as before a comma.
_MARKS = re.compile(f"[\0{OPEN}{NEXT_PART}{NEXT_CELL}{CLOSE}{NO_SPACE}]")
_CELL = f"[^{OPEN}{NEXT_CELL}{CLOSE}]*"
_REST = f"[^{OPEN}{CLOSE}]*"
_WORD = re.compile(f"{OPEN}({_CELL}){NEXT_CELL}({_REST}){CLOSE}")
_NO_LEMMA = re.compile(f"({OPEN}{_CELL}{NEXT_CELL})(?:_|<unknown>|@card@|@ord@)(?={NEXT_CELL})")
_LEMMA = re.compile(f"{OPEN}{_CELL}{NEXT_CELL}([^{OPEN}{NEXT_CELL}{CLOSE}]+){_REST}{CLOSE}")
_AS_LINES = str.maketrans({"\t": " ", "\n": " ", NEXT_CELL: "\t", CLOSE: "\n"})


def marked(form: str, lemma: str = "", pos: str = "", tag: str = "") -> str:
    return f"{OPEN}{form}{NEXT_CELL}{lemma}{NEXT_CELL}{pos}{NEXT_CELL}{tag}{CLOSE}"


def without_marks(source: str) -> str:
    return _MARKS.sub("", source)


def unmarked(text: str, forms: str) -> str:
    """The text without the marks of those words whose form fits a pattern."""
    return re.sub(f"{OPEN}({forms}){NEXT_CELL}{_REST}{CLOSE}", r"\1", text)


def with_lemmas_cut(text: str, ending: str) -> str:
    """The text without whatever fits a pattern at the end of a lemma."""
    return re.sub(f"{ending}(?={NEXT_CELL}{_CELL}{NEXT_CELL}{_CELL}{CLOSE})", "", text)


def resolved(document: Document, options: ReadOptions) -> Document:
    """A document whose text has marked words, as one with a plain text and its annotation."""
    if OPEN not in document.text:
        return replace(document, text=document.text.replace(NO_SPACE, ""))
    text = _NO_LEMMA.sub(r"\1", re.sub("\r\n?", "\n", document.text))
    has_lemmas = bool(_LEMMA.search(text))
    if not options.keep_annotation:
        text = _LEMMA.sub(r"\1", text) if options.lemmas else text
        text = _WORD.sub(r"\1", text).replace(NEXT_PART, " ").replace(NO_SPACE, "")
        return replace(document, text=text, has_lemmas=has_lemmas)

    pieces = _WORD.split(re.sub(f" *{NO_SPACE}[{NO_SPACE} ]*", "", text))
    gaps, forms, cells = pieces[0::3], pieces[1::3], pieces[2::3]
    line = NEXT_CELL.join(["{}", "{}", "{}"]) + CLOSE
    annotation = "".join(map(line.format, map(len, gaps), map(len, forms), cells))
    del pieces[2::3]
    text = "".join(pieces)
    return replace(
        document,
        text=text,
        annotation=annotation.translate(_AS_LINES),
        annotated_text=text,
        has_lemmas=has_lemmas,
    )
