"""Two slices' models in one space."""

import numpy as np
import polars as pl

from wordtide.embed.vectors import Vectors, shared, unit


def aligned(vectors: Vectors, reference: Vectors, joint: bool) -> tuple[np.ndarray, np.ndarray]:
    """Both models' unit vectors in the reference's space. Joint models share it already."""
    if joint:
        return vectors.directions, reference.directions
    first, second = shared(vectors, reference)
    if not len(first):
        return vectors.directions, reference.directions
    moved = unit(vectors.directions - vectors.directions[first].mean(axis=0))
    fixed = unit(reference.directions - reference.directions[second].mean(axis=0))
    # Orthogonal Procrustes. SciPy's has a BLAS of its own, whose threads may not be held to one.
    left, _, right = np.linalg.svd(moved[first].astype(float).T @ fixed[second])
    return moved @ (left @ right).astype(np.float32), fixed


def distances(
    before: Vectors, after: Vectors, joint: bool, words: pl.Series | None
) -> pl.DataFrame:
    """word and score, one minus the cosine, for the words that both models have."""
    first, second = shared(before, after, words)
    moved, fixed = aligned(before, after, joint)
    score = 1 - np.einsum("wd,wd->w", moved[first], fixed[second], dtype=float)
    return pl.DataFrame({"word": before.words.gather(first), "score": score})
