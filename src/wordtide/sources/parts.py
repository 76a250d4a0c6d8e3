"""The parts of a marked-up text that may be left out: how they are named, and what they are called.

A name is that of an element (`stage`), perhaps with its type or class (`div.dedication`,
`.sidebar`) or its id (`#comments`); or that of a part which a reader recognises (`menus`).
DEFAULT stands for all that each format usually loses.
"""

import re
from collections.abc import Iterable, Mapping

from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.wording import counted

DEFAULT, NONE = "default", "none"
_NAME = re.compile(r"(?:[^\W\d][\w-]*)?(?:[.#][\w-]+)?")
_CALLED = {
    "front": "front matter",
    "back": "back matter",
    "castlist": "cast lists",
    "speaker": "speakers’ labels",
    "stage": "stage directions",
    "head": "headings",
    "trailer": "closing formulas",
    "menus": "menus and lists of links",
    "margins": "sites’ headers, footers and sidebars",
    "comments": "readers’ comments",
    "bylines": "articles’ date lines and footers",
    "pagenum": "page numbers",
    "notices": "apps’ notices",
    "imprint": "publishers’ pages",
}


def checked(given: str | Iterable[str]) -> str:
    """The names that a user gave, in lower case and with commas between them. Nothing is NONE."""
    typed = given if isinstance(given, str) else ",".join(given)
    names = [name.strip("<>") for name in re.findall(r"[^\s,]+", typed.lower())]
    for name in names:
        if not name or not _NAME.fullmatch(name):
            raise WordtideError(
                Message(Option("skip"), f' takes the names of elements, and "{name}" is none.'),
                advice="Give names such as stage, div.dedication, .sidebar or #comments.",
            )
    return ",".join(dict.fromkeys(names)) or NONE


def asked(skip: str | None) -> list[str]:
    """The names in a checked option, which is DEFAULT if it was not given."""
    return [name for name in (skip or DEFAULT).split(",") if name != NONE]


def has_default(skip: str | None) -> bool:
    """Whether a checked option asks for what is usually left out."""
    return DEFAULT in asked(skip)


def called(name: str) -> str:
    """A part as a reader would speak of it."""
    if name in _CALLED:
        return _CALLED[name]
    return f"elements marked {name}" if name[0] in ".#" else f"<{name}> elements"


def with_sizes(words: Mapping[str, int]) -> str:
    """Parts with the number of their words, the largest first."""
    largest_first = sorted(words, key=lambda name: (-words[name], name))
    return ", ".join(f"{called(name)} ({counted(words[name], 'word')})" for name in largest_first)
