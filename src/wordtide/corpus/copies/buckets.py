"""Pairs of numbers, too many for memory, dealt into buckets that wait in a temporary file."""

from typing import IO

import numpy as np

_PAIR_BYTES = 16

Dealt = tuple[np.ndarray, np.ndarray]


def deal(pairs: np.ndarray, buckets: np.ndarray, count: int) -> Dealt:
    """The pairs in the order of their buckets, and how many each of `count` buckets has."""
    order = np.argsort(buckets.astype(np.min_scalar_type(count)), kind="stable")
    return pairs.take(order, axis=0), np.bincount(buckets, minlength=count)


class Buckets:
    """Add everything first, and then read each bucket. One thread does both."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._edges: list[np.ndarray] = []  # for each batch, where its buckets lie in the file

    def add(self, dealt: Dealt) -> None:
        pairs, sizes = dealt
        self._edges.append(self._file.tell() + _PAIR_BYTES * np.append(0, sizes.cumsum()))
        self._file.write(pairs.ravel().data)

    def read(self, bucket: int) -> np.ndarray:
        parts = []
        for edges in self._edges:
            self._file.seek(edges[bucket])
            parts.append(self._file.read(edges[bucket + 1] - edges[bucket]))
        return np.frombuffer(b"".join(parts), np.int64).reshape(-1, 2)
