"""The error types, and the pieces that their messages share."""

import difflib
import importlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Literal

from wordtide.runtime.messages import WINDOWS, Message, Text, did_you_mean
from wordtide.runtime.wording import listing

_LONGEST_PATH = 247  # of a folder on Windows, unless its long paths are switched on

About = Literal[
    "texts",
    "reading",
    "columns",
    "slices",
    "size",
    "models",
    "unit",
    "balance",
    "concepts",
    "extra",
]


class WordtideError(Exception):
    """Something that the user can put right. The message gives the cause and the next step.

    The `cause` is shown everywhere. The `advice` is a next step, which a page shows only if it has
    a control for all that it mentions. Otherwise it links to what the error is `about`.
    """

    def __init__(
        self, cause: Text = "", *, advice: Text = "", about: About | None = None, extra: str = ""
    ) -> None:
        self.cause = Message(cause if isinstance(cause, Text) else str(cause))
        self.advice, self.about = Message(advice), about
        self.extra = extra  # the one to install, if that is what the error is about
        super().__init__(str(self.message))

    @property
    def message(self) -> Message:
        """The cause, and on a new line the advice."""
        return Message(self.cause, "\n", self.advice) if self.advice else self.cause


class NotFoundError(WordtideError, LookupError):
    """A word, slice, column, document or file is not there."""


class StudyError(WordtideError):
    """A study cannot be opened or written: it is no study, damaged, too new or in use."""


class CannotDrawError(WordtideError):
    """The engine that draws figures cannot start in this process."""


class CancelledError(WordtideError):
    """The user stopped the work."""


def most_alike(name: str, known: Iterable[str]) -> list[str]:
    by_lower = {str(candidate).lower(): candidate for candidate in known}
    matches = difflib.get_close_matches(name.lower(), by_lower, n=3, cutoff=0.7)
    return [by_lower[match] for match in matches]


def closest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known names most like `name`, or nothing."""
    return str(did_you_mean(name, most_alike(name, known)))


def choice(option: Text, value: str, allowed: Sequence[str]) -> str:
    """`value`, if it is one of those allowed."""
    if value not in allowed:
        hint = closest(str(value), allowed)
        cause = Message(option, f' cannot be "{value}".{hint}')
        raise NotFoundError(cause, advice=f"Give {listing(allowed, 'or')}.")
    return value


def reason(error: OSError) -> str:
    """Why the system refused a file, as a sentence. Windows calls a long path absent."""
    names = [name for name in (error.filename, error.filename2) if isinstance(name, str | Path)]
    length = max((len(str(Path(name).absolute())) for name in names), default=0)
    if WINDOWS and length > _LONGEST_PATH and isinstance(error, FileNotFoundError):
        return (
            f"Its path of {length} characters may be too long for Windows: "
            "use shorter names, or a folder nearer the top of the drive."
        )
    return f"{error.strerror or error}."


def require(module: str, extra: str, purpose: Text) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise WordtideError(
            Message(purpose, f' needs the "{extra}" extra, which is not installed.'),
            advice=f'In the folder that you installed wordtide from, run: pip install ".[{extra}]"',
            about="extra",
            extra=extra,
        ) from error
