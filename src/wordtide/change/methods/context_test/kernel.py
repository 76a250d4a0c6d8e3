"""The loop that adds up the surroundings of every use."""

import numpy as np

from wordtide.embed.word2vec.simd import accumulate, add, load, prefetch, subtract, zero
from wordtide.runtime.numba_kernels import compiled

Array = np.ndarray


@compiled
def known(tokens: Array, row_of: Array, rows: Array, n: int) -> int:
    """Put the rows of the tokens that have one after the first n `rows`, and count them all."""
    for token in tokens:
        rows[np.uint64(n)] = row_of[token]
        n += row_of[token] >= 0
    return n


@compiled
def add_unit(
    tokens: Array, spans: Array, weights: Array, slots: Array, reach: int, topic: Array,
    left: Array, right: Array, uses: Array, mass: Array, around: Array, before: Array, after: Array,
) -> None:  # fmt: skip
    """Add one unit's uses to their words' sums. Its n uses of a word weigh √n together.

    `weights` are the spans' own. `slots` gives each word's row in the sums, or -1.
    `uses` starts and ends as zeros.
    """
    for start, end in spans:
        for word in tokens[start:end]:
            uses[word] += 1
    for n, (start, end) in enumerate(spans):
        window = zero(topic)
        for i in range(start - reach, end):
            if i + reach < end:
                ahead = tokens[min(i + reach + 4, end - 1)]
                prefetch(topic, ahead)
                prefetch(left, ahead)
                prefetch(right, ahead)
                row = max(slots[tokens[i + reach]], 0)
                prefetch(around, row)
                prefetch(before, row)
                prefetch(after, row)
                window = add(window, load(topic, tokens[i + reach]))
            if i - reach > start:
                window = subtract(window, load(topic, tokens[i - reach - 1]))
            if i < start or slots[tokens[i]] < 0:
                continue
            slot, weight = slots[tokens[i]], weights[n] / np.sqrt(np.float32(uses[tokens[i]]))
            mass[slot] += weight
            accumulate(around, slot, subtract(window, load(topic, tokens[i])), weight)
            if i > start:
                accumulate(before, slot, load(left, tokens[i - 1]), weight)
            if i + 1 < end:
                accumulate(after, slot, load(right, tokens[i + 1]), weight)
    for start, end in spans:
        for word in tokens[start:end]:
            uses[word] = 0


@compiled
def add_units(
    tokens: Array, spans: Array, weights: Array, slots: Array, reach: int, topic: Array,
    left: Array, right: Array, mass: Array, around: Array, before: Array, after: Array,
) -> None:  # fmt: skip
    """`spans` has rows of start, end and unit, sorted by unit."""
    uses, first = np.zeros(len(slots), np.int64), 0
    for last in range(1, len(spans) + 1):
        if last == len(spans) or spans[last, 2] != spans[first, 2]:
            add_unit(
                tokens, spans[first:last, :2], weights[first:last], slots, reach, topic, left,
                right, uses, mass, around, before, after,
            )  # fmt: skip
            first = last


@compiled
def pack(sums: Array, mass: Array, packed: Array, scales: Array) -> None:
    """Store each word's sum, less the mean context, as one byte a number and a scale.

    What surrounds every word in a fold is its authors' style, not any word's meaning. That mean
    becomes the last row.
    """
    words, width = sums.shape
    style, total = np.zeros(width), max(mass.sum(), 1)
    for word in range(words):
        for d in range(width):
            style[d] += sums[word, d]
    mean, row = (style / total).astype(np.float32), np.empty(width, np.float32)
    bits = row.view(np.int32)  # whose largest, without the sign, is found many at a time
    for word in range(words):
        weight, largest = np.float32(mass[word] if word + 1 < words else -1), np.int32(0)
        for d in range(width):
            row[d] = sums[word, d] - weight * mean[d]
        for d in range(width):
            largest = max(largest, np.int32(bits[d] & 0x7FFFFFFF))
        scale = scales[word] = np.float32(np.int32(largest).view(np.float32) / 127 + 1e-30)
        for d in range(width):
            row[d] = np.rint(row[d] / scale)
        for d in range(width):
            packed[word, d] = row[d]
