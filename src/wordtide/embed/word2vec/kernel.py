"""word2vec with negative sampling: the loops that touch every token.

Training goes block by block, in three passes that each keep the vector units busy: gather a hidden
row for every position, `predict` from them all, and hand the errors back to the input rows.

Two choices are drawn less often than word2vec draws them, from the same distributions. The window's
size holds for a block, so a window slides. Negative samples serve GROUP positions spread evenly
over a block, so their rows are read and written once. (Sharing between neighbours costs quality.)
"""

import numpy as np
from numba import njit

from wordtide.embed.word2vec.settings import NEGATIVES
from wordtide.embed.word2vec.simd import (
    AHEAD,
    GAINS,
    GROUP,
    accumulate,
    add,
    contrast,
    load,
    multiply,
    prefetch,
    store,
    subtract,
    zero,
)
from wordtide.runtime.numba_kernels import compiled

Array = np.ndarray
_WORDS_AHEAD = 8  # between asking for a word's row and its entering the window
_HALF, _LOW = np.uint64(32), np.uint64(2**32 - 1)


@njit(inline="always")
def _random(counter: np.uint64) -> np.uint64:
    """SplitMix64. It hashes a counter, so no draw waits for the one before."""
    z = counter * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@njit(inline="always")
def _below(bits: np.uint64, limit: int) -> np.uint64:
    return (bits >> _HALF) * np.uint64(limit) >> _HALF


@compiled
def append_known(tokens: Array, row_of: Array, rows: Array, n: int) -> int:
    """Put the rows of the tokens that have one after the first n `rows`, and count them all."""
    for token in tokens:
        rows[np.uint64(n)] = row_of[token]
        n += row_of[token] >= 0
    return n


@compiled
def subsample(tokens: Array, keep: Array, seed: np.uint64, words: Array) -> int:
    """Thin out frequent words into `words`, and count those that stay.

    The last chance in `keep` holds for all later words, so the table is small and stays at hand.
    """
    n, last = np.uint64(0), np.uint64(len(keep) - 1)
    for i in range(len(tokens)):
        words[n] = tokens[i]
        chance = keep[min(np.uint64(tokens[i]), last)]
        n += np.uint64(chance >= _random(seed + np.uint64(i)) & _LOW)
    return int(n)


@compiled
def draw(words: Array, noise: Array, seed: np.uint64, targets: Array) -> None:
    """Fill a row of `targets` for each group of `words`: their own ids, then negative samples.

    `noise` is shuffled, so a run of it is a random sample, and memory is read in order.
    """
    gap = -(-len(words) // GROUP)
    start = np.int64(_below(_random(seed), len(noise) - gap * NEGATIVES + 1))
    for i in range(gap):
        for g in range(GROUP):
            targets[i, g] = words[min(i + g * gap, len(words) - 1)]
        for k in range(NEGATIVES):
            targets[i, GROUP + k] = noise[start + i * NEGATIVES + k]


@compiled
def predict(n: int, targets: Array, rate: float, outputs: Array, hidden: Array) -> None:
    """Learn the targets from the first n rows of `hidden`, which become their own errors."""
    gap = -(-n // GROUP)
    for i in range(n, gap * GROUP):  # a row of zeros teaches nothing
        store(hidden, i, zero(hidden))
    gains = np.empty(GAINS, np.float32)
    for i in range(gap):
        contrast(outputs, targets, hidden, i, gap, rate, gains)


@compiled
def cbow(
    words: Array,
    start: int,
    end: int,
    reach: int,
    targets: Array,
    rate: float,
    inputs: Array,
    outputs: Array,
    hidden: Array,
) -> None:
    """Predict each word of a block from the mean of the `reach` words on each side of it.

    The window's sum gains one row and loses one at each step, and so does the sum of the errors
    that a word has earned. A wider window therefore costs no more.
    """
    n, total = len(words), zero(inputs)
    for j in range(max(0, start - reach), min(n, start + reach)):
        total = add(total, load(inputs, words[j]))
    for i in range(start, end):
        prefetch(inputs, words[min(i + reach + _WORDS_AHEAD, n - 1)])
        if i + reach < n:
            total = add(total, load(inputs, words[i + reach]))
        share = np.float32(1) / np.float32(min(n - 1, i + reach) - max(0, i - reach))
        total = subtract(total, load(inputs, words[i]))
        store(hidden, i - start, multiply(total, share))
        total = add(total, load(inputs, words[i]))
        if i >= reach:
            total = subtract(total, load(inputs, words[i - reach]))
    predict(end - start, targets, rate, outputs, hidden)
    total = zero(inputs)
    for j in range(start - reach, min(n, end + reach)):
        if j + reach < end:
            total = add(total, load(hidden, j + reach - start))
        if start <= j < end:
            total = subtract(total, load(hidden, j - start))
            accumulate(inputs, words[j], total, 1)
            total = add(total, load(hidden, j - start))
        elif j >= 0:
            accumulate(inputs, words[j], total, 1)
        if j - reach >= start:
            total = subtract(total, load(hidden, j - reach - start))


@compiled
def skipgram(
    words: Array, targets: Array, rate: float, inputs: Array, outputs: Array, hidden: Array
) -> None:
    """Predict each of the targets from the word in the same place of `words`."""
    for i in range(len(words)):
        store(hidden, i, load(inputs, words[i]))
    predict(len(words), targets, rate, outputs, hidden)
    for i in range(len(words)):
        accumulate(inputs, words[i], load(hidden, i), 1)


@compiled
def learn(
    tokens: Array,
    segments: Array,
    rates: Array,
    seeds: Array,
    keep: Array,
    noise: Array,
    window: int,
    use_cbow: bool,
    inputs: Array,
    outputs: Array,
    hidden: Array,
) -> None:
    """Train on segments, given as rows of start and end, each with its own rate and seed.

    A block is at most as long as `hidden`, whose length is a multiple of GROUP.
    """
    kept = np.empty((segments[:, 1] - segments[:, 0]).max(), np.uint32)
    targets = np.zeros((len(hidden) // GROUP + AHEAD, GROUP + NEGATIVES), np.uint32)
    for s in range(len(segments)):
        seed, rate = seeds[s], rates[s]
        n = subsample(tokens[segments[s, 0] : segments[s, 1]], keep, seed, kept)
        words, blocks = kept[:n], -(-n // len(hidden)) if n > 1 else 0
        for block in range(blocks):
            start, end = n * block // blocks, n * (block + 1) // blocks
            seed = _random(_random(seed))
            reach = 1 + np.int64(_below(seed, window))
            if use_cbow:
                draw(words[start:end], noise, seed, targets)
                cbow(words, start, end, reach, targets, rate, inputs, outputs, hidden)
                continue
            for offset in range(-reach, reach + 1):
                low, high = max(start, -offset), min(end, n - offset)
                if offset and low < high:
                    seed = _random(seed)
                    draw(words[low:high], noise, seed, targets)
                    context = words[low + offset : high + offset]
                    skipgram(context, targets, rate, inputs, outputs, hidden)
