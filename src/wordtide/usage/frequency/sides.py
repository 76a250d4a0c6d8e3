"""The two sets of texts that keywords tell apart: slices, groups, or ranges of dates."""

from dataclasses import dataclass

import polars as pl

from wordtide.argument_types import Label, Where
from wordtide.compare.comparison import Comparison
from wordtide.corpus.columns.selection import (
    column,
    condition,
    conditions,
    matching,
    narrowed,
    natural,
    parsed,
)
from wordtide.corpus.corpus import LEAST_TOKENS, Corpus
from wordtide.dates import spans
from wordtide.private_columns import ROW
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note
from wordtide.runtime.wording import counted

REST = "the rest"


@dataclass(frozen=True, eq=False)
class Side:
    label: str
    documents: pl.DataFrame
    where: list[str]  # the conditions that give those documents


def two_sides(
    corpus: Corpus, start: Label, end: Label, by: str | None, where: Where
) -> tuple[Side, Side]:
    """With `by`, values of that column. Otherwise slices or, where those are named, dates."""
    documents = corpus.counted(where=where)
    names = [None if name is None else str(name) for name in (start, end)]
    labels = corpus.slices["slice"].to_list()
    if by is not None:
        chosen = _groups(documents, column(documents, by), names)
    elif any(name and name not in labels and spans.span(name) for name in names) or not labels:
        chosen = _dates(documents, names)
    else:
        pair = Comparison.between(corpus, start, end, {"where": where}).labels
        chosen = [(label, condition("slice", label)) for label in pair]

    first, second = (
        Side(label, documents.filter(matching(documents, text)), _within(where, text))
        for label, text in chosen
    )
    if first.documents[ROW].is_in(second.documents[ROW].implode()).any():
        raise WordtideError(
            f"{first.label} and {second.label} share documents.", advice="Give two that do not."
        )
    for side in (first, second):
        size = int(side.documents["tokens"].sum())
        if size < LEAST_TOKENS:
            raise WordtideError(
                f"There is too little text to compare: {counted(size, 'word')} in {side.label}.",
                advice=f"Each side needs {LEAST_TOKENS}.",
            )
    return first, second


def _within(where: Where, text: str) -> list[str]:
    """A condition that excludes a value leaves the user's own for that column in force."""
    return [*conditions(where), text] if parsed(text).negated else narrowed(where, text)


def _groups(documents: pl.DataFrame, name: str, given: list[str | None]) -> list[tuple[str, str]]:
    """Labels and conditions. One group is set against the rest; with none, the largest two."""
    cells = documents.select("tokens", value=pl.col(name).cast(pl.String).replace("", None))
    sizes = cells.drop_nulls().group_by("value").sum()
    if len(sizes) < 2:
        raise WordtideError(
            f'The column "{name}" has {counted(len(sizes), "value")} here, and keywords need two.',
            advice="Give another column.",
        )
    named = [value for value in given if value is not None]
    if not named:
        largest = sizes.sort("tokens", "value", descending=[True, False]).head(2)
        if len(sizes) > 2:
            note(
                f"Of {counted(len(sizes), 'group')}, the two with the most text are compared.",
                Message(Option("start"), " and ", Option("end"), " choose others."),
            )
        values = largest.sort(natural("value"), "value")["value"]
        return [(value, condition(name, value)) for value in values]
    chosen = []
    for value in given:
        text = condition(name, named[0], negated=True) if value is None else condition(name, value)
        held = cells["value"].filter(matching(documents, text)).unique()
        chosen.append((held[0] if len(held) == 1 and held[0] else REST, text))
    return chosen


def _dates(documents: pl.DataFrame, given: list[str | None]) -> list[tuple[str, str]]:
    """Labels and conditions. What is not named is all that comes before, or after, the other."""
    first, second = (None if text is None else _span(text) for text in given)
    if not first and not second:
        first = None, _middle(documents)
        note(
            "There are no slices, so the earlier half of the text is set against the later.",
            Message(Option("start"), " and ", Option("end"), " take dates, such as 1900..1950."),
        )
    if first and not second:
        second = (first[1], None) if first[1] is not None else (None, first[0])
    if second and not first:
        first = (None, second[0]) if second[0] is not None else (second[1], None)
    return [
        (_name(span), condition("year", spans.written(span))) for span in (first, second) if span
    ]


def _span(text: str) -> spans.Span:
    span = spans.span(text) or spans.whole(text)
    if not span:
        raise WordtideError(
            f'"{text}" is no range of dates, and a slice cannot be set against one.',
            advice=Message(
                "Give two such as 1900..1950, or name a column with ", Option("by"), "."
            ),
        )
    return span


def _name(span: spans.Span) -> str:
    start, end = span
    if end is None:
        return f"{start} onward"
    if start is None:
        return f"the time before {end}"
    last = spans.last_of(end)
    return last if last == str(start) else f"{start} to {last}"


def _middle(documents: pl.DataFrame) -> spans.Bound:
    """The year, or within one year the month, that parts the text most evenly."""
    date = pl.col("year")
    if documents["year"].drop_nulls().n_unique() == 1:
        date = spans.label("month")
    sizes = documents.group_by(date.alias("date")).agg(pl.col("tokens").sum()).drop_nulls()
    if len(sizes) < 2:
        raise WordtideError(
            "There are no slices, and no dates to part the texts by.",
            advice=Message("Compare the groups of a column, with ", Option("by"), "."),
        )
    before = pl.col("tokens").cum_sum() - pl.col("tokens")
    uneven = (2 * before - pl.col("tokens").sum()).abs()
    cuts = sizes.sort("date").with_columns(uneven=uneven).slice(1)
    return spans.bound(cuts.sort("uneven", "date")["date"][0])
