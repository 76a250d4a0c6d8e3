"""Writing one of the user's files, so that a failure leaves the earlier file as it was."""

import errno
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from wordtide.runtime import disk, unfinished_files
from wordtide.runtime.errors import WordtideError, reason
from wordtide.runtime.messages import WINDOWS, Command, FileName, Message, Option


@contextmanager
def writing_to(path: str | os.PathLike[str], concepts: bool = False) -> Iterator[Path]:
    """Yield a path to write to, which becomes the user's file only if the writing succeeds.

    It has the same name, in another folder. Only `concepts` may replace a TOML file.
    """
    file, name = Path(path).expanduser(), FileName(path)
    if file.suffix.lower() == ".toml" and file.exists() and not concepts:
        refresh = Command("concepts", Option("concepts"), name, "-o", name)
        raise WordtideError(
            Message(name, " exists and may hold your corrections, so it was left as it is."),
            advice=Message("Give another name; or, to refresh its words: ", refresh),
        )
    with explaining_failure_to_write(path), _written_aside(file) as draft:
        yield draft


@contextmanager
def explaining_failure_to_write(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn the system's refusal to write a file or folder into an error that gives a remedy."""
    try:
        yield
    except OSError as error:
        is_file = os.path.isfile(Path(path).expanduser())  # noqa: PTH113 (this one never raises)
        # Polars gives no number when it fails to write to a file that is already open.
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, None):
            advice = "Free some space, or choose a folder on another drive."
        elif WINDOWS and isinstance(error, PermissionError) and is_file:
            advice = "If it is open in another program, such as Excel, close it there."
        else:
            advice = "Choose a folder that exists and is writable."
        cause = Message("Cannot write ", FileName(path), f": {reason(error)}")
        raise WordtideError(cause, advice=advice) from error


@contextmanager
def _written_aside(file: Path) -> Iterator[Path]:
    """Yield a path with the name of `file` in a temporary folder, and then put it in its place.

    A link is followed, and an existing file keeps its permissions.
    """
    if _is_stream(file):
        with _copied_into(file) as draft:
            yield draft
        return
    target = file.resolve()
    if not target.parent.is_dir():  # there is nothing to protect, and opening it will say so
        yield file
        return
    if target.exists():
        # A rename would replace even a read-only file, so first see that it may be written.
        disk.retry_while_busy(lambda: os.close(os.open(target, os.O_WRONLY)), seconds=1)
        if not os.access(target.parent, os.W_OK):
            with _copied_into(file) as draft:
                yield draft
            return
    unfinished_files.delete_abandoned(target.parent)
    folder = target.with_name(unfinished_files.new_name())
    with ExitStack() as cleanup:
        # Nobody else may read the draft. On Windows, that mode would pass to the finished file.
        folder.mkdir(mode=0o777 if WINDOWS else 0o700)
        cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        draft = folder / file.name
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())  # a network drive may report only now that it is full
        _copy_permissions(target, draft)
        disk.retry_while_busy(lambda: draft.replace(target))


def _is_stream(file: Path) -> bool:
    """Whether it is a pipe, a device, or a name such as /dev/stdout for a file that is open."""
    try:
        if not stat.S_ISREG(file.stat().st_mode):
            return True
    except FileNotFoundError:
        return False
    open_files = Path("/dev/fd").resolve()
    while file.parent.resolve() != open_files:
        if not file.is_symlink():
            return False
        file = file.parent / file.readlink()
    return True


@contextmanager
def _copied_into(file: Path) -> Iterator[Path]:
    """For what no rename can replace: the whole draft is made first, and then copied."""
    with tempfile.TemporaryDirectory(prefix="wordtide-") as folder:
        draft = Path(folder, file.name)
        yield draft
        with draft.open("rb") as source, file.open("wb") as target:
            shutil.copyfileobj(source, target)


def _copy_permissions(earlier: Path, draft: Path) -> None:
    """The group, owner and mode of the earlier file, as far as the user and the drive allow."""
    if not earlier.exists():
        return
    if hasattr(os, "chown"):
        status = earlier.stat()
        with suppress(OSError):
            os.chown(draft, -1, status.st_gid)
            os.chown(draft, status.st_uid, -1)
    with suppress(OSError):
        shutil.copymode(earlier, draft)
