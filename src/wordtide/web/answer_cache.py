"""Where the explorer's questions are put to the study, and the answers are kept."""

import sys
import threading
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import polars as pl

from wordtide import Study, charts
from wordtide.questions.answers import Answer, attempt
from wordtide.questions.question import Figure, Question
from wordtide.runtime.errors import CannotDrawError
from wordtide.runtime.notes_and_progress import Watch, watching
from wordtide.store import label_files
from wordtide.web import limits

Key = tuple[int, str]
_KEPT_BYTES, _LEAST_BYTES = 400_000_000, 200_000


@dataclass(frozen=True, eq=False)
class Drawing:
    """The answer to a figure, ready for a page."""

    chart: charts.Chart
    spec: dict[str, Any]
    table: pl.DataFrame


@dataclass(frozen=True, eq=False)
class _Kept:
    answer: Answer
    size: int  # in bytes
    labels: str | None  # their version, if the answer was made from any


class AnswerCache:
    """Answers are kept until the study changes on disk, or until newer ones need the room.

    One that looked at the labels is kept until they change, too. A new label costs no other.
    """

    def __init__(self, study: Study, encoder: str | None) -> None:
        self.study, self._encoder = study, encoder
        self._kept: OrderedDict[Key, _Kept] = OrderedDict()
        self._coming: dict[Key, Future[_Kept]] = {}
        self._closed = threading.Event()
        self._bytes = 0
        self._keeping = threading.Lock()
        # One computation at a time: each uses every core, and twenty readers who ask the same
        # then wait for one answer. The encoder's have a queue of their own, being so much slower.
        self._queues = {False: ThreadPoolExecutor(1), True: ThreadPoolExecutor(1)}

    def ask(self, question: Question, patience: float | None = None) -> Answer:
        """A table, a text or a `Drawing`. After `patience` seconds, raises TimeoutError.

        The work then goes on, for whoever asks again.
        """
        limits.check(question)
        compute = partial(self._compute, self.completed(question))
        return self.once(repr(question), compute, patience, question.is_slow)

    def completed(self, question: Question) -> Question:
        """With the encoder that the explorer was started with, which no address can name."""
        if question.is_slow and "encoder" in question.parameters():
            return question.related(type(question), encoder=self._encoder)
        return question

    def once(
        self, name: str, compute: Callable[[], Answer], patience: float | None, slow: bool = False
    ) -> Answer:
        """What `compute` gives, which is known by `name` until the study changes."""
        manifest = tuple(path.read_bytes() for path in self.study.path.glob("wordtide.json"))
        key = (hash(manifest), name)
        found = self._find(key, compute, patience, slow)
        if found.labels is None or found.labels == label_files.version(self.study.path):
            return found.answer
        with self._keeping:
            if self._kept.get(key) is found:
                self._bytes -= self._kept.pop(key).size
        return self._find(key, compute, patience, slow).answer

    def _find(
        self, key: Key, compute: Callable[[], Answer], patience: float | None, slow: bool
    ) -> _Kept:
        with self._keeping:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key]
            if key not in self._coming:
                self._coming[key] = self._queues[slow].submit(self._answer, key, compute, slow)
            coming = self._coming[key]
        coming.exception(patience)
        with self._keeping:
            if self._coming.get(key) is coming:
                del self._coming[key]
        return coming.result()

    def in_turn(self, work: Callable[..., Any], *arguments: Any, **options: Any) -> Answer:
        """Do something that is not worth keeping, when no question is being computed."""
        return self._queues[False].submit(attempt, work, *arguments, **options).result()

    def forget(self) -> None:
        with self._keeping:
            self._kept.clear()
            self._bytes = 0

    def close(self) -> None:
        self._closed.set()
        for queue in self._queues.values():
            queue.shutdown(wait=False, cancel_futures=True)

    def _answer(self, key: Key, compute: Callable[[], Answer], slow: bool) -> _Kept:
        with watching(Watch(cancel=self._closed)), label_files.noting_version() as versions:
            answer = compute()
        kept = _Kept(answer, max(_size(answer.value), _LEAST_BYTES), next(iter(versions), None))
        # The encoder may only have lacked the network, and a figure the process that draws it.
        may_pass = answer.error and (slow or isinstance(answer.error, CannotDrawError))
        if not may_pass:
            self._keep(key, kept)
        return kept

    def _compute(self, question: Question) -> Answer:
        if not isinstance(question, Figure):
            return attempt(question.put_to, self.study)
        answer = attempt(question.drawn_from, self.study)
        if answer.error:
            return answer
        chart = answer.value
        return replace(answer, value=Drawing(chart, chart.to_dict(), chart.table))

    def _keep(self, key: Key, kept: _Kept) -> None:
        with self._keeping:
            self._kept[key] = kept
            self._coming.pop(key, None)
            self._bytes += kept.size
            while self._bytes > _KEPT_BYTES:
                self._bytes -= self._kept.popitem(last=False)[1].size


def _size(value: object) -> int:
    """Roughly the bytes that a value holds. A figure has its rows as Python objects too."""
    if isinstance(value, Drawing):
        return 20 * _size(value.table)
    if isinstance(value, tuple):
        return sum(map(_size, value))
    return int(value.estimated_size()) if isinstance(value, pl.DataFrame) else sys.getsizeof(value)
