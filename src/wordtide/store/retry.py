"""Reading a study while another process changes it.

Readers take no lock, so a writer may delete a file that a reader was about to open.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from wordtide.runtime.errors import StudyError

_ATTEMPTS = 5

T = TypeVar("T")


class StudyChangedError(StudyError):
    """A writer changed the study, and the state that was being read is gone."""


def retry_if_changed(read: Callable[[], T]) -> T:
    """Call `read`, and again if the study changed meanwhile. It must open the latest state."""
    for _ in range(_ATTEMPTS - 1):
        with suppress(StudyChangedError):
            return read()
    return read()
