"""Finding the stretches of each text that an earlier text holds too.

Three passes each hold only a few million tokens in memory: shard by shard, choose seeds; bucket by
bucket, link each seed to its earlier places; shard by shard, grow the links into matches. Hashes
only propose, and the words themselves decide. Nothing depends on how the texts lie in shards.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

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
    word_hashes = _word_hashes(shards.vocabulary["word"])
    found = []
    with (
        shards.temporary_file() as token_file,
        shards.temporary_file() as seed_file,
        shards.temporary_file() as link_file,
        shards.workers() as pool,
        progress("Finding copies", 2 * len(parts) + bucket_count) as advance,
    ):
        seeds, links = Buckets(seed_file), Buckets(link_file)
        for tokens, dealt in pool.map(partial(_seeds, shards, word_hashes, bucket_count), parts):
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


def _word_hashes(words: pl.Series) -> np.ndarray:
    from wordtide.corpus.copies.kernels import hash_words

    letters = np.frombuffer(words.str.join().item().encode(), np.uint8)
    return hash_words(letters, np.array(words.str.len_bytes(), np.int64))


def _seeds(
    shards: Shards, word_hashes: np.ndarray, bucket_count: int, part: pl.DataFrame
) -> tuple[np.ndarray, Dealt]:
    """One shard's texts end to end, and their seeds."""
    from wordtide.corpus.copies.kernels import choose_seeds

    tokens = shards.tokens(part)
    texts, sizes = (np.array(part[name], np.int64) for name in ("text", "tokens"))
    seeds = choose_seeds(tokens, word_hashes, texts, sizes)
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
    links = table.sort(pl.col("source") // TEXT_STEP, "place", "source").to_numpy(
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
