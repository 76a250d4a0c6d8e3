"""Arrays as NumPy files and tables as Parquet."""

import functools
import math
import mmap
import sys
import threading
from collections.abc import Callable, Iterable
from io import BytesIO
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl

from wordtide.store.checksums import Spans, opened

MALFORMED = (ValueError, EOFError, pl.exceptions.PolarsError)  # what reading may raise
_PREAMBLE = 10  # bytes that start a NumPy file. The last two give the length of its header.
_MOST_OPEN_FILES = 10_240  # the most that macOS grants
_parsing = threading.Lock()  # Some Pythons 3.11 fail if two threads parse NumPy's headers at once.


def save(file: IO[bytes], data: np.ndarray | pl.DataFrame, **options: Any) -> None:
    if isinstance(data, np.ndarray):
        np.save(file, data, allow_pickle=False)
    else:
        buffer = BytesIO()  # so that a full disk is an OSError, and not one of Polars' own
        data.write_parquet(buffer, **options)
        file.write(buffer.getbuffer())


def save_stack(file: IO[bytes], count: int, layers: Iterable[np.ndarray]) -> None:
    """Write `count` arrays of one shape as one array, without holding them all in memory."""
    for i, layer in enumerate(layers):
        if i == 0:
            header = np.lib.format.header_data_from_array_1_0(layer)
            header["shape"] = (count, *layer.shape)
            np.lib.format.write_array_header_1_0(file, header)
        file.write(layer.tobytes())


def table(source: Path | bytes) -> pl.DataFrame:
    return pl.read_parquet(source, glob=False, hive_partitioning=False)


def array(path: Path) -> np.ndarray:
    return _mapped(path)[0]


def array_in_part(path: Path, spans: Spans, is_right: Callable[[Spans], bool]) -> np.ndarray:
    """A flat array, if the bytes of its header are right, and those of some spans of items.

    A span beyond either end stands for the item at that end.
    """
    if is_right((np.array([0]), np.array([1]))):
        mapped, offset = _mapped(path)
        starts, ends = (x.astype(np.int64).ravel() for x in spans)
        starts, ends = starts.clip(0, len(mapped) - 1), ends.clip(1, len(mapped))
        if is_right((offset + mapped.itemsize * starts, offset + mapped.itemsize * ends)):
            return mapped
    raise ValueError("A checksum is wrong.")


@functools.cache
def _allow_many_files() -> None:
    """A mapped file stays open, each slice has one, and macOS allows 256 unless asked."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = _MOST_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _MOST_OPEN_FILES)
        if 0 <= soft < most:
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))


def _mapped(path: Path) -> tuple[np.ndarray, int]:
    """The array, and where it starts in its file. A search maps hundreds, and `np.load` is slow."""
    _allow_many_files()
    with opened(path) as file:
        contents = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    offset = _PREAMBLE + int.from_bytes(contents[_PREAMBLE - 2 : _PREAMBLE], "little")
    shape, is_fortran, dtype = _header(contents[:offset])
    flat = np.frombuffer(contents, dtype, math.prod(shape), offset)
    return flat.reshape(shape, order="F" if is_fortran else "C"), offset


@functools.lru_cache(maxsize=1 << 12)
def _header(start: bytes) -> tuple[tuple[int, ...], bool, np.dtype]:
    file = BytesIO(start)
    np.lib.format.read_magic(file)
    with _parsing:
        return np.lib.format.read_array_header_1_0(file)
