"""What becomes of documents that are added or dated after the periods were chosen."""

import polars as pl

from wordtide.corpus.columns.annotations import applied
from wordtide.corpus.corpus import Corpus
from wordtide.dates import spans
from wordtide.private_columns import DAY
from wordtide.runtime.messages import Command, Message, Option
from wordtide.runtime.notes_and_progress import warn
from wordtide.runtime.wording import counted, year_name


def describe(corpus: Corpus, before: pl.DataFrame) -> None:
    """Say which periods an edit has renamed, and which of its documents are in none.

    `before` are the stored documents as they were.
    """
    if not corpus.chosen_slicing.periods:
        return
    dates = ["id", "year", DAY]
    edited = corpus.documents.join(applied(before), on=dates, how="anti", nulls_equal=True)
    for old, new in corpus.renamed_slices.items():
        if new in edited["slice"]:
            warn(renaming(old, new))
    outside = corpus.slicing.outside(edited)
    if len(outside):
        years = dict.fromkeys([min(outside["year"]), max(outside["year"])])
        command = Command("wordtide slice", corpus.store.name, Option("breaks", breaks(corpus)))
        warn(
            f"The periods leave out {counted(len(outside), 'document')} of "
            f"{' to '.join(map(year_name, years))}.",
            Message("For periods that hold every date: ", command),
        )


def renaming(old: str, new: str) -> str:
    return f"The slice {old} is now called {new}, after the dates of its documents."


def breaks(corpus: Corpus) -> str:
    """The present periods' cuts, with one more wherever a stretch outside them has documents."""
    outside = corpus.slicing.outside(corpus.documents)
    cuts: list[spans.Bound | None] = []
    previous_end = None
    for _, start, end in corpus.slicing.periods:
        if start is not None and len(outside.filter(spans.within(previous_end, start))):
            cuts += [previous_end, start]
        elif previous_end is not None:
            cuts.append(start)
        previous_end = end
    if previous_end is not None and len(outside.filter(spans.within(previous_end, None))):
        cuts.append(previous_end)
    return ",".join(str(cut) for cut in cuts if cut is not None)
