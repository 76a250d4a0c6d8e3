"""Regular expressions that a user types, matched within a time limit.

Python's `re` cannot be stopped, and holds the interpreter's lock while it works. The `regex`
package takes the same patterns, lets other threads run, and watches the clock itself, so the limit
needs no signal and holds on any thread and any system.
"""

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager

import regex

from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option, Text

SECONDS = 5.0
"""How long a pattern may take over one text, plus a second for each million characters."""
_MOST_REPEATS = 1_000_000


class UserPattern:
    """The value of an option, compiled. `advice` is given if it is not a regular expression."""

    def __init__(self, option: str, typed: str, advice: Text, multiline: bool = False) -> None:
        self._mention = Message(Option(option), f' "{typed}"')
        if _repeats(typed) > _MOST_REPEATS:
            raise self.error("repeats its parts too often.", "Use + in place of a large number.")
        try:
            self._compiled = regex.compile(typed, regex.MULTILINE if multiline else 0)
        except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
            raise self.error(f"is not a regular expression: {error}.", advice) from error
        numbers = self._compiled.groupindex
        self.group_names: list[str] = sorted(numbers, key=numbers.__getitem__)

    def search(self, text: str, start: int = 0) -> regex.Match[str] | None:
        """The first match from `start` on."""
        with self._time_limit(text) as seconds:
            return self._compiled.search(text, pos=start, concurrent=True, timeout=seconds)

    def matches(self, text: str, most: int) -> list[regex.Match[str]]:
        """The matches in order, up to `most` of them."""
        with self._time_limit(text) as seconds:
            found = self._compiled.finditer(text, concurrent=True, timeout=seconds)
            return list(itertools.islice(found, most))

    def error(self, fault: str, advice: Text) -> WordtideError:
        """An error that names the option and the pattern, and then its fault."""
        return WordtideError(Message(self._mention, " ", fault), advice=advice)

    @contextmanager
    def _time_limit(self, text: str) -> Iterator[float]:
        seconds = SECONDS + len(text) / 1_000_000
        try:
            yield seconds
        except (TimeoutError, MemoryError) as error:
            is_slow = isinstance(error, TimeoutError)
            need = f"more than {seconds:.0f} seconds" if is_slow else "too much memory"
            raise self.error(
                f"was stopped: it needs {need} for one text.",
                "A repeat within a repeat, such as (\\w+ ?)+, can take for ever. "
                "Write it as one, such as [\\w ]+.",
            ) from error


def _repeats(typed: str) -> int:
    """At most how many copies of one part the engine writes out, which it does with no time limit.

    The counts of repeated groups are multiplied, since the groups may be nested.
    """
    of_groups = [int(count or 1) + 1 for count in regex.findall(r"\)(?:\+|\{(\d{1,12}))", typed)]
    of_others = [int(count) for count in regex.findall(r"(?<!\))\{(\d{1,12})", typed)]
    return math.prod(of_groups) * max([1, *of_others])
