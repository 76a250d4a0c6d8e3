"""Calling a function only once for the same arguments, by keeping its result in a study's cache."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import IO, TypeVar, TypeVarTuple

import numpy as np
import polars as pl

from wordtide.runtime import unfinished_files
from wordtide.store import cache, file_formats
from wordtide.store.cache_keys import key_of_call
from wordtide.store.checksums import Spans
from wordtide.store.retry import StudyChangedError

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class CachedCalls(ABC):
    """The part of a `Store` that is about its cache. It never reads the manifest."""

    @abstractmethod
    def file(self, name: str) -> Path: ...

    @abstractmethod
    def is_current(self) -> bool: ...

    @abstractmethod
    def _changed(self) -> StudyChangedError: ...

    @cached_property
    def cache(self) -> Path:
        """The cache folder, which a read-only study may lack."""
        folder = self.file("cache")
        with suppress(OSError):
            folder.mkdir(exist_ok=True)
        unfinished_files.delete_abandoned(folder)
        return folder

    def cache_file(self, kind: str, key: object, suffix: str) -> Path:
        return self.cache / cache.name_of(kind, key, suffix)

    def cached_table(
        self, function: Callable[[*Arguments], pl.DataFrame], *arguments: *Arguments
    ) -> pl.DataFrame:
        """`function(*arguments)`, computed only once. See `cache_keys` for what may be given."""
        path = self._file_of_call(function, arguments, ".parquet")
        return self._fetch(path, cache.table, lambda f: file_formats.save(f, function(*arguments)))

    def cached_array(
        self,
        function: Callable[[*Arguments], np.ndarray],
        *arguments: *Arguments,
        spans: Spans | None = None,
    ) -> np.ndarray:
        """Like `cached_table`, for an array, which comes back mapped.

        Whoever reads only some `spans` of a flat array says so, and only those are checked.
        """
        path = self._file_of_call(function, arguments, ".npy")
        read = partial(cache.array, spans=spans)
        return self._fetch(path, read, lambda f: file_formats.save(f, function(*arguments)))

    def cached_stack(
        self,
        function: Callable[[*Arguments], Iterable[np.ndarray]],
        *arguments: *Arguments,
        layers: int,
    ) -> np.ndarray:
        """Like `cached_array`, for an array too large for memory, built one layer at a time."""
        path = self._file_of_call(function, arguments, ".npy")
        return self._fetch(
            path, cache.array, lambda f: file_formats.save_stack(f, layers, function(*arguments))
        )

    def _file_of_call(
        self, function: Callable[..., object], arguments: tuple[object, ...], suffix: str
    ) -> Path:
        key = key_of_call(function, *arguments)
        return self.cache_file(function.__name__.strip("_").replace("_", "-"), key, suffix)

    def _fetch(
        self, path: Path, read: Callable[[Path], T], write: Callable[[IO[bytes]], None]
    ) -> T:
        """A cached entry. `remove`, or the user, may delete the cache while it is being made."""

        def attempt() -> T:
            try:
                return cache.fetch(path, read, write)
            except (FileNotFoundError, FileExistsError) as error:  # the latter is mkdir's
                if not self.is_current():
                    raise self._changed() from error
                raise

        # `remove` commits first, so a reader of the new state can lose the cache too.
        with suppress(FileNotFoundError, FileExistsError):
            return attempt()
        return attempt()
