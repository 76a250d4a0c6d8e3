"""Words that are commoner in one set of texts than in another, by more than its authors differ.

The size of a difference is its log ratio. A word's p is the largest that three tests give:

- The log-likelihood test on the counts, which takes every use for independent. It stops a word
  that is absent only because a side is small, which the units' rates would show as agreement.
- Welch's t-test on the units' own rates. One unit alone gives t = 1.
- Student's t-test on them. It stops a word that few authors use, and that a side with few authors
  may well lack, where Welch's would take their equal zeros for certainty.

A rate is taken as log(1 + uses in m words), so that one author's habit does not hide what the
others agree on. m is the median length of a unit on the side with the shorter ones. With a larger
m, a rare word would seem commoner in long texts, since they less often lack it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.special import chdtrc, stdtr, xlogy

from wordtide.compare.thresholds import LEAST_UNITS, SIGNIFICANT
from wordtide.compare.units import named_unit, with_units, words_by_unit
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.tokens import Tokens, token_places
from wordtide.private_columns import DIGEST, NAMED_AUTHOR, UNIT
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import warn
from wordtide.runtime.wording import counted, plural
from wordtide.usage.frequency.sides import Side

_MILLION = 1e6
_IF_ABSENT = 0.5  # the count that a log ratio takes in the place of 0


@dataclass(frozen=True, eq=False)
class _Units:
    name: str
    places: pl.DataFrame  # of their tokens
    sizes: np.ndarray

    @classmethod
    def of(cls, side: Side, asked: str | None) -> Self:
        documents = side.documents.filter(pl.col("tokens") > 0)
        name = _default_unit(side, documents) if asked is None else named_unit(documents, asked)
        places = token_places(with_units(documents, name), UNIT)
        sizes = np.bincount(places[UNIT], places["tokens"])
        if len(sizes) < 2:
            raise WordtideError(
                f"There is a single {name} in {side.label}, so nothing can be tested.",
                advice=Message("Give a smaller ", Option("unit"), ", such as document or block."),
            )
        return cls(name, places, sizes)


@dataclass(frozen=True, eq=False)
class Sample:
    """One side's units, and for each of some words what the tests need of them."""

    unit: str
    units: int
    tokens: int
    counts: np.ndarray
    users: np.ndarray  # the units that have the word
    mean: np.ndarray  # of the logarithms of the units' rates
    variance: np.ndarray

    @classmethod
    def of(cls, corpus: Corpus, side: Side, units: _Units, length: float, ids: np.ndarray) -> Self:
        n = len(units.sizes)
        sums = corpus.store.cached_array(_sums, corpus.tokens, units.places, length)
        users, total, squares = sums[:, ids]
        return cls(
            unit=units.name,
            units=n,
            tokens=int(units.sizes.sum()),
            counts=corpus.counts(side.documents)[ids],
            users=users.astype(np.int64),
            mean=total / n,
            variance=(squares - total**2 / n).clip(0) / (n - 1),
        )


