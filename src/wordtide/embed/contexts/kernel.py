"""The loops that slide a window along a whole text. Their matrices come from `simd.matrix`."""

from typing import Any

import numpy as np
from numba import njit

from wordtide.embed.contexts.window_sums import SHORTEST
from wordtide.embed.word2vec.simd import accumulate, add, load, prefetch, store, subtract, zero
from wordtide.runtime.numba_kernels import compiled

Array = np.ndarray
_AHEAD = 8  # tokens: most rows are not in the processor's cache, so they are asked for early


@njit(inline="always")
def _slide(
    window: Any, vectors: Array, rows: Array, i: int, start: int, end: int, reach: int
) -> Any:
    """The sum of the vectors within `reach` of place i, from that of the place before."""
    if i + reach < end:
        window = add(window, load(vectors, rows[i + reach]))
    if i - reach > start:
        window = subtract(window, load(vectors, rows[i - reach - 1]))
    return window


@njit(fastmath=True)
def _length(values: Array) -> float:
    """With fast arithmetic, so that the sum is taken many numbers at a time."""
    total = np.float32(0)
    for d in range(len(values)):
        total += values[d] * values[d]
    return np.sqrt(total)


@compiled
def append_known(tokens: Array, row_of: Array, rows: Array, n: int) -> int:
    """Put the rows of the tokens that have one after the first n `rows`, and count them all."""
    for token in tokens:
        rows[np.uint64(n)] = row_of[token]
        n += row_of[token] >= 0
    return n


@compiled
def add_windows(rows: Array, vectors: Array, reach: int, spans: Array, sums: Array) -> None:
    """Add to each word's sum the vectors within `reach` of its uses, inside the `spans`."""
    for s in range(len(spans)):
        start, end = spans[s, 0], spans[s, 1]
        window = zero(vectors)
        for i in range(start - reach, end):
            if i + reach + _AHEAD < end:
                prefetch(vectors, rows[i + reach + _AHEAD])
            if i + reach < end:
                prefetch(sums, rows[i + reach])
            window = _slide(window, vectors, rows, i, start, end, reach)
            if i >= start:
                accumulate(sums, rows[i], subtract(window, load(vectors, rows[i])), 1)


@compiled
def add_units(
    rows: Array,
    spans: Array,
    weights: Array,
    slots: Array,
    reach: int,
    topic: Array,
    left: Array,
    right: Array,
    spare: Array,
    mass: Array,
    around: Array,
    before: Array,
    after: Array,
) -> None:
    """Add up windows, each made unit length, and adjacent words.

    A unit's n uses of a word weigh √n together.
    `spans` has rows of start, end and unit, sorted by unit, and `weights` are theirs.
    `slots` gives each word's row in the sums, or -1 to pass it over; words may share a row.
    `mass` is kept for each word. `spare` is one row to work in.
    """
    uses = np.zeros(len(slots), np.int32)
    values = spare.view(np.float32)
    first = 0
    for last in range(1, len(spans) + 1):
        if last < len(spans) and spans[last, 2] == spans[first, 2]:
            continue
        for s in range(first, last):
            for word in rows[spans[s, 0] : spans[s, 1]]:
                uses[word] += 1
        for s in range(first, last):
            start, end = spans[s, 0], spans[s, 1]
            window, last_summed = zero(topic), -2
            for i in range(start, end):
                slot = slots[rows[i]]
                if slot < 0:
                    continue
                if i == last_summed + 1:
                    ahead = rows[min(i + reach + _AHEAD, end - 1)]
                    prefetch(topic, ahead)
                    prefetch(left, ahead)
                    prefetch(right, ahead)
                    window = _slide(window, topic, rows, i, start, end, reach)
                else:
                    window = zero(topic)
                    for near in range(max(start, i - reach), min(end, i + reach + 1)):
                        window = add(window, load(topic, rows[near]))
                last_summed = i
                weight = weights[s] / np.sqrt(np.float32(uses[rows[i]]))
                mass[rows[i]] += weight
                store(spare, 0, subtract(window, load(topic, rows[i])))
                length = max(_length(values), np.float32(SHORTEST))
                accumulate(around, slot, load(spare, 0), weight / length)
                if i > start:
                    accumulate(before, slot, load(left, rows[i - 1]), weight)
                if i + 1 < end:
                    accumulate(after, slot, load(right, rows[i + 1]), weight)
        for s in range(first, last):
            for word in rows[spans[s, 0] : spans[s, 1]]:
                uses[word] = 0
        first = last
