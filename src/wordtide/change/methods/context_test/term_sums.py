"""Fold sums of one word or term, from its uses alone."""

import numpy as np
import polars as pl

from wordtide.change.methods.context_test.statistics import FOLDS, Sums
from wordtide.compare.comparison import Comparison
from wordtide.compare.units import placed
from wordtide.corpus.search.terms import Term
from wordtide.embed.contexts.word_features import WordFeatures
from wordtide.private_columns import STRETCH_END, STRETCH_START, TIME, UNIT, UNIT_START, WEIGHT

_AT_ONCE = 20_000  # uses


def sums_of_uses(
    features: WordFeatures, comparison: Comparison, term: Term, units: pl.DataFrame
) -> Sums:
    """Sums [slice, fold, dimension] and masses, in some of a comparison's `weighted` rows.

    The folds' style is still in them.
    """
    uses = _placed(term, comparison.counted(term), units)
    uses = uses.with_columns(pl.col(WEIGHT) / pl.len().over(TIME, UNIT).sqrt())
    cell = uses[TIME].to_numpy() * FOLDS + uses[UNIT].to_numpy() % FOLDS
    weight = uses[WEIGHT].to_numpy()
    slices = len(comparison.labels)
    sums = np.zeros((slices * FOLDS, features.width))
    for start in range(0, len(uses), _AT_ONCE):
        some = start + np.argsort(cell[start : start + _AT_ONCE], kind="stable")
        vectors = features.as_tested(term.corpus, uses[some])
        vectors *= weight[some, None].astype(np.float32)
        cells, firsts = np.unique(cell[some], return_index=True)
        sums[cells] += np.add.reduceat(vectors, firsts)
    mass = np.bincount(cell, weight, slices * FOLDS)
    return sums.reshape(slices, FOLDS, -1), mass.reshape(slices, FOLDS)


def _placed(term: Term, uses: pl.DataFrame, units: pl.DataFrame) -> pl.DataFrame:
    """A word's windows end with their blocks, as they do in a pass over the text."""
    if not term.is_entry or UNIT_START not in units.columns:
        return placed(uses, units, TIME)
    start = pl.col(UNIT_START)
    units = units.with_columns(
        start.alias(STRETCH_START), (start + pl.col("tokens")).alias(STRETCH_END)
    )
    uses = uses.drop(STRETCH_START, STRETCH_END, strict=False)
    return placed(uses, units, TIME, STRETCH_START, STRETCH_END)
