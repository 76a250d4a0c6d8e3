"""Shards: a few million tokens each, stored with the text that they came from."""

import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from wordtide.corpus import spans
from wordtide.corpus.cleaning.rules import Cleaning
from wordtide.corpus.cleaning.texts import CleanedTexts
from wordtide.corpus.tagging import annotated_tokens
from wordtide.corpus.tokenizing.tokenizer import Tokenizer, bounds_of
from wordtide.private_columns import (
    ANNOTATION,
    BLOCK_COUNT,
    FIRST_BLOCK,
    FIRST_TOKEN,
    REPAIRED,
    SHARD,
)
from wordtide.runtime.threads import workers
from wordtide.sources.archives.limits import batches
from wordtide.store import Entry, Store, StoredFile

SHARD_BYTES = 12_000_000  # of text
_ROW_GROUP_BYTES = 300_000  # the least that is read to show one passage


def file_of(shard: str, part: str) -> str:
    return f"corpus/{shard}-{part}.{'parquet' if part in ('text', 'annotation') else 'npy'}"


def files_of(shard: str) -> list[str]:
    """The files that a shard may have."""
    return [file_of(shard, part) for part in ("text", "tokens", "case", "annotation")]


@dataclass(frozen=True)
class Draft:
    """A shard whose ids are still places among its own words, not the study's vocabulary."""

    name: str
    words: pl.DataFrame  # rows for the vocabulary
    ids: np.ndarray
    places: pl.DataFrame  # where each document lies in it
    files: dict[str, Entry]


