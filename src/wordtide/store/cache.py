"""Results that can be made again. Each file ends with its running sums, so damage is noticed."""

import functools
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from errno import EACCES, EBUSY, EPERM, EROFS
from pathlib import Path
from typing import IO, TypeVar

import numpy as np
import polars as pl

from wordtide.runtime import disk
from wordtide.store import checksums, file_formats
from wordtide.store.checksums import BLOCK, Spans, fingerprint

_LAYOUT = 29  # raise it when a function would give another result for the same arguments
_REFUSALS = (EACCES, EBUSY, EPERM, EROFS)
_spares: dict[Path, Path] = {}  # entries that had to be written elsewhere

T = TypeVar("T")


def name_of(kind: str, key: object, suffix: str) -> str:
    return f"{kind}-{fingerprint(_LAYOUT, key)}{suffix}"


def fetch(path: Path, read: Callable[[Path], T], write: Callable[[IO[bytes]], None]) -> T:
    """An entry, which is written first if it is absent or damaged.

    A temporary folder stands in if the study is read-only, or if Windows will not replace a
    damaged entry because someone has it mapped.
    """
    for place in (path, _spares.get(path)):
        with suppress(OSError, *file_formats.MALFORMED):
            if place:
                return read(place)
    with unless_refused(), writing(path) as file:
        write(file)
    with suppress(OSError, *file_formats.MALFORMED):  # ours, or that of a reader who finished first
        return read(path)
    spare = _spares[path] = Path(_borrowed().name, fingerprint(str(path)) + path.suffix)
    with writing(spare) as file:
        write(file)
    return read(spare)


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    path.parent.mkdir(exist_ok=True)
    with disk.replacing(path, dispensable=True) as file:
        yield file
        sums = checksums.running_sums(file)
        file.write(sums.tobytes())
    checksums.checked(path, int(sums[-1]))[:] = True


@contextmanager
def unless_refused() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _REFUSALS:
            raise


def is_intact(path: Path) -> bool:
    with suppress(OSError, ValueError):
        return bool(_checked_size(path))
    return False


def table(path: Path) -> pl.DataFrame:
    size = _checked_size(path)
    with checksums.opened(path) as file:
        return file_formats.table(file.read(size))


def array(path: Path, spans: Spans | None = None) -> np.ndarray:
    if spans is not None:
        is_right = functools.partial(checksums.has_sums, path, *_ending(path))
        return file_formats.array_in_part(path, spans, is_right)
    _checked_size(path)
    return file_formats.array(path)


def _checked_size(path: Path) -> int:
    size, sums = _ending(path)
    if not checksums.has_sums(path, size, sums, (np.array([0]), np.array([size]))):
        raise ValueError("A checksum is wrong.")
    return size


def _ending(path: Path) -> tuple[int, np.ndarray]:
    """The size of an entry's contents, and the sums that follow them."""
    if disk.is_link(path) or (total := path.stat().st_size) <= 8:
        raise ValueError("It is no entry.")
    size = total - 4 - 4 * -(-(total - 4) // (BLOCK + 4))
    with checksums.opened(path) as file:
        file.seek(size)
        return size, np.frombuffer(file.read(), "<u4")


@functools.cache
def _borrowed() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="wordtide-", ignore_cleanup_errors=True)
