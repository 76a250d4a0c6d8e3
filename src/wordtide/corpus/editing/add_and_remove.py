"""Adding documents to a study, and removing them."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from wordtide import sources
from wordtide.argument_types import PathLike, Where
from wordtide.corpus.cleaning.wording import methods as cleaning_methods
from wordtide.corpus.columns import annotations
from wordtide.corpus.columns.selection import matching
from wordtide.corpus.copies.marks import find_and_describe
from wordtide.corpus.copies.setting import checked_setting
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.digests import digests
from wordtide.corpus.editing import annotating_words, duplicates, merging, problem_table
from wordtide.corpus.editing.recognising import Recogniser
from wordtide.corpus.editing.writer import Writer, stored_tokenizer
from wordtide.corpus.slices import later_documents
from wordtide.corpus.stored_documents import stored_documents
from wordtide.corpus.tagging import coverage
from wordtide.corpus.tagging.spacy_tagger import Tagger
from wordtide.corpus.tokenizing.patterns import UNSPACED, UNSPLIT
from wordtide.corpus.tokenizing.tokenizer import Tokenizer
from wordtide.private_columns import (
    ANNOTATION,
    DAY,
    DIGEST,
    IS_NEW_TEXT,
    KNOWN_AS,
    ORIGIN,
    OWN_ID,
    UNSPLIT_SHARE,
    WRITTEN_DATE,
)
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Command, Message, Option, Text, joined
from wordtide.runtime.notes_and_progress import note, progress, warn
from wordtide.runtime.threads import Workers
from wordtide.runtime.wording import counted, listing
from wordtide.store import Store

# The options that decide what a document's text is. A bundle needs them to read the sources again.
SHAPING = (
    "text_column",
    "encoding",
    "split",
    "join_pages",
    "footnotes",
    "skip",
    "lemmas",
    "drop_repeated",
)
_MANY_ROWS = 100


@dataclass(frozen=True)
class Joining:
    """What to do with documents that are like the study's. See `Recogniser`."""

    update: bool = False
    replace: bool = False
    drop_duplicates: bool = False


def add(
    store: Store,
    inputs: Sequence[Any],
    options: sources.ReadOptions,
    tokenizer: Tokenizer,
    joining: Joining,
    copies: str | None,
    pool: Workers,
    tag: PathLike | None = None,
) -> None:
    """Read documents into the study. It changes all at once, at the end, or not at all."""
    before, copies = stored_documents(store), checked_setting(store, copies)
    tokenizer = _same_tokenizer(store, tokenizer) if len(before) else tokenizer
    options = replace(
        options, tokenized=tokenizer.tokenized, keep_annotation=tokenizer.keeps_annotation
    )
    tokenizer.words("check")  # an unknown language should fail before an hour of reading
    tagger = annotating_words.tagger_for(store, tag, tokenizer)
    problems = sources.ProblemLog()
    writer = Writer(store, tokenizer, pool)

    recogniser = Recogniser(store, before, joining.update, joining.replace)
    incoming = _read(sources.read(inputs, options, problems), recogniser, writer, tagger)
    if incoming.is_empty():
        raise _nothing_found(problems)
    if tokenizer.rules < 3 and not tokenizer.tokenized:
        _check_split(store, incoming, problems)
    days = problem_table.days_of(incoming, options.date_order, problems)
    incoming = incoming.with_columns(days).drop(WRITTEN_DATE, UNSPLIT_SHARE, strict=False)

    gone = merging.gone_from_sources(before, incoming)
    superseded = merging.superseded(before, incoming, problems)
    is_superseded = pl.col("id").is_in(superseded.implode())
    documents = merging.merge(before.filter(~is_superseded), incoming, problems)
    if joining.drop_duplicates:
        documents = duplicates.drop_copies(documents, gone, problems)
    for id_ in gone.filter(gone.is_in(documents["id"].implode())):
        problems.record("gone", id_, "It stays in the study.")

    read_again = before.filter(pl.col("id").is_in(incoming[KNOWN_AS].implode()))
    divided = before.filter(pl.col("id").is_in(merging.divided_by(incoming).implode()))
    outdated = pl.concat([read_again, divided, before.filter(is_superseded)])
    table = problem_table.updated(store, problems, documents, outdated)
    writer.commit(documents, table, sources=_options_used(store, options), copies=copies)
    outcome = merging.outcome(merging.changes(before, documents), len(read_again))
    _describe(outcome, annotations.applied(documents))
    if len(divided):
        note(f"Their parts took the place of {listing(divided['id'], most=3)}.")
    if len(superseded):
        note(f"Other documents now have the text of {listing(superseded, most=3)}.")
    _warn_of_hidden_dates(before, documents)
    _warn_of_single_words(documents)
    corpus = Corpus(store)
    later_documents.describe(corpus, before)
    coverage.describe(corpus)
    find_and_describe(corpus, pool.count if pool.local else None)
    if cleaned := cleaning_methods(corpus):
        note(f"The study's cleaning applies to every text. {cleaned}")
    problem_table.report(store, problems)


