"""Adding or correcting columns: what a table would change, and the job that does it."""

from typing import Any

from fastapi import Request, Response

from wordtide import pipeline
from wordtide.corpus.editing.annotating.annotate import preview
from wordtide.questions.notation.address import Query
from wordtide.runtime.errors import choice
from wordtide.sources import Layout, ReadOptions
from wordtide.sources.tables.column_roles import exact_roles
from wordtide.store import Store
from wordtide.web.building.uploads import Item
from wordtide.web.pages.building import dropping
from wordtide.web.studies import ServedStudy
from wordtide.web.templating import condition
from wordtide.web.visit import Visit

# The settings that name the table's columns:
_OF_THE_TABLE = ("theirs", "theirs_too", "date_column", "author_column")


def columns(request: Request) -> Response:
    visit, items = Visit(request), dropping.waiting(request, "columns")
    if not items or not visit.info["documents"]:
        return visit.show("columns.html", items=items)
    uploads, version = visit.served.uploads["columns"], dropping.version(items)
    tables = visit.work(version, dropping.tables, uploads).required()
    if not tables:
        return visit.show("columns.html", items=items)
    name = visit.get("table") if visit.get("table") in tables else _latest(tables, items)
    table, known = tables[name], visit.documents.columns
    visit.drop(*(key for key in _OF_THE_TABLE if visit.get(key) not in table.columns))
    if "theirs" not in visit.query or visit.get("ours") not in known:
        theirs, ours = _shared(table, known)
        visit.query |= {"theirs": [theirs], "ours": [ours]}
    store, path = Store(visit.served.study.path), uploads.folder / name
    options = ReadOptions(**_options(visit.query))
    outcome = visit.work(
        f"{version} {visit.here()}", preview, store, path, _on(visit.query), options
    )
    return visit.show(
        "columns.html",
        items=items,
        tables=tables,
        table=name,
        known=known,
        roles=exact_roles(table.columns),
        outcome=outcome,
    )


def annotate(served: ServedStudy, query: Query) -> str:
    uploads = served.uploads["columns"]
    if uploads.items():
        tables = list(dropping.tables(uploads))
        table = choice("The table", query.get("table", tables or [""])[0], tables)
        with pipeline.revising(served.study) as draft:
            draft.annotate(uploads.folder / table, on=_on(query), **_options(query))
        uploads.clear()
    return "./" if served.study.info().facts["models"] else "periods"


def _latest(tables: dict[str, Layout], items: dict[str, Item]) -> str:
    """The table that was dropped last."""
    return max(tables, key=lambda name: items[name.partition("/")[0]].path.stat().st_mtime_ns)


def _on(query: Query) -> list[str]:
    """What a row and a document must share. Half of a second pair names a column that both have."""
    pairs = [condition(query.get("ours", ["id"])[0], query.get("theirs", ["id"])[0])]
    second = query.get("ours_too", [])[:1] + query.get("theirs_too", [])[:1]
    if second:
        pairs.append(condition(second[0], second[-1]))
    return pairs


def _options(query: Query) -> dict[str, Any]:
    names = ("date_column", "author_column", "date_order")
    return {name: query[name][0] for name in names if name in query}


def _shared(table: Layout, known: list[str]) -> tuple[str, str]:
    """The likeliest columns to match by: the table's, and the documents'."""
    ours = {name.casefold(): name for name in known}
    alike = ((name, ours[name.casefold()]) for name in table.columns if name.casefold() in ours)
    first = table.columns[0]
    return (table.roles["id"], "id") if "id" in table.roles else next(alike, (first, "id"))
