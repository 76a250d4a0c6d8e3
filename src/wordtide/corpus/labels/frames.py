"""A draw's sampling frame: the uses that it could have taken, and the chance that each had.

It is stored by document, so it stays true when the study is sliced anew or gains texts.
"""

from typing import Any

import numpy as np
import polars as pl

from wordtide.corpus.labels.anchors import SHOWN_DIGEST, with_rows
from wordtide.corpus.labels.subjects import Subject
from wordtide.private_columns import ROW

_DOCUMENTS = pl.Schema(
    {"id": pl.String, "digest": pl.String, "uses": pl.Int64, "chance": pl.Float64}
)


def as_stored(subject: Subject, chances: np.ndarray) -> dict[str, Any]:
    """The frame in which the subject's uses have these chances. A document's are all the same."""
    corpus = subject.corpus
    uses = subject.uses.select(ROW, chance=pl.Series(chances)).filter(pl.col("chance") > 0)
    counts = uses.group_by(ROW).agg(pl.len().alias("uses"), pl.col("chance").first())
    documents = (
        corpus.documents.select(ROW, "id", digest=SHOWN_DIGEST).join(counts, on=ROW).sort("id")
    )
    frame: dict[str, Any] = documents.select(_DOCUMENTS.names()).to_dict(as_series=False)
    if subject.kind == "concept":  # which may be given more words later
        frame["words"] = sorted(corpus.words.gather(np.unique(subject.first_words)))
    return frame


def chances_in(subject: Subject, frame: dict[str, Any]) -> np.ndarray:
    """The chance of each of the subject's uses, or 0 if it was not in the frame."""
    corpus, rows = subject.corpus, subject.uses[ROW].to_numpy()
    eligible = np.full(len(rows), True)
    if "words" in frame:
        words = [corpus.entries.spelling.get(word, word) for word in frame["words"]]
        eligible = np.isin(subject.first_words, corpus.ids(words))
    uses_now = np.bincount(rows[eligible], minlength=len(corpus.documents))

    stored = pl.DataFrame({name: frame[name] for name in _DOCUMENTS}, _DOCUMENTS)
    documents = with_rows(corpus, stored).drop_nulls(ROW)
    # A corrected text counts as the same one, so long as it has as many uses as it had.
    as_many = documents["uses"].to_numpy() == uses_now[documents[ROW].to_numpy()]
    documents = documents.filter(pl.col("same_text") | pl.Series(as_many))
    # Copies of a removed document may have been matched with it. A document's own row counts.
    is_own = documents["id"] == corpus.documents["id"].gather(documents[ROW])
    documents = documents.sort("same_text", is_own).unique(ROW, keep="last")

    by_document = np.zeros(len(corpus.documents))
    by_document[documents[ROW].to_numpy()] = documents["chance"].to_numpy()
    return np.where(eligible, by_document[rows], 0.0)
