"""Axes of style: the main ways in which the units of one slice differ from each other.

Genetics finds ancestry in the same way (Price and others 2006). The axes come from the variation
*within* the slices, in the rates of the commonest words, so they are genre and register, not time.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.tokens import Tokens, token_places
from wordtide.private_columns import UNIT

AXES, COMMONEST = 3, 300


@dataclass(frozen=True, eq=False)
class _Rates:
    """How often each unit uses the commonest words: all that the axes are computed from."""

    corpus: Tokens
    sides: list[pl.DataFrame]
    counts: np.ndarray

    @cached_property
    def tokens(self) -> np.ndarray:
        """Each unit's size."""
        return np.concatenate([np.bincount(x[UNIT], x["tokens"]) for x in self.sides]).clip(1)

    @cached_property
    def slice(self) -> np.ndarray:
        """Each unit's slice."""
        units = [len(np.bincount(side[UNIT])) for side in self.sides]
        return np.repeat(np.arange(len(self.sides)), units)

    @cached_property
    def first(self) -> np.ndarray:
        """Each slice's first unit."""
        return np.searchsorted(self.slice, range(len(self.sides)))

    @cached_property
    def words(self) -> np.ndarray:
        """The ids of the commonest words."""
        table = pl.DataFrame({"word": self.corpus.words, "count": self.counts}).with_row_index()
        common = table.filter(pl.col("count") > 0).top_k(
            COMMONEST, by=["count", "word"], reverse=[False, True]
        )
        return common.sort("word")["index"].to_numpy()

    @cached_property
    def matrix(self) -> Any:
        """Sparse [unit, word]: square roots of rates, which vary about equally for all words."""
        from scipy import sparse

        shape = (len(self.tokens), len(self.words))
        place = np.full(len(self.counts), -1, np.int16)
        place[self.words] = np.arange(shape[1])
        parts = []
        for first, side in zip(self.first, self.sides, strict=True):
            for some, tokens in self.corpus.scan(side):
                units, local = np.unique(some[UNIT], return_inverse=True)
                cells = np.repeat(local * (shape[1] + 1) + 1, some["tokens"]) + place[tokens]
                counts = np.bincount(cells, minlength=len(units) * (shape[1] + 1))
                found = sparse.coo_array(counts.reshape(len(units), -1)[:, 1:])
                parts.append((found.data, first + units[found.row].astype(int), found.col))
        data, row, column = map(np.concatenate, zip(*parts, strict=True))
        counts = sparse.csr_array((data, (row, column)), shape)
        return (sparse.diags_array(1 / self.tokens) @ counts).sqrt()


class Style:
    """The units of some slices, in the order of their slices and then of their numbers."""

    def __init__(self, corpus: Corpus, sides: list[pl.DataFrame], counts: np.ndarray) -> None:
        self.corpus, self.sides = corpus, sides
        self._rates = _Rates(corpus.tokens, [token_places(x, UNIT) for x in sides], counts)
        self.tokens, self.slice, self.first = (
            self._rates.tokens,
            self._rates.slice,
            self._rates.first,
        )

    @cached_property
    def directions(self) -> np.ndarray:
        """[2, word, axis]: what turns rates into places, and how each word's rate follows them."""
        return self.corpus.store.cached_array(_style_axes, self._rates)

    @cached_property
    def places(self) -> np.ndarray:
        """[unit, axis], in standard deviations within a slice."""
        return self.corpus.store.cached_array(_style_places, self._rates, self.directions[0])

    def means(self, mass: np.ndarray) -> np.ndarray:
        """[slice, axis]: where each slice lies, when its units have this mass."""
        sums = np.add.reduceat(self.places * mass[:, None], self.first)
        return sums / np.add.reduceat(mass, self.first).clip(1e-30)[:, None]

    def ends(self, axis: int, most: int) -> tuple[list[str], list[str]]:
        """The words of an axis's low end and of its high end, the most telling first."""
        follows = self.directions[1, :, axis]
        low, high = (
            [i for i in np.argsort(-side, kind="stable")[:most] if side[i] > 0]
            for side in (-follows, follows)
        )
        words = self.corpus.words.gather(self._rates.words).to_list()
        return [words[i] for i in low], [words[i] for i in high]


def _style_places(units: _Rates, directions: np.ndarray) -> np.ndarray:
    places = units.matrix @ directions
    return places - places.mean(axis=0)


def _style_axes(units: _Rates) -> np.ndarray:
    from scipy import sparse

    rates, mass = units.matrix, np.sqrt(units.tokens)
    members = sparse.csr_array((mass, (units.slice, np.arange(len(mass)))))
    totals = members.sum(axis=1)
    means = (members @ rates).toarray() / totals[:, None]
    products = (rates.T @ (sparse.diags_array(mass) @ rates)).toarray()
    covariance = (products - means.T * totals @ means) / mass.sum()
    varies = np.diag(covariance) > 1e-12
    scale = varies / np.sqrt(np.diag(covariance).clip(1e-12))
    variances, axes = np.linalg.eigh(covariance * scale * scale[:, None])
    main = np.flatnonzero(variances > 1e-6)[::-1][:AXES]
    spread, axes = np.sqrt(variances[main]), axes[:, main]
    # An axis has no direction of its own: let the last slice lie towards its high end.
    axes = axes * np.where((means[-1] - means[0]) * scale @ axes < 0, -1, 1)
    return np.array([axes * scale[:, None] / spread, axes * spread])
