"""Running tasks side by side: on this machine's threads, or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import current

T = TypeVar("T")
R = TypeVar("R")


def cores() -> int:
    """How many cores this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class Workers:
    """Threads or a cluster, and how many tasks they run at once."""

    executor: Executor
    count: int
    local: bool  # whether tasks share this process's memory

    def map(self, task: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Results in order. Only a few items are taken ahead, so a stream stays a stream."""
        running: deque[Future[R]] = deque()
        for item in items:
            current().check()
            running.append(self.executor.submit(task, item))
            if len(running) > self.count:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


@contextmanager
def workers(
    jobs: int | None = None, scheduler: str | None = None, study: Path | None = None
) -> Iterator[Workers]:
    """Threads are enough locally: Polars, NumPy and the kernels all release the GIL.

    With a `scheduler`, give the `study` that its workers will write to.
    """
    if jobs is not None and jobs < 1:
        raise WordtideError(
            Message(Option("jobs"), f" is {jobs}."),
            advice="Give 1 or more, or leave it out to use every core.",
        )
    if scheduler is None:
        threads = ThreadPoolExecutor(jobs or cores())
        try:
            yield Workers(threads, jobs or cores(), local=True)
        finally:
            threads.shutdown(cancel_futures=True)
        return
    from wordtide.runtime.dask_cluster import connected

    assert study
    with connected(scheduler, study) as (cluster, count):
        yield Workers(cluster, jobs or count, local=False)
