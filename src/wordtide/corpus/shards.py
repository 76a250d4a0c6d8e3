"""Shards: a few million tokens each, stored with the text that they came from."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from wordtide.corpus.tokenizing.tokenizer import Tokenizer, blocks
from wordtide.private_columns import BLOCK_COUNT, FIRST_BLOCK, FIRST_TOKEN, SHARD
from wordtide.store import Entry, Store

SHARD_BYTES = 12_000_000  # of text
_ROW_GROUP_BYTES = 100_000  # the least that is read to show one passage


def file_of(shard: str, part: str) -> str:
    return f"corpus/{shard}-{part}.{'parquet' if part == 'text' else 'npy'}"


def files_of(shard: str) -> list[str]:
    return [file_of(shard, part) for part in ("text", "tokens", "case")]


@dataclass(frozen=True)
class Draft:
    """A shard whose ids are still places among its own words, not the study's vocabulary."""

    name: str
    words: pl.Series
    ids: np.ndarray
    places: pl.DataFrame  # where each document lies in it
    files: dict[str, Entry]


def draft_shard(store: Store, tokenizer: Tokenizer, texts: Sequence[str]) -> Draft:
    """Tokenise documents and store their text. Shards are independent, so any worker may run it."""
    name = uuid.uuid4().hex[:16]
    blocks_by_text = [blocks(text) for text in texts]
    pieces = pl.Series("text", [block for own in blocks_by_text for block in own], pl.String)
    tokens = tokenizer.encode(pieces)

    # For each document, its number of blocks and the first of them.
    counts = np.array([len(own) for own in blocks_by_text])
    first = counts.cumsum() - counts
    # For each block, the tokens and the characters of the shard that come before it.
    starts = np.append(0, tokens.lengths.cumsum())
    offsets = np.append(0, pieces.str.len_chars().to_numpy().cumsum(dtype=np.int64))
    table = pl.DataFrame(
        {
            "start": starts[:-1],
            "offset": offsets[:-1] - offsets[first].repeat(counts),
            "text": pieces,
        }
    ).with_row_index("block")
    group = max(1, len(pieces) * _ROW_GROUP_BYTES // max(1, int(offsets[-1])))
    files = store.write(file_of(name, "text"), table, row_group_size=group, compression_level=1)
    files |= store.write(file_of(name, "case"), tokens.case)
    places = pl.DataFrame(
        {
            "tokens": starts[first + counts] - starts[first],
            SHARD: name,
            FIRST_TOKEN: starts[first],
            FIRST_BLOCK: first,
            BLOCK_COUNT: counts,
        }
    )
    return Draft(name, tokens.words, tokens.ids, places, files)


def finish_shard(
    store: Store, draft: Draft, words: pl.Series
) -> tuple[pl.Series, dict[str, Entry]]:
    """Store a draft's tokens. Returns the vocabulary, which only ever grows, and the new files."""
    known = words.to_frame().with_row_index("id")
    ids = draft.words.to_frame().join(known, on="word", how="left", maintain_order="left")["id"]
    new = ids.is_null()
    numbers = ids.fill_null(0).to_numpy().astype(np.uint32)
    numbers[new.to_numpy()] = len(words) + np.arange(ids.null_count())
    files = store.write(file_of(draft.name, "tokens"), numbers[draft.ids])
    return pl.concat([words, draft.words.filter(new)]), draft.files | files


def read_blocks(store: Store, shard: str, which: pl.Expr, *columns: str) -> pl.DataFrame:
    """Some of a shard's blocks of text. Only the row groups that hold them are read."""

    def read(path: Path) -> pl.DataFrame:
        table = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        return table.filter(which).select(*columns).collect()

    return store.read(file_of(shard, "text"), read)


def read_texts(store: Store, documents: pl.DataFrame) -> list[str]:
    """The whole text of each of `documents`, which all lie in one shard."""
    first, end = documents[FIRST_BLOCK], documents[FIRST_BLOCK] + documents[BLOCK_COUNT]
    low, high = min(first), max(end)
    span = pl.col("block").is_between(low, high, closed="left")
    pieces = read_blocks(store, documents[SHARD][0], span, "text")["text"].to_list()
    return ["".join(pieces[a - low : b - low]) for a, b in zip(first, end, strict=True)]