def replace_all(
    store: Store, batches: Iterable[pl.DataFrame], tokenizer: Tokenizer, pool: Workers
) -> None:
    """Make these the study's documents. They have their texts, and their stored columns."""
    writer = Writer(store, tokenizer, pool)
    writer.commit(writer.write(batches), sources.ProblemLog().table())


def remove(corpus: Corpus, named: list[str], where: Where, pool: Workers) -> None:
    """Take documents out, along with their text and whatever the cache knows of them."""
    if not named and not where:
        advice = Message("Give their ids, or ", Option("where", "COLUMN=VALUE"), ".")
        raise WordtideError("No document was named.", advice=advice)
    store, documents = corpus.store, corpus.documents
    if named:
        exact = set(documents["id"])
        meant = [x if x in exact else corpus.document(x)["id"][0] for x in map(str, named)]
        documents = documents.filter(pl.col("id").is_in(meant))
    ids = documents.filter(matching(documents, where))["id"]
    before, leaving = stored_documents(store), pl.col("id").is_in(ids.implode())
    left = before.filter(~leaving)
    table = problem_table.updated(store, sources.ProblemLog(), left, before.filter(leaving))
    Writer(store, corpus.tokenizer, pool).commit(left, table)
    shutil.rmtree(store.cache, ignore_errors=True)
    note(f"Removed {counted(len(ids), 'document')}; {len(left):,} remain.")


def _read(
    batches: Iterable[pl.DataFrame], recogniser: Recogniser, writer: Writer, tagger: Tagger | None
) -> pl.DataFrame:
    """Store the texts that are new. Returns every document that was read, without its text."""
    already_stored: list[pl.DataFrame] = []
    before = stored_documents(writer.store)

    def with_new_texts() -> Iterator[pl.DataFrame]:
        with progress("Reading") as advance:
            for batch in batches:
                advance(len(batch))
                batch = recogniser.mark(identified(batch))
                batch = annotating_words.marked_if_changed(batch, before, tagger)
                known = batch.filter(~pl.col(IS_NEW_TEXT))
                already_stored.append(known.drop("text", ANNOTATION, strict=False))
                yield annotating_words.tagged(batch.filter(IS_NEW_TEXT), tagger)

    written = writer.write(with_new_texts())
    return pl.concat([written, *already_stored], how="diagonal_relaxed")


def _nothing_found(problems: sources.ProblemLog) -> WordtideError:
    summaries = problems.notes()
    lines: list[Text] = ["No documents were found.", *(summary.text for summary in summaries)]
    lines.append("Give a folder, an archive or a table of texts.")
    advice = joined(" ", [summary.advice for summary in summaries if summary.advice])
    return WordtideError(joined("\n", lines), advice=advice)


def _options_used(store: Store, options: sources.ReadOptions) -> list[dict[str, Any]]:
    """Each set of SHAPING options that the study's sources were read with, the latest last."""
    latest = {name: getattr(options, name) for name in SHAPING if getattr(options, name)}
    return [used for used in store.manifest.get("sources", []) if used != latest] + [latest]


