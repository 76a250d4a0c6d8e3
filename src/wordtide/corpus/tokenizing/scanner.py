"""Text as pieces that recur, so that the pattern of a token reads each piece about once.

A cut is made only where no token can go on. A piece may still hold several tokens, or none.

What makes a loop over words slow is the branch that ends each word, which the processor cannot
predict. So the cuts are listed first with no branch, and pieces are compared eight bytes at a time.
Indexes are unsigned, which spares Numba's test for negative ones.
"""

import string

import numpy as np
import polars as pl
from numba import uint64

from wordtide.runtime.numba_kernels import compiled

Array = np.ndarray
_MOST_HASH_BITS = 18
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing
_PROBES = 4  # rows of the table in which a piece is looked for
_HEAD, _TAIL, _LENGTH, _NUMBER = range(4)  # the columns of that table
_FIRST_BYTES = np.array([2 ** (8 * n) - 1 for n in range(9)], np.uint64)  # masks
_MARKS = b'."[]-='  # those that may stand within a word
_DOT, _QUOTE, _OPEN, _CLOSE, _HYPHEN, _EQUALS = _MARKS
_SPACE, _TAB, _NEWLINE = b" \t\n"

# The columns of `spell_out`'s entries, each of which is a token, a mark or nothing.
ENTRY_COLUMNS = 8
WORD, START, END, CASE_WITHIN, CASE_AT_START, OPENS, PIECE_LENGTH, NEXT = range(ENTRY_COLUMNS)
NO_WORD = -1
AS_BEFORE = 2  # OPENS is whether a sentence may start after it. A comma does not change that.


def cut(texts: pl.Series, at_spaces_only: bool) -> tuple[pl.Series, Array, Array]:
    """The pieces, their numbers in the order of the texts, and where in those each text ends.

    A number is doubled, and has 1 added if a space follows that is in no piece.
    """
    # Whether each byte can be within a piece. All those beyond ASCII can.
    joins = np.ones(256, bool)
    joins[:128] = [
        c not in string.whitespace if at_spaces_only else c.isalnum() or c in "'_"
        for c in map(chr, range(128))
    ]
    is_mark = np.zeros(256, bool)
    is_mark[list(_MARKS)] = True

    padded = b"".join([*texts.cast(pl.Binary).to_list(), bytes(16)])
    data = np.frombuffer(padded, np.uint8)
    eights = np.ndarray(len(data) - 7, "<u8", padded, strides=(1,))  # the 8 bytes from each place
    ends = texts.str.len_bytes().to_numpy().cumsum(dtype=np.int64)
    distinct = np.empty(2 * len(data), np.uint8)
    starts, numbers = np.empty((2, len(data)), np.uint32)
    bits = min(len(data).bit_length(), _MOST_HASH_BITS)
    table = np.zeros((2**bits + _PROBES, 4), np.uint64)
    size = _cut(data, eights, ends, joins, is_mark, table, bits, distinct, starts, numbers)
    pieces = pl.Series([distinct[:size].tobytes()]).cast(pl.String).str.split("\0")[0]
    return pieces, numbers[: ends[-1]], ends


