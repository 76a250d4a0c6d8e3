"""Telling whether a file is as it was written, at the cost of one pass in each process.

Beside a file's CRC-32 there are its running sums: the CRC-32 so far, at the start and after each
block. Any stretch of blocks is checked from the sum before it, so a small read stays small.
"""

import hashlib
import json
from functools import lru_cache
from pathlib import Path
from typing import IO

import numpy as np

from wordtide.runtime.disk import retry_while_busy

try:
    from isal.isal_zlib import crc32  # it comes with xopen, where it is built for the processor
except ImportError:
    from zlib import crc32  # type: ignore[assignment,unused-ignore]

BLOCK = 1 << 16
_CHUNK = 1 << 18  # read at a time. Mapping would count as memory, and crash where a read fails.

Entry = dict[str, int]  # a file's size and checksum
Spans = tuple[np.ndarray, np.ndarray]  # starts and ends


def fingerprint(*parts: object) -> str:
    """A name that changes whenever one of the JSON-like `parts` does."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


def opened(path: Path) -> IO[bytes]:
    return retry_while_busy(lambda: path.open("rb"))


def entry_of(path: Path) -> Entry:
    """The entry of a file that was just written."""
    size = path.stat().st_size
    with opened(path) as file:
        entry = {"bytes": size, "crc32": _crc(file, 0, size, 0)}
    checked(path, entry["crc32"])[:] = True
    return entry


def matches(path: Path, entry: Entry) -> bool:
    if path.stat().st_size != entry["bytes"]:
        return False
    return bool(checked(path, entry["crc32"]).all()) or entry_of(path) == entry


def running_sums(file: IO[bytes]) -> np.ndarray:
    file.seek(0)
    sums = [0]
    while block := file.read(BLOCK):
        sums.append(crc32(block, sums[-1]))
    return np.array(sums, "<u4")


def has_sums(path: Path, size: int, sums: np.ndarray, spans: Spans) -> bool:
    """Whether some spans of the file's first `size` bytes agree with its `running_sums`."""
    count = len(sums) - 1
    good = checked(path, int(sums[-1]))[:count]
    if good.all():
        return True
    # A block is wanted if more spans have started than have ended before it.
    first_blocks, end_blocks = spans[0] // BLOCK, -(-spans[1] // BLOCK)
    started = np.bincount(first_blocks.clip(0, count), minlength=count + 1)
    ended = np.bincount(end_blocks.clip(0, count), minlength=count + 1)
    to_check = ((started - ended).cumsum()[:count] > 0) & ~good
    if to_check.any():
        runs = np.flatnonzero(np.diff(to_check, prepend=False, append=False)).reshape(-1, 2)
        with opened(path) as file:
            for first, end in runs:
                found = _crc(file, first * BLOCK, min(size, end * BLOCK), int(sums[first]))
                if found != sums[end]:
                    return False
                good[first:end] = True
    return True


def checked(path: Path, crc: int) -> np.ndarray:
    """For each block, whether this process has found it right. Writing to the file resets that."""
    status = path.stat()
    return _checked(status.st_size, path, crc, status.st_mtime_ns, status.st_ino)


@lru_cache(maxsize=1 << 14)
def _checked(size: int, *identity: object) -> np.ndarray:
    return np.zeros(max(1, -(-size // BLOCK)), bool)


def _crc(file: IO[bytes], start: int, end: int, crc: int) -> int:
    file.seek(start)
    buffer = np.empty(min(_CHUNK, end - start), np.uint8).data
    while start < end:
        count = file.readinto(buffer[: end - start])  # type: ignore[attr-defined]
        if not count:
            break
        crc = crc32(buffer[:count], crc)
        start += count
    return crc
