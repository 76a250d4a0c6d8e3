"""Arrays as NumPy files and tables as Parquet."""

import functools
import sys
import threading
from collections.abc import Callable, Iterable
from io import BytesIO
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl

from wordtide.runtime.disk import retry_while_busy
from wordtide.store.checksums import Spans

MALFORMED = (ValueError, EOFError, pl.exceptions.PolarsError)  # what reading may raise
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
    return np.asarray(_mapped(path))


def array_in_part(path: Path, spans: Spans, is_right: Callable[[Spans], bool]) -> np.ndarray:
    """A flat array, if the bytes of its header are right, and those of some spans of items.

    A span beyond either end stands for the item at that end.
    """
    if is_right((np.array([0]), np.array([1]))):
        mapped = _mapped(path)
        starts, ends = (x.astype(np.int64).ravel() for x in spans)
        starts, ends = starts.clip(0, len(mapped) - 1), ends.clip(1, len(mapped))
        if is_right(
            (mapped.offset + mapped.itemsize * starts, mapped.offset + mapped.itemsize * ends)
        ):
            return np.asarray(mapped)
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


def _mapped(path: Path) -> np.memmap:
    _allow_many_files()
    with _parsing:
        return retry_while_busy(lambda: np.load(path, mmap_mode="r"))
