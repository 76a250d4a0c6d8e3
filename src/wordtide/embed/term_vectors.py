"""A vector for any term, with no training: from its words' vectors, or from its contexts."""

from functools import lru_cache

import numpy as np
import polars as pl

from wordtide.corpus.search.terms import Term, parse
from wordtide.corpus.search.uses import windows
from wordtide.embed.models import Models
from wordtide.embed.vectors import Vectors, unit
from wordtide.store import fingerprint

_REACH = 5
_GOLDEN = (5**0.5 - 1) / 2  # its multiples fall evenly between whole numbers
_WORDS, _EACH, _MOST_USES = 4000, 100, 5000  # words and uses that the map is fitted on


@lru_cache(maxsize=4)
def vectors_with(models: Models, label: str | None, name: str) -> Vectors:
    """A model in which the term, if it is common enough, has taken the place of its own words."""
    vectors, term = models.get(label), parse(models.corpus, name)
    if term.is_entry or term.count(models.plan(label).documents) < models.settings.min_count:
        return vectors
    own = vectors.rows(models.corpus.words.gather(term.members))
    own = own[own >= 0]
    if term.is_words and len(own):
        vector = vectors.counts[own] @ vectors.directions[own]
    else:
        vector = _from_contexts(models, label, term)
    others = np.delete(np.arange(len(vectors.words)), own)
    return Vectors(
        pl.concat([vectors.words.gather(others), pl.Series([term.name])]),
        np.vstack([vectors.values[others], unit(vector).astype(np.float32)]),
        np.append(vectors.counts[others], 0),
        fingerprint(vectors.key, term.name),
    )


def _from_contexts(models: Models, label: str | None, term: Term) -> np.ndarray:
    """The mean context of its uses, through the linear map that takes a word's to its vector.

    These are the "à la carte" embeddings of Khodak and others (2018).
    """
    from scipy import sparse

    corpus, vectors, documents = models.corpus, models.get(label), models.plan(label).documents
    around = np.pad(vectors.directions * vectors.weights[:, None], ((0, 1), (0, 0)))
    row_of = corpus.row_of(corpus.ids(vectors.words)) % len(around)  # -1 is the row of zeros

    def fit() -> np.ndarray:
        size, steps = min(_WORDS, len(vectors.words)), np.arange(-_REACH, _REACH + 1)
        chance = np.zeros(len(around))
        chance[:size] = _EACH / vectors.counts[:size]
        company = sparse.csr_array((size, len(around)))
        for some, tokens in corpus.scan(documents):
            rows, lengths = row_of[tokens], some["tokens"].to_numpy()
            own, starts = np.arange(len(some)).repeat(lengths), lengths.cumsum() - lengths
            # A draw follows from a text and a place in it, whatever the order of reading.
            offsets = some["_digest"].str.head(6).str.to_integer(base=16).to_numpy() - starts
            at = np.flatnonzero((np.arange(len(rows)) + offsets[own]) * _GOLDEN % 1 < chance[rows])
            beside = at[:, None] + steps[steps != 0]
            place = beside - starts[own[at], None]
            inside = (place >= 0) & (place < lengths[own[at], None])
            near = np.where(inside, rows.take(beside, mode="clip"), len(around) - 1).ravel()
            pairs = rows[at].repeat(2 * _REACH), near
            company += sparse.csr_array((np.ones(len(near)), pairs), company.shape)
        means = company @ around / company.sum(axis=1).clip(1)[:, None]
        inputs = np.c_[means, np.ones(size)]
        ridge = 1e-3 * means.var(axis=0).sum() * size * np.eye(inputs.shape[1])
        ridge[-1, -1] = 0
        return np.linalg.solve(inputs.T @ inputs + ridge, inputs.T @ vectors.directions[:size])

    uses = term.uses(documents)
    rows = row_of[windows(corpus, uses.gather_every(-(-len(uses) // _MOST_USES)), _REACH)]
    mean = np.bincount(rows.ravel(), minlength=len(around)) @ around / rows.size
    return np.append(mean, 1) @ corpus.store.keyed_array("induction", [vectors.key, _GOLDEN], fit)
