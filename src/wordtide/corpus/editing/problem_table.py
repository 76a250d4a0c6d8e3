"""A study's table of problems, which every edit adds to and brings up to date."""

import polars as pl

from wordtide.corpus.columns import annotations, value_variants
from wordtide.corpus.editing import duplicates
from wordtide.dates import months, written
from wordtide.private_columns import DAY, ORIGIN, OWN_ID
from wordtide.runtime.messages import Command, Message, Option
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.sources import ProblemLog
from wordtide.store import Store


def days_of(documents: pl.DataFrame, order: str | None, problems: ProblemLog) -> pl.Series:
    """The documents' DAY. A date whose day and month cannot be told apart is recorded."""
    found = months.found(documents, order).hstack(documents.select("id", ORIGIN))
    for id_, origin, date in found.drop_nulls("doubt")["id", ORIGIN, "doubt"].iter_rows():
        if origin != problems.origins[-1]:
            problems.origins.append(origin)
        if written.read(date).layout == "shared name":
            problems.record("month name", id_, f"{date} names another month in another language")
        else:
            problems.record("day or month", id_, f"{date} may have its day or its month first")
    return found[DAY]


def updated(
    store: Store, problems: ProblemLog, documents: pl.DataFrame, outdated: pl.DataFrame
) -> pl.DataFrame:
    """The stored problems that still hold for the study's `documents`, and then the new ones.

    The `outdated` documents were removed or read again.
    """
    documents = annotations.applied(documents)
    _record_for_whole_study(documents, problems)
    new = problems.table()
    name = store.manifest["corpus"].get("account")
    if not name:
        return new
    old = pl.concat([new.clear(), store.table(name)], how="diagonal")

    read_again = [origin for origin in problems.origins if origin]
    moved_or_removed = set(outdated[ORIGIN]) - set(documents[ORIGIN])
    old = old.filter(~pl.col(ORIGIN).fill_null("").is_in([*read_again, *moved_or_removed]))

    outdated_items = outdated.unpivot(["id", OWN_ID], index=ORIGIN, value_name="item")
    old = _without(old, outdated_items.select(ORIGIN, "item"))
    # A data frame has no origin, so its problems give way to any newer one about the same item.
    items = pl.concat([outdated_items["item"], new["item"]]).to_frame()
    old = _without(old, items.with_columns(pl.lit(None, pl.String).alias(ORIGIN)))

    for kind, cured_by in {"undated": "year", "day or month": DAY, "month name": DAY}.items():
        cured = documents.drop_nulls(cured_by).select(ORIGIN, item=OWN_ID, kind=pl.lit(kind))
        old = _without(old, cured)
    return pl.concat([old, new])


def _record_for_whole_study(documents: pl.DataFrame, problems: ProblemLog) -> None:
    """Problems that belong to no one source. They are worked out afresh at each edit."""
    problems.origins.append("study")
    duplicates.record_copies(documents, problems)
    for name, rarer in value_variants.variants(documents):
        for value, usual in rarer.items():
            problems.record("respelt", f'{name} "{value}"', f'counts as "{usual}"')


def _without(table: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    return table.join(rows, rows.columns, "anti", nulls_equal=True, maintain_order="left")


def report(store: Store, problems: ProblemLog) -> None:
    """Warn of each kind of problem that an edit met, and say where they all are."""
    summaries = problems.notes()
    for summary in summaries:
        warn(summary.text, summary.advice)
    if summaries:
        command = Command("wordtide documents", store.name, Option("problems"))
        note("", Message("The full list: ", command))
