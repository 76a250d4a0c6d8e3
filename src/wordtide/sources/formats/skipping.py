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

_WORD = re.compile(r"[^\W\d_]\S*")


class Kept(NamedTuple):
    text: str
    left_out: Counter[str]
    """The number of words in each part that was left out."""


def text_of(root: Any, style: Style, skip: str | None, usual: Usual | None = None) -> Kept:
    """The text below an element, less the parts that `skip` names or else the `usual` ones.

    A text that has nothing but usual parts keeps them.
    """
    names = set(parts.asked(skip))
    kept = _without(root, style, names, usual if parts.DEFAULT in names else None)
    if kept.left_out and not kept.text:
        return _without(root, style, names, None)
    return kept


def _without(root: Any, style: Style, names: set[str], usual: Usual | None) -> Kept:
    left_out: Counter[str] = Counter()
    chosen = names - {parts.DEFAULT}

    def replacement(element: Any, name: str) -> str | None:
        part = _chosen_name(element, name, chosen) if chosen else None
        if part is None and usual:
            part = usual(element, name)
        if part is None:
            return style.replacement(element, name)
        left_out[part] += len(_WORD.findall(markup.text_of(element, style)))
        return markup.in_place_of(name)

    return Kept(markup.text_of(root, replace(style, replacement=replacement)), left_out)


def _chosen_name(element: Any, name: str, chosen: set[str]) -> str | None:
    """The first of an element's names that the user gave."""
    kinds = f"{element.get('type', '')} {element.get('class', '')}".lower().split()
    marks = [f".{kind}" for kind in kinds]
    if id_ := element.get("id") or element.get(f"{XML}id"):
        marks.append(f"#{id_.lower()}")
    own = (name, *marks, *(name + mark for mark in marks))
    return next((each for each in own if each in chosen), None)
