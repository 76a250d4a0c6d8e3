"""Axes of style: the main ways in which the units of one slice differ from each other.

Genetics finds ancestry in the same way (Price and others 2006). The axes come from the variation
*within* the slices, in the rates of the commonest words. A language drifts within a slice too, so
each slice's trend with the date is taken out first. What remains is genre and register, not time.

A trend is never carried beyond its slice: fitted on twenty years, it says nothing of a century.
"""

from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from wordtide.compare.units import by_slice, numbered_through
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.tokens import Tokens, token_places
from wordtide.private_columns import DAY, TIME, UNIT
from wordtide.runtime.threads import workers
from wordtide.store.cache_keys import digest

AXES = 3
COMMONEST = 300
# A unit's n uses of a word count as √n. Over all words, its mass is this power of its size.
_GROWTH = 0.75
_AT_ONCE = 10_000  # documents, each of which may have a row of counts
_SAME_DATE = 1e-6  # years, which is more than rounding and less than a day


@dataclass(frozen=True, eq=False)
class _Rates:
    """How often each unit uses the commonest words: all that the axes are computed from."""

    corpus: Tokens
    units: pl.DataFrame  # the places of their tokens, with `_time` and `_unit`
    documents: pl.DataFrame  # the same tokens, in whole documents
    slices: int

    @cached_property
    def cache_key(self) -> str:
        return digest(self.corpus, self.units, self.slices)

    @cached_property
    def _numbered(self) -> tuple[np.ndarray, np.ndarray]:
        return numbered_through(self.units, self.slices)

    @cached_property
    def tokens(self) -> np.ndarray:
        """Each unit's size."""
        return np.bincount(self._numbered[0], self.units["tokens"]).clip(1)

    @property
    def slice(self) -> np.ndarray:
        """Each unit's slice."""
        return self._numbered[1]

    @cached_property
    def first(self) -> np.ndarray:
        """Each slice's first unit."""
        return np.searchsorted(self.slice, range(self.slices))

    @cached_property
    def words(self) -> np.ndarray:
        """The ids of the commonest words."""
        return self.corpus.store.cached_array(_commonest, self)

    @cached_property
    def matrix(self) -> Any:
        """Sparse [unit, word]: square roots of rates, which vary about equally for all words."""
        from scipy import sparse

        words = len(self.words)
        place = np.zeros(len(self.corpus.words), np.uint16)  # from 1; all other words have 0
        place[self.words] = 1 + np.arange(words)

        def count(part: tuple[pl.DataFrame, np.ndarray]) -> tuple[np.ndarray, ...]:
            some, tokens = part
            units, local = np.unique(some[UNIT], return_inverse=True)
            cells = np.repeat(local * (words + 1), some["tokens"])
            cells += place.take(tokens)
            counts = np.bincount(cells, minlength=len(units) * (words + 1))
            found = sparse.coo_array(counts.reshape(len(units), -1)[:, 1:])
            return found.data, units[found.row], found.col

        numbered = self.units.with_columns(pl.Series(UNIT, self._numbered[0]))
        batches = numbered.iter_slices(_AT_ONCE)
        with workers() as pool:
            parts = pool.map(count, chain.from_iterable(map(self.corpus.scan, batches)))
            data, row, column = map(np.concatenate, zip(*parts, strict=True))
        counts = sparse.csr_array((data, (row, column)), (len(self.tokens), words))
        return (sparse.diags_array(1 / self.tokens) @ counts).sqrt()


def _commonest(rates: _Rates) -> np.ndarray:
    counts = reduce(np.add, map(rates.corpus.counts, by_slice(rates.documents, rates.slices)))
    ids = np.flatnonzero(counts)
    table = pl.DataFrame({"id": ids, "word": rates.corpus.words.gather(ids), "count": counts[ids]})
    common = table.top_k(COMMONEST, by=["count", "word"], reverse=[False, True])
    return common.sort("word")["id"].to_numpy()


