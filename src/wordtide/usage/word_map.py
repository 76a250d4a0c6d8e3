"""A word's path among its neighbours, with all the slices in one space."""

import numpy as np
import polars as pl

from wordtide.embed.alignment import aligned
from wordtide.embed.models import Models
from wordtide.embed.term_vectors import vectors_with
from wordtide.usage.neighbors import neighbors


def word_map(models: Models, word: str, labels: list[str], k: int) -> pl.DataFrame:
    """A word in each slice and its neighbours, on the plane that best keeps their distances."""
    near = neighbors(models, word, list(labels), k)
    labels = near["slice"].unique(maintain_order=True).to_list()
    near = near.sort("similarity", descending=True, maintain_order=True)
    near = near.unique("neighbor", keep="first", maintain_order=True)
    reference = models.get(None if models.has(None) else labels[-1])
    tables = []
    points = []
    for label in labels:
        vectors = vectors_with(models, label, word)
        words = [word, *near.filter(slice=label)["neighbor"]]
        points.append(aligned(vectors, reference, models.settings.joint)[0][vectors.rows(words)])
        kinds = ["target"] + ["neighbor"] * (len(words) - 1)
        tables.append(
            pl.DataFrame(
                {"word": word, "slice": label, "kind": kinds, "label": [label, *words[1:]]}
            )
        )
    centred = np.vstack(points).astype(float)
    centred -= centred.mean(axis=0)
    x, y = np.linalg.svd(centred, full_matrices=False)[2][:2] @ centred.T
    # An axis has no direction of its own: let the path start at the lower left.
    return pl.concat(tables).with_columns(x=x * np.copysign(1, -x[0]), y=y * np.copysign(1, -y[0]))
