"""The order of a concordance: by the first, second and third word on one side of the match."""

import numpy as np
import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.uses import first_ids, windows

_WORDS = 3
# Accents, and the vowel signs of Hebrew and Arabic. Other scripts' marks are letters to a reader.
_ACCENTS = "[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]"
# Letters that no normal form takes apart. Russian й is a letter of its own, after every word in и.
_FILED_AS = {
    "œ": "oe",
    "æ": "ae",
    "ß": "ss",
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "ς": "σ",
    "й": "и\uffff",
}


def by_neighbours(corpus: Corpus, uses: pl.DataFrame, side: str) -> pl.DataFrame:
    """The uses sorted outward from the match, then by the match. Others keep their order.

    Where a document ends there is no word, and that comes first.
    """
    around = windows(corpus, uses, _WORDS, "tokens")
    outward = around[:, :_WORDS][:, ::-1] if side == "left" else around[:, _WORDS:]
    ids = np.column_stack([outward, first_ids(corpus, uses)])
    places = _alphabetical_places(corpus, ids)[ids]
    return uses[np.lexsort(places.T[::-1])]


def _alphabetical_places(corpus: Corpus, ids: np.ndarray) -> np.ndarray:
    """By word id, for those among `ids`. Accents only break ties. Index -1, no word, gives -1."""
    present = np.flatnonzero(np.bincount(ids[ids >= 0]))
    words = pl.DataFrame({"id": present, "word": corpus.words.gather(present)})
    filed = pl.col("word").str.to_lowercase().str.replace_many(_FILED_AS).str.normalize("NFD")
    in_order = words.sort(filed.str.replace_all(_ACCENTS, ""), "word")["id"].to_numpy()
    return corpus.row_of(in_order)
