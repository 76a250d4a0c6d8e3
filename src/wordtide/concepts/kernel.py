"""The loop that adds up the company that each word keeps."""

import numpy as np

from wordtide.embed.word2vec.simd import accumulate, add, load, prefetch, subtract, zero
from wordtide.runtime.numba_kernels import compiled

_AHEAD = 8  # tokens: most rows are not in the processor's cache, so they are asked for early


@compiled
def add_windows(
    rows: np.ndarray, table: np.ndarray, reach: int, spans: np.ndarray, sums: np.ndarray
) -> None:
    """Add to each word's sum the table's rows within `reach` of its uses, inside the `spans`.

    `table` and `sums` are made by `embed.rows.matrix`.
    """
    for s in range(len(spans)):
        start, end = spans[s, 0], spans[s, 1]
        window = zero(table)
        for i in range(start - reach, end):
            if i + reach + _AHEAD < end:
                prefetch(table, rows[i + reach + _AHEAD])
            if i + reach < end:
                prefetch(sums, rows[i + reach])
                window = add(window, load(table, rows[i + reach]))
            if i - reach > start:
                window = subtract(window, load(table, rows[i - reach - 1]))
            if i >= start:
                others = subtract(window, load(table, rows[i]))
                accumulate(sums, rows[i], others, 1)
