"""Files that were dropped on a page, kept inside the study until they have been read."""

import re
import shutil
import time
import uuid
from collections.abc import AsyncIterable
from dataclasses import dataclass
from pathlib import Path

from wordtide import StudyError, WordtideError
from wordtide.runtime.errors import reason
from wordtide.runtime.messages import FileName, Message

MOST_BYTES, MOST_FILES = 4_000_000_000, 50_000  # waiting on one page
LIMITS = f"at most {MOST_FILES:,} files and {MOST_BYTES // 10**9} GB at a time"
_NAME = re.compile(r"[^\x00-\x1f\\]{1,1000}")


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


class Uploads:
    """The files that were dropped on one page."""

    def __init__(self, study: Path, name: str) -> None:
        self._study, self._name = study, name
        self._held: list[int] | None = None  # files and bytes, counted at the first upload

    @property
    def folder(self) -> Path:
        """Named by its time, since `add` takes a source that it has met for a new edition."""
        parent = inside(self._study, self._name)
        name = next((path.name for path in parent.glob("added *")), None)
        return inside(parent, name or time.strftime("added %Y-%m-%d %H.%M.%S"))

    def items(self) -> dict[str, Item]:
        found = {}
        for path in sorted(self.folder.glob("*")):
            files = [inside(self._study, str(p)) for p in (path, *path.rglob("*"))]
            sizes = [file.stat().st_size for file in files if file.is_file()]
            found[path.name] = Item(path, len(sizes), sum(sizes))
        return found

    async def receive(self, name: str, size: int, chunks: AsyncIterable[bytes]) -> None:
        """Store a file whole or not at all. `size` is what the sender says that it has."""
        parts = name.split("/")
        if not _NAME.fullmatch(name) or {"", ".", ".."} & set(parts) or Path(name).drive:
            raise WordtideError(
                f'"{name[:200]}" cannot be the name of a file.', advice="Rename it."
            )
        if self._held is None:
            items = self.items().values()
            self._held = [sum(item.files for item in items), sum(item.bytes for item in items)]
        held, folder = self._held, self.folder
        if held[0] >= MOST_FILES or held[1] + size > MOST_BYTES:
            raise TooLargeError
        unfinished = folder.with_name(f"unfinished-{uuid.uuid4().hex}")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            held[0] += 1
            with unfinished.open("xb") as file:
                async for chunk in chunks:
                    held[1] += len(chunk)
                    if held[1] > MOST_BYTES:
                        raise TooLargeError
                    file.write(chunk)
            target = inside(folder, name)
            target.parent.mkdir(parents=True, exist_ok=True)
            unfinished.replace(target)
        except OSError as error:
            raise WordtideError(f'Could not keep "{name}": {reason(error)}') from error
        finally:
            if unfinished.exists():
                unfinished.unlink()
                self._held = None

    def discard(self, name: str) -> None:
        item = self.items().get(name)
        if item and item.path.is_dir():
            shutil.rmtree(item.path)
        elif item:
            item.path.unlink()
        self._held = None

    def clear(self) -> None:
        shutil.rmtree(inside(self._study, self._name), ignore_errors=True)
        self._held = None
