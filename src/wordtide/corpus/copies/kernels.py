"""The loops over tokens that find copies: choosing seeds, and growing them into matches."""

import numpy as np
from numba import njit, uint64

from wordtide.corpus.copies.rules import LEAST_VARIETY, LONGEST_ERROR, SEED, SHORTEST
from wordtide.runtime.numba_kernels import compiled

Array = np.ndarray
_ODD = 0x9E3779B97F4A7C15
_FACTOR, _OLDEST_FACTOR = np.uint64(_ODD), np.uint64(pow(_ODD, SEED, 2**64))
_CHOICES = SHORTEST - SEED + 1  # the seeds that the shortest copy holds
# A seed is stored as one number: some bits of its hash, and below those its place in its shard.
POSITION_BITS = 28  # No shard has so many tokens, as no document has so many bytes.
_BUCKET_BITS = 24  # further bits of the hash, which choose its bucket
_FILTER_BITS = 24  # for many more flags than a bucket has seeds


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
def choose_seeds(
    tokens: Array, word_hashes: Array, sizes: Array, bucket_count: int
) -> tuple[Array, Array]:
    """The seeds of texts that lie end to end, and the bucket of each.

    Each run of SHORTEST words gives its seed with the least hash, so two texts that share such a
    run share a seed. This is winnowing. Unsigned indexes spare Numba's test for negative ones.
    """
    seeds, buckets = np.empty(len(tokens), np.int64), np.empty(len(tokens), np.uint32)
    words, hashes = np.empty(sizes.max(), np.uint64), np.empty(sizes.max(), np.int64)
    chosen = np.empty(sizes.max(), np.uint32)
    n, start = uint64(0), 0
    for size in sizes:
        if size >= SHORTEST:
            for i in range(size):
                words[uint64(i)] = word_hashes[tokens[uint64(start + i)]]
            _hash_seeds(words[:size], hashes)
            for k in range(_winnow(hashes[: size + 1 - SEED], chosen)):
                # The top of a hash is low, as it was chosen for that, so the rest is used.
                position = chosen[uint64(k)]
                value = hashes[position]
                seeds[n] = value >> _BUCKET_BITS << POSITION_BITS | start + position
                buckets[n] = (value & 2**_BUCKET_BITS - 1) * bucket_count >> _BUCKET_BITS
                n += uint64(1)
        start += size
    return seeds[:n], buckets[:n]


@njit
def _hash_seeds(words: Array, hashes: Array) -> None:
    """Fill `hashes` with that of the SEED words from each position."""
    rolling = uint64(0)
    for i in range(SEED):
        rolling = rolling * _FACTOR + words[i]
    hashes[0] = rolling
    for i in range(len(words) - SEED):
        rolling = rolling * _FACTOR + (words[uint64(i + SEED)] - words[uint64(i)] * _OLDEST_FACTOR)
        hashes[uint64(i + 1)] = rolling


@njit
def _winnow(hashes: Array, chosen: Array) -> int:
    """Fill `chosen` with the place of each window's last least hash, once. Returns how many."""
    windows = len(hashes) + 1 - _CHOICES
    for i in range(windows):  # This loop is compiled to take several windows at once.
        place, least = i, hashes[uint64(i)]
        for step in range(1, _CHOICES):
            value = hashes[uint64(i + step)]
            place = i + step if value <= least else place
            least = min(value, least)
        chosen[uint64(i)] = place
    n, previous = uint64(0), -1
    for i in range(windows):
        place = chosen[n] = chosen[uint64(i)]
        n += uint64(place != previous)  # a branch here would be mispredicted
        previous = place
    return int(n)


@compiled
def sort_into_buckets(rows: Array, buckets: Array, starts: Array) -> Array:
    """The rows in the order of their buckets, which begin at `starts`. Those are used up."""
    ordered = np.empty_like(rows)
    for i, bucket in enumerate(buckets):
        for column in range(rows.shape[1]):
            ordered[uint64(starts[bucket]), column] = rows[i, column]
        starts[bucket] += 1
    return ordered


@compiled
def may_recur(seeds: Array) -> Array:
    """Which seeds are worth sorting: all whose hash is there twice, and a few others."""
    flags = np.zeros((2**_FILTER_BITS // 8, 2), np.uint8)  # whether it was seen once, and twice
    for seed in seeds:
        byte, bit = _flag_of(seed)
        flags[byte, 1] |= flags[byte, 0] & bit
        flags[byte, 0] |= bit
    found = np.empty(len(seeds), np.bool_)
    for i, seed in enumerate(seeds):
        byte, bit = _flag_of(seed)
        found[i] = flags[byte, 1] & bit
    return found


@njit
def _flag_of(seed: int) -> tuple[np.uint64, int]:
    flag = seed >> POSITION_BITS & 2**_FILTER_BITS - 1
    return uint64(flag >> 3), 1 << (flag & 7)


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
    tokens: Array,
    starts: Array,
    sizes: Array,
    links: Array,
    first: int,
    owners: Array,
    matches: Array,
    n: int,
) -> int:
    """Grow each link, a seed's place and an earlier place of the same seed, into a match.

    A match is a row of text, start, end, and the same three for its source. They are written from
    row `n` on, and the result is the next free row. `owners` stands for the tokens from `first` on.
    It starts as -1, and gets the number of the first match to cover each.
    """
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
    return n
