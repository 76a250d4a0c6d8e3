"""Where a label belongs, in terms that outlast any edit of the study, and finding it again."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from wordtide.corpus.cleaning.rules import repair
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.labels.changed_texts import find_again, successors
from wordtide.corpus.search.quoting import quote, quote_one
from wordtide.corpus.shards import read_blocks, read_excerpts, read_texts
from wordtide.corpus.stored_documents import PLACE
from wordtide.private_columns import (
    BLOCK_COUNT,
    DIGEST,
    FIRST_BLOCK,
    FIRST_TOKEN,
    REPAIRED,
    ROW,
    SHARD,
    WORDS_ASIDE,
)

_WIDTH = 60  # characters that are stored from each side of a use
# That of the text whose characters an offset counts.
SHOWN_DIGEST = pl.when(pl.col(REPAIRED) != "").then(REPAIRED).otherwise(DIGEST)
_BEYOND_ASCII = r"[^\x00-\x7f]+"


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
TEXT_SET_ASIDE = "text set aside"

_found: WeakKeyDictionary[Corpus, dict[Anchor, Place | str]] = WeakKeyDictionary()


def anchors_of(corpus: Corpus, uses: pl.DataFrame) -> list[Anchor]:
    table = corpus.documents.select("id", digest=SHOWN_DIGEST)[uses[ROW]]
    table = table.hstack(quote(corpus, uses, _WIDTH))
    return [Anchor(*row) for row in table.select(Anchor._fields).iter_rows()]


def anchor_at(corpus: Corpus, id_: str, offset: int, match: str) -> Anchor:
    table = corpus.document(id_).select("id", digest=SHOWN_DIGEST)
    table = table.hstack(quote_one(corpus, id_, offset, match, _WIDTH))
    return Anchor(*table.select(Anchor._fields).row(0))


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
    documents = corpus.documents.select("id", ROW, digest=SHOWN_DIGEST).sort("id")

    def rows_by(*columns: str) -> pl.Series:
        firsts = documents.unique(columns, keep="first").select(*columns, ROW)
        return stored.join(firsts, on=columns, how="left", maintain_order="left")[ROW]

    by_text = rows_by("id", "digest").fill_null(rows_by("digest"))
    return stored.with_columns(by_text.fill_null(rows_by("id")), same_text=by_text.is_not_null())


def positions_at(corpus: Corpus, rows: Sequence[int], offsets: Sequence[int]) -> np.ndarray:
    """For each character of a document, the place of the first token that ends after it."""
    asked = corpus.documents.select(PLACE)[list(rows)]
    asked = asked.with_columns(offset=pl.Series(offsets, dtype=pl.Int64)).with_row_index("number")
    by_shard = asked.partition_by(SHARD)
    numbers = [_blocks_that_hold(corpus, some) for some in by_shard]
    wanted = zip((some[SHARD][0] for some in by_shard), numbers, strict=True)
    excerpts = read_excerpts(corpus.store, corpus.tokenizer, wanted)
    positions = np.empty(len(asked), np.int64)
    for some, own, excerpt in zip(by_shard, numbers, excerpts, strict=True):
        block = np.searchsorted(excerpt.blocks, own)
        in_block = some["offset"].to_numpy() - excerpt.offsets[block]
        character = np.minimum(excerpt.bounds[block] + in_block, excerpt.bounds[block + 1])
        earlier = np.searchsorted(excerpt.starts, excerpt.bounds[block])
        passed = np.searchsorted(excerpt.ends, character, "right") - earlier
        first = excerpt.first_tokens[block] - some[FIRST_TOKEN].to_numpy()
        positions[some["number"].to_numpy()] = first + passed
    return positions


def _blocks_that_hold(corpus: Corpus, asked: pl.DataFrame) -> np.ndarray:
    """For offsets in one shard, the number of each one's block."""
    index = read_blocks(corpus.store, asked[SHARD][0], pl.lit(True), "offset")
    block_offsets = index["offset"].to_numpy()
    numbers = [
        first + int(np.searchsorted(block_offsets[first : first + count], offset, "right")) - 1
        for first, count, offset in asked.select(FIRST_BLOCK, BLOCK_COUNT, "offset").iter_rows()
    ]
    return np.array(numbers)


