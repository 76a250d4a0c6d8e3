"""Where the explorer's questions are put to the study, and the answers are kept."""

import sys
import tempfile
import threading
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from wordtide import Study, WordtideError, charts
from wordtide.runtime.feedback import Watch, watching
from wordtide.web import limits
from wordtide.web.answers import Answer, attempt
from wordtide.web.questions import Question

MOST_PASSAGES = 100_000
Key = tuple[int, str]
_KEPT_BYTES, _LEAST_BYTES = 400_000_000, 200_000


@dataclass(frozen=True, eq=False)
class Figure:
    chart: charts.Chart
    spec: dict[str, Any]
    table: pl.DataFrame


class Desk:
    """Answers are kept until the study changes on disk, or until newer ones need the room."""

    def __init__(self, study: Study, encoder: str | None) -> None:
        self.study, self.encoder = study, encoder
        self._kept: OrderedDict[Key, tuple[Answer, int]] = OrderedDict()
        self._coming: dict[Key, Future[Answer]] = {}
        self._closed = threading.Event()
        self._bytes = 0
        self._keeping = threading.Lock()
        # One computation at a time: each uses every core, and twenty readers who ask the same
        # then wait for one answer. The encoder's have a queue of their own, being so much slower.
        self._queues = {False: ThreadPoolExecutor(1), True: ThreadPoolExecutor(1)}

    def ask(self, question: Question, patience: float | None = None) -> Answer:
        """A table, a text or a `Figure`. After `patience` seconds, raises TimeoutError.

        The work then goes on, for whoever asks again.
        """
        limits.check(question.route, question.query)
        compute = partial(self._compute, question)
        return self.once(question.address(), compute, patience, question.needs_encoder)

    def once(
        self, name: str, compute: Callable[[], Answer], patience: float | None, slow: bool = False
    ) -> Answer:
        """What `compute` gives, which is known by `name` until the study changes."""
        manifest = tuple(path.read_bytes() for path in self.study.path.glob("wordtide.json"))
        key = (hash(manifest), name)
        with self._keeping:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key][0]
            if key not in self._coming:
                self._coming[key] = self._queues[slow].submit(self._answer, key, compute, slow)
            coming = self._coming[key]
        coming.exception(patience)
        with self._keeping:
            self._coming.pop(key, None)
        return coming.result()

    def toml(self, question: Question, freeze: bool) -> Answer:
        """The concepts of a `concepts` question, as a file to edit or of exact words."""
        return self.in_turn(self.study.concepts_toml, freeze=freeze, **question.arguments()[1])

    def bundle(self, question: Question) -> Answer:
        """The bytes of the zip file."""
        limits.check(question.route, question.query)
        if question.needs_encoder:
            raise WordtideError("The contextual method is too slow here. Use the bundle command.")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "bundle.zip")
            answer = self.in_turn(self.study.bundle, path, **question.arguments()[1])
            return answer if answer.error else replace(answer, value=path.read_bytes())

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

    def _answer(self, key: Key, compute: Callable[[], Answer], slow: bool) -> Answer:
        with watching(Watch(cancel=self._closed)):
            answer = compute()
        if not (answer.error and slow):  # the encoder may only have lacked the network
            self._keep(key, answer)
        return answer

    def _compute(self, question: Question) -> Answer:
        positional, options = question.arguments()
        group, _, name = question.route.rpartition("/")
        if name == "passages" and not 0 < options.setdefault("top", 100) <= MOST_PASSAGES:
            raise WordtideError(
                f'"top" is {options["top"]}. Give 1 to {MOST_PASSAGES:,}.\n'
                "The passages command can write them all."
            )
        if question.route == "plot/drift" and question.needs_encoder:
            raise WordtideError("The contextual method scores too few words to plot. Try drift.")
        method = getattr(self.study.plot if group else self.study, name)
        if name in ("senses", "drift") and question.needs_encoder:
            method = partial(method, encoder=self.encoder)
        answer = attempt(method, *positional, **options)
        if not group or answer.error:
            return answer
        chart = answer.value
        figure = Figure(chart, chart.to_dict(validate=False), self.study.plot.table(chart))
        return replace(answer, value=figure)

    def _keep(self, key: Key, answer: Answer) -> None:
        size = max(_weight(answer.value), _LEAST_BYTES)
        with self._keeping:
            self._kept[key] = answer, size
            self._coming.pop(key, None)
            self._bytes += size
            while self._bytes > _KEPT_BYTES:
                self._bytes -= self._kept.popitem(last=False)[1][1]


def _weight(value: object) -> int:
    """Roughly the bytes that a value holds. A figure has its rows as Python objects too."""
    if isinstance(value, Figure):
        return 20 * _weight(value.table)
    if isinstance(value, tuple):
        return sum(map(_weight, value))
    return int(value.estimated_size()) if isinstance(value, pl.DataFrame) else sys.getsizeof(value)
