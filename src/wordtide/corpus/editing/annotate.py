"""Adding and correcting columns, from a table or from the documents' paths."""

import os
from collections.abc import Sequence
from typing import Any

import polars as pl

from wordtide import sources
from wordtide.corpus.columns.annotations import SET, applied
from wordtide.corpus.columns.selection import column, public
from wordtide.corpus.columns.value_variants import folded
from wordtide.corpus.corpus import stored_documents
from wordtide.corpus.editing import add_and_remove
from wordtide.dates import months
from wordtide.runtime.errors import NotFoundError, WordtideError
from wordtide.runtime.feedback import note, warn
from wordtide.runtime.wording import bare, counted, listing
from wordtide.sources.archives.limits import naming
from wordtide.sources.metadata.metadata_table import Index
from wordtide.sources.metadata.path_patterns import Pattern
from wordtide.sources.tables import column_roles
from wordtide.sources.tables.frames import whole_table
from wordtide.store import Store

_DATED = ("year", "date_source", "_when")


def annotate(
    store: Store, table: Any, on: Sequence[str], pattern: str | None, forget: Sequence[str],
    options: sources.ReadOptions,
) -> None:  # fmt: skip
    """Forget, then match the pattern, then the table: all at once or not at all."""
    if table is None and (on or not (pattern or forget)):
        raise WordtideError(
            f"{'--on needs a table' if on else 'There is nothing to annotate with'}.\n"
            "Give a table of new columns, or --pattern to take them from the paths."
        )
    documents = before = stored_documents(store)
    account = sources.Account()
    for name in forget:
        documents = _forgotten(documents, name, account)
    if pattern:
        account.origins.append("pattern")
        facts = Pattern(pattern).facts(documents["_own_id"], account)
        if not sum(facts.count().row(0)):
            paths = listing(documents["_own_id"].head(3))
            raise NotFoundError(f'--pattern "{pattern}" matches no path.\nThe first are {paths}.')
        documents = _laid_over(documents, facts, options, account)
    if table is not None:
        facts = _from_table(applied(documents), table, on, options, account)
        documents = _laid_over(documents, facts, options, account)
    add_and_remove.redescribe(store, documents, account)
    note(_outcome(applied(before), applied(documents)))
    for line in account.notes():
        warn(line.text, line.advice)
    if len(account.table()):
        note("", f"The full list: wordtide documents {store.name} --problems")


def _forgotten(documents: pl.DataFrame, name: str, account: sources.Account) -> pl.DataFrame:
    laid = [c.removeprefix(SET) for c in documents.columns if c.startswith(SET)]
    shown = [c for c in laid if c not in _DATED[1:]]
    if not (found := column_roles.find(shown, [name])):
        others = f"Those that do are {listing(shown)}." if shown else "Nothing was annotated."
        raise NotFoundError(f'The column "{name}" does not come from annotate.\n{others}')
    account.origins.append(SET + found)
    dates = bare(found) in f"{months.DATE_NAMES} {months.MONTH_NAMES}".split()
    return documents.drop((SET + c for c in {found, *_DATED * dates}), strict=False)


def _from_table(
    documents: pl.DataFrame, source: Any, on: Sequence[str], options: sources.ReadOptions,
    account: sources.Account,
) -> pl.DataFrame:  # fmt: skip
    """The table's row for each document, under our names and without the columns that match."""
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "the table"
    wanted = [
        (ours, theirs or ours) for ours, _, theirs in (x.partition("=") for x in on or ["id"])
    ]
    with naming(name):
        hint = sources.ReadOptions(encoding=options.encoding, id_column=wanted[0][1])
        table, places = column_roles.placed(whole_table(source, hint, account))
    keys = {column(documents, ours): _theirs(table, theirs, name) for ours, theirs in wanted}
    rest = table.drop(keys.values())
    if not rest.width or not rest.height:
        raise WordtideError(
            f"{name} has {'no rows' if rest.width else 'only ' + listing(table.columns)}, so it "
            "has nothing to add.\nGive it rows, with a column for each new fact."
        )
    account.origins.append(SET + rest.columns[0])
    rows = _matched(documents, table, keys)
    if not rows.count():
        ours, theirs = (
            listing(_shown(x.unique(maintain_order=True).head(3)))
            for x in (documents.select(list(keys)), table.select(keys.values()))
        )
        raise NotFoundError(
            f"No row of {name} matches a document: it has {theirs}, where the documents have "
            f"{ours}.",
            advice="Name the column that they share with --on, or make one with --pattern.",
            about="reading",
        )
    _report(_shown(documents.select(list(keys))), table, list(keys.values()), rows, places, account)
    return column_roles.standardise(rest, column_roles.exact_roles(rest.columns), set(), account)[
        rows
    ]


