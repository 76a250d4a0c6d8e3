"""A study's folder: its manifest, and the files that the manifest lists.

Files never change once written. A writer adds new ones and then replaces the manifest, so a crash
at any point leaves the last good state.
"""

import copy
import json
import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

import numpy as np
import polars as pl

from wordtide.runtime import disk, unfinished_files
from wordtide.runtime.errors import NotFoundError, StudyError, WordtideError, closest
from wordtide.runtime.messages import Command, FileName, Message, StudyName
from wordtide.runtime.notes_and_progress import warn
from wordtide.runtime.output_files import explaining_failure_to_write
from wordtide.runtime.wording import listing
from wordtide.store import checksums, file_formats
from wordtide.store.cached_calls import CachedCalls
from wordtide.store.checksums import Entry, fingerprint
from wordtide.store.migrations import MIGRATIONS
from wordtide.store.retry import StudyChangedError, retry_if_changed

MANIFEST = "wordtide.json"
_LOCK = unfinished_files.PREFIX + "lock"
_FOLDERS = ("corpus", "models")
_OUR_FILE_NAMES = re.compile(r"(?:[0-9a-f]{16,}-[a-z]+\.(?:npy|parquet)|\.wordtide-[0-9a-f]+)")
_PARTS = ("reading", "corpus", "slicing", "training", "models", "files")
_EMPTY: dict[str, Any] = {"format": len(MIGRATIONS) + 1} | {part: {} for part in _PARTS}
_DOWNLOAD = "If OneDrive, iCloud or Dropbox holds the study, have it keep all of it on this device."

T = TypeVar("T")


def new_name(kind: str) -> str:
    return f"corpus/{uuid.uuid4().hex[:16]}-{kind}.parquet"


def is_being_written(study: Path) -> bool:
    """Whether some process holds the writer's lock. The study need not be whole."""
    import filelock

    try:
        with filelock.FileLock(study / _LOCK, timeout=1):
            return False
    except OSError as error:
        return isinstance(error, filelock.Timeout)


def _with_checksum(manifest: dict[str, Any]) -> bytes:
    checksum = fingerprint(json.loads(json.dumps(manifest)))  # of what a reader will find
    return json.dumps(manifest | {"checksum": checksum}, indent=1).encode()


def _size(path: Path) -> int | None:
    """A file's size, or None if it is not there. A writer may delete it at any moment."""
    try:
        return path.stat().st_size if path.is_file() else None
    except FileNotFoundError:
        return None


