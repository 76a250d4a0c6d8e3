"""What is compared: some slices, the documents of them that count, their units and weights."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
import polars as pl

from wordtide.argument_types import Label
from wordtide.compare.balance import AUTO, NONE, Balance, balanced
from wordtide.compare.options import Comparing, Measuring
from wordtide.compare.style_axes import Style
from wordtide.compare.units import ENOUGH_UNITS, by_slice, named_unit, with_units_by_slice
from wordtide.corpus.columns.selection import column, conditions, natural, warn_of_rough_dates
from wordtide.corpus.corpus import LEAST_TOKENS, Corpus
from wordtide.corpus.search.terms import Term
from wordtide.corpus.tokens import token_places
from wordtide.private_columns import NAMED_AUTHOR, ROW, TIME, UNIT, WEIGHT
from wordtide.runtime.errors import NotFoundError, WordtideError
from wordtide.runtime.notes_and_progress import concerning, note, warn
from wordtide.runtime.recent_results import keeps_recent
from wordtide.runtime.wording import counted, listing

WHOLE = "all"  # the one slice of a corpus that has none
MOST_GROUPS = 24


@dataclass(frozen=True, eq=False)
class Comparison:
    """The arithmetic takes documents from here alone, so an option reaches every question."""

    corpus: Corpus
    labels: list[str]
    options: Measuring  # as they were asked for
    group: tuple[str, str] | None = None  # a column and its value, where groups are followed apart
    # For each of two slices, whether it is only the default. That changes no result.
    by_default: tuple[bool, bool] = field(default=(False, False), compare=False)
    with_copies: bool = False  # for counts; otherwise the study's setting decides

    @classmethod
    def between(
        cls, corpus: Corpus, start: Label, end: Label, options: Comparing, with_copies: bool = False
    ) -> Self:
        """Two slices: by default the first and the last."""
        pair = corpus.pair(start, end)
        if options.get("where") or corpus.has_copies:
            held = cls.throughout(corpus, options, with_copies=with_copies).labels
            named = [
                None if name is None else x for name, x in zip((start, end), pair, strict=True)
            ]
            empty = [x for x in named if x and x not in held]
            if empty:
                _refuse_if_copied(corpus, empty, options)
                raise NotFoundError(
                    f"Slice {empty[0]} has too little text that meets the conditions.",
                    advice=f"The slices that have enough are {listing(held)}.",
                )
            others = [x for x in held if x not in named]
            pair = named[0] or others[0], named[1] or others[-1]
        by_default = (start is None, end is None)
        return cls(
            corpus,
            list(pair),
            cast(Measuring, options),
            by_default=by_default,
            with_copies=with_copies,
        )

    @classmethod
    def throughout(
        cls, corpus: Corpus, options: Comparing, least: int = 2, with_copies: bool = False
    ) -> Self:
        """Every slice that has enough text, of which there must be `least`."""
        corpus.require_slices(least)
        sizes = _slice_sizes(corpus, tuple(conditions(options.get("where"))), with_copies)
        warn_of_rough_dates(corpus.kept, options.get("where"))
        labels = [label for label in corpus.usable_slices if sizes.get(label, 0) >= LEAST_TOKENS]
        if len(labels) < least:
            _refuse_if_copied(corpus, [x for x in corpus.usable_slices if x not in labels], options)
            raise WordtideError(
                f"The documents with {listing(conditions(options.get('where')))} give enough text "
                f"in {counted(len(labels), 'slice')}, and this needs {least}.",
                advice="Keep more of them.",
            )
        return cls(corpus, labels, cast(Measuring, options), with_copies=with_copies)

    @classmethod
    def of_any(cls, corpus: Corpus, options: Comparing, with_copies: bool = False) -> Self:
        """For a question that compares no slices: all of them or, with none, the whole corpus."""
        if corpus.usable_slices:
            return cls.throughout(corpus, options, 1, with_copies)
        warn_of_rough_dates(corpus.kept, options.get("where"))
        return cls(corpus, [WHOLE], cast(Measuring, options), with_copies=with_copies)

    def by_group(self, by: str | None, ask: Callable[[Self], pl.DataFrame]) -> pl.DataFrame:
        """The answer to this comparison or, for each value of a column, to that part of it."""
        if by is None:
            return ask(self)
        name = column(self.corpus.documents, by)
        cells, values = group_values(self.documents, name)
        tables = []
        sizes = self.documents.select("slice", "tokens")
        for value in values:
            labels = _with_enough_text(self.labels, sizes.filter(cells == value))
            if not labels:
                warn(f'"{value}" has too little text in every slice, and is left out.')
                continue
            with concerning(value):
                table = ask(replace(self, labels=labels, group=(name, value)))
            tables.append(table.insert_column(1, pl.lit(value).alias("group")))
        if not tables:
            raise WordtideError(
                f"No {name} has enough text in any slice.", advice="Give another column."
            )
        return named(pl.concat(tables), name)

    def spanned(self) -> Self:
        """This comparison, with its unit, through the slices between its two as well."""
        labels = self.throughout(self.corpus, self.options, with_copies=self.with_copies).labels
        first, last = sorted(map(labels.index, self.labels))
        options: Measuring = {**self.options, "unit": self.unit}
        return replace(self, labels=labels[first : last + 1], options=options)

    @cached_property
    def unit(self) -> str:
        """Authors if both slices, or half of several, have enough; else documents; else blocks."""
        asked = self.options.get("unit")
        if asked is not None:
            return named_unit(self.corpus.documents, asked)
        authors = pl.col(NAMED_AUTHOR).drop_nulls().n_unique()
        sides = self.in_slices.group_by(TIME).agg(authors=authors, documents=pl.len())
        needed = min(len(self.labels), max(2, len(self.labels) / 2))
        if (sides["authors"] >= ENOUGH_UNITS).sum() >= needed:
            return "author"
        if (sides["documents"] >= ENOUGH_UNITS).sum() >= needed:
            return "document"
        return "block"

    @property
    def balanced_by(self) -> str:
        by = self.options.get("balance") or AUTO
        return by if by in (AUTO, NONE) else column(self.corpus.documents, by)

    @cached_property
    def balance(self) -> Balance:
        # Between parties or genres, time is one more thing to balance. Between periods it is not.
        without_trends = self.corpus.in_sequence
        style = Style(self.corpus, self.in_units, self.places, len(self.labels), without_trends)
        return balanced(style, self.balanced_by)

    @property
    def is_weighted(self) -> bool:
        return self.balanced_by != NONE

    def of(self, label: str) -> pl.DataFrame:
        """The documents of a slice that count."""
        return self.documents.filter(slice=label)

    @cached_property
    def documents(self) -> pl.DataFrame:
        """The documents that count, in all its slices."""
        where = tuple(conditions(self.options.get("where")))
        kept = _kept(self.corpus, where, self.with_copies)
        if self.group:
            name, value = self.group
            kept = _by_value(self.corpus, where, self.with_copies, name).get((value,), kept.clear())
        if not self.corpus.usable_slices:
            return kept.with_columns(slice=pl.lit(WHOLE))
        return kept.filter(pl.col("slice").is_in(self.labels))

    @cached_property
    def in_slices(self) -> pl.DataFrame:
        """The documents of one slice after another, with `_time`, the number of their slice.

        There may be hundreds of slices, so what is done for each is done on this table at once.
        """
        numbers = range(len(self.labels))
        time = pl.col("slice").replace_strict(self.labels, numbers, return_dtype=pl.Int32)
        return self.documents.with_columns(time.alias(TIME)).sort(TIME, maintain_order=True)

    @cached_property
    def places(self) -> pl.DataFrame:
        """Where the tokens of `in_slices` lie."""
        return token_places(self.in_slices, TIME)

    @cached_property
    def in_units(self) -> pl.DataFrame:
        """`in_slices`, with each slice's units."""
        return with_units_by_slice(self.in_slices, self.unit)

    @cached_property
    def weighted(self) -> pl.DataFrame:
        """`in_units` with the weights, less the documents that weigh nothing."""
        table = self.in_units.with_columns(pl.Series(WEIGHT, self.balance.weights.round(4)))
        renumbered = pl.col(UNIT).rank("dense").over(TIME) - 1
        return table.filter(pl.col(WEIGHT) > 0).with_columns(renumbered)

    def units(self, label: str) -> pl.DataFrame:
        """A slice's documents with their units and weights, less those that weigh nothing."""
        return by_slice(self.weighted, len(self.labels))[self.labels.index(label)].drop(TIME)

    def counts(self, label: str) -> np.ndarray:
        return self.corpus.counts(self.of(label))

    @cached_property
    def _counts_by_slice(self) -> list[np.ndarray]:
        sides = by_slice(self.places, len(self.labels))
        return [self.corpus.sparse_counts(side).copy() for side in sides]

    def counted(self, term: Term) -> pl.DataFrame:
        """A term's uses in all its slices, as `Term.counted` gives them."""
        if term not in self._uses:
            self._uses[term] = term.counted(self.documents)
        return self._uses[term]

    @cached_property
    def _uses(self) -> dict[Term, pl.DataFrame]:
        return {}

    def uses_of(self, term: Term) -> np.ndarray:
        """The number of a term's uses in each slice."""
        if term.is_entry and not self.group:  # whose counts are at hand, however common it is
            id_ = self.corpus.ids([term.name])[0]
            return np.array([n[ids == id_].sum() for ids, n in self._counts_by_slice], np.int64)
        rows = self.counted(term)[ROW].to_numpy()
        uses = np.bincount(rows, minlength=len(self.corpus.documents))[self.in_slices[ROW]]
        return np.bincount(self.in_slices[TIME], uses, len(self.labels)).astype(np.int64)


