"""The order of a concordance: by the first, second and third word on one side of the match."""

import numpy as np
import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.annotated_uses import written_windows
from wordtide.corpus.search.uses import first_ids, windows
from wordtide.corpus.vocabulary import FORM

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
    if corpus.vocabulary.analyses is None:
        words, part = corpus.words, "tokens"
        around = windows(corpus, uses, _WORDS, part)
    else:  # The reader sees the forms, whatever the study counts.
        words, part = corpus.analyses[FORM], "stored"
        around = written_windows(corpus, uses, _WORDS, part)
    outward = around[:, :_WORDS][:, ::-1] if side == "left" else around[:, _WORDS:]
    ids = np.column_stack([outward, first_ids(corpus, uses, part)])
    places = _alphabetical_places(words, ids)[ids]
    return uses[np.lexsort(places.T[::-1])]


def _alphabetical_places(words: pl.Series, ids: np.ndarray) -> np.ndarray:
    """By word id, for those among `ids`. Accents only break ties. Index -1, no word, gives -1."""
    present = np.flatnonzero(np.bincount(ids[ids >= 0]))
    table = pl.DataFrame({"id": present, "word": words.gather(present)})
    filed = pl.col("word").str.to_lowercase().str.replace_many(_FILED_AS).str.normalize("NFD")
    in_order = table.sort(filed.str.replace_all(_ACCENTS, ""), "word")
    places = np.full(len(words) + 1, -1, np.int32)
    places[in_order["id"]] = in_order["word"].rle_id()  # A form may have several ids.
    return places
