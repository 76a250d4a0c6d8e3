"""TEI's <w>, with the attributes that TEI itself, ParlaMint and the BNC give it."""

import re
from typing import Any

from wordtide.sources.annotation import NEXT_PART
from wordtide.sources.formats import markup
from wordtide.sources.formats.annotated.marked_words import NO_SPACE, marked
from wordtide.sources.formats.markup import Style

_LEMMA = ("lemma", "hw")
_TAG = ("c5", "pos", "ana")
_UNIVERSAL = re.compile(r"\bUPosTag=(\w+)")


def join_morphemes(root: Any) -> None:
    """Make each <m> a mere part of its word. White space between a word's parts is indentation."""
    for morpheme in list(root.iter("{*}m")):
        morpheme.tag = "seg"
        if next(morpheme.iterancestors("{*}w"), None) is not None:
            parent = morpheme.getparent()
            parent.text = (parent.text or "").strip()
            morpheme.tail = (morpheme.tail or "").strip()


def marking(root: Any, style: Style) -> Style:
    """The style, made to mark each <w> with its annotation if the file has any."""
    if not any(any(_cells(word)) for word in root.iter("{*}w")):
        return style

    def replacement(element: Any, name: str) -> str | None:
        if name == "w":
            return _word(element, style)
        if name == "pc" and element.get("join") and not len(element):
            return _joined(element, element.text or "")
        return style.replacement(element, name)

    return Style(style.hidden, replacement)


def _word(element: Any, style: Style) -> str | None:
    cells, inner = _cells(element), element.findall("{*}w")
    if inner and not cells[0]:
        if any(word.text for word in inner):  # They are words of their own.
            return None
        parts = [_cells(word, word.get("norm", "")) for word in inner]
        cells = [NEXT_PART.join(values) for values in zip(*parts, strict=True)]
    form = (
        markup.text_of(element, style) if len(element) else " ".join((element.text or "").split())
    )
    return f" {_joined(element, marked(form, *cells))} " if form else " "


def _cells(word: Any, other_lemma: str = "") -> list[str]:
    """Its lemma, universal part of speech and tag."""
    universal = _UNIVERSAL.search(word.get("msd", ""))
    lemma = next(filter(None, map(word.get, _LEMMA)), other_lemma)
    tag = next(filter(None, map(word.get, _TAG)), "").removeprefix("#")
    return [lemma, universal[1] if universal else "", tag]


def _joined(element: Any, text: str) -> str:
    """The text, with a mark on each side where the original has no space."""
    join, following = element.get("join"), element.getnext()
    before_a_mark = not element.tail and following is not None and markup.name_of(following) == "pc"
    left = NO_SPACE if join in ("left", "both") else ""
    right = NO_SPACE if join in ("right", "both") or before_a_mark else ""
    return left + text + right
