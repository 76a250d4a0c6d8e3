"""Finding the stretches of each text that an earlier text holds too.

Three passes each hold only a few million tokens in memory: shard by shard, choose seeds; bucket by
bucket, link each seed to its earlier places; shard by shard, grow the links into matches. Hashes
only propose, and the words themselves decide. Nothing depends on how the texts lie in shards.
"""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import IO

import numpy as np
import polars as pl

from wordtide.corpus.copies.buckets import Buckets, Dealt, deal
from wordtide.corpus.copies.rules import SHORTEST, VERY_MANY
from wordtide.corpus.shards import file_of
from wordtide.private_columns import FIRST_TOKEN, ROW, SHARD
from wordtide.runtime.notes_and_progress import progress
from wordtide.runtime.threads import cores, workers
from wordtide.store import Store

MATCHES = pl.Schema(
    dict.fromkeys(["text", "start", "end", "source", "source_start", "source_end"], pl.Int64)
)
BUCKET_TOKENS = 3_000_000  # whose seeds make one bucket
_MOST_JOBS = 4  # more would only wait for the disk, and each takes memory


@dataclass(frozen=True)
class Shards:
    """Where texts are read. A shard never changes, so its name is enough for a cache's key."""

    store: Store = field(compare=False)
    jobs: int | None = field(default=None, compare=False)

    def temporary_file(self) -> IO[bytes]:
        """On the study's drive if it may be written to, since the system's may be in memory."""
        is_writable = os.access(self.store.cache, os.W_OK)
        return tempfile.TemporaryFile(dir=self.store.cache if is_writable else None)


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
    words = _Words.of(shards.store)
    found = []
    with (
        shards.temporary_file() as token_file,
        shards.temporary_file() as seed_file,
        shards.temporary_file() as link_file,
        workers(min(shards.jobs or cores(), _MOST_JOBS)) as pool,
        progress("Finding copies", 2 * len(parts) + bucket_count) as advance,
    ):
        seeds, links = Buckets(seed_file), Buckets(link_file)
        for tokens, dealt in pool.map(partial(_seeds, shards, words, bucket_count), parts):
            token_file.write(tokens.data)
            seeds.add(dealt)
            advance(1)
        token_file.flush()
        for dealt in pool.map(partial(_links, layout), map(seeds.read, range(bucket_count))):
            links.add(dealt)
            advance(1)

        def linked_parts() -> Iterator[tuple[pl.DataFrame, np.ndarray, np.ndarray]]:
            for number, part in enumerate(parts):
                # Mapped anew each time, so that what was read does not stay in memory.
                yield part, links.read(number), np.asarray(np.memmap(token_file, np.uint32, "r"))

        for matches in pool.map(lambda task: _matches(layout, *task), linked_parts()):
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

    @classmethod
    def of(cls, texts: pl.DataFrame) -> "_Layout":
        stored = texts.sort(SHARD, FIRST_TOKEN).with_columns(
            part=pl.col(SHARD).rle_id(), start=pl.col("tokens").cum_sum() - pl.col("tokens")
        )
        arrays = stored.sort("text").select("part", "start", "tokens", ROW).cast(pl.Int64)
        return cls(stored.partition_by("part"), *(x.to_numpy(writable=True) for x in arrays))


@dataclass(frozen=True)
class _Words:
    """For each stored id: its word's hash and, if lemmas give a word several ids, the first."""

    hashes: np.ndarray
    first_ids: np.ndarray | None

    @classmethod
    def of(cls, store: Store) -> "_Words":
        from wordtide.corpus.copies.kernels import hash_words

        table = store.table(store.manifest["corpus"]["vocabulary"])
        words = table["word"]
        letters = np.frombuffer(words.str.join().item().encode(), np.uint8)
        hashes = hash_words(letters, np.array(words.str.len_bytes(), np.int64))
        if "lemma" not in table.columns:
            return cls(hashes, None)
        first = table.with_row_index().select(pl.col("index").first().over("word"))
        return cls(hashes, first.to_series().to_numpy())


def _seeds(
    shards: Shards, words: _Words, bucket_count: int, part: pl.DataFrame
) -> tuple[np.ndarray, Dealt]:
    """One shard's texts end to end, and their seeds."""
    from wordtide.corpus.copies.kernels import choose_seeds

    whole = shards.store.array(file_of(part[SHARD][0], "tokens"))
    spans = part.select(FIRST_TOKEN, "tokens").iter_rows()
    tokens = np.concatenate([whole[start : start + n] for start, n in spans])
    if words.first_ids is not None:
        tokens = words.first_ids[tokens]
    texts, sizes = (np.array(part[name], np.int64) for name in ("text", "tokens"))
    seeds = choose_seeds(tokens, words.hashes, texts, sizes)
    # The middle of a hash decides: its top is low, as it was chosen, and `may_recur` takes its end.
    buckets = (seeds[:, 0] >> 24 & 0xFFFFFF) * bucket_count >> 24
    return tokens, deal(seeds, buckets, bucket_count)


def _links(layout: _Layout, seeds: np.ndarray) -> Dealt:
    """Each seed's place with its first, and with its last in the document before that holds it.

    The second serves where the first holder has an error nearby, or shares the seed by chance.
    """
    from wordtide.corpus.copies.kernels import may_recur

    seeds = seeds[may_recur(seeds)]
    hashes, place = pl.col("hash"), pl.col("place")
    table = pl.DataFrame({"hash": seeds[:, 0], "place": seeds[:, 1]})
    table = table.filter(hashes.is_duplicated()).sort("hash", "place")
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
    ).to_numpy(order="c")
    return deal(links, layout.part_numbers[links[:, 0] >> 32], len(layout.parts))


def _matches(
    layout: _Layout, part: pl.DataFrame, links: np.ndarray, tokens: np.ndarray
) -> pl.DataFrame:
    """One shard's copied stretches. Where matches overlap, the earliest source has the words."""
    from wordtide.corpus.copies.kernels import grow_matches

    table = pl.DataFrame({"place": links[:, 0], "source": links[:, 1]})
    links = table.sort(pl.col("source") // 2**32, "place", "source").to_numpy(
        order="c", writable=True
    )
    first, owners = part["start"][0], np.full(int(part["tokens"].sum()), -1, np.int32)
    matches = grow_matches(tokens, layout.starts, layout.sizes, links, first, owners)

    edges = np.flatnonzero(np.diff(owners, prepend=np.int32(-1), append=np.int32(-1)))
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
