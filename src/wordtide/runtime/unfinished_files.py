"""Names for files that are still being written, and the deletion of those that a kill left.

A name says which computer and which process made it, so no lock is needed to tell a live writer's
file from a dead one's, even on a drive that several computers share.
"""

import hashlib
import os
import platform
import re
import secrets
import shutil
import time
from contextlib import suppress
from pathlib import Path

PREFIX = ".wordtide-"
# Release 0.2 wrote 32 random digits, which name no computer, so its files go by their age.
_NAME = re.compile(
    re.escape(PREFIX) + r"(?P<computer>[0-9a-f]{12})(?P<process>[0-9a-f]{8})[0-9a-f]{12}"
)
_ONE_DAY = 24 * 60 * 60  # seconds


def new_name() -> str:
    """A name that no other file has."""
    return f"{PREFIX}{_this_computer()}{os.getpid():08x}{secrets.token_hex(6)}"


def delete_abandoned(folder: Path) -> None:
    """Delete the unfinished files and folders in `folder` that nothing is writing any more."""
    with suppress(OSError):
        for path in folder.glob(PREFIX + "*"):
            with suppress(OSError):  # another process was first, or it is another user's
                if not _is_abandoned(path):
                    continue
                if path.is_dir():
                    shutil.rmtree(path)  # which refuses to follow a link
                else:
                    path.unlink()


def _is_abandoned(path: Path) -> bool:
    name = _NAME.fullmatch(path.name)
    if name is None:
        return False
    # On Windows, sending any signal to a process ends it.
    if name["computer"] == _this_computer() and os.name == "posix":
        return not _is_running(int(name["process"], 16))
    return time.time() - path.lstat().st_mtime > _ONE_DAY


def _is_running(process: int) -> bool:
    try:
        os.kill(process, 0)  # signal 0 only asks whether it exists
    except (ProcessLookupError, OverflowError):
        return False
    except PermissionError:  # it is another user's
        return True
    return True


def _this_computer() -> str:
    return hashlib.sha256(os.fsencode(platform.node())).hexdigest()[:12]
