"""Fold sums of a term that is no entry of the vocabulary, from its uses alone."""

import numpy as np
import polars as pl

from wordtide.change.methods.context_test.fold_sums import FOLDS, LEAST_FOLDS, LEAST_USES, Folds
from wordtide.compare.comparison import Comparison
from wordtide.compare.units import placed
from wordtide.corpus.search.terms import Term
from wordtide.corpus.search.uses import windows
from wordtide.embed.contexts.word_features import REACH, contexts_of
from wordtide.embed.models import Models

_AT_ONCE = 200_000  # uses


def term_sums(
    models: Models, comparison: Comparison, label: str, folds: Folds, term: Term
) -> tuple[np.ndarray, np.ndarray]:
    """Sums [fold, dimension] and masses [fold], as `Folds.take` gives a word's."""
    from scipy import sparse

    contexts, uses = contexts_of(models), term.uses(comparison.of(label))
    enough, uses = len(uses) >= LEAST_USES, placed(uses, comparison.units(label))
    uses = uses.with_columns(pl.col("_weight") / pl.len().over("_unit").sqrt())
    mass = np.bincount(uses["_unit"] % FOLDS, uses["_weight"], FOLDS)
    sums = -mass[:, None] * folds.style
    for some in uses.iter_slices(_AT_ONCE):
        fold, weight = (some["_unit"] % FOLDS).to_numpy(), some["_weight"].to_numpy()
        left, right = np.split(contexts.row_of[windows(term.corpus, some, 3 * REACH)], 2, axis=1)
        left, right = _known(left[:, ::-1]), _known(right)
        views = (
            (np.c_[left, right], contexts.topic),
            *zip((left[:, :1], right[:, :1]), folds.sides, strict=True),
        )
        parts = []
        for rows, vectors in views:
            use, _ = at = np.nonzero(rows >= 0)
            met = sparse.csr_array((weight[use], (fold[use], rows[at])), (FOLDS, len(vectors)))
            parts.append(met.astype(np.float32) @ vectors)
        sums += np.hstack(parts)
    testable = enough and np.count_nonzero(mass) >= LEAST_FOLDS
    return (sums * testable).astype(np.float32), (mass * testable).astype(np.float32)


def _known(rows: np.ndarray) -> np.ndarray:
    """The first REACH of each row. A word with no vector takes no place in a window."""
    return np.take_along_axis(rows, np.argsort(rows < 0, axis=1, kind="stable")[:, :REACH], axis=1)
