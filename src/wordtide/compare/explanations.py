"""What an axis of style goes with: the year, or a column such as the genre."""

import numpy as np
import polars as pl

from wordtide.compare.balance import Balance, balanced
from wordtide.compare.style_axes import Style
from wordtide.corpus.columns.selection import public
from wordtide.corpus.corpus import Corpus
from wordtide.private_columns import NAMED_AUTHOR, TIME

_LEAST_EXPLAINED = 0.1  # of an axis's variance, for a column or the year to be named
_CHANCE = 0.01  # the most that may be left, that it explains so much by luck
_LEAST_CLOSED = 1 / 3  # of a gap between slices, by balancing a column that is said to explain it
_NO_KINDS = ("id", "title", "author", "source", "slice", "tokens", "year", "iso_date")


def kind_columns(style: Style) -> list[str]:
    """The columns that sort the units into a few kinds."""
    return columns_of_kinds(style.corpus, style.documents, len(style.tokens))


def columns_of_kinds(corpus: Corpus, documents: pl.DataFrame, units: int) -> list[str]:
    """Those in which a value has three units or more, on average."""
    return [
        name
        for name in public(documents)
        if name not in (*_NO_KINDS, corpus.slicing.by)
        and not documents[name].dtype.is_nested()
        and 1 < documents[name].n_unique() <= units / 3
        and not _restates_year(documents, name)
    ]


def _restates_year(documents: pl.DataFrame, name: str) -> bool:
    """Whether a column only names the years within the slices, as a folder for each year does."""
    pairs = documents.select(name, "year").drop_nulls().unique()
    one_to_one = pairs[name].n_unique() == pairs["year"].n_unique() == len(pairs)
    return one_to_one and len(pairs) > documents["slice"].n_unique()


def explained_by_year(style: Style) -> np.ndarray:
    """The share of each axis's variance within slices that the date explains, or 0 if little."""
    mass = np.sqrt(style.tokens)
    within = style.places - style.means(mass)[style.slice]
    trends = len(np.unique(style.slice[style.lateness != 0]))
    freedom = len(mass) - len(style.first)
    return _explained(mass @ within**2, freedom, mass @ style.less_trends(within) ** 2, trends)


def explained_by_column(style: Style, name: str) -> np.ndarray:
    """The share of each axis's variance within slices that a column explains, or 0 if little.

    The date has its share first, so a party that held office late is not credited with time. If the
    column describes authors, each counts once, so a party is not credited with one writer's habits.
    """
    units = _units_with_values(style, name)
    authors = units.drop_nulls("author").group_by("slice", "author")
    describes_authors = (authors.agg(pl.col("value").n_unique())["value"] == 1).all()
    witness = pl.col("unit").cast(pl.String)
    if describes_authors:
        witness = pl.coalesce(pl.format("by {}", "author"), witness)
    witness_of_unit = _numbered(units, "slice", witness)
    _, first_unit = np.unique(witness_of_unit, return_index=True)
    places = _group_means(style.less_trends(style.places), witness_of_unit)

    def unexplained(group: np.ndarray) -> np.ndarray:
        return np.square(places - _group_means(places, group)[group]).sum(axis=0)

    slices = style.slice[first_unit]
    kinds = _numbered(units, "slice", "value")[first_unit]
    freedom = len(places) - len(style.first)
    return _explained(unexplained(slices), freedom, unexplained(kinds), kinds.max() - slices.max())


def column_behind(balance: Balance, axis: int) -> str | None:
    """The column, other than a balanced one, whose mix best explains the slices' gap on an axis."""
    return balance.style.corpus.store.cached_table(_column_behind, balance, int(axis)).item()


def _column_behind(balance: Balance, axis: int) -> pl.DataFrame:
    style = balance.style
    gaps = {
        name: balanced(style, name).gaps(weighed=True)[axis]
        for name in kind_columns(style)
        if name != balance.by and explained_by_column(style, name)[axis]
    }
    best = min(gaps, key=gaps.__getitem__, default=None)
    most = (1 - _LEAST_CLOSED) * balance.gaps(weighed=False)[axis]
    found = best if best and gaps[best] <= most else None
    return pl.DataFrame({"column": [found]}, {"column": pl.String})


def _explained(total: np.ndarray, freedom: int, left: np.ndarray, fitted: int) -> np.ndarray:
    """Adjusted R², from the sums of squares before and after a fit, where an F test supports it."""
    from scipy.special import fdtrc

    if not 0 < fitted < freedom:
        return np.zeros(len(total))
    noise = left.clip(1e-30) / (freedom - fitted)
    share = 1 - noise / (total.clip(1e-30) / freedom)
    chance = fdtrc(fitted, freedom - fitted, (total - left).clip(0) / fitted / noise)
    return np.where((share >= _LEAST_EXPLAINED) & (chance < _CHANCE), share, 0)


def _units_with_values(style: Style, name: str) -> pl.DataFrame:
    """A row for each unit, with the value and the author that most of its text has."""
    documents = style.documents.select(
        "tokens", slice=TIME, unit=style.unit_of_row, value=pl.col(name), author=NAMED_AUTHOR
    )
    parts = documents.group_by("slice", "unit", "value", "author").agg(pl.col("tokens").sum())
    largest_last = parts.sort("unit", "tokens", "value", "author")
    return largest_last.unique("unit", keep="last", maintain_order=True)


def _numbered(table: pl.DataFrame, *keys: str | pl.Expr) -> np.ndarray:
    """A number from 0 for each row, which rows with the same keys share."""
    return table.select(pl.struct(*keys).rank("dense").cast(pl.Int64) - 1).to_series().to_numpy()


def _group_means(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    sizes = np.bincount(group)
    sums = np.zeros((len(sizes), values.shape[1]))
    np.add.at(sums, group, values)
    return sums / sizes[:, None]
