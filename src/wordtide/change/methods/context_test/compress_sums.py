"""The loop that makes fold sums small enough to store."""

import numpy as np

from wordtide.runtime.numba_kernels import compiled

Array = np.ndarray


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