def as_written(options: Comparing) -> Comparing:
    """For a question that describes the texts and tests no change, balancing is on request."""
    return {**options, "balance": options.get("balance") or NONE}


def group_values(documents: pl.DataFrame, name: str) -> tuple[pl.Series, pl.Series]:
    """Each document's value of a column whose groups are to be followed, and those in order."""
    cells = documents[name].cast(pl.String).replace("", None)
    values = cells.drop_nulls().unique().to_frame().sort(natural(name), name)[name]
    if not 0 < len(values) <= MOST_GROUPS:
        raise WordtideError(
            f'The column "{name}" has {counted(len(values), "value")} here, and 1 to '
            f"{MOST_GROUPS} can be followed.",
            advice="Give another column, or keep only some documents.",
        )
    if missing := cells.null_count():
        note(f"{counted(missing, 'document')} with no {name} left out.")
    return cells, values


def named(table: pl.DataFrame, by: str) -> pl.DataFrame:
    """The table with its column `group` under the user's name, unless it has one of that name."""
    return table if by in table.columns else table.rename({"group": by})


def tokens_by_slice(documents: pl.DataFrame) -> dict[str, int]:
    return dict(documents.group_by("slice").agg(pl.col("tokens").sum()).iter_rows())


# A question makes many comparisons of the same documents, so these three are remembered.


