"""How sources would be read, from a sample of each. Nothing is written."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

import polars as pl

from wordtide import sources
from wordtide.corpus.columns.annotations import applied
from wordtide.corpus.editing.add_and_remove import months_of
from wordtide.corpus.tokenizing.tokenizer import UNSPLIT, Tokenizer
from wordtide.runtime.errors import choice
from wordtide.runtime.feedback import note, warn
from wordtide.runtime.wording import counted

SAMPLE = 100  # documents of each source
_FIRST_WORDS = 12
_COUNTED = 20_000  # characters of each text
_FIXED = ("id", "title", "author", "year", "date_source")
_AFTER_READING = ("lemmatize", "drop_duplicates", "jobs", "scheduler")


def preview(inputs: Sequence[Any], given: Mapping[str, Any]) -> pl.DataFrame:
    """A row for each document of the sample, then one for each other item with a problem."""
    reading = [field.name for field in fields(sources.ReadOptions) if field.name != "sample"]
    for name in given:
        choice("An option of preview", name, [*reading, *_AFTER_READING])
    options = sources.ReadOptions(**{k: v for k, v in given.items() if k in reading})
    tokenizer = Tokenizer.chosen(given.get("lemmatize"), options.tokenized, options.language)
    account = sources.Account()
    batches = sources.read(inputs, replace(options, sample=SAMPLE), account)
    starts = [batch.with_columns(pl.col("text").str.head(_COUNTED)) for batch in batches]
    blank = pl.DataFrame(schema=dict.fromkeys((*_FIXED, "text"), pl.String) | {"year": pl.Int32})
    documents = pl.concat([blank, *starts], how="diagonal")
    if len(documents):
        paths = documents.with_columns(_own_id="id", _origin="origin")
        when = months_of(paths, options.date_order, account)
        documents = applied(documents.with_columns(when)).drop("_when", "_date", strict=False)
    words = [tokenizer.words(text) for text in documents["text"]]
    for (id_, text), found in zip(documents.select("id", "text").iter_rows(), words, strict=True):
        if text and not found:
            account.record("no words", id_, f'its text is "{text[:30]}"')
    if not tokenizer.tokenized:
        for id_ in documents.filter(pl.col("text").str.contains(UNSPLIT))["id"]:
            account.record("unsplit", id_, "Segment it, and add it with --tokenized.")
    _describe(documents, words, account)

    reasons = pl.concat_str("kind", "reason", separator=": ").str.join("; ")
    problems = account.table().group_by(id="item", maintain_order=True).agg(problem=reasons)
    first = pl.Series([" ".join(found[:_FIRST_WORDS]) for found in words], dtype=pl.String)
    shown = documents.drop("text", "origin", strict=False).with_columns(first_words=first)
    shown = shown.rename({"problem": "user_problem"}, strict=False)
    shown = shown.join(problems, on="id", how="full", coalesce=True, maintain_order="left_right")
    leading = [*_FIXED, "first_words", "problem"]
    return shown.select(*leading, pl.exclude(leading))


def _describe(documents: pl.DataFrame, words: list[list[str]], account: sources.Account) -> None:
    years, authors = documents["year"].drop_nulls().sort(), documents["author"].drop_nulls()
    span = f" ({years[0]} to {years[-1]})" if len(years) else ""
    note(
        f"A sample of {counted(len(documents), 'document')}, at most {SAMPLE} from each source: "
        f"{len(years):,} dated{span}, {len(authors):,} with an author. Nothing was written."
    )
    counts = pl.Series("word", words, pl.List(pl.String)).explode(empty_as_null=False)
    common = counts.value_counts().sort("count", "word", descending=[True, False])["word"].head(15)
    if len(common):
        note(f"Commonest words: {', '.join(common)}.")
    if len(documents) and not len(years):
        warn("No document has a date.", "Give --date-column or --metadata, or years in the paths.")
    for line in account.notes():
        warn(line.text, line.advice)
