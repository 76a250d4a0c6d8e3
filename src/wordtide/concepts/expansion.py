"""From seeds to the words that a concept covers, in one model."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import polars as pl

from wordtide.concepts import named_terms
from wordtide.concepts.definition import Concept
from wordtide.concepts.mean_contexts import Blend, MeanContexts, contexts, nearness
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.terms import senses_among
from wordtide.embed.models import Plan
from wordtide.embed.vectors import Vectors

SIZE = 300  # words, but no more than one in _SHARE of a small vocabulary
_SHARE = 20
_SCHEMA = pl.Schema(
    {"concept": pl.String, "word": pl.String, "similarity": pl.Float64}
    | {"count": pl.Int64, "threshold": pl.Float64, "reason": pl.String}
)


@dataclass(frozen=True)
class Space:
    """The vectors to expand in, and the slice whose words may be taken: None for all."""

    corpus: Corpus
    label: str | None
    vectors: Vectors | None  # frozen concepts need none
    plan: Plan | None  # what they were trained on, unless they came from a file
    widen: int  # multiplies each concept's size

    @cached_property
    def documents(self) -> pl.DataFrame:
        return self.corpus.counted(self.label)

    @cached_property
    def counts(self) -> np.ndarray:
        """How often each word that has a vector occurs."""
        assert self.vectors is not None
        found = np.zeros(len(self.vectors.words), int)
        used = self.corpus.ids(self.vectors.words) >= 0
        found[used] = named_terms.counts(
            self.corpus, self.vectors.words.filter(used), self.documents
        )
        return found

    @cached_property
    def contexts(self) -> MeanContexts | None:
        if self.vectors is None or self.plan is None:
            return None
        return contexts(self.corpus, self.vectors, self.plan.documents)

    def seeds(self, concept: Concept) -> list[Blend]:
        if self.vectors is None or concept.words is not None:
            return []
        blends = [named_terms.blend(self.corpus, self.vectors, seed) for seed in concept.seeds]
        return [blend for blend in blends if blend is not None]

    def size(self, concept: Concept) -> int:
        """The number of words that a concept without a threshold is to have."""
        usual = min(SIZE, max(len(concept.seeds) + 1, int((self.counts > 0).sum()) // _SHARE))
        return int(concept.size or usual)


def words(space: Space, concept: Concept) -> pl.DataFrame:
    """A concept's rows of the concepts table."""
    is_file = space.vectors is not None and space.plan is None  # those are too large to keep
    named = [
        *concept.seeds,
        *concept.include,
        *concept.exclude,
        *(concept.listed(space.label) or ()),
    ]
    if is_file or senses_among(space.corpus, named):
        return _words(space, concept)
    return _recent_words(space, concept)


def with_sureness(space: Space, concept: Concept, table: pl.DataFrame) -> pl.DataFrame:
    """Add `sure` to a concept's rows. It is 1 for the words that the user named."""
    similar = (table["reason"] == "similar").to_numpy()
    sure = np.where(similar, np.nan, 1)
    if similar.any() and space.vectors is not None and space.contexts is not None:
        size = len(_nearest(space, concept, space.seeds(concept))[0].filter("taken"))
        rows = space.vectors.rows(table["word"].filter(similar))
        own = space.vectors.rows(named_terms.rows(space.corpus, concept.seeds))
        sure[similar] = space.contexts.sureness(space.seeds(concept), own[own >= 0], rows, size)
    return table.with_columns(sure=pl.Series(sure, dtype=pl.Float64).fill_nan(None).round(2))


def _words(space: Space, concept: Concept) -> pl.DataFrame:
    corpus, listed = space.corpus, concept.listed(space.label)
    seeds = named_terms.rows(corpus, concept.seeds)
    reasons = dict.fromkeys(seeds, "seed")
    if listed is not None:
        reasons = {word: reasons.get(word, "listed") for word in named_terms.rows(corpus, listed)}
    reasons |= {
        w: "included" for w in named_terms.rows(corpus, concept.include) if w not in reasons
    }
    own = pl.DataFrame(list(reasons.items()), dict.fromkeys(["word", "reason"], str), orient="row")
    own = own.with_columns(count=named_terms.counts(corpus, own["word"], space.documents))
    near, threshold = _nearest(space, concept, space.seeds(concept))
    own = own.join(near.select("word", "similarity"), on="word", how="left", maintain_order="left")
    similar = near.filter("taken").join(own, on="word", how="anti", maintain_order="left")
    table = pl.concat([own, similar.with_columns(reason=pl.lit("similar"))], how="diagonal_relaxed")
    table = table.with_columns(
        concept=pl.lit(concept.name),
        similarity=pl.when(reason="seed").then(1.0).otherwise("similarity"),
        threshold=threshold,
    )
    excluded = pl.col("word").is_in(named_terms.rows(corpus, concept.exclude))
    return table.filter(pl.col("count") > 0, ~excluded).select(_SCHEMA.names()).cast(_SCHEMA)


# A table and its figures follow one another, and a correction changes one concept of several.
_recent_words = lru_cache(maxsize=12)(_words)


def _nearest(
    space: Space, concept: Concept, seeds: list[Blend]
) -> tuple[pl.DataFrame, float | None]:
    """Every word, nearest first, with whether it is `taken`; and the threshold.

    A threshold always cuts the plain cosines. A size takes the nearest by their contexts where it
    can, and the threshold is then the one that would take as many.
    """
    vectors, threshold = space.vectors, concept.threshold
    if vectors is None or not seeds:
        none = pl.DataFrame(schema=_SCHEMA).select("word", "similarity", "count")
        return none.with_columns(taken=False), None
    cosines = nearness(vectors.exact_directions, seeds).round(6)
    near = pl.DataFrame({"word": vectors.words, "similarity": cosines, "count": space.counts})
    order, taken = pl.lit(cosines), None
    if threshold is None:
        size = space.size(concept) * space.widen
        threshold = _threshold(sorted(cosines[space.counts > 0].tolist(), reverse=True), size)
        if space.contexts is not None:
            is_seed = pl.col("word").is_in(named_terms.rows(space.corpus, concept.seeds))
            order = pl.when(is_seed).then(2).otherwise(pl.lit(space.contexts.scores(seeds)))
            taken = pl.int_range(pl.len()) < size
    near = near.sort(order, "word", descending=[True, False]).filter(pl.col("count") > 0)
    taken = pl.col("similarity") >= threshold if taken is None else taken
    return near.with_columns(taken=taken), threshold


def _threshold(cosines: list[float], size: int) -> float:
    """The roundest number that lets in the first `size` of the falling `cosines`, and no more."""
    last = cosines[min(size, len(cosines)) - 1] if cosines else 1.0
    first_out = next((cosine for cosine in cosines[size:] if cosine < last), -math.inf)
    rounded = (math.floor(last * 10**digits) / 10**digits for digits in range(2, 7))
    return next((value for value in rounded if first_out < value <= last), last)
