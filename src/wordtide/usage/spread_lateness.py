"""Which of a term's uses are its later one, judged by the words around them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from wordtide.corpus.copies.stretches import stretches
from wordtide.embed.contexts.window_sums import by_group
from wordtide.embed.contexts.word_features import REACH, features_of
from wordtide.embed.models import Models
from wordtide.private_columns import ROW, TEXT, TIME, UNIT_START, WEIGHT

_FOLDS = 10
_SAMPLED_PLACES = 200  # in a text, to learn its ordinary language
_SLICE_PLACES = 25  # how many of a text's own places the language of its slice counts for
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Lateness:
    """How each of some uses stands to the term's later use."""

    is_later: np.ndarray  # 1 or 0, or the chance that it is
    degree: np.ndarray  # on any scale. It picks the examples, and leaders are tested on it
    rule: str  # a sentence that tells the reader which uses count as later


# Given the uses and all the documents, each with its `_text`, `_time` and `_weight`.
Judge = Callable[[Models, pl.DataFrame, pl.DataFrame], Lateness]


def by_context(models: Models, uses: pl.DataFrame, documents: pl.DataFrame) -> Lateness:
    """A use is later if it lies nearer to the last slice's mean place than to the first's."""
    weight = uses.select(pl.col(WEIGHT) / pl.len().over(TEXT).sqrt()).to_series().to_numpy()
    place = _places(models, uses, documents, weight)
    time = uses[TIME].to_numpy()
    ends = [np.average(place[time == end], weights=weight[time == end]) for end in (0, time.max())]
    rule = (
        "A use counts as later if the words around it are more like those of the last period than "
        "of the first, leaving aside how its author writes in general. Some do so by chance."
    )
    return Lateness((place > np.mean(ends)).astype(float), place, rule)


def _places(
    models: Models, uses: pl.DataFrame, documents: pl.DataFrame, weight: np.ndarray
) -> np.ndarray:
    """Each use's place on the line along which the term's contexts moved through the slices.

    A context counts only as far as it differs from the ordinary language of its text, or else any
    word would seem to move, and any modern writer to lead. The line is drawn without the use's own
    text, which would otherwise pull it near.
    """
    contexts = features_of(models).of_uses(models.corpus, uses)
    texts, text = np.unique(uses[TEXT].to_numpy(), return_inverse=True)
    ordinary = _ordinary_contexts(models, documents.filter(np.isin(documents[TEXT], texts)))
    time = uses[TIME].to_numpy()
    fold = text % _FOLDS

    # Each of these is [use, fold], but `lines`, which is [dimension, fold].
    weight_outside = weight[:, None] * (fold[:, None] != np.arange(_FOLDS))
    mean_time = time @ weight_outside / weight_outside.sum(axis=0).clip(_TINY)
    pulls = weight_outside * (time[:, None] - mean_time)
    pulls_of_texts = by_group(text, np.ones(len(text)), len(texts)) @ pulls
    lines = contexts.sums(pulls.T).T - ordinary.T @ pulls_of_texts
    lines /= np.linalg.norm(lines, axis=0).clip(_TINY)
    along = contexts.along(lines) - (ordinary @ lines)[text]
    along -= np.average(along, axis=0, weights=weight)
    return along[np.arange(len(uses)), fold]


def _ordinary_contexts(models: Models, documents: pl.DataFrame) -> np.ndarray:
    """[text, dimension]: the mean context of any word, in the order of the texts' numbers.

    A short text is little more than the term's own context, so it takes mostly its slice's mean.
    """
    places = _even_places(documents)
    _, first_place, text, sampled = np.unique(
        places[TEXT].to_numpy(), return_index=True, return_inverse=True, return_counts=True
    )
    contexts = features_of(models).of_uses(models.corpus, places)
    sums = contexts.sums(by_group(text, np.ones(len(text), np.float32), len(sampled)))

    _, time = np.unique(places[TIME].to_numpy()[first_place], return_inverse=True)
    share_of_slice = 1 / np.bincount(time, sampled)[time]
    slice_means = by_group(time, share_of_slice, time.max() + 1) @ sums
    return (sums + _SLICE_PLACES * slice_means[time]) / (sampled[:, None] + _SLICE_PLACES)


def _even_places(documents: pl.DataFrame) -> pl.DataFrame:
    """Words at even steps through each text, as if they were uses. Their windows do not overlap."""
    documents = stretches(documents)
    tokens = pl.col("tokens").cast(pl.Int64)
    step = (tokens.sum().over(TEXT) // _SAMPLED_PLACES).clip(2 * REACH + 1)
    start = pl.col(UNIT_START) if UNIT_START in documents.columns else pl.lit(0)
    positions = pl.int_ranges(start + pl.min_horizontal(step, tokens) // 2, start + tokens, step)
    places = documents.filter(tokens > 0).select(ROW, TEXT, TIME, position=positions)
    return places.explode("position", empty_as_null=False).with_columns(length=pl.lit(1, pl.Int64))
