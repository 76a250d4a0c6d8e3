"""One document's text, a page at a time, with a use marked and what is set aside struck out."""

import re
from typing import NamedTuple

from fastapi import Request, Response

from wordtide import NotFoundError
from wordtide.questions.study_contents import DocumentText
from wordtide.web.visit import Visit

_PAGE = 8000  # characters
_OVERRUN = 1000
_WORD = re.compile(r"\w+(?:['’]\w+)*|.", re.DOTALL)
_BREAKS = [re.compile(pattern) for pattern in (r"\n\s*\n", r"[.!?。]\s+", r"\s+")]


class Piece(NamedTuple):
    text: str
    is_aside: bool


def document(request: Request) -> Response:
    """By default the page that holds `offset`, which is marked."""
    visit = Visit(request)
    whole = visit.ask(DocumentText(id=visit.need("id")))
    text, offset = whole.required(), visit.number("offset")
    if offset is not None and offset >= len(text):
        raise NotFoundError(f"The offset is {offset:,}, but the text has {len(text):,} characters.")
    holding = (offset or 0) // _PAGE
    if offset is not None and offset < _edge(text, holding * _PAGE):
        holding -= 1
    paging = visit.paging(len(text), _PAGE, holding + 1)
    start, end = _edge(text, paging.skipped), _edge(text, paging.skipped + _PAGE)
    first = last = end
    if offset is not None and start <= offset < end and (word := _WORD.match(text, offset)):
        first, last = offset, offset + min(visit.number("length") or len(word[0]), _OVERRUN)
    counted = text
    if visit.info["cleaning"]:
        counted = visit.ask(DocumentText(id=visit.need("id"), counted=True)).required()
    before, use, after = (
        _pieces(text[a:b], counted[a:b]) for a, b in [(start, first), (first, last), (last, end)]
    )
    return visit.show(
        "document.html",
        about=visit.documents.filter(id=visit.get("id")).row(0, named=True),
        before=before,
        use=use,
        after=after,
        has_aside=text[start:end] != counted[start:end],
        whole=whole,
        paging=paging,
    )


def _pieces(text: str, counted: str) -> list[Piece]:
    """The text, cut where it differs from the one that counts. Spaces do not end a difference."""
    pairs = zip(text, counted, strict=True)
    sketch = "".join("x" if a != b else " " if a.isspace() else "." for a, b in pairs)
    runs = re.finditer("x[x ]*x|x|[^x]+", sketch)
    return [Piece(text[run.start() : run.end()], run[0][0] == "x") for run in runs]


def _edge(text: str, near: int) -> int:
    """Where a page breaks: after the next paragraph, or else sentence, or else word."""
    found = (pattern.search(text, near, near + _OVERRUN) for pattern in _BREAKS)
    return next((end.end() for end in found if end and near and end.end() < len(text)), near)