def _look_for(corpus: Corpus, anchors: list[Anchor]) -> dict[Anchor, Place | str]:
    places = characters_of(corpus, anchors)
    found: dict[Anchor, Place | str] = {a: x for a, x in places.items() if isinstance(x, str)}
    characters = {a: x for a, x in places.items() if not isinstance(x, str)}
    for anchor in _set_aside(corpus, characters):
        found[anchor] = TEXT_SET_ASIDE
        del characters[anchor]

    rows = [row for row, _ in characters.values()]
    positions = positions_at(corpus, rows, [offset for _, offset in characters.values()])
    for anchor, row, position in zip(characters, rows, positions.tolist(), strict=True):
        found[anchor] = Place(row, position)
    return found


def characters_of(corpus: Corpus, anchors: list[Anchor]) -> dict[Anchor, tuple[int, int] | str]:
    """The ROW and the offset that each anchor has now or, if it has none, the reason."""
    stored = pl.DataFrame({"id": [a.id for a in anchors], "digest": [a.digest for a in anchors]})
    documents = with_rows(corpus, stored).select(ROW, "same_text")
    in_changed_texts: dict[tuple[str, int | None], list[Anchor]] = {}
    characters: dict[Anchor, tuple[int, int] | str] = {}
    for anchor, (row, same_text) in zip(anchors, documents.iter_rows(), strict=True):
        if same_text:
            characters[anchor] = row, anchor.offset
        else:
            in_changed_texts.setdefault((anchor.id, row), []).append(anchor)

    for (id_, row), some in in_changed_texts.items():
        now = successors(corpus.documents, id_) if row is None else corpus.documents[row]
        texts: dict[int, str] = {}
        for of_shard in now.partition_by(SHARD):
            texts.update(zip(of_shard[ROW], read_texts(corpus.store, of_shard), strict=True))
        for anchor in some:
            offset = None if row is None else _offset_in(texts[row], anchor)
            if row is not None and offset is not None:
                characters[anchor] = row, offset
            elif place := find_again(anchor.left, anchor.match, anchor.right, texts):
                characters[anchor] = place
            else:
                characters[anchor] = DOCUMENT_REMOVED if row is None else TEXT_CHANGED
    return characters


def _offset_in(text: str, anchor: Anchor) -> int | None:
    """Where a changed text has the use's passage, if just once. Either may have been repaired."""
    passage = anchor.left + anchor.match + anchor.right
    if passage in text:
        start = text.find(passage)
        return start + len(anchor.left) if start == text.rfind(passage) else None
    left, match, right = (
        _BEYOND_ASCII.join(map(re.escape, re.split(_BEYOND_ASCII, part)))
        for part in (anchor.left, anchor.match, anchor.right)
    )
    alike = re.finditer(f"{left}({match}){right}", text)
    offsets = [found.start(1) for found in alike if repair(found[0]) == repair(passage)]
    return offsets[0] if len(offsets) == 1 else None


def _set_aside(corpus: Corpus, characters: dict[Anchor, tuple[int, int]]) -> list[Anchor]:
    """The anchors whose first character, given by row and offset, no longer counts."""
    cleaned = set(corpus.documents.filter(pl.col(WORDS_ASIDE) > 0)[ROW])
    spans = {
        row: corpus.cleaning.spans(read_texts(corpus.store, corpus.documents[row])[0])
        for row in cleaned.intersection(row for row, _ in characters.values())
    }
    return [
        anchor
        for anchor, (row, offset) in characters.items()
        if any(start <= offset < end for start, end in spans.get(row, []))
    ]
