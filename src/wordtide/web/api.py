"""/api/NAME: the study's methods as JSON, and as files to download."""

import json

from fastapi import Request, Response

from wordtide import charts
from wordtide.output.table_files import as_file
from wordtide.runtime.errors import choice
from wordtide.web import parameters
from wordtide.web.answer_cache import Figure
from wordtide.web.answers import Answer, attempt
from wordtide.web.questions import Question
from wordtide.web.studies import room_of

_TYPES = {
    "json": "application/json",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "toml": "application/toml",
    "frozen.toml": "application/toml",
    "zip": "application/zip",
    "txt": "text/plain",
    "svg": "image/svg+xml",
    "png": "image/png",
    "pdf": "application/pdf",
}
_FORMATS = {
    "plot": ("json", "csv", "xlsx", "svg", "png", "pdf"),
    "concepts": ("json", "csv", "xlsx", "toml", "frozen.toml"),
    "bundle": ("zip",),
    "text": ("json", "txt"),
}


def respond(request: Request, name: str) -> Response:
    """The ending of `name` is the format. With none it is JSON, shown and not downloaded."""
    desk = room_of(request).desk
    route, _, ending = name.partition(".")
    query = parameters.gathered(request.query_params.multi_items())
    bom = ending == "csv" and parameters.value("bom", query.pop("bom", ["false"]))
    question = Question(route, query)
    allowed = _FORMATS.get(route.partition("/")[0], ("json", "csv", "xlsx"))
    format = choice("The ending", ending or "json", allowed)
    if "toml" in format:
        answer = desk.toml(question, freeze="frozen" in format)
    else:
        answer = desk.bundle(question) if format == "zip" else desk.ask(question)
    content = _content(answer, format, bom)
    notes = [{"text": str(x), "warning": x.warning} for x in (*answer.notes, *content.notes)]
    headers = {"Wordtide-Notes": json.dumps(notes)}
    if ending:
        headers["Content-Disposition"] = f'attachment; filename="{name.rpartition("/")[2]}"'
    return Response(content.required(), media_type=_TYPES[format], headers=headers)


def bundle(request: Request) -> Response:
    """The same for a form, whose mistakes are shown as pages."""
    return respond(request, "bundle.zip")


def _content(answer: Answer, format: str, bom: bool) -> Answer:
    value = answer.required()
    if isinstance(value, bytes):
        return Answer(value)
    if isinstance(value, str):
        return Answer(json.dumps(value) if format == "json" else value)
    if not isinstance(value, Figure):
        return attempt(as_file, value, format, bom)
    if format in ("csv", "xlsx"):
        return attempt(as_file, value.table, format, bom)
    if format == "json":
        return Answer(json.dumps(value.spec))
    return attempt(charts.render, value.chart, format)
