"""Files that were dropped on a page, kept inside the study until they have been read."""

import filecmp
import itertools
import re
import shutil
import time
import uuid
from collections.abc import AsyncIterable, Collection
from dataclasses import dataclass
from pathlib import Path

from wordtide import StudyError, WordtideError
from wordtide.runtime.disk import discard
from wordtide.runtime.errors import reason
from wordtide.runtime.messages import FileName, Message
from wordtide.runtime.output_files import explaining_failure_to_write

MOST_BYTES, MOST_FILES = 4_000_000_000, 50_000  # waiting on one page
LIMITS = f"at most {MOST_FILES:,} files and {MOST_BYTES // 10**9} GB at a time"
_NAME = re.compile(r"[^\x00-\x1f\\]{1,1000}")
_DROP_ID = re.compile(r"[0-9a-f]{1,32}")
_ENDING = re.compile(r"(?:\.[A-Za-z][\w-]{0,7})*$")  # such as .tar.gz
_NUMBER = re.compile(rf" \([0-9]+\)(?={_ENDING.pattern})")


class TooLargeError(WordtideError):
    def __init__(self) -> None:
        super().__init__(
            f"The explorer takes {LIMITS}.", advice="Pack them in a zip, or add them in parts."
        )


def inside(folder: Path, name: str) -> Path:
    """A path in a study, which may have come from someone else with links in it."""
    path = (folder / name).resolve()
    if path != folder / name:
        raise StudyError(
            Message(FileName(folder / name), " leads elsewhere, so it was not used."),
            advice="Delete the link.",
        )
    return path


@dataclass(frozen=True)
class Item:
    """A file or a folder, as it was dropped."""

    path: Path
    files: int
    bytes: int


@dataclass(frozen=True)
class Drop:
    """Files that are sent together, each in a request of its own."""

    id: str
    files: int

    def __post_init__(self) -> None:
        if not _DROP_ID.fullmatch(self.id) or self.files < 1:
            raise WordtideError("The upload does not say which files belong together.")
        if self.files > MOST_FILES:
            raise TooLargeError


@dataclass(frozen=True)
class Unfinished:
    """A drop of which only some files have arrived."""

    arrived: int
    files: int


@dataclass
class _Count:
    """For the limits, `files` and `bytes` are those of a drop and of all that waited before it."""

    files: int
    bytes: int
    arrived: int = 0


class Uploads:
    """The files that were dropped on one page. A drop joins them only once all of it is here."""

    def __init__(self, study: Path, name: str) -> None:
        self._study, self._name = study, name
        self._counts: dict[Drop, _Count] = {}

    @property
    def folder(self) -> Path:
        """Its name is shown as a source. Its parent's is new each time, or `add` would know it."""
        found = [*self._root.glob("batch-*/added *"), *self._root.glob("added *")]  # or of 0.2
        new = Path(f"batch-{uuid.uuid4().hex[:8]}", time.strftime("added %Y-%m-%d %H.%M.%S"))
        return inside(self._root, str(found[0] if found else new))

    @property
    def _root(self) -> Path:
        return inside(self._study, self._name)

    def items(self) -> dict[str, Item]:
        found = {}
        for path in sorted(self.folder.glob("*")):
            files = [inside(self._study, str(p)) for p in (path, *path.rglob("*"))]
            sizes = [file.stat().st_size for file in files if file.is_file()]
            found[path.name] = Item(path, len(sizes), sum(sizes))
        return found

    def unfinished(self) -> Unfinished | None:
        """A drop that a reload, a closed window or a stopped server broke off."""
        for folder in self._root.glob("arriving-*"):
            arrived = sum(path.is_file() for path in (folder / "whole").rglob("*"))
            expected = folder.name.rpartition("-")[2]
            return Unfinished(arrived, int(expected) if expected.isdecimal() else arrived)
        return None

    async def receive(self, drop: Drop, name: str, size: int, chunks: AsyncIterable[bytes]) -> bool:
        """Store a file whole or not at all, and return whether it was its drop's last.

        `size` is what the sender says that it has.
        """
        parts = name.split("/")
        if not _NAME.fullmatch(name) or {"", ".", ".."} & set(parts) or Path(name).drive:
            raise WordtideError(
                f'"{name[:200]}" cannot be the name of a file.', advice="Rename it."
            )
        if drop not in self._counts:
            items = self.items().values()
            self._counts[drop] = _Count(sum(x.files for x in items), sum(x.bytes for x in items))
        count, arriving = self._counts[drop], self._arriving(drop)
        if count.files >= MOST_FILES or count.bytes + size > MOST_BYTES:
            raise TooLargeError
        count.files += 1
        partial = arriving / uuid.uuid4().hex
        try:
            arriving.mkdir(parents=True, exist_ok=True)
            with partial.open("xb") as file:
                async for chunk in chunks:
                    count.bytes += len(chunk)
                    if count.bytes > MOST_BYTES:
                        raise TooLargeError
                    file.write(chunk)
            target = inside(arriving / "whole", name)
            target.parent.mkdir(parents=True, exist_ok=True)
            _move(partial, target)
        except OSError as error:
            raise WordtideError(f'Could not keep "{name}": {reason(error)}') from error
        finally:
            discard(partial)
        count.arrived += 1
        return count.arrived == drop.files

    def admit(self, drop: Drop) -> None:
        """Let a whole drop join the files that wait. It takes the place of any unfinished one."""
        folder = self.folder
        with explaining_failure_to_write(folder):
            folder.mkdir(parents=True, exist_ok=True)
            for path in sorted((self._arriving(drop) / "whole").iterdir()):
                _move(path, inside(folder, path.name))
        self.discard_unfinished()

    def refuse(self, drop: Drop) -> None:
        shutil.rmtree(self._arriving(drop), ignore_errors=True)
        self._counts.pop(drop, None)

    def discard_unfinished(self) -> None:
        for folder in self._root.glob("arriving-*"):
            shutil.rmtree(folder, ignore_errors=True)
        self._counts.clear()

    def discard(self, name: str) -> None:
        item = self.items().get(name)
        if item and item.path.is_dir():
            shutil.rmtree(item.path)
        elif item:
            item.path.unlink()

    def clear(self) -> None:
        shutil.rmtree(self._root, ignore_errors=True)
        self._counts.clear()

    def _arriving(self, drop: Drop) -> Path:
        return inside(self._root, f"arriving-{drop.id}-{drop.files}")


def namesakes(names: Collection[str]) -> dict[str, str]:
    """Each name such as "list (2).csv" that stands beside its "list.csv"."""
    plain = {name: _NUMBER.sub("", name) for name in names}
    return {name: first for name, first in plain.items() if first != name and first in names}


def _move(source: Path, target: Path) -> None:
    """Move a file or a folder. Nothing is overwritten: one that differs gets a number."""
    ending = "" if source.is_dir() else _ENDING.findall(target.name)[0]
    stem, numbers = target.name.removesuffix(ending), itertools.count(2)
    while not _fits(source, target):
        target = target.with_name(f"{stem} ({next(numbers)}){ending}")
    _merge(source, target)


def _fits(source: Path, target: Path) -> bool:
    """Whether all that the two have under one name is the same."""
    if not target.exists():
        return True
    if source.is_dir() and target.is_dir():
        return all(_fits(child, target / child.name) for child in source.iterdir())
    return filecmp.cmp(source, target, shallow=False)


def _merge(source: Path, target: Path) -> None:
    if not target.exists():
        source.rename(target)
    elif source.is_dir():
        for child in list(source.iterdir()):
            _merge(child, target / child.name)
