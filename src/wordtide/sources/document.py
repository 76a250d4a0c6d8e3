"""What a file says, and what it says about itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Document:
    """One text from a file, with whatever its header gives."""

    text: str
    title: str | None = None
    author: str | None = None
    date: str | None = None
    """As full as the file has it."""
    language: str | None = None
    id: str | None = None
    """Its name within a file that holds several."""
    facts: Mapping[str, str | None] = field(default_factory=dict)
    """Further columns. One with a usual name, such as "speaker", fills a gap above."""
    is_edition: bool = False
    """Whether the date is that of a printing, so that the work may be older."""
    undated: str | None = None
    """Why a date that the file gives is not the work's."""
    is_whole: bool = False
    """Whether its format shows that it is one document, so that no others are looked for in it."""
    is_post: bool = False
    """Whether it is a message, which counts as a document even if it has no words."""
    is_scan: bool = False
    """Whether it is a page of OCR, which libraries often give in several formats."""
    left_out: Mapping[str, int] | None = None
    """If its format has parts: the number of words in each one that was left out."""
    has_lemmas: bool = False
    """Whether its format gives lemmas."""
    annotation: str | None = None
    """Its words' lemmas and parts of speech, as `sources.annotation` describes."""
    annotated_text: str = ""
    """The text in which that counts characters. A part of a document keeps that of the whole."""
