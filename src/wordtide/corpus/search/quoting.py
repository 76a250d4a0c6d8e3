"""Uses shown in the original text around them."""

import numpy as np
import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.uses import located
from wordtide.corpus.shards import read_blocks
from wordtide.sources.archives.limits import batches

_QUOTE = pl.Schema({"left": pl.String, "match": pl.String, "right": pl.String, "offset": pl.Int64})


def quote(corpus: Corpus, uses: pl.DataFrame, width: int) -> pl.DataFrame:
    """For each use: `left`, `match`, `right`, and the match's `offset` in its document.

    Each side is up to `width` characters of whole words, as the document has them.
    """
    parts = [pl.DataFrame(schema={**_QUOTE, "_use": pl.UInt32})]
    found = ((some, *_blocks(corpus, some)) for some in located(corpus, uses))
    # The pattern of a token is slow to start, so it reads the blocks of several shards at once.
    for batch in filter(None, batches(found, lambda item: int(item[2].estimated_size()))):
        pieces = corpus.tokenizer.split(pl.concat(blocks["text"] for *_, blocks in batch))
        for some, spots, blocks in batch:
            own, pieces = pieces[: len(blocks)], pieces[len(blocks) :]
            parts.append(_quote(some, spots, blocks, own, width).with_columns(some["_use"]))
    left, right = pl.col("left"), pl.col("right")
    return (
        pl.concat(parts)
        .sort("_use")
        .drop("_use")
        .with_columns(
            pl.when(left.str.len_chars() > width)
            .then(left.str.replace(r"^\S*\s", ""))
            .otherwise(left),
            pl.when(right.str.len_chars() > width)
            .then(right.str.replace(r"\s\S*$", ""))
            .otherwise(right),
        )
        .with_columns(left.str.strip_chars_start(), right.str.strip_chars_end())
    )


def with_sources(corpus: Corpus, uses: pl.DataFrame, width: int) -> pl.DataFrame:
    """The passages table."""
    cited = ["title", "author", "year", "^iso_date$"]  # the last, if there is one
    sources = corpus.documents.select("id", "slice", *cited)[uses["_row"]]
    table = sources.hstack(quote(corpus, uses, width))
    table = table.with_columns(pl.col("left", "match", "right").str.replace_all(r"\s+", " "))
    return table.select("id", "slice", "left", "match", "right", *cited[:3], "offset", cited[3])


def _blocks(corpus: Corpus, uses: pl.DataFrame) -> tuple[np.ndarray, pl.DataFrame]:
    """[block or token in it, first or last, use], and the blocks around one shard's uses."""
    shard = uses["_shard"][0]
    first = (uses["_start"] + uses["position"]).to_numpy()
    ends = np.array([first, first + uses["length"].to_numpy() - 1])
    starts = read_blocks(corpus.store, shard, pl.lit(True), "start")["start"].to_numpy()
    homes = np.searchsorted(starts, ends, "right") - 1
    wanted = np.unique(homes[:, :, None] + np.arange(-1, 2)).clip(0)
    which = pl.col("block").is_in(pl.Series(wanted, dtype=pl.UInt32).implode())
    blocks = read_blocks(corpus.store, shard, which, "block", "offset", "text")
    return np.array([homes, ends - starts[homes]]), blocks


def _quote(
    uses: pl.DataFrame, spots: np.ndarray, blocks: pl.DataFrame, pieces: pl.Series, width: int
) -> pl.DataFrame:
    # The blocks end to end are one text, in which piece i starts at character edges[i].
    edges = np.append(0, pieces.explode().str.len_chars().to_numpy().cumsum(dtype=np.int64))
    openings = np.append(0, pieces.list.len().to_numpy().cumsum(dtype=np.int64))
    numbers = blocks["block"].to_numpy()
    rows = np.searchsorted(numbers, spots[0])
    piece = openings[rows] + 2 * spots[1] + 1
    begin, end = edges[piece[0]], edges[piece[1] + 1]
    if "_before" in uses.columns:
        before, after = uses.select("_before", "_after").fill_null(0).cast(pl.Int64).to_numpy().T
        begin, end = begin - before, end + after
    top, bottom = (
        edges[openings[np.searchsorted(numbers, block.to_numpy())]]
        for block in (uses["_block"], uses["_block"] + uses["_blocks"])
    )
    cuts = np.c_[
        np.maximum(top, begin - width - 1), begin, end, np.minimum(bottom, end + width + 1)
    ]
    offsets = blocks["offset"].to_numpy()[rows[0]] + begin - edges[openings[rows[0]]]
    text = blocks["text"].str.join().item()
    quoted = [
        (text[a:b], text[b:c], text[c:d], offset)
        for (a, b, c, d), offset in zip(cuts.tolist(), offsets.tolist(), strict=True)
    ]
    return pl.DataFrame(quoted, _QUOTE, orient="row")
