"""The text of a tree without some of its parts, and the size of each."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from wordtide.sources import parts
from wordtide.sources.formats import markup
from wordtide.sources.formats.markup import XML, Style

Usual = Callable[[Any, str], str | None]
"""Given an element and its name: the part that it is, if its format usually leaves that out."""

_WORD = re.compile(r"\w\S*")


class Kept(NamedTuple):
    text: str
    left_out: Counter[str]
    """The number of words in each part that was left out."""


def text_of(root: Any, style: Style, skip: str | None, usual: Usual | None = None) -> Kept:
    """A whole text `without` its parts. One that has nothing but usual parts keeps them."""
    kept = without(root, style, skip, usual)
    if kept.left_out and not kept.text:
        return without(root, style, skip, None)
    return kept


def word_count(text: str) -> int:
    """Roughly how many words a text has, for a report."""
    return len(_WORD.findall(text))


def without(root: Any, style: Style, skip: str | None, usual: Usual | None) -> Kept:
    """The text below an element, less the parts that `skip` names or else the `usual` ones."""
    names = set(parts.asked(skip))
    left_out: Counter[str] = Counter()
    chosen = names - {parts.DEFAULT}

    def replacement(element: Any, name: str) -> str | None:
        part = _chosen_name(element, name, chosen) if chosen else None
        usual_part = usual(element, name) if usual else None
        if part is None and (parts.DEFAULT in names or usual_part in names):
            part = usual_part
        if part is None:
            return style.replacement(element, name)
        left_out[part] += word_count(markup.text_of(element, style))
        return markup.PAGE if usual_part == "pagenum" else markup.in_place_of(name)

    return Kept(markup.text_of(root, replace(style, replacement=replacement)), left_out)


def _chosen_name(element: Any, name: str, chosen: set[str]) -> str | None:
    """The first of an element's names that the user gave."""
    kinds = f"{element.get('type', '')} {element.get('class', '')}".lower().split()
    marks = [f".{kind}" for kind in kinds]
    if id_ := element.get("id") or element.get(f"{XML}id"):
        marks.append(f"#{id_.lower()}")
    own = (name, *marks, *(name + mark for mark in marks))
    return next((each for each in own if each in chosen), None)
