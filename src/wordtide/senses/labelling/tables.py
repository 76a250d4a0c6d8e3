"""The tables of `label`: a sheet to fill in, the stored labels, and what has been labelled."""

from collections import Counter

import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.labels.history import UNCLEAR, History
from wordtide.corpus.labels.reading import Labels
from wordtide.corpus.labels.subjects import changes_to, stored_subjects
from wordtide.corpus.search.quoting import with_sources
from wordtide.output.result import Result
from wordtide.runtime.notes_and_progress import note
from wordtide.runtime.wording import counted
from wordtide.senses.labelling.agreement import agreement

WIDTH = 200  # characters on each side
# What a coder reads and writes comes first, and what might lead them last.
SHEET = ("left", "match", "right", "sense", "note", "id", "offset", "slice")
_LISTED = pl.Schema(
    {
        "sense": pl.String,
        "note": pl.String,
        "coder": pl.String,
        "chosen": pl.String,
        "chance": pl.Float64,
        "differs": pl.Boolean,
        "problem": pl.String,
    }
)


def sheet(labels: Labels, numbers: list[int]) -> pl.DataFrame:
    """Some uses, with an empty sense and note. Those that were offered in groups have `group`."""
    blank = pl.lit(None, pl.String)
    table = _passages(labels, numbers).with_columns(sense=blank, note=blank).select(SHEET)
    groups = groups_of(labels)
    if groups.keys() & set(numbers):
        return table.with_columns(group=pl.Series(map(groups.get, numbers), dtype=pl.String))
    return table


def groups_of(labels: Labels) -> dict[int | str, str]:
    """The group of like uses that each was offered in, by its number."""
    asked = labels.history.asked.items()
    return {labels.numbers[anchor]: x.group for anchor, x in asked if x and x.group}


def how_chosen(labels: Labels) -> dict[int, str]:
    """For each known use: "random", the reason for which it was offered, or "picked"."""
    offers = {labels.numbers[anchor]: x.reason for anchor, x in labels.history.asked.items() if x}
    return {n: "random" if n in labels.drawn else offers.get(n, "picked") for n in labels.anchors}


def stored(labels: Labels, coder: str | None = None) -> Result:
    """Every label, or a coder's, with a use's together. It can be edited and stored as a sheet."""
    agreed, chosen = agreement(labels), how_chosen(labels)
    differing = set(agreed.differing) if agreed else set()
    first_labelled = {n: i for i, n in enumerate(dict.fromkeys(n for n, _ in labels.placed))}
    keys = [key for key in labels.placed if coder in (None, key[1])]
    keys.sort(key=lambda key: first_labelled[key[0]])

    rows = []
    for number, who in keys:
        label = labels.placed[number, who]
        chance = labels.chance(number) if label.sense else None
        said = label.sense, label.note or None, who or None
        rows.append((*said, chosen[number], chance, number in differing, None))
    passages = _passages(labels, [number for number, _ in keys])
    placed = passages.hstack(pl.DataFrame(rows, _LISTED, orient="row"))

    table = pl.concat([placed, _adrift(labels, coder)], how="diagonal_relaxed")
    return Result.of(
        table.select(*SHEET, pl.exclude(SHEET)),
        senses=dict(labels.senses),
        alpha=agreed.alpha if agreed else None,
    )


def describe(labels: Labels) -> None:
    """Say how many uses each sense has, and how far the coders agree."""
    counts = Counter(labels.uses["sense"])
    senses = [*labels.senses, UNCLEAR] if counts[UNCLEAR] else list(labels.senses)
    parts = []
    for sense in senses:
        definition = labels.senses.get(sense)
        parts.append(f"{sense} {counts[sense]:,}" + (f" ({definition})" if definition else ""))
    text = f'"{labels.subject.name}" has {counted(len(labels.uses), "labelled use")}'
    text += f": {', '.join(parts)}." if parts else "."
    if chosen := labels.uses["chance"].null_count():
        text += f" Not drawn at random, and so in no share: {chosen:,}."
    if waiting := labels.waiting():
        text += f" Still to label: {len(waiting):,}."
    if agreed := agreement(labels):
        text += f" {agreed}"
    note(text, kind="finding")


def subjects(corpus: Corpus) -> pl.DataFrame:
    """A row for each term and concept that has a sample or labels."""
    rows = []
    for kind, name in sorted(stored_subjects(corpus).values()):
        history = History(changes_to(corpus, kind, name))
        labelled = {anchor for (anchor, _), label in history.labels.items() if label.sense}
        waiting = history.asked.keys() - labelled
        rows.append((name, kind, len(labelled), len(waiting), ", ".join(history.senses)))
    schema = {"word": str, "kind": str, "labelled": int, "waiting": int, "senses": str}
    return pl.DataFrame(rows, schema, orient="row")


def _passages(labels: Labels, numbers: list[int]) -> pl.DataFrame:
    subject = labels.subject
    return with_sources(subject.corpus, subject.uses[pl.Series(numbers, dtype=pl.UInt32)], WIDTH)


def _adrift(labels: Labels, coder: str | None) -> pl.DataFrame:
    """The labels that belong to no use now, with the text that was stored beside them."""
    rows = []
    for (anchor, who), problem in labels.adrift.items():
        if coder in (None, who):
            label = labels.history.labels[anchor, who]
            said = {"sense": label.sense, "note": label.note or None, "coder": who or None}
            rows.append(anchor._asdict() | said | {"differs": False, "problem": problem})
    texts = dict.fromkeys(["id", "left", "match", "right"], pl.String)
    table = pl.DataFrame(rows, {**texts, "offset": pl.Int64, **_LISTED})
    return table.with_columns(pl.col("left", "match", "right").str.replace_all(r"\s+", " "))
