"""A sense for every use, learnt from the scholar's labels, and the uses to ask about next."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from wordtide.corpus.labels.history import sense_key
from wordtide.corpus.labels.reading import Labels
from wordtide.corpus.search.uses import turns
from wordtide.embed.contexts.word_features import features_of
from wordtide.embed.encoder.use_vectors import UseEncoder
from wordtide.embed.models import Models
from wordtide.private_columns import DAY, ROW, USE
from wordtide.runtime.errors import NotFoundError, WordtideError, closest
from wordtide.runtime.notes_and_progress import progress
from wordtide.runtime.wording import listing
from wordtide.senses import classifier, features

_ENCODED = 200  # uses of each slice, beside those that are labelled


@dataclass(frozen=True, eq=False)
class Suggestions:
    """The arrays have a row for each of `labels.subject.uses`, and number the senses from 0."""

    labels: Labels
    given: np.ndarray  # the sense that a person gave; -1 for none, or "unclear"
    # [use, sense], made without the use's own label. NaN where an encoder did not read the use.
    probabilities: np.ndarray
    is_sampled: np.ndarray  # whether it would have been read with no label. An encoder reads a part
    is_learnt: bool  # not without vectors, or with one sense

    @property
    def names(self) -> list[str]:
        return list(self.labels.senses)

    @cached_property
    def is_read(self) -> np.ndarray:
        """Whether a person has labelled each use, if only as unclear."""
        return np.isin(np.arange(len(self.given)), self.labels.uses[USE])

    @cached_property
    def senses(self) -> np.ndarray:
        """A person's answer where there is one, and elsewhere the classifier's."""
        return np.where(self.is_read, self.given, self.probabilities.argmax(axis=1))

    @cached_property
    def tested(self) -> np.ndarray:
        """The uses on which the classifier is judged. Picked ones would not be typical."""
        labelled = self.labels.uses.filter(self.given[self.labels.uses[USE]] >= 0)
        drawn = labelled.drop_nulls("chance")
        return (drawn if len(drawn) else labelled)[USE].to_numpy()

    @property
    def accuracy(self) -> float | None:
        """How often the classifier is right on a label that it did not see."""
        if not self.is_learnt:
            return None
        answers = self.probabilities[self.tested].argmax(axis=1)
        return float(np.mean(answers == self.given[self.tested]))

    @property
    def commonest(self) -> float:
        """How often it would be right if it always gave the commonest sense."""
        return float(np.bincount(self.given[self.tested]).max() / len(self.tested))

    def describe(self) -> str:
        if self.accuracy is None:
            return ""
        return (
            f"The model is right on {self.accuracy:.0%} of labels that it did not see "
            f"(always giving the commonest sense: {self.commonest:.0%})."
        )


def has_senses(labels: Labels) -> bool:
    """Whether any use has been given a sense."""
    return any(label.sense in labels.senses for label in labels.placed.values())


def sense_named(labels: Labels, name: str) -> str:
    """The sense that the user means, which some use has. It may have been renamed since."""
    history = labels.history
    sense = history.sense_called(name) or history.former_names.get(sense_key(name))
    given = {label.sense for label in labels.placed.values()}
    used = [x for x in labels.senses if x in given]
    if sense not in used:
        raise NotFoundError(
            f'No use of "{labels.subject.name}" is labelled "{name}".{closest(name, used)}',
            advice=f"Its senses are {listing(used)}." if used else "Label a random sample first.",
        )
    return sense


def suggest(models: Models, labels: Labels, encoder: UseEncoder | None = None) -> Suggestions:
    """Learn from all the labels. With no encoder and no pooled model, there is nothing to learn."""
    subject, names = labels.subject, list(labels.senses)
    if not has_senses(labels):
        raise WordtideError(
            f'No use of "{subject.name}" has been given a sense.',
            advice="Label a random sample first.",
        )
    given = np.full(len(subject.uses), -1)
    given[labels.uses[USE]] = [names.index(x) if x in names else -1 for x in labels.uses["sense"]]
    counts = np.bincount(given[given >= 0], minlength=len(names))
    is_sampled = np.full(len(given), True)
    if np.count_nonzero(counts) < 2 or not (encoder or models.has(None)):
        alike = np.tile(counts / counts.sum(), (len(given), 1))
        return Suggestions(labels, given, alike, is_sampled, is_learnt=False)

    corpus, rows = models.corpus, subject.uses[ROW].to_numpy()
    slices = corpus.documents["slice"].rank("dense").fill_null(0).to_numpy()[rows]
    vectors = np.zeros((len(rows), 1), np.float32)
    if models.has(None):
        arguments = features_of(models), corpus, subject.uses
        vectors = corpus.store.cached_array(features.context_vectors, *arguments)
    vectors = features.with_surroundings(vectors, rows, slices)
    read = np.arange(len(rows))
    if encoder:
        is_sampled = _sample(slices, models.settings.seed)
        read, encoded = _encoded(encoder, subject.uses, is_sampled, given >= 0)
        vectors = features.with_encoder(vectors[read], encoded)
    probabilities = np.full((len(rows), len(names)), np.nan)
    probabilities[read] = classifier.probabilities(vectors, given[read], len(names))
    return Suggestions(labels, given, probabilities, is_sampled, is_learnt=True)


def _sample(slices: np.ndarray, seed: int) -> np.ndarray:
    lots = pl.DataFrame({"slice": slices, "lot": np.random.default_rng(seed).random(len(slices))})
    return lots.select(pl.col("lot").rank().over("slice") <= _ENCODED).to_series().to_numpy()


def _encoded(
    encoder: UseEncoder, uses: pl.DataFrame, sampled: np.ndarray, labelled: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The numbers and vectors of the sampled uses, and of the other labelled uses.

    The sample does not depend on the labels, so it comes from the cache when there are more.
    """
    parts = [part for part in map(np.flatnonzero, (sampled, labelled & ~sampled)) if len(part)]
    with progress("Encoding uses", sum(map(len, parts))) as advance:
        vectors = [encoder.encode(uses[part], advance) for part in parts]
    return np.concatenate(parts), np.vstack(vectors)


