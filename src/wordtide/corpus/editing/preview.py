"""How sources would be read, from a sample of each. Nothing is written."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from itertools import islice
from typing import Any

import polars as pl

from wordtide import sources
from wordtide.corpus.columns.annotations import applied
from wordtide.corpus.editing import preview_of_known
from wordtide.corpus.editing.add_and_remove import Joining
from wordtide.corpus.editing.problem_table import days_of
from wordtide.corpus.tokenizing.tokenizer import Tokenizer
from wordtide.output.result import Result
from wordtide.private_columns import ANNOTATION, DAY, ORIGIN, OWN_ID, SKIPPED_PARTS, WRITTEN_DATE
from wordtide.runtime.errors import choice
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.wording import counted
from wordtide.store import Store

SAMPLE = 100  # documents of each source
_FIRST_WORDS = 12
_CHARACTERS_READ = 20_000  # of each text
_LEADING_COLUMNS = ("id", "title", "author", "year", "date_source")
_OTHER_OPTIONS_OF_ADD = (
    "lemmatize",
    "tag",
    "drop_duplicates",
    "update",
    "replace",
    "copies",
    "jobs",
    "scheduler",
)


def preview(
    inputs: Sequence[Any],
    given: Mapping[str, Any],
    store: Store | None,
    check: Callable[[pl.DataFrame, Tokenizer], None],
) -> Result:
    """A row for each document of the sample, then one for each other item with a problem.

    Its facts are `is_whole`, if the sample is all there is, and `known`: what the study has of it.
    `check` is given the documents, to warn of what it finds in their texts.
    """
    reading = [field.name for field in fields(sources.ReadOptions) if field.name != "sample"]
    for name in given:
        choice("An option of preview", name, [*reading, *_OTHER_OPTIONS_OF_ADD])
    options = sources.ReadOptions(**{k: v for k, v in given.items() if k in reading})
    tokenizer = Tokenizer.chosen(given.get("lemmatize"), options.tokenized, options.language)
    problems = sources.ProblemLog()
    if store:  # The sources are read twice, and an iterator gives its rows only once.
        most = preview_of_known.MOST_DOCUMENTS
        inputs = [list(islice(x, most)) if isinstance(x, Iterator) else x for x in inputs]
    documents = _sample(inputs, options, problems)
    is_whole = documents.group_by("origin").len().filter(pl.col("len") >= SAMPLE).is_empty()
    words = [tokenizer.words(text) for text in documents["text"]]
    for (id_, text), found in zip(documents.select("id", "text").iter_rows(), words, strict=True):
        if text and not found:
            problems.record("no words", id_, f'its text is "{text[:30]}"')
    _describe(documents, words, problems, is_whole)
    check(documents, tokenizer)
    joining = Joining(bool(given.get("update")), bool(given.get("replace")))
    known = preview_of_known.compared(store, inputs, options, joining) if store else None
    if known:
        preview_of_known.describe(known, joining)
        documents = known.added_to(documents)
    return Result.of(_table(documents, words, problems), is_whole=is_whole, known=known)


def _sample(
    inputs: Sequence[Any], options: sources.ReadOptions, problems: sources.ProblemLog
) -> pl.DataFrame:
    """The first documents of each source, dated as `add` would, with the start of each text."""
    batches = sources.read(inputs, replace(options, sample=SAMPLE), problems)
    starts = [batch.with_columns(pl.col("text").str.head(_CHARACTERS_READ)) for batch in batches]
    schema = dict.fromkeys((*_LEADING_COLUMNS, "origin", "text"), pl.String) | {"year": pl.Int32}
    documents = pl.concat([pl.DataFrame(schema=schema), *starts], how="diagonal")
    if documents.is_empty():
        return documents
    as_added = documents.with_columns(pl.col("id").alias(OWN_ID), pl.col("origin").alias(ORIGIN))
    days = days_of(as_added, options.date_order, problems)
    return applied(documents.with_columns(days)).drop(
        DAY, WRITTEN_DATE, SKIPPED_PARTS, ANNOTATION, strict=False
    )


def _table(
    documents: pl.DataFrame, words: list[list[str]], problems: sources.ProblemLog
) -> pl.DataFrame:
    reasons = pl.concat_str("kind", "reason", separator=": ").str.join("; ")
    by_id = problems.table().group_by(id="item", maintain_order=True).agg(problem=reasons)
    first = pl.Series([" ".join(found[:_FIRST_WORDS]) for found in words], dtype=pl.String)
    table = documents.drop("text", "origin", strict=False).with_columns(first_words=first)
    table = table.rename({"problem": "user_problem"}, strict=False)
    table = table.join(by_id, on="id", how="full", coalesce=True, maintain_order="left_right")
    leading = [*_LEADING_COLUMNS, "first_words", "problem"]
    return table.select(*leading, pl.exclude(leading))


def _describe(
    documents: pl.DataFrame, words: list[list[str]], problems: sources.ProblemLog, is_whole: bool
) -> None:
    years, authors = documents["year"].drop_nulls().sort(), documents["author"].drop_nulls()
    span = f" ({years[0]} to {years[-1]})" if len(years) else ""
    found = f"Found {counted(len(documents), 'document')}"
    if not is_whole:
        found = f"This looks at only the first {SAMPLE} documents of a source. Of {len(documents)}"
    note(
        f"{found}: {len(years):,} dated{span}, {len(authors):,} with an author. "
        "Nothing was written."
    )
    counts = pl.Series("word", words, pl.List(pl.String)).explode(empty_as_null=False)
    common = counts.value_counts().sort("count", "word", descending=[True, False])["word"].head(15)
    if len(common):
        note(f"Commonest words: {', '.join(common)}.")
    if len(documents) and not len(years):
        advice = Message(
            "Give ", Option("date_column"), " or ", Option("metadata"), ", or years in the paths."
        )
        warn("No document has a date.", advice)
    for summary in problems.notes():
        warn(summary.text, summary.advice)
