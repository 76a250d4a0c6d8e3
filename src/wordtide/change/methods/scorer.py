"""What every method provides, and the base of those that compare each slice's own vectors."""

import importlib
from typing import Any

import numpy as np
import polars as pl

from wordtide.change.methods.catalog import METHODS
from wordtide.compare import balance_summary
from wordtide.compare.comparison import Comparison
from wordtide.compare.options import Comparing
from wordtide.corpus.search.terms import parse
from wordtide.embed.encoder.use_vectors import UseEncoder
from wordtide.embed.models import Models
from wordtide.embed.term_vectors import vectors_with
from wordtide.embed.vectors import Vectors, shared
from wordtide.runtime.errors import WordtideError, choice
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import warn
from wordtide.usage.neighbors import check_k


class Scorer:
    """One method, at work on one comparison."""

    def __init__(
        self, name: str, models: Models, comparison: Comparison, encoder: UseEncoder | None = None
    ) -> None:
        self.name, self.method, self.models = name, METHODS[name], models
        self.comparison, self.labels = comparison, comparison.labels
        self.encoder = encoder or UseEncoder(models.corpus)
        check_k(comparison.options["k"])

    def scores(self, words: list[str] | None, stable: bool) -> pl.DataFrame:
        """word, score and the method's columns, between two slices, for `words` if not for all.

        With `stable`, words are ranked by a column `_stability` where there is one.
        """
        raise NotImplementedError

    def why_unscored(self, word: str, label: str) -> str | None:
        """Why a word cannot be scored in a slice."""
        raise NotImplementedError

    def distances(self, word: str, pairs: list[tuple[str, str]]) -> list[list[float]]:
        """For some pairs of slices in a timeline: a score and, if it has an interval, its ends."""
        raise NotImplementedError

    def expect(self, words: list[str]) -> None:
        """The `distances` of these terms will be asked for, so they may be read together."""

    def facts(self) -> dict[str, Any]:
        """How the scores were made, beyond the method's name."""
        return {}

    def say_finding(self, set_aside: list[str]) -> None:
        """Say what the scores amount to, if the method can. The ranking omits those `set_aside`."""

    def explained(self, ranking: pl.DataFrame, hidden: list[np.ndarray]) -> pl.DataFrame:
        """`hidden` marks, for each slice, the word ids that an explanation leaves out."""
        balance_summary.caution(self.comparison, f"The {self.name} method cannot even this out")
        return ranking

    def language(self, start: str, end: str) -> tuple[float, ...]:
        """The median word's distance and the two other quartiles, if the method gives them."""
        return ()

    def dated(self, ranking: pl.DataFrame) -> pl.DataFrame:
        """With the date of each word that stands out, if the method gives dates."""
        return ranking


class ByVectors(Scorer):
    """A method that needs only `compare`."""

    def __init__(
        self, name: str, models: Models, comparison: Comparison, encoder: UseEncoder | None = None
    ) -> None:
        super().__init__(name, models, comparison, encoder)
        if self.comparison.options.get("where") or self.comparison.group:
            raise WordtideError(
                f"The {self.name} method compares models, which have read whole slices, so it "
                "cannot keep to some documents.",
                advice=Message(
                    "Give ",
                    Option("method", "context"),
                    ", or slice with ",
                    Option("where"),
                    " and train again.",
                ),
            )
        for name in filter(self.comparison.options.get, Comparing.__annotations__):
            warn(Message(Option(name), f" has no effect: the {self.name} method has no test."))

    def compare(self, before: Vectors, after: Vectors, words: pl.Series | None) -> pl.DataFrame:
        """word and score, for those of the `words`, or of all, that both models have."""
        raise NotImplementedError

    def scores(self, words: list[str] | None, stable: bool) -> pl.DataFrame:
        before, after = map(self.models.get, self.labels)
        if not len(shared(before, after)[0]):
            raise WordtideError(
                f"The models of {' and '.join(self.labels)} have no word in common.",
                advice=Message(
                    "Try ",
                    self.models.corpus.slice_errors.widen(),
                    " or a lower ",
                    Option("min_count"),
                    ".",
                ),
                about="size",
            )
        terms = [word for word in words or [] if not parse(self.models.corpus, word).is_entry]
        induced = (self._one(term, *self.labels) for term in terms)
        return pl.concat([self.compare(before, after, None), *induced])

    def why_unscored(self, word: str, label: str) -> str | None:
        known = (
            label in self.models.slices() and word in vectors_with(self.models, label, word).words
        )
        return None if known else self.models.rarity(word, label)

    def distances(self, word: str, pairs: list[tuple[str, str]]) -> list[list[float]]:
        return [[self._one(word, *pair)["score"].item()] for pair in pairs]

    def _one(self, word: str, *pair: str) -> pl.DataFrame:
        before, after = (vectors_with(self.models, label, word) for label in pair)
        return self.compare(before, after, pl.Series([word]))


def default_method(models: Models) -> str:
    paper = models.corpus.slicing.preset == "paper"
    return "jaccard" if paper or not models.settings.pooled else "context"


def scorer_of(models: Models, comparison: Comparison, encoder: UseEncoder | None = None) -> Scorer:
    asked = comparison.options.get("method")
    name = choice(Option("method"), asked or default_method(models), list(METHODS))
    module, _, kind = METHODS[name].scorer.partition(":")
    scorer = getattr(importlib.import_module(f"wordtide.change.methods.{module}"), kind)
    return scorer(name, models, comparison, encoder)
