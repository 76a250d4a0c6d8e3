"""What a note or an error says, kept as parts so that each front end can word it.

The core never writes a flag, a command or a full path into a sentence. It mentions the option, the
command or the file, and `str` words those for a terminal and for Python. The pages have a wording
of their own, with the names of their controls.
"""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath

from wordtide.runtime.wording import listing

WINDOWS = os.name == "nt"
_FLAGS = {"start": "from", "end": "to", "toward": "with"}  # Python keeps "from" and "with"


def flag(name: str) -> str:
    """An argument of the Python API as the commands spell it."""
    return "--" + _FLAGS.get(name, name).replace("_", "-")


def as_typed(*arguments: str) -> str:
    """Arguments as the user would type them in this system's shell."""
    import shlex

    return " ".join(map(_for_windows if WINDOWS else shlex.quote, arguments))


def _for_windows(argument: str) -> str:
    """In quotes unless it is plain: cmd and PowerShell act on | & < > ( ) ; and more."""
    if re.fullmatch(r"[\w.:/\\=+-]+", argument):
        return argument
    escaped = re.sub(r'(\\*)("|\Z)', lambda m: 2 * m[1] + 2 * m[2], argument)
    return f'"{escaped}"'


@dataclass(frozen=True)
class Option:
    """An option, by its name in Python, perhaps with a value. False switches it off."""

    name: str
    value: object = None

    def __str__(self) -> str:
        if self.value is False:
            return flag(f"no_{self.name}")
        if self.value is None or self.value is True:
            return flag(self.name)
        return f"{flag(self.name)} {as_typed(str(self.value))}"


@dataclass(frozen=True)
class StudyName:
    """The study, by the path that the user gave."""

    path: str

    def __str__(self) -> str:
        return as_typed(self.path)


@dataclass(frozen=True)
class FileName:
    """One of the user's files or folders. A page shows only the last part of its path."""

    path: str | os.PathLike[str]

    def __str__(self) -> str:
        return os.fspath(self.path)


def file_name_or(source: object, otherwise: str) -> FileName | str:
    """What a message calls something that may be given as a file, or as a value in Python."""
    return FileName(source) if isinstance(source, str | os.PathLike) else otherwise


@dataclass(frozen=True, init=False)
class Command:
    """A line to type in a terminal. It belongs in advice, which a page then leaves out."""

    parts: tuple["str | Mention", ...]

    def __init__(self, *parts: "str | Mention") -> None:
        object.__setattr__(self, "parts", parts)

    def __str__(self) -> str:
        return " ".join(map(str, self.parts))


@dataclass(frozen=True)
class Suggestion:
    """A sentence that offers words in the place of one that was `typed`.

    A page links to each. A figure's caption leaves it out, since only the author can answer it.
    """

    typed: str
    words: tuple[str, ...]

    def __str__(self) -> str:
        return f" Did you mean {listing(self.words, 'or')}?"


Mention = Option | StudyName | FileName | Command | Suggestion


@dataclass(frozen=True, init=False)
class Message:
    """Text and mentions, end to end: `Message("Give ", Option("by"), ".")`."""

    parts: tuple[str | Mention, ...]

    def __init__(self, *pieces: "Text") -> None:
        parts: list[str | Mention] = []
        for piece in pieces:
            parts += piece.parts if isinstance(piece, Message) else [piece]
        object.__setattr__(self, "parts", tuple(part for part in parts if part != ""))

    def __bool__(self) -> bool:
        return bool(self.parts)

    def __str__(self) -> str:
        return self.worded(str)

    @property
    def mentions(self) -> list[Mention]:
        return [part for part in self.parts if not isinstance(part, str)]

    def worded(self, wording: Callable[[Mention], str]) -> str:
        """The text, with each mention as `wording` puts it."""
        return "".join(part if isinstance(part, str) else wording(part) for part in self.parts)


Text = str | Mention | Message


def joined(separator: str, texts: list[Text]) -> Message:
    """Like `str.join`, for texts that may hold mentions."""
    pieces = [piece for text in texts for piece in (separator, text)]
    return Message(*pieces[1:])


def did_you_mean(typed: str, words: list[str]) -> Message:
    """A sentence that offers the words, or nothing if there are none."""
    return Message(Suggestion(typed, tuple(words)) if words else "")


def in_plain_words(mention: Mention) -> str:
    """For readers who have no terminal, and who need not know where the files are kept."""
    match mention:
        case Option(name, value):
            words = f"“{_FLAGS.get(name, name).replace('_', ' ')}”"
            return words if value in (None, True, False) else f"{words} {value}"
        case StudyName():
            return "this study"
        case FileName(path):
            return PurePath(path).name
        case Command():
            return "the command line"
        case Suggestion():
            return str(mention)
