"""Where a label belongs, in terms that outlast any edit of the study, and finding it again."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from wordtide.corpus.corpus import PLACE, Corpus
from wordtide.corpus.search.quoting import quote
from wordtide.corpus.shards import read_blocks, read_texts
from wordtide.private_columns import BLOCK_COUNT, DIGEST, FIRST_BLOCK, FIRST_TOKEN, ROW, SHARD

_WIDTH = 60  # characters that are stored from each side of a use


class Anchor(NamedTuple):
    """A use, by its document and character offset, with enough of its text to know it again."""

    id: str
    digest: str
    offset: int
    left: str
    match: str
    right: str

    @classmethod
    def stored_in(cls, record: dict[str, Any]) -> Self:
        return cls(*(record[name] for name in cls._fields))


class Place(NamedTuple):
    """Where an anchor is in one state of the corpus."""

    row: int
    position: int


TEXT_CHANGED, DOCUMENT_REMOVED = "text changed", "document removed"

_found: WeakKeyDictionary[Corpus, dict[Anchor, Place | str]] = WeakKeyDictionary()


def anchors_of(corpus: Corpus, uses: pl.DataFrame) -> list[Anchor]:
    table = corpus.documents.select("id", digest=DIGEST)[uses[ROW]]
    table = table.hstack(quote(corpus, uses, _WIDTH))
    return [Anchor(*row) for row in table.select(Anchor._fields).iter_rows()]


def places_of(corpus: Corpus, anchors: Iterable[Anchor]) -> dict[Anchor, Place | str]:
    """The place of each anchor or, if it has none, the reason. Each is looked for only once."""
    wanted, known = list(anchors), _found.setdefault(corpus, {})
    if new := [anchor for anchor in wanted if anchor not in known]:
        known.update(_look_for(corpus, new))
    return {anchor: known[anchor] for anchor in wanted}


def with_rows(corpus: Corpus, stored: pl.DataFrame) -> pl.DataFrame:
    """A table of `id` and `digest`, with the ROW that each document has now, and `same_text`.

    A document is the one that has both; failing that its text, since ids may change; failing that
    its id, since texts may be corrected. ROW is null if there is none.
    """
    documents = corpus.documents.select("id", ROW, digest=DIGEST).sort("id")

    def rows_by(*columns: str) -> pl.Series:
        firsts = documents.unique(columns, keep="first").select(*columns, ROW)
        return stored.join(firsts, on=columns, how="left", maintain_order="left")[ROW]

    by_text = rows_by("id", "digest").fill_null(rows_by("digest"))
    return stored.with_columns(by_text.fill_null(rows_by("id")), same_text=by_text.is_not_null())


def positions_at(corpus: Corpus, rows: Sequence[int], offsets: Sequence[int]) -> np.ndarray:
    """For each character of a document, the place of the first token that ends after it."""
    asked = corpus.documents.select(PLACE)[list(rows)]
    asked = asked.with_columns(offset=pl.Series(offsets, dtype=pl.Int64)).with_row_index("number")
    parts = [_blocks_that_hold(corpus, some) for some in asked.partition_by(SHARD)]
    if not parts:
        return np.empty(0, np.int64)
    blocks = pl.concat(parts).sort("number")
    # The pieces are gap, token, gap, ..., gap, so those that end by a character are twice the
    # tokens that do, or one more.
    pieces = corpus.tokenizer.split(blocks["text"])
    piece_ends = pieces.list.eval(pl.element().str.len_chars().cum_sum())
    passed = [
        np.searchsorted(ends.to_numpy(), character, "right") // 2
        for ends, character in zip(piece_ends, blocks["character"], strict=True)
    ]
    return blocks["first_position"].to_numpy() + np.array(passed)


def _blocks_that_hold(corpus: Corpus, asked: pl.DataFrame) -> pl.DataFrame:
    """For offsets in one shard: the block's text, the character in it, and its first position."""
    shard = asked[SHARD][0]
    index = read_blocks(corpus.store, shard, pl.lit(True), "start", "offset")
    starts, block_offsets = index["start"].to_numpy(), index["offset"].to_numpy()
    numbers = [
        first + int(np.searchsorted(block_offsets[first : first + count], offset, "right")) - 1
        for first, count, offset in asked.select(FIRST_BLOCK, BLOCK_COUNT, "offset").iter_rows()
    ]
    which = pl.col("block").is_in(pl.Series(numbers, dtype=pl.UInt32).implode())
    texts = dict(read_blocks(corpus.store, shard, which, "block", "text").iter_rows())
    return asked.select(
        "number",
        text=pl.Series([texts[number] for number in numbers]),
        character=pl.col("offset") - block_offsets[numbers],
        first_position=pl.Series(starts[numbers]) - pl.col(FIRST_TOKEN),
    )


def _look_for(corpus: Corpus, anchors: list[Anchor]) -> dict[Anchor, Place | str]:
    stored = pl.DataFrame({"id": [a.id for a in anchors], "digest": [a.digest for a in anchors]})
    documents = with_rows(corpus, stored).select(ROW, "same_text")
    found: dict[Anchor, Place | str] = {}
    in_changed_texts: dict[int, list[Anchor]] = {}
    characters: dict[Anchor, tuple[int, int]] = {}
    for anchor, (row, same_text) in zip(anchors, documents.iter_rows(), strict=True):
        if row is None:
            found[anchor] = DOCUMENT_REMOVED
        elif same_text:
            characters[anchor] = row, anchor.offset
        else:
            in_changed_texts.setdefault(row, []).append(anchor)

    for row, some in in_changed_texts.items():
        text = read_texts(corpus.store, corpus.documents[row])[0]
        for anchor in some:
            passage = anchor.left + anchor.match + anchor.right
            start = text.find(passage)
            if start >= 0 and start == text.rfind(passage):
                characters[anchor] = row, start + len(anchor.left)
            else:
                found[anchor] = TEXT_CHANGED

    rows = [row for row, _ in characters.values()]
    positions = positions_at(corpus, rows, [offset for _, offset in characters.values()])
    for anchor, row, position in zip(characters, rows, positions.tolist(), strict=True):
        found[anchor] = Place(row, position)
    return found
