"""Results that are kept in memory because the next question is likely to need them too.

They hold on to a study's mapped files, and Windows will not move or delete a folder that has any.
"""

import gc
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
_clearers: list[Callable[[], None]] = []


def keeps_recent(most: int) -> Callable[[Function], Function]:
    """`lru_cache`, for a function whose arguments or results refer to a study."""

    def decorate(function: Function) -> Function:
        cached = lru_cache(maxsize=most)(function)
        _clearers.append(cached.cache_clear)
        return cast(Function, cached)

    return decorate


def forget_recent() -> None:
    """Let go of the files of every study that nothing else refers to."""
    for clear in _clearers:
        clear()
    gc.collect()  # A corpus and its models refer to each other.
