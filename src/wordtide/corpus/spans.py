"""Where a shard's tokens stand in its text, stored beside each block in about a byte a token.

A token's byte has the characters since the end of the token before in its upper half, and its own
length in the lower. If either does not fit, the byte is 0 and the two follow in `long_spans`, as
int32. A block's first token counts from the start of the block.
"""

from itertools import pairwise

import numpy as np
import polars as pl

from wordtide.corpus.tokenizing.tokenizer import bounds_of

COLUMNS = ["spans", "long_spans"]
_HALF_BYTE = 15
_LONG = np.dtype("<i4")


def packed(starts: np.ndarray, ends: np.ndarray, block_starts: np.ndarray) -> pl.DataFrame:
    """COLUMNS, for blocks that start at these characters. A token is in the block of its start."""
    bounds = np.append(np.searchsorted(starts, block_starts.astype(starts.dtype)), len(starts))
    gaps, lengths = starts.copy(), ends - starts
    gaps[1:] -= ends[:-1]
    has_tokens = np.diff(bounds) > 0
    firsts = bounds[:-1][has_tokens]
    gaps[firsts] = starts[firsts] - block_starts[has_tokens]

    short = gaps.astype(np.uint8) << 4 | lengths.astype(np.uint8)
    # A gap is negative if two tokens share their characters, as "de" and "el" do in "del".
    long = np.flatnonzero((gaps < 0) | (gaps > _HALF_BYTE) | (lengths > _HALF_BYTE) | (short == 0))
    short[long] = 0
    pairs = np.column_stack([gaps[long], lengths[long]]).astype(_LONG)
    columns = [_by_block(short, bounds), _by_block(pairs, np.searchsorted(long, bounds))]
    return pl.DataFrame(columns, dict.fromkeys(COLUMNS, pl.Binary))


def _by_block(values: np.ndarray, bounds: np.ndarray) -> list[bytes]:
    data, row_bytes = values.tobytes(), values[:1].nbytes
    return [data[a:b] for a, b in pairwise((bounds * row_bytes).tolist())]


def unpacked(blocks: pl.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The tokens' starts and ends in the blocks' texts end to end, and each block's first token."""
    short = np.frombuffer(b"".join(blocks["spans"]), np.uint8)
    pairs = np.frombuffer(b"".join(blocks["long_spans"]), _LONG).reshape(-1, 2)
    gaps, lengths = (short >> 4).astype(np.int64), (short & _HALF_BYTE).astype(np.int64)
    gaps[short == 0], lengths[short == 0] = pairs.T

    counts = blocks["spans"].bin.size().to_numpy().astype(np.int64)
    firsts = counts.cumsum() - counts
    passed = np.append(0, (gaps + lengths).cumsum())
    block_starts = bounds_of(blocks["text"].str.len_chars())[:-1]
    ends = passed[1:] + (block_starts - passed[firsts]).repeat(counts)
    return ends - lengths, ends, firsts
