"""Numbers, too many for memory, dealt into buckets that wait in a temporary file."""

from typing import IO

import numpy as np

Dealt = tuple[np.ndarray, np.ndarray]  # 64-bit numbers by bucket, and how many each bucket has
_BYTES = 8


def deal(rows: np.ndarray, buckets: np.ndarray, count: int) -> Dealt:
    """Deal each row of numbers to its one of `count` buckets."""
    from wordtide.corpus.copies.kernels import sort_into_buckets

    sizes = np.bincount(buckets, minlength=count)
    return sort_into_buckets(rows, buckets, sizes.cumsum() - sizes), sizes * rows.shape[1]


class Buckets:
    """Add everything first, and then read each bucket. One thread does both."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._edges: list[np.ndarray] = []  # for each batch, where its buckets lie in the file

    def add(self, dealt: Dealt) -> None:
        numbers, sizes = dealt
        self._edges.append(self._file.tell() + _BYTES * np.append(0, sizes.cumsum()))
        self._file.write(numbers.ravel().data)

    def read(self, bucket: int) -> tuple[np.ndarray, np.ndarray]:
        """A bucket's numbers, and where those of each batch end."""
        ends = np.cumsum([edges[bucket + 1] - edges[bucket] for edges in self._edges]) // _BYTES
        numbers = np.empty(ends[-1], np.int64)
        for edges, batch in zip(self._edges, np.split(numbers, ends[:-1]), strict=True):
            self._file.seek(edges[bucket])
            self._file.readinto(batch.data)  # type: ignore[attr-defined]
        return numbers, ends
