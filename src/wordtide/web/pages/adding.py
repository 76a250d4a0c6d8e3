"""Adding texts, or a table of columns: the files that wait, their preview, and the job."""

import math
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from starlette.requests import ClientDisconnect

from wordtide import Study, WordtideError, pipeline
from wordtide.questions.answers import attempt
from wordtide.questions.building_options import Reading
from wordtide.questions.notation.address import Query, values_in
from wordtide.runtime.errors import choice
from wordtide.sources import Layout, layout
from wordtide.sources.tables.column_roles import FILE_NAMES, find
from wordtide.web.guard import may_write
from wordtide.web.studies import ServedStudy, served_study
from wordtide.web.templating import condition
from wordtide.web.uploads import Item, Uploads
from wordtide.web.visit import Sent, Visit

_SHOWN, _MOST_TABLES = 12, 10


@dataclass(frozen=True)
class _Plan:
    """The call of `add` that the files and the form amount to."""

    source: Path | None
    options: dict[str, Any]
    tables: dict[str, Layout]
    metadata: str | None

    @classmethod
    def of(cls, uploads: Uploads, query: Query) -> "_Plan":
        items, tables = uploads.items(), _tables(uploads)
        named = query.get("metadata", [_describing(tables, items)])[0]
        metadata = named if named in tables else None
        options = values_in(Reading, query)
        if metadata:
            options["metadata"] = uploads.folder / metadata
        others = [item.path for name, item in items.items() if name != metadata]
        source = uploads.folder if others[1:] else next(iter(others), None)
        return cls(source, options, tables, metadata)

    def role(self, role: str) -> tuple[list[str], str | None]:
        """The columns that could have this role, and the one that has it by its name."""
        tables = [t for name, t in self.tables.items() if role != "text" or name != self.metadata]
        if role != "text" and self.metadata:
            tables.sort(key=lambda table: table is not self.tables[self.metadata or ""])
        names = list(dict.fromkeys(name for table in tables for name in table.columns))
        found = next((table.roles[role] for table in tables if role in table.roles), None)
        if role == "id" and self.metadata:
            found = find(tables[0].columns, FILE_NAMES) or found
        return names, found


def texts(request: Request) -> Response:
    visit = Visit(request)
    uploads = visit.served.uploads["add"]
    items = uploads.items() if may_write(request) and not visit.served.jobs.running else {}
    if not items:
        return visit.show("add.html", items=items)

    def preview() -> tuple[_Plan, Any]:
        plan = _Plan.of(uploads, visit.query)
        return plan, plan.source and attempt(Study.preview, plan.source, **plan.options)

    changed = max(item.path.stat().st_mtime_ns for item in items.values())
    plan, read = visit.work(f"{items} {changed} {visit.here()}", preview).required()
    sample = None
    if read and not read.error:
        sample = read.value.drop_nulls("first_words")
        sample = sample.gather_every(max(1, math.ceil(len(sample) / _SHOWN)))
    return visit.show("add.html", items=items, plan=plan, preview=read, sample=sample)


def read(served: ServedStudy, query: Query) -> str:
    uploads = served.uploads["add"]
    plan = _Plan.of(uploads, query)
    if plan.source:
        with pipeline.revising(served.study) as draft:
            draft.add(plan.source, **plan.options)
        uploads.clear()
    return "./" if served.study.info().facts["models"] else "periods"


def columns(request: Request) -> Response:
    visit = Visit(request)
    uploads = visit.served.uploads["columns"]
    items = uploads.items() if may_write(request) and not visit.served.jobs.running else {}
    tables = _tables(uploads) if items else {}
    name = visit.get("table") if visit.get("table") in tables else next(iter(tables), None)
    if not name:
        return visit.show("columns.html", items=items)
    known = visit.documents.columns
    theirs, ours = _shared(tables[name], known)
    pair = {"theirs": visit.get("theirs", theirs), "ours": visit.get("ours", ours)}
    return visit.show("columns.html", items=items, tables=tables, table=name, known=known, **pair)


def annotate(served: ServedStudy, query: Query) -> str:
    uploads = served.uploads["columns"]
    if uploads.items():
        table = choice("The table", query.get("table", [""])[0], list(_tables(uploads)))
        ours, theirs = (query.get(side, ["id"])[0] for side in ("ours", "theirs"))
        with pipeline.revising(served.study) as draft:
            draft.annotate(uploads.folder / table, on=[condition(ours, theirs)])
        uploads.clear()
    return "./"


async def upload(request: Request) -> Response:
    """The body is one file. Its path within what was dropped is `name`."""
    name, size = request.query_params.get("name", ""), request.headers.get("content-length", "")
    try:
        await _uploads(request).receive(name, int(size or 0), request.stream())
    except ClientDisconnect:
        raise WordtideError("The upload was broken off.") from None
    return Response(status_code=204)


def discard(request: Request, sent: Sent) -> Response:
    """Take one file or folder back or, with none named, all of them."""
    uploads = _uploads(request)
    if "name" in sent:
        uploads.discard(sent["name"][0])
    else:
        uploads.clear()
    return RedirectResponse(request.query_params["tray"], 303)


def _describing(tables: dict[str, Layout], items: dict[str, Item]) -> str | None:
    """The table that seems to be about the other files: it has no texts, or it has file names."""
    about = [
        name
        for name, table in tables.items()
        if "text" not in table.roles or find(table.columns, FILE_NAMES)
    ]
    return about[0] if len(about) == 1 and about != list(items) else None


def _shared(table: Layout, known: list[str]) -> tuple[str, str]:
    """The likeliest columns to match by: the table's, and the documents'."""
    ours = {name.casefold(): name for name in known}
    alike = ((name, ours[name.casefold()]) for name in table.columns if name.casefold() in ours)
    first = table.columns[0]
    return (table.roles["id"], "id") if "id" in table.roles else next(alike, (first, "id"))


def _uploads(request: Request) -> Uploads:
    served = served_study(request)
    served.jobs.require_idle()
    return served.uploads[
        choice("The page", request.query_params.get("tray", ""), list(served.uploads))
    ]


def _tables(uploads: Uploads) -> dict[str, Layout]:
    """The first few tables that were dropped, or that lie at the top of a folder that was."""
    folder = uploads.folder
    paths = [*sorted(folder.glob("*")), *sorted(folder.glob("*/*"))] if uploads.items() else []
    found = ((path.relative_to(folder).as_posix(), layout(path)) for path in paths)
    return dict(islice(((name, table) for name, table in found if table), _MOST_TABLES))