def most_doubtful(models: Models, labels: Labels, count: int) -> pl.DataFrame:
    """The unlabelled uses whose two likeliest senses are closest, from different authors."""
    found = suggest(models, labels)
    require_learnt(models, found)
    second, first = np.sort(found.probabilities, axis=1)[:, -2:].T
    ranked = np.argsort(first - second, kind="stable")
    uses = labels.subject.uses[ranked[~found.is_read[ranked]][: 5 * count]]
    return uses[turns(models.corpus, uses).arg_sort()].head(count)


def earliest_candidates(models: Models, labels: Labels, sense: str, count: int) -> pl.DataFrame:
    """The unlabelled uses likeliest to have a sense, of those before its first labelled use.

    They are in order of date, each with its `probability`.
    """
    found = suggest(models, labels)
    require_learnt(models, found)
    number, uses = found.names.index(sense), labels.subject.uses
    dated = uses.hstack(models.corpus.documents.select("year", DAY)[uses[ROW]]).with_columns(
        probability=found.probabilities[:, number],
        is_read=found.is_read,
        confirmed=found.given == number,
    )
    by_date = dated.drop_nulls("year").sort(
        "year", DAY, "confirmed", descending=[False, False, True]
    )
    earlier = by_date.filter(pl.col("confirmed").cum_sum() == 0, ~pl.col("is_read"))
    likeliest = earlier.filter(pl.col("probability").rank("ordinal", descending=True) <= count)
    return likeliest.select(*uses.columns, "probability")


def require_learnt(models: Models, found: Suggestions) -> None:
    """Say why, if the suggestions do not tell one use from another."""
    if not found.is_learnt:
        if len(set(found.given[found.given >= 0])) > 1:
            models.get(None)  # says what to train
        raise WordtideError(
            f'Every labelled use of "{found.labels.subject.name}" has the same sense, so there is '
            "nothing to tell apart.",
            advice="Label a use in another sense.",
        )
