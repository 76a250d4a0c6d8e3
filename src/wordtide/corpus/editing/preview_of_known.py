"""For a preview: which documents the study has already, and what `add` would do with them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from wordtide import sources
from wordtide.corpus.editing import merging
from wordtide.corpus.editing.add_and_remove import Joining, identified
from wordtide.corpus.editing.problem_table import days_of
from wordtide.corpus.editing.recognising import Likeness, Recogniser
from wordtide.corpus.stored_documents import SCHEMA, stored_documents
from wordtide.private_columns import LIKENESS, ORIGIN, RESEMBLES, WRITTEN_DATE
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note, warn, watching
from wordtide.runtime.wording import counted, listing
from wordtide.store import Store

# A preview compares no more than this, so that it stays quick.
MOST_DOCUMENTS, MOST_BYTES = 20_000, 100_000_000
_COLUMNS = {RESEMBLES: "in_study", LIKENESS: "likeness"}  # as the preview's table calls them
# The likenesses that the user decides: the option, and the words for each.
_CHOICES: dict[Likeness, tuple[str, str, str, str]] = {
    "same text": (
        "update",
        "under another name",
        "They would be added a second time.",
        "To have each once",
    ),
    "same name": (
        "replace",
        "with another text",
        "Both would be kept.",
        "If these are corrected texts",
    ),
}


@dataclass(frozen=True)
class Known:
    """Incoming documents beside a study's."""

    documents: pl.DataFrame  # those that were compared, as `Recogniser.mark` gives them
    is_whole: bool  # whether they are all that the sources hold
    stored: int  # the study's number of documents
    changes: merging.Changes

    def ids(self, likeness: Likeness) -> list[str]:
        return self.documents.filter(pl.col(LIKENESS) == likeness)["id"].to_list()

    @property
    def seems_read_again(self) -> bool:
        """Whether so many texts are the study's that they can hardly be reprints."""
        alike = len(self.ids("read before")) + len(self.ids("same text"))
        return 2 * alike > min(len(self.documents), self.stored)

    def added_to(self, sample: pl.DataFrame) -> pl.DataFrame:
        """The preview's sample, with the document that each is like, and how."""
        keys = [ORIGIN, "id"]
        likeness = self.documents.select(*keys, *_COLUMNS).rename(_COLUMNS).unique(keys)
        own = sample.rename({name: f"user_{name}" for name in _COLUMNS.values()}, strict=False)
        own = own.with_columns(pl.Series(ORIGIN, map(sources.digest, own["origin"]), pl.String))
        joined = own.join(likeness, on=keys, how="left", nulls_equal=True, maintain_order="left")
        return joined.drop(ORIGIN)


def compared(
    store: Store, inputs: Sequence[Any], options: sources.ReadOptions, joining: Joining
) -> Known | None:
    """None if there is nothing to compare, on either side."""
    before = stored_documents(store)
    if before.is_empty():
        return None
    recogniser = Recogniser(store, before, joining.update, joining.replace)
    problems, marked, size = sources.ProblemLog(), [], 0
    with watching():  # The notes of reading are the preview's to give.
        for batch in sources.read(inputs, replace(options, sample=MOST_DOCUMENTS), problems):
            marked.append(recogniser.mark(identified(batch)).drop("text"))
            size += int(batch["text"].str.len_bytes().sum())
            if size > MOST_BYTES:
                break
    incoming = pl.concat([pl.DataFrame(schema=SCHEMA), *marked], how="diagonal_relaxed")
    if incoming.is_empty():
        return None
    days = days_of(incoming, options.date_order, problems)
    incoming = incoming.with_columns(days).drop(WRITTEN_DATE, strict=False)
    changes = merging.changes(before, merging.merge(before, incoming, problems))
    is_whole = size <= MOST_BYTES and len(incoming) < MOST_DOCUMENTS
    return Known(incoming, is_whole, len(before), changes)


def describe(known: Known, joining: Joining) -> None:
    total = f"{'' if known.is_whole else 'the first '}{len(known.documents):,}"

    def which(ids: list[str]) -> str:
        return f"{len(ids):,} of {total} ({listing(ids, most=3)})."

    if ids := known.ids("read before"):
        note(f"Already in the study: {which(ids)}")
    for likeness, (option, how, otherwise, remedy) in _CHOICES.items():
        ids = known.ids(likeness)
        if ids and getattr(joining, option):
            note(f"In the study {how}: {which(ids)}")
        elif ids:
            advice = Message(f"{remedy}, use ", Option(option), ".")
            warn(f"In the study {how}: {which(ids)} {otherwise}", advice)
    if len(divided := merging.divided_by(known.documents)):
        note(f"Their parts would take the place of {listing(divided, most=3)}.")
    counts = {
        "add": known.changes.added,
        "replace the text of": known.changes.replaced,
        "update the columns of": known.changes.updated,
    }
    done = ", ".join(f"{verb} {counted(n, 'document')}" for verb, n in counts.items() if n)
    read = "them" if known.is_whole else total
    note(f"Reading {read} would {done or 'change nothing'}.", kind="finding")
