"""Uses shown in the original text around them."""

from typing import NamedTuple

import numpy as np
import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.uses import located
from wordtide.corpus.shards import read_blocks
from wordtide.private_columns import (
    BLOCK_COUNT,
    CHARACTERS_AFTER,
    CHARACTERS_BEFORE,
    FIRST_BLOCK,
    FIRST_TOKEN,
    ROW,
    SHARD,
    USE,
)
from wordtide.sources.archives.limits import batches

_QUOTE = pl.Schema({"left": pl.String, "match": pl.String, "right": pl.String, "offset": pl.Int64})


class _ShardUses(NamedTuple):
    """One shard's uses, and the blocks of text that they are in or beside."""

    uses: pl.DataFrame
    blocks: pl.DataFrame
    # Each has two rows, for the first and the last token, and a column for each use.
    block_numbers: np.ndarray
    places_in_block: np.ndarray


def quote(corpus: Corpus, uses: pl.DataFrame, width: int) -> pl.DataFrame:
    """For each use: `left`, `match`, `right`, and the match's `offset` in its document.

    Each side is up to `width` characters of whole words, as the document has them.
    """
    parts = [pl.DataFrame(schema={**_QUOTE, USE: pl.UInt32})]
    shards = (_with_blocks(corpus, some) for some in located(corpus, uses))
    # The pattern of a token is slow to start, so it reads the blocks of several shards at once.
    for batch in filter(None, batches(shards, lambda shard: int(shard.blocks.estimated_size()))):
        pieces = corpus.tokenizer.split(pl.concat(shard.blocks["text"] for shard in batch))
        for shard in batch:
            own, pieces = pieces[: len(shard.blocks)], pieces[len(shard.blocks) :]
            parts.append(_quote(shard, own, width).with_columns(shard.uses[USE]))

    def whole_words(side: str, cut_word: str) -> pl.Expr:
        """A side was read one character too wide, which shows whether its outer word is whole."""
        text = pl.col(side)
        too_wide = text.str.len_chars() > width
        return pl.when(too_wide).then(text.str.replace(cut_word, "")).otherwise(text)

    return (
        pl.concat(parts)
        .sort(USE)
        .drop(USE)
        .with_columns(
            whole_words("left", r"^\S*\s").str.strip_chars_start(),
            whole_words("right", r"\s\S*$").str.strip_chars_end(),
        )
    )


def with_sources(corpus: Corpus, uses: pl.DataFrame, width: int) -> pl.DataFrame:
    """The passages table: each use quoted on one line, with what is needed to cite it."""
    date = ["iso_date"] if "iso_date" in corpus.documents.columns else []
    sources = corpus.documents.select("id", "slice", "title", "author", "year", *date)[uses[ROW]]
    table = sources.hstack(quote(corpus, uses, width))
    table = table.with_columns(pl.col("left", "match", "right").str.replace_all(r"\s+", " "))
    return table.select(
        "id", "slice", "left", "match", "right", "title", "author", "year", "offset", *date
    )


def _with_blocks(corpus: Corpus, uses: pl.DataFrame) -> _ShardUses:
    shard = uses[SHARD][0]
    first = (uses[FIRST_TOKEN] + uses["position"]).to_numpy()
    first_and_last = np.array([first, first + uses["length"].to_numpy() - 1])
    starts = read_blocks(corpus.store, shard, pl.lit(True), "start")["start"].to_numpy()
    numbers = np.searchsorted(starts, first_and_last, "right") - 1
    with_neighbours = np.unique(numbers[:, :, None] + np.arange(-1, 2)).clip(0)
    which = pl.col("block").is_in(pl.Series(with_neighbours, dtype=pl.UInt32).implode())
    blocks = read_blocks(corpus.store, shard, which, "block", "offset", "text")
    return _ShardUses(uses, blocks, numbers, first_and_last - starts[numbers])


def _quote(shard: _ShardUses, pieces: pl.Series, width: int) -> pl.DataFrame:
    """`pieces` has each of the shard's blocks as a list of gap, token, gap, ..., gap."""
    uses, blocks = shard.uses, shard.blocks
    # The blocks end to end are one text, and every place below is a character of that.
    text = blocks["text"].str.join().item()
    piece_starts = np.append(0, pieces.explode().str.len_chars().to_numpy().cumsum(dtype=np.int64))
    first_pieces = np.append(0, pieces.list.len().to_numpy().cumsum(dtype=np.int64))
    block_starts = piece_starts[first_pieces]
    numbers = blocks["block"].to_numpy()

    rows = np.searchsorted(numbers, shard.block_numbers)
    first_token, last_token = first_pieces[rows] + 2 * shard.places_in_block + 1
    begin, end = piece_starts[first_token], piece_starts[last_token + 1]
    if CHARACTERS_BEFORE in uses.columns:
        begin = begin - uses[CHARACTERS_BEFORE].fill_null(0).cast(pl.Int64).to_numpy()
        end = end + uses[CHARACTERS_AFTER].fill_null(0).cast(pl.Int64).to_numpy()
    offsets = blocks["offset"].to_numpy()[rows[0]] + begin - block_starts[rows[0]]

    first_block, block_count = uses[FIRST_BLOCK].to_numpy(), uses[BLOCK_COUNT].to_numpy()
    document_start = block_starts[np.searchsorted(numbers, first_block)]
    document_end = block_starts[np.searchsorted(numbers, first_block + block_count)]
    left = np.maximum(document_start, begin - width - 1)
    right = np.minimum(document_end, end + width + 1)
    quoted = [
        (text[a:b], text[b:c], text[c:d], offset)
        for a, b, c, d, offset in np.column_stack([left, begin, end, right, offsets]).tolist()
    ]
    return pl.DataFrame(quoted, _QUOTE, orient="row")
