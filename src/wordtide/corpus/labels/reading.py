"""A subject's labels, placed among its uses in the corpus as it now is."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from wordtide.corpus.labels import frames
from wordtide.corpus.labels.anchors import Anchor, Place, places_of
from wordtide.corpus.labels.history import History, Label
from wordtide.corpus.labels.subjects import Subject, changes_to
from wordtide.private_columns import ROW, USE
from wordtide.runtime.messages import Command, Message
from wordtide.runtime.notes_and_progress import warn
from wordtide.runtime.wording import counted
from wordtide.store import label_files

RIGHT, WRONG = "right", "wrong"  # the senses of a concept's hits
LEFT_OUT, NO_LONGER_A_USE = "document left out", "no longer a use"

_LABELS = pl.Schema({USE: pl.UInt32, "sense": pl.String, "coder": pl.String, "note": pl.String})


def labels_of(subject: Subject) -> "Labels":
    """The labels as they are on disk at this moment. Their tables are made when first asked for."""
    changes = changes_to(subject.corpus, subject.kind, subject.name)
    return Labels(subject, History(changes, (RIGHT, WRONG) if subject.kind == "concept" else ()))


def files_of(labels: "Labels", with_text: bool) -> dict[str, bytes]:
    """The files that hold the labels, by their paths in a study; perhaps without any quotation.

    A note that has since been erased or changed may have been one, so it goes with the text.
    """
    files, notes = {}, {label.note for label in labels.history.labels.values()}
    for change in labels.history.changes:
        content = dict(change.content)
        if "uses" in content and not with_text:
            content["uses"] = [x | {"left": "", "match": "", "right": ""} for x in content["uses"]]
            for use in content["uses"]:
                if use.get("note") and use["note"] not in notes:
                    use["note"] = ""
        files[change.path] = label_files.Change(change.name, content).as_bytes()
    return files


@dataclass(frozen=True, eq=False)
class Labels:
    """In its tables and dicts, USE and a use's "number" are its row in `subject.uses`."""

    subject: Subject
    history: History

    @property
    def senses(self) -> dict[str, str]:
        """Names and definitions, in the order in which they were first used. UNCLEAR is not one."""
        return self.history.senses

    @cached_property
    def by_coder(self) -> pl.DataFrame:
        """A row for each use and each coder who gave it a sense, which may be UNCLEAR.

        It has the use's columns, USE, `slice`, `sense`, `coder`, `note` and `chance`. That is the
        chance that the use had of being drawn and labelled, and is null if it was not drawn.
        """
        rows = [(n, x.sense, coder, x.note) for (n, coder), x in self.placed.items() if x.sense]
        table = pl.DataFrame(rows, _LABELS, orient="row")
        uses = self.subject.uses[table[USE]]
        chances = [self.chance(number) for number in table[USE]]
        return uses.hstack(table).with_columns(
            self.subject.corpus.documents["slice"].gather(uses[ROW]),
            chance=pl.Series(chances, dtype=pl.Float64),
        )

    @cached_property
    def uses(self) -> pl.DataFrame:
        """Like `by_coder`, with one row for each use, in the order of the corpus.

        Where coders differ it has the sense that most gave, or else the one that was given first.
        """
        votes = pl.len().over(USE, "sense")
        best_first = self.by_coder.sort(votes, descending=True, maintain_order=True)
        return best_first.unique(USE, keep="first").sort(USE)

    @cached_property
    def numbers(self) -> dict[Anchor, int | str]:
        """For each anchor that was asked about or labelled, its use's number or why it has none."""
        corpus, history = self.subject.corpus, self.history
        anchors = dict.fromkeys([*history.asked, *(anchor for anchor, _ in history.labels)])
        places = places_of(corpus, anchors)
        at = self.numbers_at([place for place in places.values() if isinstance(place, Place)])
        kept = set(corpus.kept[ROW]) if len(at) < len(places) else set()
        found: dict[Anchor, int | str] = {}
        for anchor, place in places.items():
            if isinstance(place, str):
                found[anchor] = place
            else:
                found[anchor] = at.get(place, NO_LONGER_A_USE if place.row in kept else LEFT_OUT)
        return found

    def numbers_at(self, places: list[Place]) -> dict[Place, int]:
        """The numbers of the uses that start at any of these places."""
        asked = pl.DataFrame(places, {ROW: pl.UInt32, "position": pl.Int64}, orient="row")
        uses = self.subject.uses.select(ROW, "position").with_row_index(USE)
        found = uses.join(asked, on=asked.columns, how="semi")
        return {Place(row, position): number for number, row, position in found.iter_rows()}

    @cached_property
    def anchors(self) -> dict[int, Anchor]:
        """The anchor under which each known use is stored. Later labels of it go there too."""
        return {n: anchor for anchor, n in self.numbers.items() if isinstance(n, int)}

    @cached_property
    def placed(self) -> dict[tuple[int, str], Label]:
        """The labels that belong to a use, by its number and their coder."""
        found = {}
        for (anchor, coder), label in self.history.labels.items():
            number = self.numbers[anchor]
            if isinstance(number, int):
                found[number, coder] = label
        return found

    @cached_property
    def adrift(self) -> dict[tuple[Anchor, str], str]:
        """The labels that belong to none, by anchor and coder, each with the reason."""
        reasons = {key: self.numbers[key[0]] for key in self.history.labels}
        return {key: reason for key, reason in reasons.items() if isinstance(reason, str)}

    def waiting(self, coder: str | None = None) -> list[int]:
        """The uses that were asked about, in that order, and that a coder has yet to label.

        With no coder, those that nobody has.
        """
        done = {n for (n, who), x in self.placed.items() if x.sense and coder in (None, who)}
        asked = dict.fromkeys(self.numbers[anchor] for anchor in self.history.asked)
        return [number for number in asked if isinstance(number, int) and number not in done]

    # Chances

    @cached_property
    def drawn(self) -> dict[int, int]:
        """For each use that was drawn at random, the number of the draw that took it."""
        found: dict[int, int] = {}
        for index, draw in enumerate(self.history.draws):
            for use in draw["uses"]:
                number = self.numbers[Anchor.stored_in(use)]
                if isinstance(number, int) and self._frames[index][number] > 0:
                    found.setdefault(number, index)
        return found

    @cached_property
    def chances_of_draw(self) -> np.ndarray:
        """For every use of the subject, the chance that one of the draws would take it."""
        return self._chances_after(len(self.history.draws))

    @cached_property
    def chances(self) -> np.ndarray:
        """For every use of the subject, the chance that it would be both drawn and labelled.

        A frame holds the chance of being taken by that draw or an earlier one. What a draw adds to
        it counts by the part of that draw that was labelled, since its order was random. A use
        with no chance is one that the labels cannot speak for, as in a text that was added later.
        """
        labelled = {number for (number, _), label in self.placed.items() if label.sense}
        sizes = Counter(self.drawn.values())
        done = Counter(index for number, index in self.drawn.items() if number in labelled)
        total = np.zeros(len(self.subject.uses))
        for index, done_here in sorted(done.items()):
            # In two copies of a study that were then merged, a draw did not know of all before it.
            known = min(index, self.history.draws[index]["earlier_draws"])
            added = (self._frames[index] - self._chances_after(known)).clip(min=0)
            total += added * done_here / sizes[index]
        return total.clip(max=1)

    def chance(self, number: int) -> float | None:
        """That of one labelled use, or None if it was not drawn."""
        if number not in self.drawn:
            return None
        return float(self.chances[number]) or None

    def _chances_after(self, draws: int) -> np.ndarray:
        return np.max([np.zeros(len(self.subject.uses)), *self._frames[:draws]], axis=0)

    @cached_property
    def _frames(self) -> list[np.ndarray]:
        return [frames.chances_in(self.subject, draw["frame"]) for draw in self.history.draws]

    def report(self) -> None:
        """Warn of labels whose text has changed or gone, and of uses that no draw could reach."""
        name, store = self.subject.name, self.subject.corpus.store
        lost = Counter(reason for reason in self.adrift.values() if reason != LEFT_OUT)
        if self.subject.kind == "concept":  # to take out the words that err is what labels are for
            del lost[NO_LONGER_A_USE]
        if lost:
            reasons = "; ".join(f"{reason}: {n:,}" for reason, n in lost.most_common())
            warn(
                f'{counted(lost.total(), "label")} of "{name}" cannot be placed in the texts '
                f"({reasons}). They are kept, but not counted.",
                Message(Command("wordtide label", store.name, "TERM"), " lists them."),
            )
        if self.chances.any():
            slices = self.subject.corpus.documents["slice"].gather(self.subject.uses[ROW])
            if missed := slices.filter(self.chances == 0).count():
                warn(
                    f'The sample does not speak for {counted(missed, "use")} of "{name}" that it '
                    "was not drawn from, such as those in texts that were added since.",
                    "Draw and label more, which will come first from those.",
                )

    def save(self, change: str, **content: Any) -> label_files.Change:
        """Store a change. This object stays as it was: `labels_of` gives the new state."""
        subject = {"kind": self.subject.kind, "name": self.subject.name}
        latest = self.history.changes[-1].name if self.history.changes else ""
        content = {"subject": subject, "change": change, **content}
        return label_files.write(self.subject.corpus.store, content, after=latest)
