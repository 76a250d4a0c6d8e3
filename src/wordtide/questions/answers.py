"""A result together with what the study said while making it, or with the reason there is none."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import Any

from wordtide.runtime.errors import StudyError, WordtideError
from wordtide.runtime.notes_and_progress import Note, watching


@dataclass(frozen=True, eq=False)
class Answer:
    value: Any = None
    notes: tuple[Note, ...] = ()
    error: WordtideError | None = None

    def required(self) -> Any:
        """The value, where there is no going on without it."""
        if self.error:  # a fresh one, since an answer may be kept and shared between threads
            raise copy(self.error)
        return self.value


def attempt(ask: Callable[..., Any], *arguments: Any, **options: Any) -> Answer:
    """Call a method of the study. Only a damaged study raises."""
    with watching() as watch:
        try:
            return Answer(ask(*arguments, **options), tuple(dict.fromkeys(watch.notes)))
        except StudyError:
            raise
        except WordtideError as error:
            return Answer(error=copy(error))  # without the frames and their arrays