@compiled
def _cut(
    data: Array,
    eights: Array,
    ends: Array,
    joins: Array,
    is_mark: Array,
    table: Array,
    bits: int,
    distinct: Array,
    starts: Array,
    numbers: Array,
) -> int:
    """Write each new piece to `distinct` after a NUL, and turn `ends` from bytes into pieces.

    `starts` gets the place of each piece there, and `numbers` the pieces in the order of the texts.
    The result is the number of bytes written. The hash table has a piece's first and last eight
    bytes. One that was displaced from it is written again, which does no harm.
    """
    cuts = np.empty(len(data), np.uint32)
    i, n = 0, 0  # the bytes and the pieces read
    size, count = 0, 0  # the bytes and the pieces written
    for text, end in enumerate(ends):
        _list_cuts(data, joins, i, end, cuts)
        next_cut = uint64(0)
        while cuts[next_cut] < end:
            first, after = np.int64(cuts[next_cut]), np.int64(cuts[next_cut + uint64(1)])
            next_cut += uint64(1)
            i = after - ((after - first > 1) & (data[uint64(after - 1)] == _SPACE))
            may_go_on = is_mark[data[uint64(i)]] | (data[uint64(i - 1)] >= 128)
            is_bracket = data[uint64(first)] == _OPEN
            if (may_go_on & joins[data[uint64(first)]]) | is_bracket:
                i = _past_marks(data, joins, first if is_bracket else i, end)
                while cuts[next_cut] < i:
                    next_cut += uint64(1)

            length = i - first
            head = eights[uint64(first)] & _FIRST_BYTES[uint64(min(length, 8))]
            tail = eights[uint64(max(first, i - 8))] & _FIRST_BYTES[uint64(min(length, 8))]
            home = (head * _HASH_FACTOR + tail) * _HASH_FACTOR >> uint64(64 - bits)
            for probe in range(_PROBES):
                row = home + uint64(probe)
                is_known = (
                    (table[row, _HEAD] == head)
                    & (table[row, _TAIL] == tail)
                    & (table[row, _LENGTH] == uint64(length))
                )
                if is_known and length > 16:
                    known = starts[table[row, _NUMBER]]
                    for k in range(8, length - 8):
                        is_known &= distinct[uint64(known + k)] == data[uint64(first + k)]
                if is_known or not table[row, _LENGTH]:
                    break
            if not is_known:
                count += 1
                distinct[size], starts[count] = 0, size + 1
                for k in range(length):
                    distinct[uint64(size + 1 + k)] = data[uint64(first + k)]
                size += 1 + length
                table[row, _HEAD], table[row, _TAIL] = head, tail
                table[row, _LENGTH], table[row, _NUMBER] = length, count

            is_spaced = cuts[next_cut] - i
            numbers[uint64(n)] = table[row, _NUMBER] << uint64(1) | uint64(is_spaced)
            n += 1
        i, ends[text] = end, n
    return size


@compiled
def _list_cuts(data: Array, joins: Array, start: int, end: int, cuts: Array) -> None:
    """Fill `cuts` with the start of each run of bytes that join, of each other byte, and `end`.

    A single space goes with what is before it.
    """
    n, joined, after_space = uint64(0), False, True
    for i in range(uint64(start), uint64(end)):
        does_join, is_space = joins[data[i]], data[i] == _SPACE
        cuts[n] = i
        goes_on = (does_join & joined) | (is_space & (not after_space))
        n += uint64(not goes_on)
        joined, after_space = does_join, is_space
    cuts[n] = end


@compiled
def _past_marks(data: Array, joins: Array, i: int, end: int) -> int:
    """The end of a piece that reaches `i`, where a mark may stand within a word."""
    has_dot = False
    while i < end:
        mark = data[i]
        is_hyphen = mark in (_HYPHEN, _EQUALS)
        goes_on = i + 1 < end and (joins[data[i + 1]] or data[i + 1] == _OPEN)
        if mark in (_OPEN, _CLOSE):
            i += 1
        elif (mark == _DOT and (goes_on or has_dot)) or (mark == _QUOTE and goes_on):
            has_dot |= mark == _DOT
            i += 1
        elif is_hyphen or data[i - 1] >= 128:
            # A hyphen here, or one beyond ASCII just before, may carry it on to the next line.
            j, lines = i + is_hyphen, 0
            while j < end and (data[j] == _SPACE or data[j] == _TAB or data[j] == _NEWLINE):
                lines += data[j] == _NEWLINE
                j += 1
            if lines != 1 or j == end or not joins[data[j]]:
                break
            i = j
        else:
            break
        while i < end and joins[data[i]]:
            i += 1
    return i


@compiled
def spell_out(
    numbers: Array,
    text_ends: Array,
    entries: Array,
    ids: Array,
    case: Array,
    starts: Array,
    ends: Array,
) -> int:
    """Fill `ids`, `case`, `starts` and `ends` with the pieces' tokens, and return their number.

    A piece's first entry is in the row of its number. NEXT is the row of another, or 0.
    """
    n, first, character = uint64(0), 0, 0
    for end in text_ends:
        opening = 1
        for i in range(uint64(first), uint64(end)):
            piece = row = uint64(numbers[i] >> 1)
            while True:
                word, opens = entries[row, WORD], entries[row, OPENS]
                # What is no word is written too, and then overwritten, which spares a branch.
                ids[n], case[n] = word, entries[row, uint64(CASE_WITHIN + opening)]
                starts[n], ends[n] = character + entries[row, START], character + entries[row, END]
                opening = opening if opens == AS_BEFORE else opens
                n += uint64(word != NO_WORD)
                row = uint64(entries[row, NEXT])
                if not row:
                    break
            character += entries[piece, PIECE_LENGTH] + (numbers[i] & 1)
        first = end
    return int(n)
