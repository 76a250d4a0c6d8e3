"""The files in labels/: a folder for each term or concept, and a file for each change.

A file appears whole or not at all, has a name that no other has, and never changes. So no lock is
needed, the manifest need not list them, and copying one study's files into another's merges them.
"""

import json
import os
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from wordtide.runtime import disk, unfinished_files
from wordtide.runtime.errors import StudyError
from wordtide.runtime.messages import Message
from wordtide.runtime.notes_and_progress import warn
from wordtide.store.checksums import fingerprint
from wordtide.store.folder import Store

FOLDER = "labels"
_FOLDER_NAME = re.compile(r"[0-9a-f]{12}")
# Microseconds since 1970, then random digits. iCloud may have left a stub in the file's place.
_FILE_NAME = re.compile(r"\.?(?P<name>(?P<time>[0-9]{16})-[0-9a-f]{8})\.json(\.icloud)?")

_versions_read: ContextVar[list[str] | None] = ContextVar("versions_read", default=None)


@dataclass(frozen=True, eq=False)
class Change:
    """One file. Names sort in the order in which the changes were made."""

    name: str
    content: dict[str, Any]

    @property
    def path(self) -> str:
        """Its place in a study. The `subject` in its content decides its folder."""
        return f"{FOLDER}/{fingerprint(self.content['subject'])[:12]}/{self.name}.json"

    def as_bytes(self) -> bytes:
        checked = self.content | {"checksum": fingerprint(self.content)}
        return json.dumps(checked, ensure_ascii=False).encode(errors="backslashreplace")


def folders(store: Store) -> list[str]:
    """The folder of each term and concept."""
    noted = _versions_read.get()
    if noted is not None and not noted:
        noted.append(version(store.path))
    found = _entries(store.file(FOLDER), _FOLDER_NAME)
    return [f"{FOLDER}/{entry.name}" for entry in found]


def changes(store: Store, folder: str) -> Iterator[Change]:
    """A folder's changes in order. One that cannot be read is reported, and costs no other."""
    for entry in _entries(store.file(folder), _FILE_NAME):
        try:
            status = entry.stat(follow_symlinks=False)
            yield _read(entry.path, status.st_size, status.st_mtime_ns)
        except (OSError, ValueError, TypeError, RecursionError):
            warn(
                Message(
                    f"{folder}/{entry.name} in ",
                    store.name,
                    " is damaged or cannot be read, so the labels in it are left out.",
                ),
                "Restore it from a copy or, if the study is being synced, wait for that.",
            )


def write(store: Store, content: dict[str, Any], after: str = "") -> Change:
    """Store a change, which sorts `after` the one so named. It is on the drive on return."""
    store.bring_up_to_date()
    earlier = int(after.partition("-")[0] or 0)
    now = max(time.time_ns() // 1000, earlier + 1)  # the clock may have been set back
    as_read = json.loads(json.dumps(content))
    change = Change(f"{now:016d}-{secrets.token_hex(4)}", as_read)
    path = store.file(change.path)
    folder = path.parent
    try:
        for level in (folder.parent, folder):
            if not level.is_dir():
                level.mkdir(exist_ok=True)
                disk.sync(level.parent)
        unfinished_files.delete_abandoned(folder)
        with disk.replacing(path) as file:
            file.write(change.as_bytes())
        disk.sync(folder, disk.flush_to_drive)
    except OSError as error:
        raise StudyError(
            Message("Could not save that in ", store.name, f": {error.strerror or error}."),
            advice="The labels that were saved before are safe. Put that right and try again.",
        ) from error
    return change


def version(study: Path) -> str:
    """A value that changes whenever any of a study's labels do. No file is read."""
    root = Path(disk.without_length_limit(str(study)), FOLDER)
    names = [
        file.name
        for folder in _entries(root, _FOLDER_NAME)
        for file in _entries(Path(folder.path), _FILE_NAME)
    ]
    return fingerprint(names)


@contextmanager
def noting_version() -> Iterator[list[str]]:
    """Yield a list, which gets the `version` of the labels if the work within looks at any."""
    noted: list[str] = []
    token = _versions_read.set(noted)
    try:
        yield noted
    finally:
        _versions_read.reset(token)


def _entries(folder: Path, names: re.Pattern[str]) -> list[os.DirEntry[str]]:
    found = []
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        found = [entry for entry in entries if names.fullmatch(entry.name)]
    return sorted(found, key=lambda entry: entry.name)


@lru_cache(maxsize=50_000)
def _read(path: str, size: int, modified: int) -> Change:
    """`size` and `modified` are there so that a file that was damaged since is read again."""
    file = Path(path)
    if disk.is_link(file):
        raise ValueError("It may lead outside the study.")
    content = dict(json.loads(disk.retry_while_busy(file.read_bytes)))
    if content.pop("checksum", None) != fingerprint(content):
        raise ValueError("Its checksum is wrong.")
    return Change(file.stem, content)
