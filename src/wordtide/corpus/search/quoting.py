"""Uses shown in the original text around them."""

import re

import numpy as np
import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.uses import located
from wordtide.corpus.shards import Excerpt, block_starts, read_excerpts
from wordtide.corpus.tokenizing.patterns import UNSPACED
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
from wordtide.runtime.errors import NotFoundError

_QUOTE = pl.Schema({"left": pl.String, "match": pl.String, "right": pl.String, "offset": pl.Int64})


def quote(corpus: Corpus, uses: pl.DataFrame, width: int) -> pl.DataFrame:
    """For each use: `left`, `match`, `right`, and the match's `offset` in its document.

    Each side is up to `width` characters of whole words, as the document has them.
    """
    parts = [pl.DataFrame(schema={**_QUOTE, USE: pl.UInt32})]
    by_shard = located(corpus, uses)
    wanted = ((some[SHARD][0], _blocks_around(corpus, some)) for some in by_shard)
    excerpts = read_excerpts(corpus.store, corpus.tokenizer, wanted)
    for some, excerpt in zip(by_shard, excerpts, strict=True):
        parts.append(_quote(some, excerpt, width).with_columns(some[USE]))

    return _trimmed(corpus, pl.concat(parts).sort(USE).drop(USE), width)


def quote_one(corpus: Corpus, id_: str, offset: int, match: str, width: int) -> pl.DataFrame:
    """`quote` for the words at a character of a document, however they are spaced there."""
    text = corpus.text(id_)
    found = re.compile(r"\s+".join(map(re.escape, match.split()))).match(text, offset)
    if offset < 0 or not found or not found[0]:
        raise NotFoundError(
            f'The document "{id_}" does not have "{match}" at character {offset:,}.',
            advice="If its text has changed, search for the passage again.",
        )
    left, right = text[max(0, offset - width - 1) : offset], text[found.end() :][: width + 1]
    row = pl.DataFrame([(left, found[0], right, offset)], _QUOTE, orient="row")
    return _trimmed(corpus, row, width)


def _trimmed(corpus: Corpus, quoted: pl.DataFrame, width: int) -> pl.DataFrame:
    def whole_words(side: str, cut_word: str) -> pl.Expr:
        """A side was read one character too wide, which shows whether its outer word is whole."""
        text = pl.col(side)
        too_wide = text.str.len_chars() > width
        return pl.when(too_wide).then(text.str.replace(cut_word, "${1}")).otherwise(text)

    at_left, at_right = r"^\S*\s()", r"()\s\S*$"
    if corpus.tokenizer.finds_words_in_any_script:  # Text without spaces is cut at any letter.
        spaced = rf"[^\s{UNSPACED}]"
        at_left = rf"^(?:{UNSPACED}|{spaced}*\s|{spaced}+({UNSPACED}))"
        at_right = rf"(?:{UNSPACED}|\s{spaced}*|({UNSPACED}){spaced}+)$"

    return quoted.with_columns(
        whole_words("left", at_left).str.strip_chars_start(),
        whole_words("right", at_right).str.strip_chars_end(),
    )


def with_sources(corpus: Corpus, uses: pl.DataFrame, width: int) -> pl.DataFrame:
    """The passages table: each use quoted on one line, with what is needed to cite it."""
    return cited(corpus, uses[ROW], quote(corpus, uses, width))


def cited(corpus: Corpus, rows: pl.Series, quoted: pl.DataFrame) -> pl.DataFrame:
    """Quotations from the documents in those rows, as a passages table."""
    date = ["iso_date"] if "iso_date" in corpus.documents.columns else []
    sources = corpus.documents.select("id", "slice", "title", "author", "year", *date)[rows]
    table = sources.hstack(quoted)
    table = table.with_columns(pl.col("left", "match", "right").str.replace_all(r"\s+", " "))
    return table.select(
        "id", "slice", "left", "match", "right", "title", "author", "year", "offset", *date
    )


def _first_and_last(uses: pl.DataFrame) -> np.ndarray:
    """Two rows: the place in the shard of each use's first token, and of its last."""
    first = (uses[FIRST_TOKEN] + uses["position"]).to_numpy()
    return np.array([first, first + uses["length"].to_numpy() - 1])


def _blocks_around(corpus: Corpus, uses: pl.DataFrame) -> np.ndarray:
    """The blocks that one shard's uses are in, and those of the same document beside them."""
    starts = block_starts(corpus.store, uses[SHARD][0])
    first, last = np.searchsorted(starts, _first_and_last(uses), "right") - 1
    low = np.maximum(first - 1, uses[FIRST_BLOCK].to_numpy())
    high = np.minimum(last + 2, (uses[FIRST_BLOCK] + uses[BLOCK_COUNT]).to_numpy())
    return (
        pl.int_ranges(pl.Series(low), pl.Series(high), eager=True)
        .explode(empty_as_null=False)
        .to_numpy()
    )


def _quote(uses: pl.DataFrame, excerpt: Excerpt, width: int) -> pl.DataFrame:
    text, numbers, bounds = excerpt.text, excerpt.blocks, excerpt.bounds
    first_token, last_token = np.searchsorted(excerpt.positions, _first_and_last(uses))
    begin, end = excerpt.starts[first_token], excerpt.ends[last_token]
    rows = np.searchsorted(bounds, begin, "right") - 1
    if CHARACTERS_BEFORE in uses.columns:
        begin = begin - uses[CHARACTERS_BEFORE].fill_null(0).cast(pl.Int64).to_numpy()
        end = end + uses[CHARACTERS_AFTER].fill_null(0).cast(pl.Int64).to_numpy()
    offsets = excerpt.offsets[rows] + begin - bounds[rows]

    first_block, block_count = uses[FIRST_BLOCK].to_numpy(), uses[BLOCK_COUNT].to_numpy()
    document_start = bounds[np.searchsorted(numbers, first_block)]
    document_end = bounds[np.searchsorted(numbers, first_block + block_count)]
    left = np.maximum(document_start, begin - width - 1)
    right = np.minimum(document_end, end + width + 1)
    quoted = [
        (text[a:b], text[b:c], text[c:d], offset)
        for a, b, c, d, offset in np.column_stack([left, begin, end, right, offsets]).tolist()
    ]
    return pl.DataFrame(quoted, _QUOTE, orient="row")
