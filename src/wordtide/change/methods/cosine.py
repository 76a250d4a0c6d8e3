"""Cosine distance between two models in one space (Hamilton, Leskovec and Jurafsky 2016)."""

import polars as pl

from wordtide.change.methods.scorer import ByVectors
from wordtide.embed.alignment import distances
from wordtide.embed.vectors import Vectors


class Cosine(ByVectors):
    def compare(self, before: Vectors, after: Vectors, words: pl.Series | None) -> pl.DataFrame:
        return distances(before, after, self.models.settings.joint, words)
