"""Text as pieces that recur, so that the pattern of a token reads each piece about once.

A cut is made only where no token can go on. A piece may still hold several tokens, or none.
"""

import string

import numpy as np
import polars as pl

from wordtide.runtime.numba_kernels import compiled

Array = np.ndarray
_HASH_BITS = 18
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing
_SHORT = 7  # A piece of up to this many bytes is its own code. Longer ones may share theirs.
_LONG = np.uint64(1 << 63)  # set in a code that is not the piece itself
_SPACE, _TAB, _NEWLINE, _HYPHEN, _EQUALS = b" \t\n-="
_DOT, _QUOTE, _OPEN, _CLOSE = b'."[]'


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
    data = np.frombuffer(texts.str.join().cast(pl.Binary).item(), np.uint8)
    ends = texts.str.len_bytes().to_numpy().cumsum(dtype=np.int64)
    distinct = np.empty(2 * len(data), np.uint8)
    starts = np.zeros(len(data) + 2, np.uint32)
    numbers = np.empty(len(data), np.uint32)
    table = np.zeros((1 << _HASH_BITS, 2), np.uint64)
    size = _cut(data, ends, joins, table, distinct, starts, numbers)
    pieces = pl.Series([distinct[:size].tobytes()]).cast(pl.String).str.split("\0")[0]
    return pieces, numbers[: ends[-1]], ends


@compiled
def _cut(
    data: Array,
    ends: Array,
    joins: Array,
    table: Array,
    distinct: Array,
    starts: Array,
    numbers: Array,
) -> int:
    """Write each new piece to `distinct` after a NUL, and turn `ends` from bytes into pieces.

    `starts` gets the place of each NUL, and `numbers` the pieces in the order of the texts. The
    result is the number of bytes written. `table` has the code and number of the latest piece with
    each hash; a piece that was displaced from it is written again, which does no harm.

    Unsigned indexes spare Numba's test for negative ones.
    """
    i, n = 0, 0  # the bytes and the pieces read
    size, count = 0, 0  # the bytes and the pieces written
    for text, end in enumerate(ends):
        while i < end:
            first, code = i, np.uint64(0)
            while i < end and joins[data[np.uint64(i)]]:
                code = (code << np.uint64(8) | code >> np.uint64(56)) ^ data[np.uint64(i)]
                i += 1
            line_end = i
            if i == first and data[np.uint64(i)] != _OPEN:
                code, i = np.uint64(data[np.uint64(i)]), i + 1
                line_end = i
            elif i < end and (data[np.uint64(i)] != _SPACE or data[np.uint64(i - 1)] >= 128):
                i = _past_marks(data, joins, i, end)
            length = i - first
            if length > _SHORT or line_end < i:
                code |= _LONG
            slot = code * _HASH_FACTOR >> np.uint64(64 - _HASH_BITS)
            number, same = table[slot, 1], table[slot, 0] == code
            if same and code & _LONG:
                at = starts[number] + 1
                same = starts[number + np.uint64(1)] - at == length
                for k in range(length if same else 0):
                    same &= distinct[np.uint64(at + k)] == data[np.uint64(first + k)]
            if not same:
                count += 1
                distinct[size], size = 0, size + 1 + length
                for k in range(length):
                    distinct[size - length + k] = data[first + k]
                number, starts[count + 1] = np.uint64(count), size
                table[slot, 0], table[slot, 1] = code, number
            spaced = i < end and data[np.uint64(i)] == _SPACE
            numbers[n] = number << np.uint64(1) | np.uint64(spaced)
            n += 1
            i += spaced
        ends[text] = n
    return size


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
def count_entries(numbers: Array, pieces: Array) -> int:
    """How many tokens and marks the texts have. The arguments are those of `spell_out`."""
    total = 0
    for number in numbers:
        total += pieces[(number >> 1) + 1, 0] - pieces[number >> 1, 0]
    return total


@compiled
def spell_out(
    numbers: Array,
    text_ends: Array,
    pieces: Array,
    entries: Array,
    ids: Array,
    case: Array,
    starts: Array,
    ends: Array,
) -> int:
    """Fill `ids`, `case`, `starts` and `ends` with the pieces' tokens, and return their number.

    A row of `pieces` has the piece's first row in `entries`, and its length in characters. An entry
    has a word, or -1 for a mark that opens a sentence; its start and end in the piece; its case
    within a sentence and at the start of one; and whether a sentence may start after it.
    """
    one = np.uint64(1)
    n, first, character = np.uint64(0), 0, 0
    for end in text_ends:
        opening = True
        for number in numbers[first:end]:
            piece = np.uint64(number) >> one
            for k in range(np.uint64(pieces[piece, 0]), np.uint64(pieces[piece + one, 0])):
                word = entries[k, 0]
                # A mark is written too, and then overwritten, which spares a branch.
                ids[n], case[n] = word, entries[k, 4] if opening else entries[k, 3]
                starts[n], ends[n] = character + entries[k, 1], character + entries[k, 2]
                opening = entries[k, 5] != 0
                n += np.uint64(word >= 0)
            character += pieces[piece, 1] + (number & 1)
        first = end
    return int(n)
