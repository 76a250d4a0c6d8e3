"""What to say when slices are missing or hold too little, and what to try instead."""

from dataclasses import dataclass

import polars as pl

from wordtide.corpus.slices.order import has_days
from wordtide.corpus.slices.slicing import Slicing
from wordtide.private_columns import DAY
from wordtide.runtime.errors import NotFoundError, WordtideError, closest
from wordtide.runtime.messages import Command, Message, Option, StudyName, Text
from wordtide.runtime.wording import counted, listing


@dataclass(frozen=True, eq=False)
class SliceErrors:
    """Errors about one study's `slices`, for the caller to raise."""

    study: StudyName
    slicing: Slicing
    slices: pl.DataFrame

    def no_such_slice(self, name: str) -> NotFoundError:
        labels = self.slices["slice"].to_list()
        hint = closest(name, labels)
        if name.isdecimal() and len(name) < 7 and not self.slicing.by:
            around = self.slices.filter(pl.col("start") <= int(name), pl.col("end") > int(name))
            if len(around):
                hint = f" That year is in {listing(around['slice'])}."
        return NotFoundError(
            f'There is no slice "{name}".{hint}', advice=f"The slices are {listing(labels)}."
        )

    def too_few(self, usable: int, documents: pl.DataFrame) -> WordtideError:
        """For so few slices with enough text. The dates of the `documents` decide the remedy."""
        if documents["year"].n_unique() > 1:
            remedy = Message(self._command("every", "YEARS"), ", or ", Option("breaks", "YEAR"))
        elif documents[DAY].n_unique() > 1:
            remedy = Message(self._command("every", "month"), ", or ", Option("breaks", "DATE"))
        else:
            remedy = Message(self._command("by", "COLUMN"), " (the documents have no dates)")
        return WordtideError(
            Message(self.study, f" has {counted(usable, 'slice')} with enough text to compare."),
            advice=Message("Try: ", remedy),
            about="slices",
        )

    def too_small(self, label: str, more: Text = "") -> WordtideError:
        """The error for a slice that holds too little. `more` goes after its cause."""
        size = self.slices.filter(slice=label).row(0, named=True)
        cause = (
            f"Slice {label} holds {counted(size['tokens'], 'word')} in "
            f"{counted(size['documents'], 'document')}, too few to learn from."
        )
        advice = Message("Try ", self.widen(), ".")
        return WordtideError(Message(cause, more), advice=advice, about="size")

    def too_copied(
        self, label: str | None, documents: pl.DataFrame, more: Text = ""
    ) -> WordtideError:
        """The error for a slice, or the corpus, of which only these `documents` count."""
        place = "The corpus" if label is None else f"Slice {label}"
        size = counted(int(documents["tokens"].sum()), "word")
        cause = f"{place} has too little text of its own: without its copies of others, {size}."
        command = Command("wordtide clean", self.study, Option("copies", "all"))
        return WordtideError(Message(cause, more), advice=Message("To count copies too: ", command))

    def widen(self) -> Message:
        """What to try when slices hold too little. It has a command, so it belongs in advice."""
        if self.slicing.by:
            return Message("larger slices (", self._command("by", "another column"), ")")
        if has_days(self.slices):
            every = {"week": "month", "month": "quarter"}.get(str(self.slicing.every), 1)
        else:
            years = self.slices.select((pl.col("end") - pl.col("start")).median()).item()
            every = 2 * int(years or 20)
        return Message("wider slices (", self._command("every", every), ")")

    def _command(self, option: str, value: object) -> Command:
        return Command("wordtide slice", self.study, Option(option, value))
