"""A word's senses: clusters of its uses, their typical members and their names."""

from collections.abc import Collection

import numpy as np
import polars as pl

from wordtide.embed.encoder.lens import Lens, squared_distances
from wordtide.embed.vectors import cosine_distances, unit

_MOST_BRANCHES = 40
_FIRST_GROUPS, _FIRST_GROUP_USES = 12, 6  # at most so many, with so many uses on average
_MIN_SHARE, _MIN_USES = 0.03, 4  # of a sense
_MIN_SILHOUETTE = 0.2
_MOST_CLUSTERED = 1000  # uses; the rest join the nearest sense
_NAME_LENGTH = 5


def cluster(vectors: np.ndarray, seed: int, lens: Lens | None = None) -> np.ndarray:
    """A sense for each use, numbered from 0 by falling size.

    `lens` is the one that the vectors have been through, if any.
    """
    if len(vectors) < 2 * _MIN_USES:
        return np.zeros(len(vectors), np.int64)
    if lens:
        labels = cluster_by_gap(vectors, lens.sense_gap, seed)
    else:
        labels = _cluster_by_silhouette(vectors, seed)
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def cluster_by_gap(vectors: np.ndarray, gap: float, seed: int) -> np.ndarray:
    """Groups whose centres lie at a squared distance of at least `gap` from one another.

    Ward's method makes too many groups. The nearest two are merged until all are far enough
    apart, and then any that is too small joins its neighbour. Before each step, every use moves
    to the nearest centre.
    """
    from scipy.cluster.hierarchy import fcluster, linkage

    points = vectors[_sample(len(vectors), seed)].astype(np.float64)
    count = np.clip(len(points) // _FIRST_GROUP_USES, 2, _FIRST_GROUPS)
    labels = fcluster(linkage(points, "ward"), count, "maxclust")
    while True:
        nearest = squared_distances(points, _centers(points, labels)).argmin(axis=1)
        labels = np.unique(nearest, return_inverse=True)[1]
        centers, sizes = _centers(points, labels), np.bincount(labels)
        # Chance alone puts the centres of small groups apart, by this much each.
        spread = np.bincount(labels, np.square(points - centers[labels]).sum(axis=1))
        chance = spread / (sizes * (sizes - 1)).clip(1)
        gaps = squared_distances(centers, centers) - chance - chance[:, None]
        np.fill_diagonal(gaps, np.inf)
        if gaps.min() < gap:
            merged = gaps.min(axis=1).argmin()
        elif sizes.min() < max(_MIN_USES, _MIN_SHARE * len(points)) and len(sizes) > 1:
            merged = sizes.argmin()
        else:
            break
        labels[labels == merged] = gaps[merged].argmin()
    found = squared_distances(vectors, centers).argmin(axis=1)
    return np.unique(found, return_inverse=True)[1]


def _centers(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    member = labels == np.unique(labels)[:, None]
    return member @ points / member.sum(axis=1, keepdims=True)


def _sample(count: int, seed: int) -> np.ndarray:
    return np.sort(np.random.default_rng(seed).permutation(count)[:_MOST_CLUSTERED])


def _cluster_by_silhouette(vectors: np.ndarray, seed: int) -> np.ndarray:
    """Groups in vectors of an unknown scale.

    An average-linkage tree is cut at many heights. At each, the branches that are large enough
    are senses, and every use joins the nearest. The cut with the best silhouette wins, and a
    word with no good cut has one sense. The silhouette is a ratio, so it suits any encoder.
    """
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    labels = np.zeros(len(vectors), np.int64)
    points = unit(vectors)
    rows = _sample(len(points), seed)
    distances = cosine_distances(points[rows])
    tree = linkage(squareform(distances, checks=False), "average")
    best = _MIN_SILHOUETTE
    for count in range(2, _MOST_BRANCHES):
        branches = fcluster(tree, count, "maxclust")
        large = np.flatnonzero(np.bincount(branches) >= max(_MIN_USES, _MIN_SHARE * len(rows)))
        if len(large) < 2:
            continue
        centers = unit((branches == large[:, None]) @ points[rows])
        nearest = (points @ centers.T).argmax(axis=1)
        quality = _silhouette(distances, nearest[rows])
        if quality > best:
            best, labels = quality, nearest
    return labels


def typicality(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each use's cosine to the centre of its sense. The highest are the ones to quote."""
    points = unit(vectors)
    centers = unit((labels == np.arange(labels.max(initial=0) + 1)[:, None]) @ points)
    return np.vecdot(points, centers[labels])


def name_senses(
    contexts: pl.Series, labels: np.ndarray, exclude: Collection[str]
) -> list[list[str]]:
    """Up to five distinctive words for each sense, from the list of words around each use.

    A word ranks by its share of the sense's uses times the log of how much commoner it is there
    than in the other senses. A lone sense is named by its commonest words. Senses differ in
    grammar too, so `exclude` should hold the corpus's 200 or so most frequent words, which are
    its function words in any language, as well as the word itself.
    """
    sizes = np.bincount(labels)
    found = (
        pl.DataFrame({"sense": labels, "size": sizes[labels]})
        .with_columns(word=contexts.cast(pl.List(pl.String)).list.unique())
        .explode("word")
        .filter(pl.col("word").str.contains(r"\p{L}"), ~pl.col("word").is_in(list(exclude)))
        .group_by("sense", "size", "word")
        .len("uses")
    )
    uses, size = pl.col("uses"), pl.col("size")
    here = uses / size
    elsewhere = (uses.sum().over("word") - uses + 0.5) / (len(labels) - size + 0.5)
    ratio = here / elsewhere if len(sizes) > 1 else pl.lit(np.exp(1))
    ranked = (
        found.with_columns(ratio=ratio)
        .filter(uses >= 2, pl.col("ratio") >= 2.5)
        .sort(-here * pl.col("ratio").log(), "word")
    )
    return [ranked.filter(sense=s)["word"].head(_NAME_LENGTH).to_list() for s in range(len(sizes))]


def _silhouette(distances: np.ndarray, labels: np.ndarray) -> float:
    """How much nearer the uses are to their own cluster than to the next, from −1 to 1."""
    member = labels[:, None] == np.unique(labels)
    if member.shape[1] < 2:
        return 0.0
    means = distances @ member / (member.sum(axis=0) - member).clip(1)
    own, other = means[member], np.where(member, np.inf, means).min(axis=1)
    return float(np.mean((other - own) / np.maximum(own, other).clip(1e-12)))
