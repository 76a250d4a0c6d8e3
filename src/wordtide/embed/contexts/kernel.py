"""The loops that slide a window along a whole text. Their matrices come from `simd.matrix`.

A window is held in the processor's registers. No inner loop may call a function that takes an
array: Numba counts its references, for which all those registers are saved and restored.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from wordtide.embed.word2vec.simd import accumulate, add, load, prefetch, subtract, zero
from wordtide.runtime.numba_kernels import compiled

Array = np.ndarray
_AHEAD = 8  # tokens: most rows are not in the processor's cache, so they are asked for early


@intrinsic
def _squared_length(_: Any, row: Any) -> Any:
    def emit(context: Any, b: Any, _: Any, args: Any) -> Any:
        parts = [b.extract_value(args[0], i) for i in range(row.parts)]
        total = b.fmul(parts[0], parts[0])
        for part in parts[1:]:
            total = b.fadd(total, b.fmul(part, part, flags=["fast"]), flags=["fast"])
        lanes = total.type.count
        while lanes > 1:  # Each round adds the upper half of the lanes to the lower.
            lanes //= 2
            upper = [(lane + lanes) % total.type.count for lane in range(total.type.count)]
            order = ir.Constant(ir.VectorType(ir.IntType(32), len(upper)), upper)
            total = b.fadd(total, b.shuffle_vector(total, total, order))
        return b.extract_element(total, ir.IntType(32)(0))

    return types.float32(row), emit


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
                window = add(window, load(vectors, rows[i + reach]))
            if i - reach > start:
                window = subtract(window, load(vectors, rows[i - reach - 1]))
            if i >= start:
                accumulate(sums, rows[i], subtract(window, load(vectors, rows[i])), 1)


@compiled
def add_units(
    rows: Array,
    spans: Array,
    weights: Array,
    slots: Array,
    reach: int,
    shortest: float,
    topic: Array,
    left: Array,
    right: Array,
    mass: Array,
    around: Array,
    before: Array,
    after: Array,
) -> None:
    """Add up windows, each made unit length, and adjacent words.

    A unit's n uses of a word weigh √n together.
    `spans` has rows of start, end and unit, sorted by unit, and `weights` are theirs.
    `slots` gives each word's row in the sums, or -1 to pass it over; words may share a row.
    `mass` is kept for each word. A window that is shorter than `shortest` is divided by that.
    """
    uses = np.zeros(len(slots), np.int32)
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
                if i == last_summed + 1 and start + reach < i < end - reach - _AHEAD:
                    ahead = rows[i + reach + _AHEAD]
                    prefetch(topic, ahead)
                    prefetch(left, ahead)
                    prefetch(right, ahead)
                    window = add(window, load(topic, rows[i + reach]))
                    window = subtract(window, load(topic, rows[i - reach - 1]))
                    window = add(window, load(topic, rows[i - 1]))
                    window = subtract(window, load(topic, rows[i]))
                else:
                    window = zero(topic)
                    for near in range(max(start, i - reach), min(end, i + reach + 1)):
                        if near != i:
                            window = add(window, load(topic, rows[near]))
                last_summed = i
                weight = weights[s] / np.sqrt(np.float32(uses[rows[i]]))
                mass[rows[i]] += weight
                length = max(np.sqrt(_squared_length(window)), np.float32(shortest))
                accumulate(around, slot, window, weight / length)
                if i > start:
                    accumulate(before, slot, load(left, rows[i - 1]), weight)
                if i + 1 < end:
                    accumulate(after, slot, load(right, rows[i + 1]), weight)
        for s in range(first, last):
            for word in rows[spans[s, 0] : spans[s, 1]]:
                uses[word] = 0
        first = last
