"""Findings as sentences, and their remedies as commands."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from wordtide.check.findings import of_texts, options_of
from wordtide.check.kinds.spelling import VARIANTS_FILE
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.tokenizing.tokenizer import Tokenizer
from wordtide.runtime.messages import Command, Message, Option, as_typed, joined
from wordtide.runtime.notes_and_progress import warn
from wordtide.runtime.wording import counted, percent

WORST = 3  # findings that are shown where they were not asked for


def extent(row: Mapping[str, Any]) -> str:
    """Such as "1,204 words in 31 documents: 2.0% of the text, and 11% of slice 1850"."""
    size = f"{counted(row['tokens'], 'word')} in {counted(row['documents'], 'document')}"
    shares = f"{percent(row['share'])} of the text"
    if row["slice"] is not None and row["slice_share"] > max(0.001, 1.2 * row["share"]):
        shares += f", and {percent(row['slice_share'])} of slice {row['slice']}"
    return f"{'About ' if row['estimated'] else ''}{size}: {shares}"


def remedy(corpus: Corpus, row: Mapping[str, Any]) -> Message:
    """What to type, a command on each line. A study keeps only the names of its sources."""
    study, options = corpus.store.name, options_of(row)
    if not options:
        return Message("None is needed.")
    if row["command"] == "add":
        documents = corpus.documents.filter(pl.col("id").is_in(row["ids"]))
        sources = documents["source"].drop_nulls().unique().sort().to_list() or ["FILE"]
        return Message(Command("wordtide add", study, as_typed(*sources), *options))
    if row["command"] == "train":
        listing = Command("wordtide check", study, Option("variants"), "-o", VARIANTS_FILE)
        return joined("\n", [listing, Command("wordtide train", study, *options)])
    return Message(Command("wordtide clean", study, *options))


def warn_of_worst(corpus: Corpus, findings: pl.DataFrame) -> None:
    """A warning for each of the worst of a study's findings."""
    for row in findings.filter("serious").head(WORST).iter_rows(named=True):
        warn(
            _sentence(row),
            Message("For the remedy: ", Command("wordtide check", corpus.store.name)),
        )


def warn_of_sample(documents: pl.DataFrame, tokenizer: Tokenizer) -> None:
    """A warning for each of the worst findings in a preview. Some are best met before adding."""
    findings = of_texts(documents, tokenizer)
    for row in findings.filter("serious").head(WORST).iter_rows(named=True):
        if row["command"] == "add":
            warn(_sentence(row), Message("Give ", *options_of(row), "."))
        else:
            warn(_sentence(row), "Once the texts are added, their check has the remedy.")


def _sentence(row: Mapping[str, Any]) -> str:
    return f'{row["description"]} {extent(row)}, such as "{row["example"]}".'