def _theirs(table: pl.DataFrame, wanted: str, name: str) -> str:
    others = [*column_roles.FILE_NAMES, *column_roles.USUAL["id"].split()] if wanted == "id" else []
    if found := column_roles.find(table.columns, [wanted, *others]):
        return found
    raise NotFoundError(
        f'{name} has no column "{wanted}". Its columns are {listing(table.columns, most=30)}.\n'
        "Name one that the documents have too with --on COLUMN, or pair two with --on OURS=THEIRS."
    )


def _comparable(keys: pl.DataFrame) -> pl.DataFrame:
    """Cells without what a spreadsheet or a typist adds."""
    cells = (folded(cells.cast(pl.String)).str.replace(r"^(-?\d+)\.0+$", "${1}") for cells in keys)
    return pl.DataFrame({str(i): column for i, column in enumerate(cells)})


def _matched(documents: pl.DataFrame, table: pl.DataFrame, keys: dict[str, str]) -> pl.Series:
    """The number of each document's row: the first that matches. Ids match as paths do."""
    if list(keys) == ["id"]:
        index = Index(table[keys["id"]])
        # A file's row is that of all its documents.
        names = documents.select("id", "_own_id", file=pl.col("id").str.extract("^(.+):[^:]+$"))
        tries = ((index.find(x, None) for x in row if x) for row in names.iter_rows())
        return pl.Series(
            [next((n for n in t if n is not None), None) for t in tries], dtype=pl.UInt32
        )
    ours, theirs = (
        _comparable(documents.select(list(keys))),
        _comparable(table[list(keys.values())]),
    )
    firsts = theirs.with_row_index().unique(theirs.columns, keep="first")
    return ours.join(firsts, on=ours.columns, how="left", maintain_order="left")["index"]


def _shown(keys: pl.DataFrame) -> pl.Series:
    return keys.select(pl.concat_str(pl.all().cast(pl.String), separator=", ")).to_series()


def _report(
    ours: pl.Series, table: pl.DataFrame, keys: list[str], rows: pl.Series, places: pl.Series,
    account: sources.Account,
) -> None:  # fmt: skip
    """Record the documents' values that no row has, and the rows that no document took."""
    lacking = ours.filter(rows.is_null()).alias("value").value_counts()
    for value, n in lacking.sort("count", "value", descending=[True, False]).iter_rows():
        account.record("no row", value or "a blank", f"the value of {counted(n, 'document')}")
    if len(lacking):
        note(f"{len(rows) - rows.null_count():,} of {counted(len(rows), 'document')} match a row.")
    used, values = set(rows), _shown(_comparable(table[keys]))
    taken = dict(zip(values.gather(rows.drop_nulls()), rows.drop_nulls(), strict=True))
    for row, (value, typed) in enumerate(zip(values, _shown(table[keys]), strict=True)):
        first = taken.get(value)
        if row in used or (first is not None and table.row(first) == table.row(row)):
            continue
        reason = "it matches no document" if first is None else "an earlier row names it"
        place = places[row] or f"row {row + 1}"
        account.record("unused row", typed or place, f"{reason}, in {place}")


def _laid_over(
    documents: pl.DataFrame, facts: pl.DataFrame, options: sources.ReadOptions,
    account: sources.Account,
) -> pl.DataFrame:  # fmt: skip
    """The documents with `facts` as their annotations. A blank changes nothing."""
    seen = applied(documents)
    if "year" in facts.columns:
        written = pl.DataFrame({"id": seen["id"]}).hstack(facts).filter(pl.col("year").is_null())
        for id_, date, doubt in written.select("id", "_date", "_undated").iter_rows():
            if date or doubt:
                account.record("vague date" if date else "undated", id_, date or doubt)
    year = facts["year"].fill_null(seen["year"]) if "year" in facts.columns else seen["year"]
    dated = facts.with_columns(year, seen["id"], _origin=pl.lit(account.origins[-1]))
    if (when := add_and_remove.months_of(dated, options.date_order, account)).count():
        facts = facts.with_columns(when)
    for cells in facts.drop("_date", "_undated", strict=False):
        # "Party" corrects "party".
        alike = (c for c in public(seen) if bare(c) == bare(cells.name))
        name = SET + (cells.name if cells.name in seen.columns else next(alike, cells.name))
        kept = cells.fill_null(documents[name]) if name in documents.columns else cells
        documents = documents.with_columns(kept.alias(name))
    return documents


def _outcome(before: pl.DataFrame, after: pl.DataFrame) -> str:
    said = [f'Took out "{name}".' for name in public(before) if name not in after.columns]
    for name in public(after):
        old = before[name] if name in before.columns else after[name].clear(len(after))
        differs = after[name].ne_missing(old)
        changed, given = (differs & old.is_not_null()).sum(), (differs & old.is_null()).sum()
        parts = [f"set for {counted(int(given), 'document')}"] * bool(given)
        parts += [f"changed for {counted(int(changed), 'document')}"] * bool(changed)
        if parts and name != "date_source":
            said.append(f'"{name}" was {" and ".join(parts)}.')
    return " ".join(said) or "Nothing changed."
