"""Work that changes a study: one job at a time, on a thread, so that it outlasts any page."""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from wordtide.runtime.errors import CancelledError, StudyError, WordtideError
from wordtide.runtime.notes_and_progress import Watch, log, watching
from wordtide.runtime.output_files import explaining_failure_to_write
from wordtide.web.building.uploads import inside


@dataclass
class Job:
    """A job is the form that was sent: the page's name, and its settings as an address has them."""

    kind: str
    settings: str
    state: Literal["running", "done", "failed", "cancelled", "interrupted"] = "running"
    watch: Watch = field(default_factory=Watch)
    error: WordtideError | None = None
    onward: str = ""  # the page to open when it is done

    @property
    def cancelled_too_late(self) -> bool:
        return self.state == "done" and self.watch.cancel.is_set()

    @property
    def outcome_page(self) -> str:
        """The overview tells whoever tried to cancel that the change was made."""
        return "./" if self.cancelled_too_late else self.onward or "./"


class Jobs:
    """A running job is also noted on disk, so that a server which is killed can take it up."""

    def __init__(self, study: Path, record: str) -> None:
        self._study, self._record = study, record
        self._lock = threading.Lock()
        self._closing = False
        self.last: Job | None = None
        with suppress(OSError, ValueError, TypeError, StudyError):
            kind, settings = json.loads(inside(study, record).read_bytes())
            self.last = Job(str(kind), str(settings), "interrupted")

    @property
    def running(self) -> bool:
        return bool(self.last and self.last.state == "running")

    def require_idle(self) -> None:
        if self.running:
            raise StudyError(
                "The study is being worked on.", advice="Wait for that to end, or cancel it."
            )

    def start(self, kind: str, settings: str, work: Callable[[], str]) -> None:
        """`work` returns the page to open next."""
        with self._lock:
            self.require_idle()
            record = inside(self._study, self._record)
            with explaining_failure_to_write(record):
                record.parent.mkdir(exist_ok=True)
                record.write_text(json.dumps([kind, settings]))
            self.last = Job(kind, settings)
            threading.Thread(target=self._run, args=[self.last, work, record]).start()

    def cancel(self) -> None:
        """Stop the job at its next safe point or, if it has stopped unfinished, dismiss it."""
        with self._lock:
            if self.last and self.last.state in ("running", "done"):
                self.last.watch.cancel.set()
            else:
                self.last = None
                inside(self._study, self._record).unlink(missing_ok=True)

    def close(self) -> None:
        self._closing = True
        if self.last:
            self.last.watch.cancel.set()

    def _run(self, job: Job, work: Callable[[], str], record: Path) -> None:
        try:
            with watching(job.watch):
                job.onward = work()
        except WordtideError as error:
            job.error = copy(error)
        except BaseException as error:  # a panic in Polars is no Exception
            log.exception("A job failed.")
            job.error = WordtideError(f"Something unforeseen went wrong: {error!r}.")
        if not (self._closing and job.error):
            with suppress(OSError):
                record.unlink()
        cancelled = isinstance(job.error, CancelledError)
        job.state = "cancelled" if cancelled else "failed" if job.error else "done"