@keeps_recent(2)
def _kept(corpus: Corpus, where: tuple[str, ...], with_copies: bool) -> pl.DataFrame:
    return corpus.of(where=list(where)) if with_copies else corpus.counted(where=list(where))


@keeps_recent(2)
def _slice_sizes(corpus: Corpus, where: tuple[str, ...], with_copies: bool) -> dict[str, int]:
    return tokens_by_slice(_kept(corpus, where, with_copies))


@keeps_recent(2)
def _by_value(
    corpus: Corpus, where: tuple[str, ...], with_copies: bool, name: str
) -> dict[tuple[Any, ...], pl.DataFrame]:
    documents = _kept(corpus, where, with_copies)
    return dict(iter(documents.group_by(pl.col(name).cast(pl.String), maintain_order=True)))


def _refuse_if_copied(corpus: Corpus, lacking: list[str], options: Comparing) -> None:
    """Name copies as the cause, if one of the slices that lack text would have enough with them."""
    where = options.get("where")
    if copied := _with_enough_text(lacking, corpus.of(where=where)):
        raise corpus.slice_errors.too_copied(copied[0], corpus.counted(copied[0], where))


def _with_enough_text(labels: list[str], documents: pl.DataFrame) -> list[str]:
    sizes = tokens_by_slice(documents)
    return [label for label in labels if sizes.get(label, 0) >= LEAST_TOKENS]