def identified(batch: pl.DataFrame) -> pl.DataFrame:
    """Add what identifies each document. The source's path is kept only as a digest."""
    start = pl.col("text").str.slice(0, 2000)
    spaceless = start.str.count_matches(UNSPACED) / start.str.len_chars()
    return batch.drop("origin").with_columns(
        pl.col("id").alias(OWN_ID),
        pl.lit(sources.digest(batch["origin"][0]), pl.String).alias(ORIGIN),
        digests(batch["text"]).alias(DIGEST),
        pl.when(start.str.contains(UNSPLIT)).then(spaceless).alias(UNSPLIT_SHARE),
    )


def _same_tokenizer(store: Store, asked: Tokenizer) -> Tokenizer:
    """The study's tokenizer, unless the user asks for one that would make other words."""
    stored = stored_tokenizer(store)
    other_lemmas = asked.lemmatize not in (None, stored.lemmatize)
    if other_lemmas or (asked.tokenized and not stored.tokenized):
        cause = Message(
            store.name,
            " was read with other ",
            Option("lemmatize"),
            " or ",
            Option("tokenized"),
            " settings, and all of a study's words must be made the same way.",
        )
        raise WordtideError(cause, advice="Leave those options out, or start a new study.")
    if asked.dotless_i and not stored.dotless_i:
        warn(
            Message(
                store.name, " was begun without the Turkish rule for capitals, so I counts as i."
            ),
            Message(
                "To have it, add the texts to a new study with ", Option("language", "tr"), "."
            ),
        )
    return stored


def _check_split(store: Store, incoming: pl.DataFrame, problems: sources.ProblemLog) -> None:
    """Earlier rules need spaces. Refuse texts that mostly lack them, and report a quotation."""
    problem = "has no spaces between its words, as in Chinese, Japanese or Thai"
    advice = Message(
        "The study keeps the rules of an earlier release, which cannot divide it. Run ",
        Command("wordtide clean", store.name, Option("new_rules")),
        ".",
    )
    mostly = incoming.filter(pl.col(UNSPLIT_SHARE) > 0.3)["id"]
    if 2 * len(mostly) > len(incoming):
        raise WordtideError(f'The text of "{mostly[0]}" {problem}.', advice=advice)
    for id_ in incoming.filter(pl.col(UNSPLIT_SHARE) > 0)["id"]:
        problems.record("unsplit", id_, Message(f"Some of it {problem}. ", advice))


def _warn_of_hidden_dates(before: pl.DataFrame, documents: pl.DataFrame) -> None:
    corrected = annotations.SET + "year"
    if corrected not in documents.columns:
        return
    redated = documents.join(before, on=["id", "year"], how="anti", nulls_equal=True)
    if hidden := len(redated.filter(pl.col(corrected) != pl.col("year"))):
        warn(
            f"The new dates of {counted(hidden, 'document')} are not used, since a table or a "
            "pattern corrected them earlier.",
            "Correct them again in that way.",
        )


def _warn_of_single_words(documents: pl.DataFrame) -> None:
    """A table from OCR or a tagger has a row for each word."""
    sizes = documents["tokens"].filter(documents["tokens"] > 0)
    if len(sizes) >= _MANY_ROWS and (sizes == 1).sum() > 0.9 * len(sizes):
        warn(
            "Nearly every document is a single word, so no word has a context.",
            Message(
                "If each row is a word, join the rows into texts first. If the texts are in "
                "another column, name it with ",
                Option("text_column"),
                ".",
            ),
        )


def _describe(outcome: str, documents: pl.DataFrame) -> None:
    words = counted(int(documents["tokens"].sum()), "word")
    note(f"{outcome} The study holds {counted(len(documents), 'document')} and {words}.")
    dates = documents["date_source"].value_counts().sort("count", "date_source", descending=True)
    parts = [f"{n:,} from {how}" if how else f"{n:,} undated" for how, n in dates.iter_rows()]
    with_month = documents[DAY].count()
    months = f"; {with_month:,} with a month" if with_month else ""
    note(f"Dates: {', '.join(parts)}{months}.")
