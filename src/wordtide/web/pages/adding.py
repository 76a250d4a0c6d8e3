"""Adding texts, or a table of columns: the files that wait, their preview, and the job."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from starlette.requests import ClientDisconnect

from wordtide import Study, WordtideError, pipeline
from wordtide.runtime.errors import choice
from wordtide.sources import Layout, layout
from wordtide.sources.tables.column_roles import FILE_NAMES, find
from wordtide.web import parameters
from wordtide.web.answers import attempt
from wordtide.web.guard import may_write
from wordtide.web.pages.visit import Sent, Visit
from wordtide.web.parameters import Query
from wordtide.web.studies import Room, room_of
from wordtide.web.templating import READING, condition
from wordtide.web.uploads import Item, Tray

_SHOWN, _MOST_TABLES = 12, 10
_READING = [name for name in READING if name != "metadata"]  # None of these names a file.


@dataclass(frozen=True)
class _Plan:
    """The call of `add` that the files and the form amount to."""

    source: Path | None
    options: dict[str, Any]
    tables: dict[str, Layout]
    metadata: str | None

    @classmethod
    def of(cls, tray: Tray, query: Query) -> "_Plan":
        items, tables = tray.items(), _tables(tray)
        named = query.get("metadata", [_describing(tables, items)])[0]
        metadata = named if named in tables else None
        options = {name: parameters.value(name, query[name]) for name in _READING if name in query}
        if metadata:
            options["metadata"] = tray.folder / metadata
        others = [item.path for name, item in items.items() if name != metadata]
        source = tray.folder if others[1:] else next(iter(others), None)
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
    tray = visit.room.trays["add"]
    items = tray.items() if may_write(request) and not visit.room.jobs.running else {}
    if not items:
        return visit.show("add.html", items=items)

    def preview() -> tuple[_Plan, Any]:
        plan = _Plan.of(tray, visit.query)
        return plan, plan.source and attempt(Study.preview, plan.source, **plan.options)

    changed = max(item.path.stat().st_mtime_ns for item in items.values())
    plan, read = visit.work(f"{items} {changed} {visit.here()}", preview).required()
    sample = None
    if read and not read.error:
        sample = read.value.drop_nulls("first_words")
        sample = sample.gather_every(max(1, -(-len(sample) // _SHOWN)))
    return visit.show("add.html", items=items, plan=plan, preview=read, sample=sample)


def read(room: Room, query: Query) -> str:
    """A study that had findings is trained again, so that it still has them."""
    tray, study = room.trays["add"], room.study
    plan = _Plan.of(tray, query)
    if plan.source:
        study.add(plan.source, **plan.options)
        tray.clear()
    return "./" if pipeline.retrain(study) else "periods"


def columns(request: Request) -> Response:
    visit = Visit(request)
    tray = visit.room.trays["columns"]
    items = tray.items() if may_write(request) and not visit.room.jobs.running else {}
    tables = _tables(tray) if items else {}
    name = visit.get("table") if visit.get("table") in tables else next(iter(tables), None)
    if not name:
        return visit.show("columns.html", items=items)
    known = visit.ask("documents").required().columns
    theirs, ours = _shared(tables[name], known)
    pair = {"theirs": visit.get("theirs", theirs), "ours": visit.get("ours", ours)}
    return visit.show("columns.html", items=items, tables=tables, table=name, known=known, **pair)


def annotate(room: Room, query: Query) -> str:
    tray = room.trays["columns"]
    if tray.items():
        table = choice("The table", query.get("table", [""])[0], list(_tables(tray)))
        ours, theirs = (query.get(side, ["id"])[0] for side in ("ours", "theirs"))
        room.study.annotate(tray.folder / table, on=[condition(ours, theirs)])
        tray.clear()
    pipeline.retrain(room.study)
    return "./"


async def upload(request: Request) -> Response:
    """The body is one file. Its path within what was dropped is `name`."""
    name, size = request.query_params.get("name", ""), request.headers.get("content-length", "")
    try:
        await _tray(request).receive(name, int(size or 0), request.stream())
    except ClientDisconnect:
        raise WordtideError("The upload was broken off.") from None
    return Response(status_code=204)


def discard(request: Request, sent: Sent) -> Response:
    """Take one file or folder back or, with none named, all of them."""
    tray = _tray(request)
    tray.discard(sent["name"][0]) if "name" in sent else tray.clear()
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


def _tray(request: Request) -> Tray:
    room = room_of(request)
    room.jobs.require_idle()
    return room.trays[choice("The tray", request.query_params.get("tray", ""), list(room.trays))]


def _tables(tray: Tray) -> dict[str, Layout]:
    """The first few tables that were dropped, or that lie at the top of a folder that was."""
    folder = tray.folder
    paths = [*sorted(folder.glob("*")), *sorted(folder.glob("*/*"))] if tray.items() else []
    found = ((path.relative_to(folder).as_posix(), layout(path)) for path in paths)
    return dict(islice(((name, table) for name, table in found if table), _MOST_TABLES))
