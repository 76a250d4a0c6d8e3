"""A word's nearest neighbours in each slice."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from wordtide.argument_types import Label
from wordtide.corpus.search.terms import parse, term
from wordtide.embed.models import Models
from wordtide.embed.term_vectors import vectors_with
from wordtide.embed.vectors import Vectors, nearest
from wordtide.output.result import Result
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import warn
from wordtide.runtime.threads import workers


def check_k(k: int) -> None:
    if not 1 <= k <= 1000:
        raise WordtideError(
            Message(Option("k"), f" is {k}. Give a number of neighbours from 1 to 1,000.")
        )


def table(models: Models, query: str, slices: Label | Sequence[str | int], k: int) -> Result:
    """In the slices named; else in all of them; with none, in the pooled model."""
    given = [slices] if isinstance(slices, str | int) else slices or []
    labels: list[str | None] = [models.corpus.label(name) for name in given]
    if not labels:
        labels += models.slices() if models.corpus.usable_slices else [None]
    return Result(neighbors(models, term(models.corpus, query).name, labels, k))


def neighbors(models: Models, word: str, labels: list[str | None], k: int) -> pl.DataFrame:
    """A word's k nearest in each of the slices that have a vector for it."""
    check_k(k)
    known, lacking = [], []
    for label in labels:
        vectors = vectors_with(models, label, word)
        row = int(vectors.rows([word])[0])
        if row < 0:
            lacking.append(label)
        else:
            known.append((label, vectors, row))

    def in_slice(entry: tuple[str | None, Vectors, int]) -> pl.DataFrame:
        label, vectors, row = entry
        near, cosines = vectors.nearest_to_one(row, k)
        found = {"neighbor": vectors.words.gather(near), "similarity": cosines.astype(float)}
        table = {"word": word, "slice": label, "rank": range(1, len(near) + 1), **found}
        return pl.DataFrame(table, schema_overrides={"slice": pl.String})

    with workers() as pool:
        tables = list(pool.map(in_slice, known))
    if not tables:
        asked = parse(models.corpus, word)
        raise models.too_rare(
            word, max(lacking, key=lambda x: asked.count(models.corpus.counted(x)))
        )
    for label in lacking:
        warn(f'"{word}" {models.rarity(word, label)}.')
    return pl.concat(tables)


def listed(vectors: Vectors, words: pl.Series, wanted: np.ndarray, k: int = 5) -> pl.Series:
    """Each word's nearest few among the `wanted` rows, as one line; null where it has none."""
    rows = vectors.rows(words)
    among = np.flatnonzero(wanted)
    if not len(among):
        return pl.Series([None] * len(words), dtype=pl.String)
    near = among[nearest(vectors.directions[rows], vectors.directions[among], k + 1)[0]]
    others = np.flatnonzero((near == rows[:, None]) | (rows[:, None] < 0))
    names = vectors.words.gather(near.ravel()).scatter(others, None).reshape(near.shape)
    return names.arr.to_list().list.drop_nulls().list.head(k).list.join(", ").replace("", None)
