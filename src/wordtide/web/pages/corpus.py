"""The overview of a study, its documents, and what was left out."""

import tempfile
from pathlib import Path

import polars as pl
from fastapi import Request, Response

from wordtide.publish.report.writing import write_report
from wordtide.questions.check import Check
from wordtide.questions.notation.address import switch
from wordtide.questions.study_contents import Documents, Info, Problems, Slices
from wordtide.runtime.errors import choice
from wordtide.web import filtering
from wordtide.web.api import attachment
from wordtide.web.studies import served_study
from wordtide.web.visit import Visit

_ROWS, _MOST_COLUMNS = 30, 6
_USUAL = ("id", "title", "tokens", "date_source", "source", "folder")


def overview(request: Request) -> Response:
    visit = Visit(request)
    return visit.show(
        "overview.html",
        slices=visit.ask(Slices()),
        problems=visit.ask(Problems()),
        findings=visit.soon(Check()),
        settings=visit.ask(Info()),
    )


def documents(request: Request) -> Response:
    visit = Visit(request)
    visit.check_filter()
    every = visit.documents
    sorting = visit.sorting({name: name == "tokens" for name in every.columns}, "id")
    asked = visit.read(Documents, sort=sorting.asked)
    found = visit.ask(asked)
    table = every.clear() if found.error else found.value
    paging = visit.paging(len(table), _ROWS)

    varied = _telling(every)
    named = "title" if every["title"].count() else "id"
    columns = [*varied[: _MOST_COLUMNS - 1], "tokens"]
    if sorting.column not in ("id", named, *columns):
        columns.append(sorting.column)
    return visit.show(
        "documents.html",
        found=found,
        matching=len(table),
        rows=table.slice(paging.skipped, _ROWS),
        named=named,
        columns=columns,
        sorting=sorting,
        paging=paging,
    )


def condition(request: Request) -> Response:
    """One condition of the control "Only where", as a piece of a page."""
    visit = Visit(request)
    name, among = visit.need("column"), visit.filterable
    if name == filtering.DATES:
        return visit.show("condition.html", dates=filtering.Dates(), years=among[name])
    ticks = filtering.ticks_of(among, name, visit.query.get("where", []), visit.get("search", ""))
    return visit.show("condition.html", ticks=ticks)


def problems(request: Request) -> Response:
    visit = Visit(request)
    found = visit.ask(Problems())
    kinds = found.required().group_by("kind").len().sort("kind").rows()
    table = found.value
    if kind := visit.get("kind"):
        table = table.filter(kind=choice("The kind", kind, [name for name, _ in kinds]))
    paging = visit.paging(len(table), _ROWS)
    rows = table.slice(paging.skipped, _ROWS)
    ids = visit.documents.filter(pl.col("id").is_in(rows["item"].implode()))["id"].to_list()
    return visit.show(
        "problems.html", problems=found, kinds=kinds, rows=rows, ids=ids, paging=paging
    )


def report(request: Request) -> Response:
    """A file to keep or to send. Shown here, the site's policy would forbid its styles."""
    served = served_study(request)
    kept = switch("kept", request.query_params.get("kept", "false"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.html")
        served.answers.in_turn(write_report, served.study, path, kept=kept).required()
        headers = attachment(f"{served.name.removesuffix('.study')}-report.html")
        return Response(path.read_bytes(), media_type="text/html", headers=headers)


def _telling(documents: pl.DataFrame) -> list[str]:
    """The columns that vary, less those that repeat another, as a table's own date column does."""
    first: dict[bytes, str] = {}
    for cells in documents.cast(pl.String):
        if cells.n_unique() > 1:
            first.setdefault(cells.hash().to_numpy().tobytes(), cells.name)
    return [name for name in first.values() if name not in _USUAL]
