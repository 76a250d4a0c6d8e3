"""What wordtide says beside its results, and how work in progress is followed and stopped."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Literal

from wordtide.runtime.errors import CancelledError
from wordtide.runtime.messages import Message, Text, joined
from wordtide.runtime.wording import counted

# A finding says what a result amounts to, and is shown before other notes. A page puts the order of
# passages in a place of its own. The cost of slow work is shown at once, before the work is done.
NoteKind = Literal["finding", "order of passages", "cost"]
_SHOWN = 2  # notes beside a result, unless the reader asks for all

log = logging.getLogger("wordtide")
_drawing = threading.Lock()


@dataclass(frozen=True)
class Note:
    """What is said beside a result. Its `text` and `advice` are shown as an error's are."""

    text: Message
    warning: bool = False
    advice: Message = field(default_factory=Message)
    kind: NoteKind | None = None

    @property
    def message(self) -> Message:
        return joined(" ", [part for part in (self.text, self.advice) if part])

    def __str__(self) -> str:
        return str(self.message)


def foremost(notes: Sequence[Note]) -> tuple[list[Note], list[Note]]:
    """The few notes to show, and the rest. Warnings come first, and then findings."""
    ranked = sorted(dict.fromkeys(notes), key=lambda x: (not x.warning, x.kind != "finding"))
    return ranked[:_SHOWN], ranked[_SHOWN:]


def more_notes(rest: Sequence[Note]) -> str:
    """What stands in for the notes that are not shown, such as "1 more warning and 2 notes"."""
    warnings = sum(note.warning for note in rest)
    if not warnings:
        return counted(len(rest), "more note")
    others = f" and {counted(len(rest) - warnings, 'note')}" if len(rest) > warnings else ""
    return counted(warnings, "more warning") + others


@dataclass
class Step:
    """A stage of the work, and how far it has come."""

    label: str
    total: float | None = None
    done: float = 0


@dataclass(frozen=True)
class Watch:
    """Work as a front end sees it, from any thread. Setting `cancel` stops it at a safe point."""

    notes: list[Note] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    cancel: threading.Event = field(default_factory=threading.Event)

    def check(self) -> None:
        if self.cancel.is_set():
            raise CancelledError("Cancelled. The study is as it was after its last finished step.")


_watch: ContextVar[Watch | None] = ContextVar("watch", default=None)
_overheard: ContextVar[tuple[Watch | None, list[Note]] | None] = ContextVar("heard", default=None)


def current() -> Watch:
    """This thread's watch, or one that nobody follows."""
    return _watch.get() or Watch()


@contextmanager
def watching(watch: Watch | None = None) -> Iterator[Watch]:
    """Give this thread's notes to a watch, and not to the log.

    By default it is a new one, which shares its steps and its cancelling with the current one.
    """
    watch = watch or replace(current(), notes=[])
    token = _watch.set(watch)
    try:
        yield watch
    finally:
        _watch.reset(token)


@contextmanager
def concerning(subject: str) -> Iterator[None]:
    """Notes made within name their subject, since other subjects will have like ones."""
    with watching() as part:
        yield
    for said in part.notes:
        _say(replace(said, text=Message(f"{subject}: ", said.text)))


@contextmanager
def overhearing() -> Iterator[None]:
    """Notes go where they would have, and `warnings_so_far` gives the warnings among them."""
    token = _overheard.set((_watch.get(), []))
    try:
        yield
    finally:
        _overheard.reset(token)


def warnings_so_far() -> list[Note]:
    overheard = _overheard.get()
    return list(dict.fromkeys(overheard[1])) if overheard else []


def note(text: Text, advice: Text = "", kind: NoteKind | None = None) -> None:
    """Say how a result was made."""
    _say(Note(Message(text), False, Message(advice), kind))


def warn(text: Text, advice: Text = "") -> None:
    """Say that something was left out, or may mislead."""
    _say(Note(Message(text), True, Message(advice)))


def _say(said: Note) -> None:
    overheard = _overheard.get()
    if said.warning and overheard and overheard[0] is _watch.get():  # and no inner watch hides it
        overheard[1].append(said)
    if watch := _watch.get():
        if not (said.warning and said in watch.notes):
            watch.notes.append(said)
    else:
        log.log(logging.WARNING if said.warning else logging.INFO, "%s", said, extra={"note": said})


@contextmanager
def progress(label: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Begin a step, with a bar in a terminal. Yields the function that advances it."""
    watch, step = current(), Step(label, total)
    watch.check()
    watch.steps.append(step)
    with _bar(step) as draw:

        def advance(amount: float) -> None:
            watch.check()
            step.done += amount
            draw()

        yield advance


@contextmanager
def _bar(step: Step) -> Iterator[Callable[[], None]]:
    # A program may have put something there that can only be written to, or nothing.
    if not (hasattr(sys.stderr, "isatty") and sys.stderr.isatty()):
        yield lambda: None
        return
    from rich import console, markup
    from rich import progress as bars

    screen = console.Console(stderr=True)
    if not _drawing.acquire(blocking=False):
        yield lambda: None
        return
    clock = bars.TimeRemainingColumn() if step.total else bars.TimeElapsedColumn()
    columns = (bars.TextColumn("{task.description}"), bars.BarColumn(), bars.TaskProgressColumn())
    try:
        with bars.Progress(*columns, clock, console=screen, transient=True) as display:
            task = display.add_task(markup.escape(step.label), total=step.total)
            yield lambda: display.update(task, completed=step.done)
    finally:
        _drawing.release()
