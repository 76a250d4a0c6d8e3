"""A vector for any term, with no training: from its words' vectors, or from its contexts."""

import numpy as np
import polars as pl

from wordtide.corpus.search.terms import Term, parse
from wordtide.corpus.tokens import Tokens, token_places
from wordtide.embed.contexts.window_sums import Windows, by_group
from wordtide.embed.models import Models
from wordtide.embed.vectors import Vectors, unit
from wordtide.private_columns import DIGEST
from wordtide.runtime.recent_results import keeps_recent

_REACH = 5
_GOLDEN = (5**0.5 - 1) / 2  # its multiples fall evenly between whole numbers
_WORDS, _EACH, _MOST_USES = 4000, 100, 5000  # words and uses that the map is fitted on


def vectors_with(models: Models, label: str | None, name: str) -> Vectors:
    """A model in which the term, if it is common enough, has taken the place of its own words."""
    return _vectors_with(models, label, parse(models.corpus, name))


@keeps_recent(4)
def _vectors_with(models: Models, label: str | None, term: Term) -> Vectors:
    vectors = models.get(label)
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
    )


def _from_contexts(models: Models, label: str | None, term: Term) -> np.ndarray:
    """The mean context of its uses, through the linear map that takes a word's to its vector.

    These are the "à la carte" embeddings of Khodak and others (2018).
    """
    corpus, vectors, documents = models.corpus, models.get(label), models.plan(label).documents
    uses = term.uses(documents)
    sample = uses.gather_every(-(-len(uses) // _MOST_USES))
    row_of = corpus.row_of(corpus.ids(vectors.words))
    windows = Windows.of_uses(corpus, sample, _REACH).renumbered(row_of, len(vectors.words))
    weights = np.full((1, len(sample)), 1 / windows.words.size)
    mean = windows.summed(_context_words(vectors)).sums(weights)[0]
    induction = corpus.store.cached_array(
        _induction, corpus.tokens, token_places(documents), vectors
    )
    return np.append(mean, 1) @ induction


def _context_words(vectors: Vectors) -> np.ndarray:
    """What each word adds to the context of another."""
    return vectors.directions * vectors.weights[:, None]


def _induction(tokens: Tokens, documents: pl.DataFrame, vectors: Vectors) -> np.ndarray:
    """The linear map, fitted on a sample of the uses of the commonest words."""
    size, fitted = len(vectors.words), min(_WORDS, len(vectors.words))
    row_of, context_words = tokens.row_of(tokens.ids(vectors.words)), _context_words(vectors)
    chance = np.zeros(size + 1)  # the last is for row -1
    chance[:fitted] = _EACH / vectors.counts[:fitted]
    sums, uses = np.zeros((fitted, vectors.values.shape[1])), np.zeros(fitted)
    for some, ids in tokens.scan(documents):
        rows, lengths = row_of[ids], some["tokens"].to_numpy()
        # A draw follows from a text and a place in it, whatever the order of reading.
        seeds = some[DIGEST].str.head(6).str.to_integer(base=16).to_numpy()
        offsets = (seeds - (lengths.cumsum() - lengths)).repeat(lengths)
        at = np.flatnonzero((np.arange(len(rows)) + offsets) * _GOLDEN % 1 < chance[rows])
        contexts = Windows.in_scan(rows, lengths, at, _REACH, size).summed(context_words)
        sums += contexts.sums(by_group(rows[at], np.ones(len(at)), fitted))
        uses += np.bincount(rows[at], minlength=fitted)
    means = sums / (2 * _REACH * uses).clip(1)[:, None]
    inputs = np.c_[means, np.ones(fitted)]
    ridge = 1e-3 * means.var(axis=0).sum() * fitted * np.eye(inputs.shape[1])
    ridge[-1, -1] = 0
    return np.linalg.solve(inputs.T @ inputs + ridge, inputs.T @ vectors.directions[:fitted])
