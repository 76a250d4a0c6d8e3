"""The context test through all the slices: a word's distances, and the date of its change."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from wordtide.change.methods.context_test import change_points, statistics
from wordtide.change.methods.context_test.fold_sums import SliceSums
from wordtide.compare import balance_summary
from wordtide.compare.thresholds import SIGNIFICANT

if TYPE_CHECKING:
    from wordtide.change.methods.context_test.scoring import ContextTest

_Q, _STRENGTH = "_q", "_strength"  # of a change point
_Z95 = 1.96


def dated(test: "ContextTest", ranking: pl.DataFrame) -> pl.DataFrame:
    """A ranking, with the dates that the slices between its two give."""
    spanned = type(test)(test.name, test.models, test.comparison.spanned())
    when = dates(spanned, ranking.drop_nulls("score")["word"])
    return ranking.join(when, on="word", how="left", maintain_order="left")


def finish_timeline(test: "ContextTest", timeline: pl.DataFrame) -> pl.DataFrame:
    balance_summary.describe(test.comparison)
    test.say(
        "Unlike drift's, these scores are not reduced for noise: low and high bound "
        "score_from_first at 95%."
    )
    when = dates(test, timeline["word"].unique())
    dated = timeline.join(when, on="word", how="left", maintain_order="left")
    return dated.with_columns(unit=pl.lit(test.unit))


def dates(test: "ContextTest", words: pl.Series) -> pl.DataFrame:
    """word, changed_in and change_p: the first slice after the likeliest single change.

    The p-value compares the best cut with the best cut of each sign flip, so it allows for
    the search. A slice is named only where that is significant after correcting for all words.
    """
    datable = test.models.corpus.in_sequence and test.comparison.balance.possible
    if not datable or not len(test.sums.rows):
        schema = {"word": pl.String, "changed_in": pl.String, "change_p": pl.Float64}
        return pl.DataFrame(schema=schema)
    table = test.models.store.cached_table(_change_points, test.sums)
    known = table.sort(_STRENGTH)
    runs, folds = change_points.layout(len(test.labels))
    for term in test.terms(words):  # it gets the p and q of a word of the same strength
        found = change_points.find(
            *test.sums_of(term, folds), test.sums.signs(1, runs, folds)[..., :1]
        )
        if len(known):
            p, q = (np.interp(found.strength, known[_STRENGTH], known[x]) for x in ("change_p", _Q))
            table = pl.concat([table, _dates(test.labels, pl.Series([term]), found, p, q)])
    named = pl.when(pl.col(_Q) < SIGNIFICANT).then("changed_in")
    return table.select("word", named, "change_p")


def distance(test: "ContextTest", word: str, start: str, end: str) -> tuple[float, ...]:
    """The distance between two slices, with its 95% interval.

    It is neither shrunk nor weighed by q, so a small slice widens the interval but does not
    lower the value. Its scale is the word's own, the same for every pair of slices.
    """
    sums, mass = test.sums_of(word)
    sums, mass = (
        sums[0, ..., : test.pooled.values.shape[1]].astype(float),
        mass[0].astype(float),
    )
    lengths = statistics.squared_length(sums, mass)
    sampling = np.square(sums).sum() / mass.sum() ** 2  # keeps a faint word's scale above 0
    scale = 2 * max(np.average(lengths, weights=mass.sum(axis=1)), sampling, 1e-20)
    pair = [test.labels.index(start), test.labels.index(end)]
    value = float(statistics.squared_distance(sums[pair], mass[pair]))
    error = _Z95 * statistics.jackknife_error(sums[pair], mass[pair])
    return value / scale, (value - error) / scale, (value + error) / scale


def _change_points(sums: SliceSums) -> pl.DataFrame:
    runs, folds = change_points.layout(len(sums.labels))
    task = partial(change_points.find, signs=sums.signs(len(sums.rows), runs, folds))
    found, p, q = change_points.tested_together(sums.in_blocks(task, folds))
    return _dates(sums.labels, sums.words, found, p, q)


def _dates(
    labels: list[str],
    words: pl.Series,
    found: change_points.ChangePoints,
    p: np.ndarray,
    q: np.ndarray,
) -> pl.DataFrame:
    changed_in = pl.Series(labels[1:]).gather(found.cut)
    columns = {"word": words, "changed_in": changed_in, "change_p": p}
    return pl.DataFrame(columns | {_Q: q, _STRENGTH: found.strength}).drop_nans()
