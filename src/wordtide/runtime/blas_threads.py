"""The same numbers on any number of cores.

BLAS rounds differently for each count of its threads, so it gets one while wordtide works, and
`threads.workers` fills the cores instead. The count belongs to the whole process, so the last
caller to leave gives the user's own setting back.
"""

import inspect
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

import numpy  # noqa: F401 (its BLAS must be loaded to be found)
from threadpoolctl import ThreadpoolController

C = TypeVar("C", bound=type)

_libraries = cache(ThreadpoolController)
_lock = threading.Lock()
_limit = ExitStack()  # holds the limit while there are callers
_callers = 0


@contextmanager
def one_thread() -> Iterator[None]:
    global _callers
    with _lock:
        if not _callers:
            _limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                _limit.close()


def repeatable(owner: C) -> C:
    """Hold BLAS to one thread in each public method of a class."""
    for name, method in list(vars(owner).items()):
        if inspect.isfunction(method) and not name.startswith("_"):
            setattr(owner, name, one_thread()(method))
    return owner
