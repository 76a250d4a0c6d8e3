"""The explorer's routes, and what a mistake looks like."""

import mimetypes
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from wordtide import Study, StudyError, WordtideError
from wordtide.charts import vega
from wordtide.web import api
from wordtide.web.building.uploads import TooLargeError
from wordtide.web.guard import guard
from wordtide.web.pages import (
    changes,
    check,
    concepts,
    corpus,
    document,
    frequency,
    kept,
    labelling,
    passages,
    which_term,
    word,
)
from wordtide.web.pages.building import (
    adding,
    cleaning,
    columns,
    dropping,
    managing,
    periods,
    progress,
    removing,
    start,
)
from wordtide.web.studies import Studies
from wordtide.web.visit import page, status_of

Routes = dict[str, Callable[..., Any]]
_PAGES: Routes = {
    "/": corpus.overview,
    "/changes": changes.changes,
    "/complete": changes.complete,
    "/word": word.word,
    "/frequency": frequency.frequency,
    "/keywords": frequency.keywords,
    "/passages": passages.passages,
    "/point": passages.point,
    "/condition": corpus.condition,
    "/label": labelling.labelling,
    "/senses": which_term.to_measure,
    "/context": labelling.context,
    "/documents": corpus.documents,
    "/check": check.check,
    "/problems": corpus.problems,
    "/document": document.document,
    "/report.html": corpus.report,
    "/concepts": concepts.concepts,
    "/kept": kept.kept,
    "/bundle.zip": api.bundle,
    "/add": adding.texts,
    "/columns": columns.columns,
    "/remove": removing.confirm,
    "/clean": cleaning.clean,
    "/periods": periods.periods,
    "/progress": progress.progress,
    "/api/{name:path}": api.respond,
}
_CHANGES: Routes = {
    "/upload": dropping.upload,
    "/discard": dropping.discard,
    "/begin": progress.begin,
    "/cancel": progress.cancel,
    "/keep": kept.keep,
    "/edit-kept": kept.edit,
    "/draw": labelling.draw,
    "/save": labelling.save,
}
# Windows takes these from its registry, where they are often wrong.
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def assemble(home: Study | Path, encoder: str | None, token: str) -> FastAPI:
    """One study is served at the root. Those of a folder are served below a start page."""
    studies = Studies(home, encoder)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        studies.close()

    app = FastAPI(openapi_url=None, lifespan=lifespan)  # its own pages load outside scripts
    app.state.studies, app.state.token = studies, token

    def route(routes: Routes, *methods: str, prefix: str = "") -> None:
        for path, respond in routes.items():
            app.add_api_route(prefix + path, respond, methods=[*methods])

    prefix = "/studies/{study}" if studies.folder else ""
    route(_PAGES, "GET", "HEAD", prefix=prefix)
    route(_CHANGES, "POST", prefix=prefix)
    route({"/static/vega.js": _vega}, "GET", "HEAD")
    for ending, media_type in _TYPES.items():
        mimetypes.add_type(media_type, ending)
    app.mount(
        "/static",
        StaticFiles(packages=[("wordtide.web", "static"), ("wordtide.publish", "static")]),
    )
    if studies.folder:
        route({"/": start.start}, "GET", "HEAD")
        route({"/new": start.new, "/demo": start.demo}, "POST")
        route({"/manage": managing.manage}, "GET", "HEAD", prefix=prefix)
        route({"/rename": managing.rename, "/delete": managing.delete}, "POST", prefix=prefix)
    app.middleware("http")(guard)
    for kind in (WordtideError, HTTPException):
        app.add_exception_handler(kind, _mistake)
    app.add_exception_handler(TimeoutError, _not_yet)
    return app


def _mistake(request: Request, error: Exception) -> Response:
    status = {StudyError: 409, TooLargeError: 413}.get(type(error)) or status_of(error)
    said, headers = error, None
    if isinstance(error, HTTPException):
        status, headers = error.status_code, error.headers
        wrong = "There is no such page." if status == 404 else f"This takes no {request.method}."
        said = WordtideError(wrong)
    if "/api/" in request.url.path or request.url.path.endswith("/upload"):
        return JSONResponse({"error": str(said)}, status, headers)
    response = page(request, "error.html", status, error=said)
    response.headers.update(headers or {})
    return response


def _not_yet(request: Request, _: Exception) -> Response:
    response = page(request, "waiting.html", 202)
    response.headers["Cache-Control"] = "no-store"
    return response


def _vega() -> Response:
    kept = {"Cache-Control": "max-age=86400"}
    return Response(_vega_script(), media_type=_TYPES[".js"], headers=kept)


@cache
def _vega_script() -> str:
    return vega.javascript()