class Store(CachedCalls):
    """One state of a study's folder."""

    def __init__(self, path: Path, name: StudyName | None = None) -> None:
        self.path = path.resolve()
        self.name = name or StudyName(str(path))
        self._root = Path(disk.without_length_limit(str(self.path)))
        self._sums: dict[str, np.ndarray] = {}  # of the files that were read in part
        retry_if_changed(self._load)

    @staticmethod
    def prepare(path: Path, exist_ok: bool) -> None:
        """Make `path` an empty study."""
        root = Path(disk.without_length_limit(str(path.resolve())))
        if (root / MANIFEST).exists() or disk.is_evicted(root / MANIFEST):
            if exist_ok:
                return
            raise StudyError(
                Message(FileName(path), " is a study already."),
                advice="Use Study.open, or give a new name.",
            )
        if root.exists() and (
            not root.is_dir()
            or not all(disk.HIDDEN_FILES.fullmatch(p.name) for p in root.iterdir())
        ):
            raise StudyError(
                Message(
                    FileName(path), " exists and is not a wordtide study, so it was left as it is."
                ),
                advice="Give the study a new name, or an empty folder.",
            )
        with explaining_failure_to_write(path):
            root.mkdir(parents=True, exist_ok=True)
            with disk.replacing(root / MANIFEST) as file:
                file.write(_with_checksum(_EMPTY))

    def reopened(self) -> "Store":
        return Store(self.path, self.name)

    def _load(self) -> None:
        self._text = self._read_manifest()
        try:
            self._parse_manifest()
            for name, entry in self.manifest["files"].items():
                is_whole = _size(self.file(name)) == entry["bytes"]
                if not is_whole and not name.startswith("models/"):  # models can be trained again
                    raise self.damaged(name)
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise self.damaged(MANIFEST) from error

    def _read_manifest(self) -> bytes:
        if not self.file(MANIFEST).is_file():
            raise self._no_manifest()
        try:
            return disk.retry_while_busy(self.file(MANIFEST).read_bytes)
        except OSError as error:
            raise self._unreadable(MANIFEST, error) from error

    def _no_manifest(self) -> WordtideError:
        if disk.is_evicted(self.file(MANIFEST)):
            return self._unreadable(MANIFEST)
        advice = Message(
            "Check the path, or make a study with: ", Command("wordtide run TEXTS -o NAME.study")
        )
        if self.path.exists():
            cause = Message(self.name, f" is not a study: it has no {MANIFEST}.")
            return StudyError(cause, advice=advice)
        beside = (found.parent.name for found in self.path.parent.glob(f"*/{MANIFEST}"))
        hint = closest(self.path.stem + ".study", beside)
        return NotFoundError(Message("There is no study at ", self.name, f".{hint}"), advice=advice)

    def _parse_manifest(self) -> None:
        self.manifest: dict[str, Any] = dict(json.loads(self._text))
        checksum = self.manifest.pop("checksum", None)  # format 1 has none
        if checksum and checksum != fingerprint(self.manifest):
            raise self.damaged(MANIFEST)
        found, latest = self.manifest["format"], len(MIGRATIONS) + 1
        if found > latest:
            raise StudyError(
                Message(
                    self.name,
                    f" has format {found}, from a newer wordtide; this one reads format {latest}.",
                ),
                advice="Upgrade wordtide to open it.",
            )
        if found < 1 or any(type(self.manifest[k]) is not type(v) for k, v in _EMPTY.items()):
            raise self.damaged(MANIFEST)
        self._pending = MIGRATIONS[found - 1 :]  # applied in memory, until the next write
        for migration in self._pending:
            self.manifest = migration.manifest(self.manifest)

    def is_current(self) -> bool:
        """Whether no writer has changed the study since it was opened."""
        with suppress(OSError):
            return disk.retry_while_busy((self._root / MANIFEST).read_bytes) == self._text
        return False

    def damaged(self, name: str) -> StudyError:
        """The error for a file that is not as the manifest says."""
        if not self.is_current():
            return self._changed()
        if disk.is_evicted(self.file(name)):
            return self._unreadable(name)
        cause = Message(self.name, f" is damaged: {name} is missing or was changed.")
        if name.startswith("models/"):
            train = Command("wordtide train", self.name)
            advice = Message("Train that model again, with the same options: ", train)
            return StudyError(cause, advice=advice, about="models")
        remedy = "Restore it from a copy, or add the texts to a new study."
        if not self.file(name).exists():
            remedy += " If the study is still being copied or synced, wait for that."
        return StudyError(cause, advice=remedy)

    def _changed(self) -> StudyChangedError:
        cause = Message(self.name, " was changed while it was being read.")
        return StudyChangedError(cause, advice="Ask again.")

    def _unreadable(self, name: str, error: OSError | None = None) -> StudyError:
        """The file may be whole, but it is in the cloud, in use, or on a drive that has gone."""
        reason = (error.strerror or error) if error else "it is only in iCloud"
        return StudyError(
            Message(f"Could not read {name} in ", self.name, f": {reason}."), advice=_DOWNLOAD
        )

    def file(self, name: str) -> Path:
        """The path of a file in the study. Neither `..` nor a link may lead out of it."""
        path, written = self._root / name, PureWindowsPath(name)
        inside = not written.anchor and ".." not in written.parts
        # Only links are resolved: Windows gives other spellings for files that are being renamed.
        if inside and any(map(disk.is_link, [path, *path.parents[: len(written.parts) - 1]])):
            inside = path.resolve().is_relative_to(self._root)
        if not inside:
            raise StudyError(
                Message(
                    self.name, f" is damaged: {name} leads outside the study, so it was not read."
                ),
                advice="Replace the link with the file itself, "
                "or ask for a whole copy of the study.",
            )
        return path

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        try:
            yield self.file(name)
        except (FileNotFoundError, *file_formats.MALFORMED) as error:
            raise self.damaged(name) from error
        except OSError as error:
            raise self._unreadable(name, error) from error

    def is_intact(self, name: str) -> bool:
        entry = self.manifest["files"].get(name)
        with self._reading(name) as path:
            return bool(entry) and path.is_file() and checksums.matches(path, entry)

    def read(self, name: str, reader: Callable[[Path], T]) -> T:
        """Read a listed file, if it is as it was written."""
        if not self.is_intact(name):
            raise self.damaged(name)
        with self._reading(name) as path:
            return disk.retry_while_busy(lambda: reader(path))

    def table(self, name: str) -> pl.DataFrame:
        return self.read(name, file_formats.table)

    def documents(self) -> pl.DataFrame | None:
        """The table of documents, as the latest format has it."""
        name = self.manifest["corpus"].get("documents")
        if not name:
            return None
        table = self.table(name)
        for migration in self._pending:
            table = migration.documents(table)
        return table

    def array(self, name: str) -> np.ndarray:
        return self.read(name, file_formats.array)

    def take(self, name: str, positions: np.ndarray) -> np.ndarray:
        """Some items of a flat array. Only their blocks are checked, by sums that are cached."""
        entry = self.manifest["files"].get(name)
        if not entry:
            raise self.damaged(name)
        if name not in self._sums:
            self._sums[name] = self.cached_array(_running_sums, StoredFile(self, name)).copy()
        with self._reading(name) as path:
            is_right = partial(checksums.has_sums, path, entry["bytes"], self._sums[name])
            stored = file_formats.array_in_part(path, (positions, positions + 1), is_right)
            return stored.take(positions, mode="clip")

    def write(self, name: str, data: np.ndarray | pl.DataFrame, **options: Any) -> dict[str, Entry]:
        """Write a new file. It joins the study once the returned entry is committed."""
        path = self.file(name)
        path.parent.mkdir(exist_ok=True)
        with disk.replacing(path) as file:
            file_formats.save(file, data, **options)
        return {name: checksums.entry_of(path)}

    def with_files(self, files: dict[str, Entry]) -> "Store":
        """A state in which a writer can read back the files that it has yet to commit."""
        state = copy.copy(self)
        state.manifest = self.manifest | {"files": files}
        return state

    @contextmanager
    def writing(self) -> Iterator["Store"]:
        """Take the one writer's lock, and yield the latest state to commit to."""
        import filelock

        # A short wait, since on Windows a scanner that has the file open looks like a writer.
        lock = filelock.FileLock(self.file(_LOCK), timeout=1)
        try:
            with lock:
                try:
                    yield self.reopened()._migrated()
                finally:
                    self.reopened()._delete_unused_files()
        except filelock.Timeout:
            raise StudyError(
                Message("Another wordtide is writing to ", self.name, "."),
                advice="Wait for it to finish, or stop it, and run this again.",
            ) from None
        except OSError as error:
            raise StudyError(
                Message("Could not write to ", self.name, f": {error.strerror or error}."),
                advice="The study is as it was after its last finished step. "
                "Put that right and run the same command again.",
            ) from error

    def bring_up_to_date(self) -> None:
        """Store a study of an earlier format in the latest, unless another writer has the lock."""
        if self._pending and self.is_current():
            with suppress(StudyError), self.writing():
                pass

    def _migrated(self) -> "Store":
        """Store the study in the latest format, all at once or not at all."""
        if self._pending:
            names, files = dict(self.manifest["corpus"]), dict(self.manifest["files"])
            documents = self.documents()
            # Cached results are known by the table's name, so an unchanged table keeps it.
            if documents is not None and not documents.equals(self.table(names["documents"])):
                del files[names["documents"]]
                names["documents"] = new_name("documents")
                files |= self.write(names["documents"], documents)
            self.commit(format=len(MIGRATIONS) + 1, corpus=names, files=files)
            self._pending = []
        return self

    def commit(self, **changes: Any) -> None:
        """Replace parts of the manifest. Only the holder of `writing` may."""
        text = _with_checksum(self.manifest | changes)
        for folder in _FOLDERS:
            disk.sync(self._root / folder)
        with disk.replacing(self._root / MANIFEST) as file:
            file.write(text)
            file.flush()
            disk.flush_to_drive(file.fileno())
        disk.sync(self._root, disk.flush_to_drive)
        self._text, self.manifest = text, json.loads(text)
        del self.manifest["checksum"]

    def _delete_unused_files(self) -> None:
        """Delete our replaced files and those of unfinished work, but none of the user's."""
        unfinished_files.delete_abandoned(self._root)
        unfinished_files.delete_abandoned(self.file("cache"))
        if others := self._other_manifests():
            warn(
                Message(
                    self.name,
                    f" has a second manifest, {listing(others)}, as a sync client leaves when two "
                    f"computers change a study. Only {MANIFEST} counts, and no replaced file is "
                    "deleted.",
                ),
                f"Delete the other, or rename it to {MANIFEST} to use it instead.",
            )
            return
        for folder in _FOLDERS:
            for path in self.file(folder).glob("*"):
                listed = f"{folder}/{path.name}" in self.manifest["files"]
                if not listed and _OUR_FILE_NAMES.fullmatch(path.name):
                    disk.discard(path)

    def _other_manifests(self) -> list[str]:
        found = []
        for path in sorted(self._root.glob("wordtide?*.json")):
            with suppress(OSError), path.open("rb") as file:
                if re.match(rb'{\s*"format": \d', file.read(20)):
                    found.append(path.name)
        return found


@dataclass(frozen=True)
class StoredFile:
    """One of a study's files, as the argument of a cached function."""

    store: Store
    name: str

    @property
    def cache_key(self) -> object:
        return [self.name, self.store.manifest["files"].get(self.name)]

    def array(self) -> np.ndarray:
        return self.store.array(self.name)


def _running_sums(stored: StoredFile) -> np.ndarray:
    store, name = stored.store, stored.name
    with store._reading(name) as path, checksums.opened(path) as file:
        sums = checksums.running_sums(file)
    if sums[-1] != store.manifest["files"][name]["crc32"]:
        raise store.damaged(name)
    return sums
