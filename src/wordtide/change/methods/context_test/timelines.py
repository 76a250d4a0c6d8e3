"""The context test through the slices: a word's distances, the language's, and dates of change."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from wordtide.change.methods.context_test import change_points, distances, rounding
from wordtide.change.methods.context_test.fold_sums import Folds
from wordtide.change.methods.context_test.statistics import FOLDS
from wordtide.compare.same_mix import able_to_match
from wordtide.runtime.threads import workers

if TYPE_CHECKING:
    from wordtide.change.methods.context_test.scoring import ContextTest

Array = np.ndarray
_DATES = dict.fromkeys(["word", "changed_in", "changed_earliest", "changed_latest"], pl.String)
_SAMPLE = 500  # words that stand for the language
_UNDATED = (-1, -1, -1)


def dated(test: "ContextTest", ranking: pl.DataFrame) -> pl.DataFrame:
    """A ranking, with a date for each word that stands out, from the slices between its two."""
    in_sequence = test.models.corpus.in_sequence
    changed = ranking.filter("stands_out")["word"].to_list()
    dates = _dates(test, changed) if in_sequence and changed else []
    ranking = ranking.join(
        pl.DataFrame(dates, _DATES, orient="row"), on="word", how="left", maintain_order="left"
    )
    return ranking.with_columns(change_p=pl.when(in_sequence).then("p"))


def _dates(test: "ContextTest", words: list[str]) -> list[tuple[str, ...]]:
    span = test.comparison.spanned()
    through = type(test)(test.name, test.models, able_to_match(span, test.labels))
    places = [span.labels.index(label) for label in through.labels]
    rows = through.rows_of(words)
    entries = np.unique(rows[rows >= 0])
    dates = np.full((len(words), len(_UNDATED)), _UNDATED)
    if len(entries):
        found = test.models.store.cached_array(_dates_of_words, through.folds, entries, places)
        dates[rows >= 0] = found[np.searchsorted(entries, rows[rows >= 0])]
    for i in np.flatnonzero(rows < 0):
        dates[i] = _change_points(places, *through.sums_of(words[i]))[0]
    return [
        (word, *(span.labels[place] for place in date))
        for word, date in zip(words, dates.tolist(), strict=True)
        if tuple(date) != _UNDATED
    ]


def _dates_of_words(folds: Folds, rows: Array, places: list[int]) -> Array:
    return np.concatenate(folds.in_blocks(rows, partial(_change_points, places)))


def _change_points(places: list[int], sums: Array, mass: Array) -> Array:
    """[word, 3]: each one's `Date`, from the sums of the slices that have these places in time."""
    # A slice that cannot be balanced keeps its place, as a gap.
    all_sums = np.zeros((len(sums), max(places) + 1, *sums.shape[2:]), np.float32)
    all_mass = np.zeros(all_sums.shape[:3], np.float32)
    all_sums[:, places] = sums
    all_mass[:, places] = mass
    return np.array([date or _UNDATED for date in map(change_points.find, all_sums, all_mass)])


def between(test: "ContextTest", word: str, pairs: list[tuple[str, str]]) -> Array:
    """[pair, 3]: the distance between two slices, and the ends of its 95% interval."""
    sums, mass = test.sums_of(word)
    times = np.array([[test.labels.index(label) for label in pair] for pair in pairs])
    return distances.with_intervals(_topic(test.folds, sums[0])[times], mass[0, times])


def language(folds: Folds, start: int) -> Array:
    """[slice, 3]: the median distance from one slice of the words that both can test, or NaN.

    The two other quartiles follow it.
    """
    return folds.features.tokens.store.cached_array(_language, folds, start)


def _language(folds: Folds, start: int) -> Array:
    # The rows are in order of frequency, so a sample has common and rare words alike.
    samples = [folds.shared(start, end) for end in range(folds.slices)]
    samples = [rows[:: 1 + len(rows) // _SAMPLE] for rows in samples]
    others = [end for end in range(folds.slices) if end != start]
    samples[start] = np.unique(np.concatenate([samples[end] for end in others]))
    cell = rounding.cell_type(folds.features.width)
    cells = [np.zeros((len(rows), FOLDS), cell) for rows in samples]
    folds.read(samples, cells)

    def quartiles(end: int) -> Array:
        before = cells[start][np.searchsorted(samples[start], samples[end])]
        sums, mass = rounding.unpacked(np.stack([before, cells[end]], axis=1))
        found = distances.estimates(_topic(folds, sums), mass)
        found = found[~np.isnan(found)]
        return np.quantile(found, [0.5, 0.25, 0.75]) if len(found) else np.full(3, np.nan)

    result = np.zeros((folds.slices, 3))
    with workers() as pool:
        result[others] = list(pool.map(quartiles, others))
    return result


def _topic(folds: Folds, sums: Array) -> Array:
    """The part of the sums that stands for the five words on each side."""
    return sums[..., : folds.features.dim]
