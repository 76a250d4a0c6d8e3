"""Files as Linux, macOS and Windows treat them, also in folders that are kept in sync."""

import errno
import os
import re
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypeVar

from wordtide.runtime import unfinished_files
from wordtide.runtime.messages import WINDOWS

# What a file manager or a sync client puts in a folder that its owner sees as empty.
HIDDEN_FILES = re.compile(
    r"\.wordtide-.*|\._.*|\.ds_store|\.localized|\.dropbox|\.directory|icon\r|desktop\.ini|thumbs\.db",
    re.IGNORECASE,
)
# Windows allows a path 259 characters, and a study's own names take some.
_LONGEST_PLAIN_PATH = 180
# Set in the reparse tag of a link or junction, but not of a cloud placeholder.
_NAME_SURROGATE = 0x20000000

T = TypeVar("T")


def retry_while_busy(action: Callable[[], T], seconds: float = 10) -> T:
    """Windows refuses to rename, and at times to open, a file that another program has open.

    Virus scanners and sync clients open every new file for a moment. Its shares answer "busy".
    """
    for _ in range(round(seconds / 0.05)):
        try:
            return action()
        except OSError as error:
            if error.errno != errno.EBUSY and not (WINDOWS and error.errno == errno.EACCES):
                raise
        time.sleep(0.05)
    return action()


@contextmanager
def replacing(path: Path, dispensable: bool = False) -> Iterator[IO[bytes]]:
    """Write a file so that it appears whole or not at all.

    A `dispensable` one need not outlast a power cut, and is not worth a long wait.
    """
    temporary = path.with_name(unfinished_files.new_name())
    try:
        with temporary.open("x+b") as file:
            yield file
            if not dispensable:
                file.flush()
                os.fsync(file.fileno())
        retry_while_busy(lambda: temporary.replace(path), 1 if dispensable else 10)
    finally:
        discard(temporary)


def discard(path: Path) -> None:
    """Delete a file if that is possible. On Windows it is not, while anyone has it open."""
    with suppress(OSError):
        path.unlink()


def flush_to_drive(descriptor: int) -> None:
    """Make all that was synced so far outlast a power cut. On macOS, fsync alone does not."""
    os.fsync(descriptor)
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # not every file system has it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def sync(folder: Path, how: Callable[[int], None] = os.fsync) -> None:
    """Write out a folder's renames. Windows has no such call."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            how(descriptor)
        finally:
            os.close(descriptor)


def is_link(path: Path) -> bool:
    """Whether it is a symbolic link or, on Windows, a junction."""
    with suppress(OSError):
        status = path.lstat()
        tag = getattr(status, "st_reparse_tag", 0)
        return stat.S_ISLNK(status.st_mode) or bool(tag & _NAME_SURROGATE)
    return False


def is_evicted(path: Path) -> bool:
    """Whether iCloud has left a stub in the file's place, as it does before macOS 14."""
    return os.path.lexists(path.with_name(f".{path.name}.icloud"))


def without_length_limit(folder: str) -> str:
    """A resolved folder's path, in the form that lifts Windows' limit on length if it is near."""
    if not WINDOWS or len(folder) <= _LONGEST_PLAIN_PATH or folder.startswith("\\\\?\\"):
        return folder
    return "\\\\?\\" + (f"UNC{folder[1:]}" if folder.startswith("\\\\") else folder)
