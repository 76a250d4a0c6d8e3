"""The vectors that senses are learnt from. They need no label, so they are made once for a term."""

import math

import numpy as np
import polars as pl

from wordtide.corpus.copies.stretches import with_bounds
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.uses import first_ids
from wordtide.embed.contexts.window_sums import Windows, by_group
from wordtide.embed.contexts.word_features import WordFeatures
from wordtide.embed.vectors import unit
from wordtide.private_columns import DIGEST, ROW
from wordtide.runtime.notes_and_progress import progress

_REACH = 40  # words on each side. One at a distance of d weighs 1 / (d + 2)
_FITTED = 4000  # uses on which the main axes are found
_CHUNK = 20_000  # uses
_AXES = 64
# The weight of each view of a use, as a share of the squared length of its vector.
_TOPIC, _GRAMMAR, _OWN_WORD = 1.0, 0.5, 1.0
_DOCUMENT, _SLICES, _ENCODER = 0.2, 0.1, 3.0


def context_vectors(features: WordFeatures, corpus: Corpus, uses: pl.DataFrame) -> np.ndarray:
    """[use, axis]: the words around each use, the two next to it, and its own first word."""
    uses = with_bounds(uses, corpus.counted())
    in_order = uses.sort(corpus.documents[DIGEST].gather(uses[ROW]), "position")  # however read
    views = _views(features, corpus, in_order.gather_every(math.ceil(len(uses) / _FITTED)))
    weights = (_TOPIC, _GRAMMAR, _OWN_WORD)
    scales = [np.full(x.shape[1], _scale(x, w)) for x, w in zip(views, weights, strict=True)]
    sample, scale = np.hstack(views), np.concatenate(scales)
    centre = sample.mean(axis=0)
    projection = scale[:, None] * main_axes((sample - centre) * scale)
    parts = []
    with progress("Reading the uses", len(uses)) as advance:
        for some in uses.iter_slices(_CHUNK):
            vectors = np.hstack(_views(features, corpus, some)) - centre
            parts.append(vectors @ projection.astype(np.float32))
            advance(len(some))
    return np.vstack(parts)


def main_axes(centred: np.ndarray) -> np.ndarray:
    """The projection on the axes along which uses differ most, with the greatest stretched.

    Senses make uses differ, so a regression with few labels does well to favour those axes.
    """
    variances, axes = np.linalg.eigh((centred.T @ centred / len(centred)).astype(float))
    projection = axes[:, -_AXES:] * np.sqrt(variances[-_AXES:].clip(0))
    return projection * _scale(centred @ projection, 1)


def with_encoder(vectors: np.ndarray, encoded: np.ndarray) -> np.ndarray:
    """Context vectors beside an encoder's, which count for more."""
    encoded = encoded - encoded.mean(axis=0)
    both = np.hstack([vectors, encoded * _scale(encoded, _ENCODER)])
    return both * _scale(both, 1)


def with_surroundings(vectors: np.ndarray, documents: np.ndarray, slices: np.ndarray) -> np.ndarray:
    """Each use's vector, the mean of its document's, and its place where the slices differ.

    A text tends to keep to one sense. And if the shares changed, senses differ as the slices do.
    """
    documents = np.unique(documents, return_inverse=True)[1]
    sizes = np.bincount(documents) + 2  # a document with few uses says little
    members = by_group(documents, 1 / sizes[documents].astype(np.float32), len(sizes))
    of_document = (members @ vectors)[documents]

    slices = np.unique(slices, return_inverse=True)[1]
    sizes = np.bincount(slices)
    members = by_group(slices, 1 / np.sqrt(sizes[slices]), len(sizes))
    _, spreads, directions = np.linalg.svd(members @ vectors, full_matrices=False)
    kept = len(sizes) - 1  # the vectors are centred
    of_slices = vectors @ (directions[:kept].T * spreads[:kept] ** 2).astype(np.float32)
    more = [of_document * _scale(of_document, _DOCUMENT), of_slices * _scale(of_slices, _SLICES)]
    return np.hstack([vectors, *more])


def _views(features: WordFeatures, corpus: Corpus, uses: pl.DataFrame) -> list[np.ndarray]:
    size = len(features.topic)
    windows = Windows.of_uses(corpus, uses, _REACH).renumbered(features.row_of, size)
    distances = np.abs(np.delete(np.arange(-_REACH, _REACH + 1), _REACH))
    weighted = windows.counts()
    weighted.data /= np.broadcast_to(distances + 2, windows.words.shape)[windows.words >= 0]
    sides = zip(windows.adjacent(), features.sides, strict=True)
    adjacent = np.hstack([side.summed(vectors).array() for side, vectors in sides])
    own = Windows(features.row_of[first_ids(corpus, uses)][:, None], size)
    views = weighted @ features.topic, adjacent, own.counts() @ features.topic
    return [unit(view) for view in views]


def _scale(vectors: np.ndarray, variance: float) -> float:
    """The factor that gives vectors this total variance, or 0 if they are all alike."""
    total = float(vectors.var(axis=0, dtype=float).sum())
    return (variance / total) ** 0.5 if total > 1e-10 else 0.0