def draft_shard(
    store: Store, tokenizer: Tokenizer, cleaning: Cleaning, documents: pl.DataFrame
) -> Draft:
    """Tokenise documents and store their `text` and ANNOTATION. Any worker may run it."""
    sources, annotations = documents["text"].to_list(), documents[ANNOTATION].to_list()
    name = uuid.uuid4().hex[:16]
    texts = CleanedTexts.of(sources, cleaning)
    blocks_by_text = [tokenizer.blocks(text) for text in texts.shown]
    pieces = pl.Series("text", [block for own in blocks_by_text for block in own], pl.String)
    # For each document, its number of blocks and the first of them.
    counts = np.array([len(own) for own in blocks_by_text])
    first = counts.cumsum() - counts
    # For each block and each document, the characters of the shard that come before it.
    offsets = bounds_of(pieces.str.len_chars())
    document_offsets = offsets[first]

    counted = texts.counted_blocks(blocks_by_text) if any(texts.aside) else pieces
    shown_annotations = texts.annotations_of_shown(annotations, cleaning)
    tokens = annotated_tokens.encode(tokenizer, counted, shown_annotations, document_offsets)

    starts = tokens.before(offsets)
    table = pl.DataFrame(
        {
            "start": starts[:-1],
            "offset": offsets[:-1] - document_offsets.repeat(counts),
            "text": pieces,
        }
    ).with_row_index("block")
    table = table.hstack(spans.packed(tokens.starts, tokens.ends, offsets[:-1]))
    cleaned = texts.columns(tokenizer)
    if repaired := (cleaned[REPAIRED] != "").arg_true().to_list():
        as_read = pl.Series("source", [None] * len(table), pl.String)
        table = table.with_columns(as_read.scatter(first[repaired], [sources[i] for i in repaired]))
    group = max(1, len(pieces) * _ROW_GROUP_BYTES // max(1, int(offsets[-1])))
    files = store.write(file_of(name, "text"), table, row_group_size=group, compression_level=1)
    files |= store.write(file_of(name, "case"), tokens.case)
    if any(annotations):
        by_document = pl.DataFrame({"block": first, "spans": documents[ANNOTATION]})
        files |= store.write(file_of(name, "annotation"), by_document)
    places = pl.DataFrame(
        {
            "tokens": starts[first + counts] - starts[first],
            SHARD: name,
            FIRST_TOKEN: starts[first],
            FIRST_BLOCK: first,
            BLOCK_COUNT: counts,
        }
    )
    words = tokens.words.to_frame()
    if tokens.analyses is not None:
        words = words.hstack(tokens.analyses)
    return Draft(name, words, tokens.ids, places.hstack(cleaned), files)


def finish_shard(store: Store, draft: Draft, ids: np.ndarray) -> dict[str, Entry]:
    """Store a draft's tokens, given the study's id for each of its words. Returns its files."""
    return draft.files | store.write(file_of(draft.name, "tokens"), ids.take(draft.ids))


def _scan(path: Path) -> pl.LazyFrame:
    return pl.scan_parquet(path, glob=False, hive_partitioning=False)


def read_blocks(store: Store, shard: str, which: pl.Expr, *columns: str) -> pl.DataFrame:
    """Some of a shard's blocks of text. Only the row groups that hold them are read.

    A shard of an earlier release has no `spans.COLUMNS`, which are then null.
    """

    def read(path: Path) -> pl.DataFrame:
        table = _scan(path)
        if spans.COLUMNS[0] in columns and spans.COLUMNS[0] not in table.collect_schema():
            table = table.with_columns(pl.lit(None, pl.Binary).alias(c) for c in spans.COLUMNS)
        return table.filter(which).select(*columns).collect()

    return store.read(file_of(shard, "text"), read)


def block_starts(store: Store, shard: str) -> np.ndarray:
    """For each block, the tokens of its shard that come before it."""
    return store.cached_array(_block_starts, StoredFile(store, file_of(shard, "text")))


def _block_starts(file: StoredFile) -> np.ndarray:
    table = file.store.read(file.name, lambda path: _scan(path).select("start").collect())
    return table["start"].to_numpy()


@dataclass(frozen=True)
class Excerpt:
    """Some blocks of a shard as one text, and where their tokens stand in it."""

    text: str
    blocks: np.ndarray  # their numbers, in order
    bounds: np.ndarray  # where each starts in `text`, and where the last ends
    offsets: np.ndarray  # where each starts in its document
    first_tokens: np.ndarray  # the tokens of the shard that come before each
    positions: np.ndarray  # the place of each token in the shard
    starts: np.ndarray  # its first character in `text`
    ends: np.ndarray  # the character after its last


def read_excerpts(
    store: Store, tokenizer: Tokenizer, wanted: Iterable[tuple[str, np.ndarray]]
) -> Iterator[Excerpt]:
    """An excerpt for each shard and its blocks' numbers. Those that it lacks are left out."""
    columns = ["block", "start", "offset", "text", *spans.COLUMNS]

    def read(entry: tuple[str, np.ndarray]) -> pl.DataFrame:
        shard, numbers = entry
        return read_blocks(store, shard, pl.col("block").is_in(_as_list(numbers)), *columns)

    with workers() as pool:
        for batch in batches(pool.map(read, wanted), lambda table: int(table.estimated_size())):
            yield from map(_excerpt, _with_spans(batch, tokenizer))


def _as_list(numbers: np.ndarray) -> pl.Series:
    return pl.Series(np.unique(numbers.clip(0)), dtype=pl.UInt32).implode()


def _with_spans(tables: list[pl.DataFrame], tokenizer: Tokenizer) -> Iterator[pl.DataFrame]:
    """Where a shard has no spans, find its tokens again.

    The pattern of a token is slow to start, so it reads the blocks of several shards at once.
    """
    lacking = [table["text"] for table in tables if table[spans.COLUMNS[0]].has_nulls()]
    if lacking:
        texts = pl.concat(lacking)
        found = spans.packed(*tokenizer.spans(texts), bounds_of(texts.str.len_chars())[:-1])
    for table in tables:
        if table[spans.COLUMNS[0]].has_nulls():
            table, found = table.with_columns(found[: len(table)]), found[len(table) :]
        yield table


def _excerpt(table: pl.DataFrame) -> Excerpt:
    starts, ends, firsts = spans.unpacked(table)
    skipped = (table["start"].to_numpy() - firsts).repeat(np.diff(firsts, append=len(starts)))
    return Excerpt(
        text=table["text"].str.join().item(),
        blocks=table["block"].to_numpy(),
        bounds=bounds_of(table["text"].str.len_chars()),
        offsets=table["offset"].to_numpy(),
        first_tokens=table["start"].to_numpy(),
        positions=np.arange(len(starts)) + skipped,
        starts=starts,
        ends=ends,
    )


def read_texts(store: Store, documents: pl.DataFrame) -> list[str]:
    """The whole text of each of `documents`, which all lie in one shard."""
    first, counts = documents[FIRST_BLOCK], documents[BLOCK_COUNT]
    wanted = pl.int_ranges(first, first + counts, eager=True).explode(empty_as_null=False)
    is_wanted = pl.col("block").is_in(_as_list(wanted.to_numpy()))
    table = read_blocks(store, documents[SHARD][0], is_wanted, "block", "text")
    pieces, rows = table["text"].to_list(), table["block"].search_sorted(first)
    return ["".join(pieces[row : row + n]) for row, n in zip(rows, counts, strict=True)]


def read_sources(store: Store, documents: pl.DataFrame) -> list[str]:
    """The same texts as they were read. A repaired document's first block keeps that one."""
    texts = read_texts(store, documents)
    if (documents[REPAIRED] == "").all():
        return texts
    kept = read_blocks(
        store, documents[SHARD][0], pl.col("source").is_not_null(), "block", "source"
    )
    sources = dict(kept.iter_rows())
    return [sources.get(b, text) for b, text in zip(documents[FIRST_BLOCK], texts, strict=True)]


def read_contents(store: Store, documents: pl.DataFrame) -> pl.DataFrame:
    """The `text` and ANNOTATION of one shard's documents as read: all that makes their tokens."""
    annotations = pl.Series([None] * len(documents), dtype=pl.String)
    name = file_of(documents[SHARD][0], "annotation")
    if name in store.manifest["files"]:
        stored = store.table(name)
        annotations = stored["spans"].gather(stored["block"].search_sorted(documents[FIRST_BLOCK]))
    texts = pl.Series(read_sources(store, documents), dtype=pl.String)
    return pl.DataFrame({"text": texts, ANNOTATION: annotations})
