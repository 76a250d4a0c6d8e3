"""The loops over tokens that find copies: choosing seeds, and growing them into matches."""

import numpy as np
from numba import njit

from wordtide.corpus.copies.rules import LEAST_VARIETY, LONGEST_ERROR, SEED, SHORTEST
from wordtide.runtime.numba_kernels import compiled

Array = np.ndarray
_ODD = 0x9E3779B97F4A7C15
_FACTOR, _OLDEST_FACTOR = np.uint64(_ODD), np.uint64(pow(_ODD, SEED, 2**64))
_CHOICES = SHORTEST - SEED + 1  # the seeds that the shortest copy holds
_BITS = 2**24  # many more than a bucket has seeds


@compiled
def hash_words(letters: Array, lengths: Array) -> Array:
    """A number for each word, from its bytes alone: ids would depend on the order of reading."""
    hashes = np.empty(len(lengths), np.uint64)
    start = 0
    for word in range(len(lengths)):
        value = _FACTOR
        for i in range(start, start + lengths[word]):
            value = (value ^ np.uint64(letters[i])) * _FACTOR
            value ^= value >> np.uint64(29)
        hashes[word] = value
        start += lengths[word]
    return hashes


@compiled
def choose_seeds(tokens: Array, word_hashes: Array, texts: Array, sizes: Array) -> Array:
    """Rows of a hash and a place (text << 32 | position), for texts that lie end to end.

    Each run of SHORTEST words gives its seed with the least hash, so two texts that share such a
    run share a seed. This is winnowing.
    """
    seeds = np.empty((len(tokens), 2), np.int64)
    recent = np.zeros(SEED, np.int64)  # the hashes of the last few seeds, by position % SEED
    n, start = 0, 0
    for text in range(len(texts)):
        own = tokens[start : start + sizes[text]]
        rolling, previous = np.uint64(0), -1
        for i in range(len(own)):
            rolling = rolling * _FACTOR + word_hashes[own[i]]
            if i >= SEED:
                rolling -= word_hashes[own[i - SEED]] * _OLDEST_FACTOR
            chosen, least = i + 1 - SEED, np.int64(rolling)
            recent[chosen % SEED] = least
            if i + 1 < SHORTEST:
                continue
            for back in range(1, _CHOICES):
                position = i + 1 - SEED - back
                value = recent[position % SEED]
                chosen = position if value < least else chosen
                least = min(value, least)
            seeds[n, 0] = least
            seeds[n, 1] = texts[text] << 32 | chosen
            n += chosen != previous  # a branch here would be mispredicted
            previous = chosen
        start += sizes[text]
    return seeds[:n]


@compiled
def may_recur(seeds: Array) -> Array:
    """Which seeds are worth sorting: all whose hash is there twice, and a few others."""
    once, twice = np.zeros(_BITS // 8, np.uint8), np.zeros(_BITS // 8, np.uint8)
    for i in range(len(seeds)):
        byte, bit = seeds[i, 0] % _BITS // 8, 1 << seeds[i, 0] % 8
        if once[byte] & bit:
            twice[byte] |= bit
        once[byte] |= bit
    found = np.empty(len(seeds), np.bool_)
    for i in range(len(seeds)):
        byte, bit = seeds[i, 0] % _BITS // 8, 1 << seeds[i, 0] % 8
        found[i] = twice[byte] & bit
    return found


@njit
def _variety(words: Array) -> int:
    """How many different words there are."""
    count = 0
    for i in range(len(words)):
        is_new = True
        for earlier in range(i):
            is_new &= words[earlier] != words[i]
        count += is_new
    return count


@njit
def _rejoin(tokens: Array, a: int, b: int, left_a: int, left_b: int, step: int) -> tuple[int, int]:
    """The fewest words to skip in each text until two in a row agree again, or -1 and -1."""
    for most in range(1, LONGEST_ERROR + 1):
        for fewer in range(most, -1, -1):
            for skip_a, skip_b in ((most, fewer), (fewer, most)):
                if skip_a + 2 > left_a or skip_b + 2 > left_b:
                    continue
                i, j = a + step * skip_a, b + step * skip_b
                if tokens[i] == tokens[j] and tokens[i + step] == tokens[j + step]:
                    return skip_a, skip_b
    return -1, -1


@njit
def _extend(
    tokens: Array, a: int, b: int, room_a: int, room_b: int, step: int
) -> tuple[int, int, int]:
    """From a and b, in one direction: the best score, and how many words of each text it takes.

    A word that agrees gains a point, and one that is changed, added or missing loses one.
    """
    i = j = score = 0
    best = (0, 0, 0)
    while i < room_a and j < room_b and score > best[0] - SHORTEST:
        at_a, at_b = a + step * i, b + step * j
        if tokens[at_a] == tokens[at_b]:
            i, j, score = i + 1, j + 1, score + 1
            if score > best[0]:
                best = (score, i, j)
            continue
        skip_a, skip_b = _rejoin(tokens, at_a, at_b, room_a - i, room_b - j, step)
        if skip_a < 0:
            break
        i, j, score = i + skip_a, j + skip_b, score - max(skip_a, skip_b)
    return best


@compiled
def grow_matches(
    tokens: Array, starts: Array, sizes: Array, links: Array, first: int, owners: Array
) -> Array:
    """Grow each link, a seed's place and an earlier place of the same seed, into a match.

    A match is a row of text, start, end, and the same three for its source. `owners` stands for the
    tokens from `first` on. It starts as -1, and gets the number of the first match to cover each.
    """
    matches = np.empty((len(owners) // SHORTEST + 1, 6), np.int64)
    n = 0
    for link in range(len(links)):
        text, at = links[link, 0] >> 32, links[link, 0] & 0xFFFFFFFF
        source, source_at = links[link, 1] >> 32, links[link, 1] & 0xFFFFFFFF
        own = owners[starts[text] - first : starts[text] - first + sizes[text]]
        if own[max(0, at + SEED - SHORTEST) : at + SHORTEST].min() >= 0:
            continue
        a, b = starts[text] + at, starts[source] + source_at
        if _variety(tokens[a : a + SEED]) < LEAST_VARIETY:
            continue
        # Within one text, neither side may run into the other.
        room_before = at - source_at if text == source else at
        source_room = at - source_at if text == source else sizes[source] - source_at
        score, after, source_after = _extend(tokens, a, b, sizes[text] - at, source_room, 1)
        more, before, source_before = _extend(tokens, a - 1, b - 1, room_before, source_at, -1)
        if score + more < SHORTEST:
            continue
        covered = own[at - before : at + after]
        if np.count_nonzero(covered < 0) >= SHORTEST:
            owner = n
            matches[n, 0], matches[n, 1], matches[n, 2] = text, at - before, at + after
            matches[n, 3], matches[n, 4] = source, source_at - source_before
            matches[n, 5] = source_at + source_after
            n += 1
        else:  # a few words beyond the edge of another match join that one
            owner = covered.max()
        for i in range(len(covered)):
            if covered[i] < 0:
                covered[i] = owner
    return matches[:n]