def keywords(
    corpus: Corpus, first: Side, second: Side, unit: str | None, least: int
) -> tuple[pl.DataFrame, list[Sample]]:
    """Every word with `least` uses: the keywords by the size of their log ratios, then by p."""
    both = corpus.counts(first.documents) + corpus.counts(second.documents)
    ids = np.flatnonzero(both >= max(1, least))
    earlier, later = _Units.of(first, unit), _Units.of(second, unit)
    length = float(min(np.median(earlier.sizes), np.median(later.sizes)))
    old = Sample.of(corpus, first, earlier, length, ids)
    new = Sample.of(corpus, second, later, length, ids)
    rises = new.counts * old.tokens > old.counts * new.tokens
    likelihood = _log_likelihood(old, new)
    p = np.maximum(chdtrc(1, likelihood), _t_tests(old, new))
    # The units may lean one way, and a few long texts tip the totals the other.
    p = np.where(rises == (new.mean > old.mean), p, 1)
    rate_from, rate_to = (np.maximum(x.counts, _IF_ABSENT) / x.tokens for x in (old, new))
    table = pl.DataFrame(
        {
            "word": corpus.words.gather(ids),
            "commoner_in": pl.Series([first.label, second.label]).gather(rises.astype(int)),
            "log_ratio": np.log2(rate_to / rate_from),
            "q": _false_discovery_rates(p),
            "count_from": old.counts,
            "count_to": new.counts,
            "per_million_from": _MILLION * old.counts / old.tokens,
            "per_million_to": _MILLION * new.counts / new.tokens,
            "units_from": old.users,
            "units_to": new.users,
            "log_likelihood": likelihood,
            "p": p,
        }
    )
    table = table.insert_column(4, (table["q"] < SIGNIFICANT).alias("is_keyword"))
    order = pl.when("is_keyword").then(-pl.col("log_ratio").abs()).otherwise("p")
    return table.sort(order, "word"), [old, new]


def _default_unit(side: Side, documents: pl.DataFrame) -> str:
    """The largest that the side has enough of."""
    authors = documents[NAMED_AUTHOR].drop_nulls().n_unique()
    texts = documents[DIGEST].n_unique()
    if authors >= LEAST_UNITS:
        return "author"
    unit = "document" if texts >= LEAST_UNITS else "block"
    larger, number = ("author", authors) if unit == "document" else ("document", texts)
    if number:
        warn(
            f"With only {counted(number, larger)} in {side.label}, its {plural(unit)} are taken "
            f"for independent, so one {larger} can make a keyword."
        )
    return unit


def _sums(corpus: Tokens, documents: pl.DataFrame, length: float) -> np.ndarray:
    """For each word: the units that have it, and the sums of their log rates and of the squares."""
    sizes = np.bincount(documents[UNIT], documents["tokens"])
    sums = np.zeros((3, len(corpus.words)))
    for unit, word, uses in words_by_unit(corpus, documents):
        logs = np.log1p(length * uses / sizes[unit])
        for power in range(3):
            sums[power] += np.bincount(word, logs**power, len(corpus.words))
    return sums


def _log_likelihood(old: Sample, new: Sample) -> np.ndarray:
    """G², from the table of the word and all other words in the two sides."""
    rate = (old.counts + new.counts) / (old.tokens + new.tokens)
    total = np.zeros(len(rate))
    for side in (old, new):
        others = side.tokens - side.counts
        total += xlogy(side.counts, side.counts / side.tokens) - xlogy(side.counts, rate)
        total += xlogy(others, others / side.tokens) - xlogy(others, 1 - rate)
    return 2 * total.clip(0)


def _t_tests(old: Sample, new: Sample) -> np.ndarray:
    """The larger p of Welch's and Student's, both two-sided."""
    difference = np.abs(new.mean - old.mean)
    # The least variance keeps the degrees of freedom defined where all the units agree exactly.
    parts = [(side.variance / side.units).clip(1e-60) for side in (old, new)]
    welch = parts[0] + parts[1]
    freedom = welch**2 / (parts[0] ** 2 / (old.units - 1) + parts[1] ** 2 / (new.units - 1))
    by_welch = 2 * stdtr(freedom, -difference / np.sqrt(welch))

    pooled_freedom = old.units + new.units - 2
    pooled = ((old.units - 1) * old.variance + (new.units - 1) * new.variance) / pooled_freedom
    student = pooled.clip(1e-60) * (1 / old.units + 1 / new.units)
    return np.maximum(by_welch, 2 * stdtr(pooled_freedom, -difference / np.sqrt(student)))


def _false_discovery_rates(p: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's (1995). SciPy's own takes a second to import."""
    largest_first = np.argsort(-p)
    q = np.empty(len(p))
    q[largest_first] = np.minimum.accumulate(p[largest_first] * len(p) / np.arange(len(p), 0, -1))
    return q
