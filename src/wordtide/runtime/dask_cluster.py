"""Tasks on a Dask cluster. Left to itself, Dask waits for ever for workers that never come."""

import contextvars
import hashlib
import os
import pickle  # only for the way to a worker, as Dask uses it. Nothing stored is pickled.
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, InvalidStateError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from wordtide.runtime import unfinished_files
from wordtide.runtime.errors import WordtideError, require
from wordtide.runtime.messages import Command, FileName, Message, Option
from wordtide.runtime.notes_and_progress import current, note

CONNECT_SECONDS = 10
REPLY_SECONDS = 60  # after which a silent scheduler counts as lost
WORKER_WAIT_SECONDS = 600
POLL_SECONDS = 1.0
_AGAIN = "The study is as it was after its last finished step, so run the same command again."
_INSTALL = "Install this very wordtide, with the same Python, on every worker, and restart them."

# The version's number does not tell apart two checkouts, which may tokenise or train differently.
_sources = (path.read_text("utf-8") for path in Path(__file__).parents[1].rglob("[!.]*.py"))
SOURCE_DIGEST = hashlib.sha256("".join(sorted(_sources)).encode()).hexdigest()


@dataclass(frozen=True)
class _PickledTask:
    """Unpickling it runs a task. So a worker without wordtide fails the task, and lives on."""

    marker: str
    task: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return _run, (SOURCE_DIGEST, self.marker, self.task)


def _run(source_digest: str, marker: str, task: bytes) -> Any:
    """On a worker. Each task checks, since a worker may join at any time."""
    from distributed import get_worker

    worker = f"The Dask worker at {get_worker().address}"
    if source_digest != SOURCE_DIGEST:
        raise WordtideError(f"{worker} has another version of wordtide.", advice=_INSTALL)
    if not os.access(marker, os.W_OK):
        raise WordtideError(
            Message(
                f"{worker} cannot see the study at ",
                FileName(Path(marker).parents[1]),
                ", or cannot write to it.",
            ),
            advice="Keep the study on a drive that every worker has at the same path. "
            "A copy will not do.",
        )
    return pickle.loads(task)()


class Cluster(Executor):
    """Every future ends: in a result, or in an error that says what became of the cluster."""

    def __init__(self, client: Any, address: str, marker: Path) -> None:
        self._client, self._address, self._marker = client, address, marker
        self._waiting: set[Future[Any]] = set()
        self._idle_since: float | None = None
        self._failure: WordtideError | None = None
        self.closing = threading.Event()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        task = _PickledTask(str(self._marker), pickle.dumps(partial(fn, *args, **kwargs)))
        result: Future[Any] = Future()
        self._waiting.add(result)
        if self._failure or self._client.status != "running":
            raise self._failure or self._lost()
        key = f"{getattr(fn, 'func', fn).__name__}-{uuid.uuid4().hex}"
        remote = self._client.get_executor().submit(pickle.loads, pickle.dumps(task), key=key)
        remote.add_done_callback(partial(self._finish, result))
        return result

    def threads(self) -> int:
        """How many tasks the workers can run at once, if need be after a limited wait for one."""
        start_worker = Command("dask worker", self._address)
        count = self._threads()
        while not count and not self.closing.wait(POLL_SECONDS):
            current().check()
            if self._idle_since is None:
                self._idle_since = time.monotonic()
                note("Waiting for a worker.", Message("Start one with: ", start_worker))
            if time.monotonic() - self._idle_since > WORKER_WAIT_SECONDS:
                raise WordtideError(
                    f"The Dask scheduler at {self._address} has had no worker, or none with memory "
                    f"to spare, for {WORKER_WAIT_SECONDS // 60} minutes.",
                    advice=Message("Start one with `", start_worker, f"`. {_AGAIN}"),
                )
            count = self._threads()
        self._idle_since = None
        return count

    def watch(self) -> None:
        """Until closing, poll the cluster, and fail every waiting task if it is lost."""
        try:
            while not self.closing.wait(POLL_SECONDS):
                self.threads()
        except WordtideError as error:
            self._failure = error
            for future in list(self._waiting):
                with suppress(InvalidStateError):
                    future.set_exception(error)

    def _threads(self) -> int:
        try:
            state = self._client.sync(
                self._client.scheduler.identity, callback_timeout=REPLY_SECONDS
            )
        except Exception as error:  # it depends on the moment at which the scheduler went
            raise self._lost() from error
        workers = state["workers"].values()
        return sum(worker["nthreads"] for worker in workers if worker["status"] != "paused")

    def _finish(self, result: Future[Any], remote: Future[Any]) -> None:
        self._waiting.discard(result)
        with suppress(InvalidStateError):  # the watch came first
            if remote.cancelled():
                result.set_exception(self._lost())
            elif error := remote.exception():
                result.set_exception(_explained(error))
            else:
                result.set_result(remote.result())

    def _lost(self) -> WordtideError:
        return WordtideError(
            f"The Dask scheduler at {self._address} has stopped answering, or was restarted.",
            advice=f"See that it is running. {_AGAIN}",
        )


def _explained(error: BaseException) -> BaseException:
    from distributed import KilledWorker

    if isinstance(error, KilledWorker):
        return WordtideError(
            "One task has ended each Dask worker that tried it, most likely for lack of memory.",
            advice=Message(
                "Give the workers a higher ",
                Command("--memory-limit"),
                " or fewer ",
                Command("--nthreads"),
                f". {_AGAIN}",
            ),
        )
    if isinstance(error, ImportError):
        return WordtideError(
            f"A Dask worker has no wordtide, or another version ({error}).", advice=_INSTALL
        )
    return error


@contextmanager
def connected(address: str, study: Path) -> Iterator[tuple[Cluster, int]]:
    """A cluster whose workers write to `study`, and how many tasks it runs at once."""
    client = _client(address)
    import dask

    # A new file, which no copy of the study has. The writer deletes it with unfinished work.
    marker = study / "corpus" / unfinished_files.new_name()
    cluster = Cluster(client, address, marker)
    with ExitStack() as stack:
        stack.callback(_close, cluster, client)
        # A shard's text is meant to travel with its task.
        stack.enter_context(
            dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
        )
        marker.parent.mkdir(exist_ok=True)
        marker.touch()
        count = cluster.threads()
        watch = partial(contextvars.copy_context().run, cluster.watch)
        threading.Thread(target=watch, daemon=True).start()
        yield cluster, count


def _client(address: str) -> Any:
    """On a thread, since Dask's timeout does not cover a port that is open but silent."""
    distributed = require("distributed", "cluster", Option("scheduler"))
    client: Future[Any] = Future()

    def connect() -> None:
        try:
            client.set_result(
                distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
            )
        except Exception as error:
            client.set_exception(error)

    threading.Thread(target=connect, daemon=True).start()
    try:
        return client.result(2 * CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise WordtideError(
            f"No Dask scheduler answers at {address}.",
            advice=Message(
                "Start one with `",
                Command("dask scheduler"),
                "`, and give the address that it prints.",
            ),
        ) from error


def _close(cluster: Cluster, client: Any) -> None:
    cluster.closing.set()
    with suppress(OSError):  # a timeout, if the scheduler is gone
        client.close(CONNECT_SECONDS)
