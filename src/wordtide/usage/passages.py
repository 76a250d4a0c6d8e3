"""Choosing which uses to show, and in what order."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from wordtide.argument_types import Label, Words
from wordtide.corpus.copies.marks import copy_columns
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.quoting import with_sources
from wordtide.corpus.search.terms import Term, listed
from wordtide.corpus.search.uses import turns
from wordtide.embed.models import Models
from wordtide.private_columns import DAY, NAMED_AUTHOR, ROW
from wordtide.runtime.errors import WordtideError, choice
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note
from wordtide.runtime.wording import counted, listing
from wordtide.usage.association import axis_between, leaning
from wordtide.usage.concordance import by_neighbours
from wordtide.usage.typical_uses import most_typical

_ORDERS = {
    "typical": "the most typical of their slice against {} first, from different {}. Such "
    "passages differ even where nothing changed",
    "random": "in random order",
    "date": "in order of date",
    "left": "sorted by the first, second and third word before the match",
    "right": "sorted by the first, second and third word after the match",
}


def passages(
    models: Models,
    uses: pl.DataFrame,
    term: Term | None,
    order: str | None,
    against: Label | Words,
    top: int | None,
    width: int,
    toward: Sequence[str] = (),
) -> pl.DataFrame:
    """`uses` in their text. `term` is what they are uses of, unless that is a concept."""
    corpus = models.corpus
    if not 0 <= width <= 2000:
        raise WordtideError(
            Message(Option("width"), f" is {width}. Give a number of characters from 0 to 2,000.")
        )
    if toward:
        if not term or order:
            raise WordtideError(
                Message(Option("toward"), " sets the order of a term's uses."),
                advice=Message("Give no ", Option("order"), " or concept."),
            )
        other = listed(str(against) if isinstance(against, int) else against)
        axis = axis_between(models, toward, other)
        near = leaning(term, uses, axis.along)
        opposed = f" as opposed to {listing(axis.against)}" if other else ""
        note(
            f"{counted(len(uses), 'use')}, the nearest to {listing(axis.toward)}{opposed} first, "
            f"from different {_taking_turns(corpus)}.",
            kind="order of passages",
        )
        shown = near[turns(corpus, near).arg_sort()].head(top or len(uses))
        return quoted(corpus, shown, width, "nearest")
    against = None if against is None else corpus.label(str(against))
    if order is None:
        contrast = term and len(corpus.usable_slices) > 1 and (against or models.has(None))
        order = "typical" if contrast else "date" if term else "random"
    choice(Option("order"), order, list(_ORDERS))
    uses = uses.hstack(corpus.documents.select("slice", "year", DAY)[uses[ROW]])
    rivals = "the other end of the corpus" if corpus.in_sequence else "another"
    if order in ("date", "left", "right"):
        uses = uses.sort("year", DAY, ROW, "position", nulls_last=True)
        if order != "date":
            uses = by_neighbours(corpus, uses, order)
    elif order == "random":
        uses = uses[np.random.default_rng(models.settings.seed).permutation(len(uses))]
    elif not term:
        raise WordtideError(
            "A concept's hits have no typical order.",
            advice=Message("Give ", Option("order", "date"), " or random."),
        )
    else:
        corpus.require_slices(2)
        present = set(uses["slice"].unique())
        labels = [x for x in corpus.usable_slices if x in present]
        is_copied = pl.col("copied") if "copied" in uses.columns else pl.lit(False)
        is_no_example = is_copied | term.is_of_another_word
        examples = uses.filter(~is_no_example)
        contrasts = [(examples.filter(slice=x), against or _far(models, x)) for x in labels]
        names = dict.fromkeys(name for _, name in contrasts)
        ranked = most_typical(
            models, contrasts, {name: term.as_words(corpus.counted(name)) for name in names}
        )
        if against or len(labels) == 1:
            rivals = against or _far(models, labels[0])
        turn = pl.int_range(pl.len()).over("slice")
        others = uses.filter(is_no_example | ~pl.col("slice").is_in(labels).fill_null(False))
        uses = pl.concat(
            [pl.concat([uses.clear(), *ranked]).sort(turn, maintain_order=True), others]
        )
    shown = uses.head(top or len(uses))
    part = f"{len(shown):,} of " if len(shown) < len(uses) else ""
    advice = (
        Message("To see ordinary uses, take ", Option("order", "random"), ".")
        if order == "typical"
        else ""
    )
    ordering = _ORDERS[order].format(rivals, _taking_turns(corpus))
    note(
        f"{part}{counted(len(uses), 'use')}, {ordering}.",
        advice,
        kind="order of passages",
    )
    return quoted(corpus, shown, width, order)


def _taking_turns(corpus: Corpus) -> str:
    return "authors" if corpus.documents[NAMED_AUTHOR].count() else "documents"


def quoted(corpus: Corpus, uses: pl.DataFrame, width: int, order: str) -> pl.DataFrame:
    """The uses of a labelled term keep their senses, and copies their marks."""
    senses = uses.select(
        pl.selectors.by_name("sense", "sense_by", "probability", "coder", require_all=False)
    )
    more = [pl.lit(order).alias("order"), *senses, *copy_columns(corpus, uses)]
    return with_sources(corpus, uses, width).with_columns(more)


def _far(models: Models, label: str) -> str:
    """The first or the last slice, whichever is further from `label`."""
    labels = models.corpus.usable_slices
    return labels[-1] if labels.index(label) < (len(labels) - 1) / 2 else labels[0]