class Style:
    """The units of some slices, in the order of their slices and then of their numbers.

    With `without_trends`, each slice's trend with the date is no part of the axes or the places.
    """

    def __init__(
        self,
        corpus: Corpus,
        documents: pl.DataFrame,
        whole: pl.DataFrame,
        slices: int,
        without_trends: bool,
    ) -> None:
        """From a comparison's `in_units` and its `places`."""
        self.corpus = corpus
        self.documents = documents
        self.slices = slices
        self.without_trends = without_trends
        self._whole = whole
        self.unit_of_row, self.slice = numbered_through(documents, slices)
        self.slice_of_row = documents[TIME].to_numpy()
        self.tokens = np.bincount(self.unit_of_row, documents["tokens"]).clip(1)
        self.first = np.searchsorted(self.slice, range(slices))

    @cached_property
    def _rates(self) -> _Rates:
        units = token_places(self.documents, TIME, UNIT)
        return _Rates(self.corpus.tokens, units, self._whole, self.slices)

    @property
    def cache_key(self) -> object:
        return [self._rates, self.documents, self.without_trends, self.corpus.slicing.by]

    @cached_property
    def sides(self) -> list[pl.DataFrame]:
        """The documents of each slice."""
        return by_slice(self.documents, self.slices)

    @cached_property
    def mass_of_row(self) -> np.ndarray:
        """Each document's part of its unit's mass."""
        return self.documents["tokens"].to_numpy() * self.tokens[self.unit_of_row] ** (_GROWTH - 1)

    def with_trends(self) -> "Style":
        """The same units on the axes of their texts as written, of which time may be one."""
        style = Style(self.corpus, self.documents, self._whole, self.slices, without_trends=False)
        style._rates = self._rates  # so that the texts are read once
        return style

    @cached_property
    def years(self) -> np.ndarray:
        """Each unit's mean date, in years and parts of a year. It is NaN if the unit has none."""
        return self.mean_dates(self.unit_of_row, self.documents["tokens"].to_numpy())

    @cached_property
    def _dates(self) -> np.ndarray:
        """In years and parts of a year, or NaN. A bare year or month stands for its middle."""
        years = self.documents["year"].to_numpy()
        month, day = np.divmod(self.documents[DAY].fill_null(0).to_numpy() % 10_000, 100)
        part_of_year = (month - 1) / 12 + np.where(day == 0, 15, day) / 372
        return years + np.where(month == 0, 0.5, part_of_year)

    def mean_dates(self, group_of_row: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The weighted mean date of each group's dated documents, or NaN if it has none."""
        dates = self._dates
        weights = np.where(np.isnan(dates), 0, weights)
        sums = np.bincount(group_of_row, weights * np.nan_to_num(dates))
        with np.errstate(invalid="ignore"):
            return sums / np.bincount(group_of_row, weights)

    @cached_property
    def lateness(self) -> np.ndarray:
        """How late each unit is within its slice. An undated one is taken to lie in the middle.

        In each slice, weighted as the axes are, its mean is 0 and its squares add up to 1 or 0.
        """
        lateness = np.zeros(len(self.years))
        for units in np.split(np.arange(len(lateness)), self.first[1:]):
            dated = units[~np.isnan(self.years[units])]
            years = self.years[dated]
            if len(dated) and np.ptp(years) > _SAME_DATE:
                mass = np.sqrt(self.tokens[dated])
                offsets = years - np.average(years, weights=mass)
                lateness[dated] = offsets / np.sqrt(mass @ offsets**2)
        return lateness

    @property
    def _trend(self) -> np.ndarray:
        """What the rates are regressed on, in each slice."""
        return self.lateness if self.without_trends else np.zeros(len(self.tokens))

    @cached_property
    def directions(self) -> np.ndarray:
        """[2, word, axis]: what turns rates into places, and how each word's rate follows them."""
        return self.corpus.store.cached_array(_style_axes, self._rates, self._trend)

    @cached_property
    def places(self) -> np.ndarray:
        """[unit, axis], in standard deviations within a slice."""
        return self.corpus.store.cached_array(
            _style_places, self._rates, self._trend, self.directions[0]
        )

    def means(self, mass: np.ndarray) -> np.ndarray:
        """[slice, axis]: where each slice lies, when its units have this mass."""
        sums = np.add.reduceat(self.places * mass[:, None], self.first)
        return sums / np.add.reduceat(mass, self.first).clip(1e-30)[:, None]

    def less_trends(self, places: np.ndarray) -> np.ndarray:
        """[unit, axis]: these places, less what follows the date within each slice."""
        return _less_trends(self._rates, self.lateness, places)

    def ends(self, axis: int, most: int) -> tuple[list[str], list[str]]:
        """The words of an axis's low end and of its high end, the most telling first."""
        follows = self.directions[1, :, axis]
        words = self.corpus.words.gather(self._rates.words).to_list()
        low = [words[i] for i in np.argsort(follows, kind="stable")[:most] if follows[i] < 0]
        high = [words[i] for i in np.argsort(-follows, kind="stable")[:most] if follows[i] > 0]
        return low, high


def _less_trends(units: _Rates, lateness: np.ndarray, places: np.ndarray) -> np.ndarray:
    slopes = np.add.reduceat(places * (np.sqrt(units.tokens) * lateness)[:, None], units.first)
    return places - lateness[:, None] * slopes[units.slice]


def _style_places(units: _Rates, lateness: np.ndarray, directions: np.ndarray) -> np.ndarray:
    places = _less_trends(units, lateness, units.matrix @ directions)
    return places - places.mean(axis=0)


def _style_axes(units: _Rates, lateness: np.ndarray) -> np.ndarray:
    """Principal components of what a straight line in each slice leaves of the rates."""
    from scipy import sparse

    rates = units.matrix
    mass = np.sqrt(units.tokens)
    members = sparse.csr_array((mass, (units.slice, np.arange(len(mass)))))
    totals = members.sum(axis=1)
    means = (members @ rates).toarray() / totals.clip(1)[:, None]  # a group may lack a slice
    slopes = (members @ sparse.diags_array(lateness) @ rates).toarray()
    products = (rates.T @ (sparse.diags_array(mass) @ rates)).toarray()
    covariance = (products - means.T * totals @ means - slopes.T @ slopes) / mass.sum()

    varies = np.diag(covariance) > 1e-12
    scale = varies / np.sqrt(np.diag(covariance).clip(1e-12))
    variances, axes = np.linalg.eigh(covariance * scale * scale[:, None])
    main = np.flatnonzero(variances > 1e-6)[::-1][:AXES]
    spread = np.sqrt(variances[main])
    axes = axes[:, main]
    # An axis has no direction of its own: let the last slice lie towards its high end.
    axes = axes * np.where((means[-1] - means[0]) * scale @ axes < 0, -1, 1)
    return np.array([axes * scale[:, None] / spread, axes * spread])
