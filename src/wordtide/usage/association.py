"""How near a term's uses lie to some words, or where they lie between two poles.

After Garg and others (2018) and Kozlowski, Taddy and Evans (2019), but measured on the uses
themselves, as Rodriguez, Spirling and Stewart (2023) do, so that it has an interval.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from wordtide.argument_types import Words
from wordtide.compare.balance_summary import describe_weights
from wordtide.compare.comparison import Comparison, as_written
from wordtide.compare.intervals import ratio_interval
from wordtide.compare.options import Comparing
from wordtide.compare.units import by_unit, placed
from wordtide.corpus.search.terms import Term, listed, names_of, parse, term
from wordtide.embed.contexts.window_sums import Windows
from wordtide.embed.contexts.word_features import REACH, features_of
from wordtide.embed.models import Models
from wordtide.embed.vectors import unit
from wordtide.output.result import Result
from wordtide.private_columns import WEIGHT
from wordtide.runtime.errors import NotFoundError, WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.wording import listing

# Fewer than a test needs, since the interval shows the doubt.
_SCORED_USES = 5
_SCORED_UNITS = 2
_SCHEMA = pl.Schema(
    {"word": pl.String, "slice": pl.String}
    | dict.fromkeys(["score", "low", "high", "baseline"], pl.Float64)
    | {"count": pl.Int64, "units": pl.Int64, "unit": pl.String, "note": pl.String}
)


@dataclass(frozen=True, eq=False)
class Axis:
    """The terms that make its two poles, and how far each word of the vocabulary lies along it."""

    toward: list[str]
    against: list[str]
    along: np.ndarray  # at index -1, nothing


def axis_between(models: Models, toward: Sequence[str], against: Sequence[str]) -> Axis:
    """It is in standard deviations of the corpus's running words. Frequent words count for less.

    A term that cannot be used is left out of its pole, with a warning.
    """
    if not toward:
        raise WordtideError(
            "There is nothing to associate it with.",
            advice=Message("Give some words: ", Option("toward", "a,b")),
        )
    corpus = models.corpus
    features = features_of(models)
    toward, direction = _pole(models, toward)
    if against:
        against, opposite = _pole(models, against)
        direction = direction - opposite
    along = np.append(features.topic @ direction, 0)[features.row_of]
    counts = corpus.counts(corpus.counted())
    spread = np.sqrt(np.cov(along[:-1], fweights=counts))
    if not spread > 1e-6:
        raise WordtideError("The two poles are the same.", advice="Give one of them other words.")
    return Axis(list(toward), list(against), along / spread)


def _pole(models: Models, queries: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The terms that were used, and their mean. Each has one vote, which its words share."""
    corpus = models.corpus
    features = features_of(models)
    used = []
    votes = []
    problems = []
    for query in queries:
        try:
            found = term(corpus, query)
            ids = corpus.ids([found.name]) if found.is_entry else found.members
            rows = features.row_of[ids]
            rows = rows[rows >= 0]
            if not len(rows):
                raise models.too_rare(found.name, None)
            shares = features.pooled.counts[rows] if found.is_words else np.ones(len(rows))
            votes.append(unit(shares @ unit(features.topic[rows])))
            used.append(query)
        except NotFoundError as error:
            problems.append(error)
    if not votes:
        raise problems[0]
    for problem in problems:
        warn(Message("Left out of its pole: ", problem.cause), problem.advice)
    return used, unit(np.mean(votes, axis=0))


def associate(
    models: Models,
    queries: Iterable[str],
    toward: Words,
    against: Words,
    by: str | None,
    options: Comparing,
) -> Result:
    """A row for each term, slice and, with `by`, group."""
    words = names_of(models.corpus, queries)
    axis = axis_between(models, listed(toward), listed(against))
    poles = axis.toward, axis.against
    comparison = Comparison.of_any(models.corpus, as_written(options))
    table = comparison.by_group(by, lambda part: _table(part, words, axis.along))
    units = table["unit"].unique().sort()
    if by and len(units) > 1:
        warn(
            f"The groups' intervals are over different units, {listing(units)}, so their widths "
            "cannot be compared.",
            Message(Option("unit", "document"), " gives them all one."),
        )
    other = f" than to {listing(poles[1])}" if against else ""
    note(
        f"The higher the score, the nearer the words around it lie to {listing(poles[0])}{other}. "
        "This describes the texts, and is no test of a change in meaning. Most words lie to one "
        "side of 0, so compare the scores with one another. low and high are a 95% interval.",
        kind="finding",
    )
    return Result.of(table, poles=poles, by=table.columns[1] if by else None)


def _table(comparison: Comparison, words: Sequence[str], along: np.ndarray) -> pl.DataFrame:
    """The mean of `along` over the words around a term's uses, less that over the whole slice."""
    describe_weights(comparison)
    rows = []
    terms = [parse(comparison.corpus, word) for word in words]
    baselines = {x: _baseline(comparison, x, along) for x in comparison.labels}
    for one in terms:
        for label, baseline in baselines.items():
            every_use = one.uses(comparison.of(label))
            uses = placed(every_use, comparison.units(label))  # less those that weigh nothing
            units = by_unit(uses, _scores(one, uses, along) - baseline)
            row = {"word": one.name, "slice": label, "baseline": baseline, "unit": comparison.unit}
            row |= {"count": len(every_use), "units": len(units)}
            if len(uses) < _SCORED_USES or len(units) < _SCORED_UNITS:
                rows.append(
                    row | {"note": f"needs {_SCORED_USES} uses, from {_SCORED_UNITS} units"}
                )
                continue
            sums = units["sum"].to_numpy()
            mass = units["mass"].to_numpy()
            low, high = map(float, ratio_interval(sums, mass))
            rows.append(row | {"score": sums.sum() / mass.sum(), "low": low, "high": high})
    return pl.DataFrame(rows, _SCHEMA)


def leaning(term: Term, uses: pl.DataFrame, along: np.ndarray) -> pl.DataFrame:
    """The uses, from the nearest to the pole."""
    return uses[np.argsort(-_scores(term, uses, along), kind="stable")]


def _scores(term: Term, uses: pl.DataFrame, along: np.ndarray) -> np.ndarray:
    windows = Windows.of_uses(term.corpus, uses, REACH)
    if term.is_words:  # a word that repeats says nothing of its context
        windows = windows.without(np.isin(windows.words, term.members))
    return windows.summed(along[:-1, None]).array()[:, 0] / windows.lengths.clip(1)


def _baseline(comparison: Comparison, label: str, along: np.ndarray) -> float:
    if not comparison.is_weighted:
        return float(comparison.counts(label) @ along[:-1] / comparison.of(label)["tokens"].sum())
    units = comparison.units(label)
    total = 0.0
    for some, tokens in comparison.corpus.scan(units):
        total += along[tokens] @ some[WEIGHT].to_numpy().repeat(some["tokens"])
    return total / float(units[WEIGHT].dot(units["tokens"]) or 1)
