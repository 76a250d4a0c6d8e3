"""Adding and correcting columns, from a table or from the documents' paths."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from wordtide.corpus.columns.annotations import SET, annotated_columns, applied
from wordtide.corpus.columns.selection import public
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.editing import problem_table
from wordtide.corpus.editing.annotating.annotation_table import facts_from_table
from wordtide.corpus.editing.writer import Writer, stored_tokenizer
from wordtide.corpus.slices import later_documents
from wordtide.corpus.stored_documents import stored_documents
from wordtide.dates import months
from wordtide.private_columns import DAY, ORIGIN, OWN_ID, WHY_UNDATED, WRITTEN_DATE
from wordtide.runtime.errors import NotFoundError, WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.threads import workers
from wordtide.runtime.wording import bare, counted, listing
from wordtide.sources import ProblemLog, ReadOptions
from wordtide.sources.metadata.path_patterns import Pattern
from wordtide.sources.tables import column_roles
from wordtide.store import Store


def annotate(
    store: Store,
    table: Any,
    on: Sequence[str],
    pattern: str | None,
    forget: Sequence[str],
    options: ReadOptions,
) -> None:
    """Forget, then match the pattern, then the table: all at once or not at all."""
    of_table = {
        "on": on,
        "date_column": options.date_column,
        "author_column": options.author_column,
    }
    given = [name for name, value in of_table.items() if value]
    if table is None and (given or not (pattern or forget)):
        raise WordtideError(
            Message(Option(given[0]), " needs a table.")
            if given
            else "There is nothing to annotate with.",
            advice=Message(
                "Give a table of new columns, or ",
                Option("pattern"),
                " to take them from the paths.",
            ),
        )
    documents = before = stored_documents(store)
    problems = ProblemLog()
    for name in forget:
        documents = _without_annotation(documents, name, problems)
    if pattern:
        facts = _facts_from_paths(documents, pattern, problems)
        documents = _annotated(documents, facts, options.date_order, problems)
    if table is not None:
        facts = facts_from_table(applied(documents), table, on, options, problems)
        documents = _annotated(documents, facts, options.date_order, problems)
    with workers(1) as pool:
        writer = Writer(store, stored_tokenizer(store), pool)
        writer.commit(
            documents, problem_table.updated(store, problems, documents, documents.clear())
        )
    note(_changes(applied(before), applied(documents), "was") or "Nothing changed.")
    if pattern or table is not None:
        later_documents.describe(Corpus(store), before)
    problem_table.report(store, problems)


def preview(store: Store, table: Any, on: Sequence[str], options: ReadOptions) -> None:
    """Say what a table would change. Nothing is written."""
    before, problems = stored_documents(store), ProblemLog()
    facts = facts_from_table(applied(before), table, on, options, problems)
    after = _annotated(before, facts, options.date_order, problems)
    changes = _changes(applied(before), applied(after), "will be")
    note(changes or "Nothing will change.", kind="finding")
    for summary in problems.notes():
        warn(summary.text, summary.advice)


def _without_annotation(documents: pl.DataFrame, name: str, problems: ProblemLog) -> pl.DataFrame:
    given = [c for c in annotated_columns(documents) if c not in ("date_source", DAY)]
    found = column_roles.find(given, [name])
    if not found:
        raise NotFoundError(
            f'The column "{name}" does not come from annotate.',
            advice=f"Those that do are {listing(given)}." if given else "Nothing was annotated.",
        )
    problems.origins.append(SET + found)
    dropped = {found}
    if bare(found) in [*months.DATE_NAMES.split(), *months.MONTH_NAMES.split()]:
        dropped |= {"year", "date_source", DAY}  # which were worked out from it
    return documents.drop((SET + column for column in dropped), strict=False)


def _facts_from_paths(documents: pl.DataFrame, pattern: str, problems: ProblemLog) -> pl.DataFrame:
    problems.origins.append("pattern")
    facts = Pattern(pattern).facts(documents[OWN_ID], problems)
    if not any(cells.count() for cells in facts):
        raise NotFoundError(
            Message(Option("pattern"), f' "{pattern}" matches no path.'),
            advice=f"The first are {listing(documents[OWN_ID].head(3))}.",
        )
    return facts


def _annotated(
    documents: pl.DataFrame, facts: pl.DataFrame, date_order: str | None, problems: ProblemLog
) -> pl.DataFrame:
    """The documents with `facts`, a row for each, as their annotations. A blank changes nothing."""
    if not facts.width:
        return documents
    current = applied(documents)
    year = current["year"]
    if "year" in facts.columns:
        _record_unclear_dates(facts.with_columns(current["id"]), problems)
        year = facts["year"].fill_null(year)
    dated = facts.with_columns(year, current["id"], pl.lit(problems.origins[-1]).alias(ORIGIN))
    days = problem_table.days_of(dated, date_order, problems)
    if days.count():
        facts = facts.with_columns(days)
    for cells in facts.drop(WRITTEN_DATE, WHY_UNDATED, strict=False):
        name = SET + _column_to_correct(current, cells.name)
        merged = cells.fill_null(documents[name]) if name in documents.columns else cells
        documents = documents.with_columns(merged.alias(name))
    return documents


def _record_unclear_dates(facts: pl.DataFrame, problems: ProblemLog) -> None:
    undated = facts.filter(pl.col("year").is_null()).select("id", WRITTEN_DATE, WHY_UNDATED)
    for id_, date, why in undated.iter_rows():
        if date:
            problems.record("vague date", id_, date)
        elif why:
            problems.record("undated", id_, why)


def _column_to_correct(documents: pl.DataFrame, name: str) -> str:
    """A table's "Party" corrects the documents' "party". A new column keeps its name."""
    if name in documents.columns:
        return name
    return next((other for other in public(documents) if bare(other) == bare(name)), name)


def _changes(before: pl.DataFrame, after: pl.DataFrame, verb: str) -> str:
    """What changed, in a sentence for each column."""
    sentences = [f'Took out "{name}".' for name in public(before) if name not in after.columns]
    for name in public(after):
        old = before[name] if name in before.columns else after[name].clear(len(after))
        differs = after[name].ne_missing(old)
        counts = {
            "set": int((differs & old.is_null()).sum()),
            "changed": int((differs & old.is_not_null()).sum()),
        }
        parts = [f"{how} for {counted(n, 'document')}" for how, n in counts.items() if n]
        if parts and name != "date_source":
            sentences.append(f'"{name}" {verb} {" and ".join(parts)}.')
    return " ".join(sentences)
