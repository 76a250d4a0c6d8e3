"""Separating a book from the header and the licence that Project Gutenberg put around it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LONGEST_HEADER = 40_000
_CUES = ("GUTENBERG", "Gutenberg", "SMALL PRINT", "FULL LICENSE")
_MARKER = re.compile(
    r"""[ \t]*(?:
    (?P<start>\*{3}\ ?START\ OF\ [\w ]{0,20}PROJECT\ GUTENBERG
        (?:[^\n]*?\*{3,} | [^\n*]*(?:\n[^\n*]+){0,2}\n[^\n*]*\w[^\n*]*\*{3,} | .*))
    | (?P<end>\*{3}\ ?(?:END\ OF\ [\w ]{0,20}PROJECT\ GUTENBERG | START:\ FULL\ LICENSE)
        | START:\ FULL\ LICENSE | THE\ FULL\ PROJECT\ GUTENBERG.{0,3}\ LICENSE)
    | (?P<print_end>\*+\ ?(?:END[ *]+THE\ SMALL\ PRINT! | SMALL\ PRINT!\ (?:Ver|FOR\ __)).*)
    | (?P<print_start>\*+\ ?(?:START[ *]+THE\ )?SMALL\ PRINT!)
    | (?P<last_line>\**\ ?End\ of\ (?:th\w+\ )?Project\ Gutenberg)
    )""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_FIRST_LINE = re.compile(
    r"\W{0,80}(?:The )?Project Gutenberg(?:['’]s)? E-?(?:book|text)\b", re.IGNORECASE
)
_FIELDS = re.compile(
    r"^(?:Title|Author|Translator|(?:Release|Posting) Date|Language|Character set encoding): .*",
    re.MULTILINE | re.IGNORECASE,
)


class _Marker(NamedTuple):
    start: int
    end: int
    kind: str  # the name of its group in _MARKER


def split(text: str) -> tuple[str, str] | None:
    """The header of an e-text, and all that lies between its licences. None for any other text."""
    announced = _FIRST_LINE.match(text)
    if not announced and not _markers(text[:_LONGEST_HEADER]):
        return None
    markers = _markers(text)
    begin = _header_end(text, markers)
    kinds = {marker.kind for marker in markers}
    pieces: list[str] = []
    opened: int | None = begin
    ended = False
    for start, end, kind in markers:
        if start < begin or (kind == "last_line" and not _is_last(text, start, markers[-1], kinds)):
            continue
        if opened is not None:
            pieces.append(text[opened:start])
        # After an END marker, the small print is a trailer; elsewhere the next work follows it.
        ended = kind == "end" or (ended and kind != "start")
        opened = end if kind == "start" or (kind == "print_end" and not ended) else None
    if opened is not None:
        pieces.append(text[opened:])
    return text[:begin], "\n\n".join(pieces)


def _header_end(text: str, markers: list[_Marker]) -> int:
    """After the START marker, else after small print that has a book below it."""
    below = 0
    for start, end, kind in markers:
        if start > _LONGEST_HEADER or kind in ("end", "last_line"):
            break
        if kind == "start":
            return end
        if kind == "print_end" and not below and text[end : end + 1000].strip():
            below = end
    fields = _FIELDS.finditer(text, 0, 3000) if _FIRST_LINE.match(text) else ()
    return below or max((field.end() for field in fields), default=0)


def _is_last(text: str, start: int, final: _Marker, kinds: set[str]) -> bool:
    """Whether only a licence follows "End of Project Gutenberg's ...", which may end one part."""
    if "end" in kinds or len(text) - start > _LONGEST_HEADER:
        return False
    if final.kind == "last_line" and final.start != start:
        return False
    return text.count("Gutenberg", start) > 1 or "SMALL PRINT!" in text[start : start + 1500]


def _markers(text: str) -> list[_Marker]:
    """Where each marker starts and ends, and its kind. Only lines that hold a cue are tried."""
    lines = sorted({line for cue in _CUES for line in _lines_with(cue, text)})
    matches = (_MARKER.match(text, line, line + 1000) for line in lines)
    return [_Marker(m.start(), m.end(), m.lastgroup or "") for m in matches if m]


def _lines_with(cue: str, text: str) -> Iterator[int]:
    end = 0
    while end >= 0:
        found = text.find(cue, end)
        if found < 0:
            return
        yield text.rfind("\n", 0, found) + 1
        end = text.find("\n", found)
