"""Fold sums of a term that is no entry of the vocabulary, from its uses alone."""

import numpy as np
import polars as pl

from wordtide.change.methods.context_test.fold_sums import FOLDS, Folds
from wordtide.compare.comparison import Comparison
from wordtide.compare.thresholds import LEAST_UNITS, LEAST_USES
from wordtide.compare.units import placed
from wordtide.corpus.search.terms import Term
from wordtide.embed.contexts.window_sums import by_group
from wordtide.embed.contexts.word_features import features_of
from wordtide.embed.models import Models
from wordtide.private_columns import UNIT, WEIGHT

_AT_ONCE = 50_000  # uses


def term_sums(
    models: Models, comparison: Comparison, label: str, folds: Folds, term: Term
) -> tuple[np.ndarray, np.ndarray]:
    """Sums [fold, dimension] and masses [fold], as `Folds.take` gives a word's."""
    features, uses = features_of(models), term.uses(comparison.of(label))
    enough, uses = len(uses) >= LEAST_USES, placed(uses, comparison.units(label))
    uses = uses.with_columns(pl.col(WEIGHT) / pl.len().over(UNIT).sqrt())
    mass = np.bincount(uses[UNIT] % FOLDS, uses[WEIGHT], FOLDS)
    sums = -mass[:, None] * folds.style
    if not enough or np.count_nonzero(mass) < LEAST_UNITS:
        return np.zeros(sums.shape, np.float32), np.zeros(FOLDS, np.float32)
    for some in uses.iter_slices(_AT_ONCE):
        fold, weight = (some[UNIT] % FOLDS).to_numpy(), some[WEIGHT].to_numpy()
        sums += by_group(fold, weight, FOLDS) @ features.as_tested(term.corpus, some)
    return sums.astype(np.float32), mass.astype(np.float32)
