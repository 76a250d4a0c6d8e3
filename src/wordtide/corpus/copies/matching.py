"""Finding the stretches of each text that an earlier text holds too.

Three passes each hold only a few million tokens in memory: shard by shard, choose seeds; bucket by
bucket, link each seed to its earlier places; shard by shard, grow the links into matches. Hashes
only propose, and the words themselves decide. Nothing depends on how the texts lie in shards.
"""

import mmap
from dataclasses import dataclass
from functools import cached_property, partial
from typing import IO

import numpy as np
import polars as pl

from wordtide.corpus.copies.buckets import Buckets, Dealt, deal
from wordtide.corpus.copies.reading import TEXT_STEP, Shards
from wordtide.corpus.copies.rules import SHORTEST, VERY_MANY
from wordtide.private_columns import FIRST_TOKEN, ROW, SHARD
from wordtide.runtime.notes_and_progress import progress

MATCHES = pl.Schema(
    dict.fromkeys(["text", "start", "end", "source", "source_start", "source_end"], pl.Int64)
)
BUCKET_TOKENS = 3_000_000  # whose seeds make one bucket
_LINKS_AT_ONCE = 500


def find_matches(shards: Shards, texts: pl.DataFrame) -> pl.DataFrame:
    """The copied stretches, which never overlap, each with the earliest place that holds it.

    `texts` are documents or parts of them, the earliest first, and `text` and `source` are places
    in that table. A text is its own source only where it repeats words that very many hold.
    """
    texts = texts.select(SHARD, FIRST_TOKEN, "tokens", ROW).with_row_index("text")
    if texts.filter(pl.col("tokens") >= SHORTEST)[ROW].n_unique() < 2:
        return pl.DataFrame(schema=MATCHES)
    layout = _Layout.of(texts)
    parts, bucket_count = layout.parts, -(-int(layout.sizes.sum()) // BUCKET_TOKENS)
    found = []
    with (
        shards.temporary_file() as link_file,
        shards.workers() as pool,
        progress("Finding copies", 2 * len(parts) + bucket_count) as advance,
    ):
        links = Buckets(link_file)
        with shards.temporary_file() as seed_file:
            seeds, word_hashes = Buckets(seed_file), _word_hashes(shards.vocabulary["word"])
            for dealt in pool.map(partial(_seeds, shards, word_hashes, bucket_count), parts):
                seeds.add(dealt)
                advance(1)
            buckets = map(seeds.read, range(bucket_count))
            for dealt in pool.map(lambda bucket: _links(layout, *bucket), buckets):
                links.add(dealt)
                advance(1)

        with shards.temporary_file() as token_file:  # only now, so that it takes the seeds' space
            for tokens in pool.map(shards.tokens, parts):
                token_file.write(tokens.data)
            token_file.flush()
            tasks = ((part, links.read(number)[0]) for number, part in enumerate(parts))
            for matches in pool.map(lambda task: _matches(layout, *task, token_file), tasks):
                found.append(matches)
                advance(1)
    return pl.concat(found).sort("text", "start")


@dataclass(frozen=True)
class _Layout:
    """The texts shard by shard, as their tokens lie in one file. The arrays are by text."""

    parts: list[pl.DataFrame]
    part_numbers: np.ndarray
    starts: np.ndarray
    sizes: np.ndarray
    documents: np.ndarray
    in_order: np.ndarray  # the texts that have tokens, as they lie in the file

    @classmethod
    def of(cls, texts: pl.DataFrame) -> "_Layout":
        stored = texts.sort(SHARD, FIRST_TOKEN).with_columns(
            part=pl.col(SHARD).rle_id(), start=pl.col("tokens").cum_sum() - pl.col("tokens")
        )
        arrays = stored.sort("text").select("part", "start", "tokens", ROW).cast(pl.Int64)
        numbers, starts, sizes, documents = (x.to_numpy(writable=True) for x in arrays)
        in_order = stored.filter(pl.col("tokens") > 0)["text"].cast(pl.Int64).to_numpy()
        return cls(stored.partition_by("part"), numbers, starts, sizes, documents, in_order)

    @cached_property
    def _part_starts(self) -> np.ndarray:
        return np.array([part["start"][0] for part in self.parts])

    @cached_property
    def _starts_in_order(self) -> np.ndarray:
        return self.starts[self.in_order]

    def places(self, part_numbers: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Positions in parts, as places in texts."""
        in_file = self._part_starts[part_numbers] + positions
        texts = self.in_order[np.searchsorted(self._starts_in_order, in_file, "right") - 1]
        return texts * TEXT_STEP + in_file - self.starts[texts]


def _word_hashes(words: pl.Series) -> np.ndarray:
    from wordtide.corpus.copies.kernels import hash_words

    letters = np.frombuffer(words.str.join().item().encode(), np.uint8)
    return hash_words(letters, np.array(words.str.len_bytes(), np.int64))


def _seeds(shards: Shards, word_hashes: np.ndarray, bucket_count: int, part: pl.DataFrame) -> Dealt:
    """The seeds of one shard's texts."""
    from wordtide.corpus.copies.kernels import choose_seeds

    sizes = np.array(part["tokens"], np.int64)
    seeds, buckets = choose_seeds(shards.tokens(part), word_hashes, sizes, bucket_count)
    return deal(seeds.reshape(-1, 1), buckets, bucket_count)


def _links(layout: _Layout, seeds: np.ndarray, part_ends: np.ndarray) -> Dealt:
    """Each seed's place with its first, and with its last in the document before that holds it.

    The second serves where the first holder has an error nearby, or shares the seed by chance.
    """
    from wordtide.corpus.copies.kernels import POSITION_BITS, may_recur

    rows = np.flatnonzero(may_recur(seeds))
    rows = rows[pl.Series(seeds[rows] >> POSITION_BITS).is_duplicated().to_numpy()]
    seeds, part_numbers = seeds[rows], np.searchsorted(part_ends, rows, "right")
    places = layout.places(part_numbers, seeds % 2**POSITION_BITS)
    hashes, place = pl.col("hash"), pl.col("place")
    table = pl.DataFrame({"hash": seeds >> POSITION_BITS, "place": places}).sort("hash", "place")
    table = table.with_columns(document=layout.documents[table["place"].to_numpy() >> 32])
    is_first = hashes.ne_missing(hashes.shift())
    is_new_holder = is_first | (pl.col("document") != pl.col("document").shift())
    table = table.with_columns(is_first=is_first, is_new_holder=is_new_holder)
    table = table.with_columns(
        first=pl.when("is_first").then(place).forward_fill(),
        first_holder=pl.when("is_first").then("document").forward_fill(),
        previous=pl.when("is_new_holder").then(place.shift()).forward_fill(),
        holders=pl.col("is_new_holder").sum().over("hash"),
    ).filter(~pl.col("is_first"))
    is_later = pl.col("document") != pl.col("first_holder")
    to_first = table.filter(is_later | (pl.col("holders") >= VERY_MANY))
    to_previous = table.filter(is_later, pl.col("previous") != pl.col("first"))
    links = pl.concat(
        [to_first.select(place, source="first"), to_previous.select(place, source="previous")]
    ).to_numpy(order="c", writable=True)
    buckets = layout.part_numbers[links[:, 0] >> 32].astype(np.uint32)
    return deal(links, buckets, len(layout.parts))


def _matches(
    layout: _Layout, part: pl.DataFrame, links: np.ndarray, token_file: IO[bytes]
) -> pl.DataFrame:
    """One shard's copied stretches. Where matches overlap, the earliest source has the words."""
    from wordtide.corpus.copies.kernels import grow_matches

    table = pl.DataFrame({"place": links[0::2], "source": links[1::2]})
    links = table.sort(pl.col("source") // TEXT_STEP, "place", "source").to_numpy(
        order="c", writable=True
    )
    first, size = part["start"][0], int(part["tokens"].sum())
    padded = np.full(size + 2, -1, np.int32)
    owners, matches = padded[1:-1], np.empty((size // SHORTEST + 1, len(MATCHES)), np.int64)
    n = 0
    for start in range(0, len(links), _LINKS_AT_ONCE):
        # Sources lie all over the file. It is mapped anew, so that they do not stay in memory.
        mapped = mmap.mmap(token_file.fileno(), 0, access=mmap.ACCESS_READ)
        tokens, some = np.frombuffer(mapped, np.uint32), links[start : start + _LINKS_AT_ONCE]
        n = grow_matches(tokens, layout.starts, layout.sizes, some, first, owners, matches, n)

    edges = np.flatnonzero(padded[1:] != padded[:-1])
    is_copied = owners[edges[:-1]] >= 0
    spans = np.array([edges[:-1], edges[1:]])[:, is_copied]
    text, start, end, source, source_start, source_end = matches[owners[spans[0]]].T
    spans += first - layout.starts[text]
    # A part of a match comes from the like part of its source.
    along = (spans - start).clip(0, end - start)
    source_spans = source_start + along * (source_end - source_start) // (end - start)
    source_spans[0] = source_spans[0].clip(max=source_end - 1)
    source_spans[1] = source_spans[1].clip(min=source_spans[0] + 1)
    return pl.DataFrame([text, *spans, source, *source_spans], MATCHES, orient="col")
