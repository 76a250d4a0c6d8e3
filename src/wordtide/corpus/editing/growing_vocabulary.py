"""The stored vocabulary while shards add to it, at a cost for each that its size hardly raises."""

from dataclasses import dataclass

import numpy as np
import polars as pl

_HALF = np.uint64(32)
_LOWER_HALF = np.uint64(2**32 - 1)


class GrowingVocabulary:
    """Its rows lie in a few runs, each more than twice as long as the next."""

    def __init__(self, stored: pl.DataFrame) -> None:
        self._stored = stored
        self._runs: list[_Run] = []  # made when first needed, since an edit may add no shard

    def __len__(self) -> int:
        return self._runs[-1].end if self._runs else len(self._stored)

    def table(self) -> pl.DataFrame:
        return _stacked([run.rows for run in self._runs] or [self._stored])

    def ids(self, rows: pl.DataFrame) -> np.ndarray:
        """The id of each of some distinct rows. Those that are new are added, in their order."""
        if not self._runs:
            self._runs = [_Run(0, self._stored, _keys(self._stored, 0))]
            self._stored = self._stored.clear()
        hashes = _keys(rows, 0) & ~_LOWER_HALF
        alike = _stacked([run.rows_with(hashes) for run in self._runs])
        # Stacked and split again, so that both have the same columns.
        both = _stacked([rows, alike.drop("id")])
        rows, known = both[: len(rows)], both[len(rows) :].with_columns(alike["id"])
        found = rows.join(known, both.columns, how="left", nulls_equal=True, maintain_order="left")
        is_new = found["id"].is_null()
        ids = found["id"].fill_null(0).to_numpy().astype(np.uint32)
        ids[is_new.to_numpy()] = len(self) + np.arange(found["id"].null_count())
        # A copy of the words, since a view would keep all of the shard's in memory.
        self._append(rows.filter(is_new).with_columns(pl.col("word") + ""))
        return ids

    def _append(self, rows: pl.DataFrame) -> None:
        last = _Run(len(self), rows, _keys(rows, len(self)))
        while self._runs and len(self._runs[-1].rows) <= 2 * len(last.rows):
            before = self._runs.pop()
            keys = np.concatenate([before.keys, last.keys])
            keys.sort()
            last = _Run(before.first, _stacked([before.rows, last.rows]).rechunk(), keys)
        self._runs.append(last)


@dataclass(frozen=True)
class _Run:
    first: int  # the id of its first row
    rows: pl.DataFrame
    keys: np.ndarray

    @property
    def end(self) -> int:
        return self.first + len(self.rows)

    def rows_with(self, hashes: np.ndarray) -> pl.DataFrame:
        """The rows, with their `id`, whose words have one of these hashes, which are in order."""
        is_repeat = np.diff(hashes, prepend=_LOWER_HALF) == 0  # No hash has those bits.
        hashes = hashes[~is_repeat]
        low = np.searchsorted(self.keys, hashes)
        sizes = np.searchsorted(self.keys, hashes | _LOWER_HALF, "right") - low
        # The ranges from each `low`, end to end.
        places = np.arange(sizes.sum()) + (low - (sizes.cumsum() - sizes)).repeat(sizes)
        ids = self.keys[places].astype(np.uint32)
        return self.rows[ids - np.uint32(self.first)].with_columns(id=ids)


def _keys(rows: pl.DataFrame, first: int) -> np.ndarray:
    """In order, a number for each row: its word's hash in the upper half, its id in the lower."""
    keys = rows["word"].hash().to_numpy() << _HALF
    keys |= np.arange(first, first + len(rows), dtype=np.uint64)
    keys.sort()
    return keys


def _stacked(tables: list[pl.DataFrame]) -> pl.DataFrame:
    """Some may have the columns of annotation, which the others then lack."""
    return pl.concat(tables, how="diagonal")
