"""What a check reports: some text or some documents, and the options that deal with them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import polars as pl

from wordtide.runtime.messages import Option

TIME = r"\d\d?[:.]\d\d(?::\d\d)?(?:\s?[AaPp]\.? ?[Mm]\.?)?"
_SPECIAL = re.compile(r"[\\.+*?()|\[\]{}^$]")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\xa0]")  # which would not survive being printed


@dataclass(frozen=True, eq=False)
class Finding:
    """It gives either `patterns`, whose matches are then counted, or the `documents` at fault."""

    name: str
    description: str
    # Polars and the `regex` package must read these alike, so they have no lookarounds.
    patterns: Sequence[str] = ()
    documents: pl.DataFrame | None = None  # `id` and the `tokens` at fault, the clearest case first
    example: str | None = None  # by default a match, or the start of the first document
    command: Literal["clean", "add", "train"] = "clean"
    options: Sequence[Option] = ()  # by default, --drop for each pattern
    words: Sequence[str] = ()  # those that it makes misleading, where neither of the above tells
    is_handled: bool = False  # whether the analyses are safe from it already

    @property
    def remedy(self) -> list[Option]:
        return list(self.options) or [Option("drop", pattern) for pattern in self.patterns]


def literal(text: str) -> str:
    """A pattern for a text as it stands. `re.escape` escapes more than Polars allows."""
    escaped = _SPECIAL.sub(r"\\\g<0>", text)
    return _CONTROLS.sub(lambda control: rf"\x{ord(control[0]):02x}", escaped)


def shape(text: pl.Expr) -> pl.Expr:
    """A text with 0 for each number and one space for each gap, so that "Page 12" is "Page 7"."""
    return text.str.strip_chars().str.replace_all(r"[0-9]+", "0").str.replace_all(r"\s+", " ")


def of_shape(shaped: str) -> str:
    """A pattern for the texts of that shape."""
    pieces = re.split("([0 ])", shaped)
    return "".join({"0": r"\d+", " ": r"\s+"}.get(piece) or literal(piece) for piece in pieces)


def any_of(patterns: Iterable[str]) -> str:
    """A pattern for whichever of these comes first."""
    distinct = list(dict.fromkeys(patterns))
    return distinct[0] if len(distinct) == 1 else f"(?:{'|'.join(distinct)})"


def by_lines(pattern: str) -> str:
    """The pattern for Polars, with ^ and $ at the ends of lines, as they are in a remedy."""
    return f"(?m){pattern}"
