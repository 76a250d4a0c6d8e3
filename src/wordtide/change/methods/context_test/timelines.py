"""The context test through the slices: a word's distances, the language's, and dates of change."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from wordtide.change.methods.context_test import change_points, distances
from wordtide.compare.same_mix import able_to_match

if TYPE_CHECKING:
    from wordtide.change.methods.context_test.scoring import ContextTest

_DATES = dict.fromkeys(["word", "changed_in", "changed_earliest", "changed_latest"], pl.String)
_SAMPLE = 500  # words that stand for the language


def dated(test: "ContextTest", ranking: pl.DataFrame) -> pl.DataFrame:
    """A ranking, with a date for each word that stands out, from the slices between its two."""
    in_sequence = test.models.corpus.in_sequence
    changed = ranking.filter("stands_out")["word"]
    dates = _dates(test, changed) if in_sequence and len(changed) else []
    ranking = ranking.join(
        pl.DataFrame(dates, _DATES, orient="row"), on="word", how="left", maintain_order="left"
    )
    return ranking.with_columns(change_p=pl.when(in_sequence).then("p"))


def _dates(test: "ContextTest", words: pl.Series) -> list[tuple[str, ...]]:
    span = test.comparison.spanned()
    through = type(test)(test.name, test.models, able_to_match(span, test.labels))
    places = [span.labels.index(label) for label in through.labels]
    dates = []
    for word in words:
        own_sums, own_mass = through.sums_of(word)
        # A slice that cannot be balanced keeps its place in time, as a gap.
        sums = np.zeros((len(span.labels), *own_sums.shape[2:]), np.float32)
        mass = np.zeros(sums.shape[:2], np.float32)
        sums[places], mass[places] = own_sums[0], own_mass[0]
        if date := change_points.find(sums, mass):
            dates.append((word, *(span.labels[place] for place in date)))
    return dates


def distance(test: "ContextTest", word: str, start: str, end: str) -> tuple[float, ...]:
    """The distance between two slices, and the ends of its 95% interval."""
    sums, mass = test.sums_of(word)
    pair = [test.labels.index(start), test.labels.index(end)]
    return distances.with_interval(_topic(test, sums[0, pair]), mass[0, pair])


def language(test: "ContextTest", start: str, end: str) -> tuple[float, ...]:
    """The median distance of the words that both slices can test, and the two other quartiles."""
    folds = [test.sums.folds[test.labels.index(label)] for label in (start, end)]
    pair = replace(test.sums, folds=folds, labels=[start, end])
    # The rows are in order of frequency, so the sample has common and rare words alike.
    sums, mass = pair.take(pair.rows[:: 1 + len(pair.rows) // _SAMPLE])
    found = distances.estimates(_topic(test, sums), mass)
    found = found[~np.isnan(found)]
    return tuple(np.quantile(found, [0.5, 0.25, 0.75]).tolist()) if len(found) else ()


def _topic(test: "ContextTest", sums: np.ndarray) -> np.ndarray:
    """The part of the sums that stands for the five words on each side."""
    return sums[..., : test.pooled.values.shape[1]]
