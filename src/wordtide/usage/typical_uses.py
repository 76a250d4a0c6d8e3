"""The uses that best show how one slice's contexts differ from another's."""

import numpy as np
import polars as pl

from wordtide.compare.units import root_weights
from wordtide.corpus.search.uses import turns
from wordtide.embed.contexts.word_features import features_of
from wordtide.embed.models import Models
from wordtide.private_columns import NAMED_AUTHOR, ROW


def most_typical(models: Models, uses: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """`uses` ordered by how far each leans away from `others`, taking the authors in turn."""
    corpus = models.corpus
    features = features_of(models)
    authors = corpus.documents.select(pl.coalesce(NAMED_AUTHOR, "id"))
    windows = [features.windows(corpus, side) for side in (uses, others)]
    means = []
    for side, around in zip((uses, others), windows, strict=True):
        weights = root_weights(authors[side[ROW]])
        total = around.summed(features.topic).sums(weights[None].astype(np.float32))[0]
        means.append(total / max(float(weights.sum()), 1))
    # A word counts once in a window, or tables and refrains would always lead.
    lean = windows[0].distinct().summed(features.topic).along(means[0] - means[1])
    ranked = uses[np.argsort(-lean, kind="stable")]
    return ranked[turns(corpus, ranked).arg_sort()]
