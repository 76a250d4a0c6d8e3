"""The start page: the studies that there are, a new one, and the demo."""

from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from wordtide import Study, WordtideError
from wordtide.web.pages import progress
from wordtide.web.pages.visit import Sent, page
from wordtide.web.studies import Library

_DESCRIBED = 12  # studies; the older ones are only named
_DEMO = "State of the Union"


def start(request: Request) -> Response:
    library: Library = request.app.state.library
    studies = [
        {"name": name, "changed": date.fromtimestamp(manifest.stat().st_mtime)}
        | (_described(manifest.parent) if i < _DESCRIBED else {})
        for i, (name, manifest) in enumerate(library.studies().items())
    ]
    return page(request, "start.html", studies=studies, folder=library.folder)


def new(request: Request, sent: Sent) -> Response:
    name = request.app.state.library.create(sent.get("name", [""])[0])
    return RedirectResponse(f"/studies/{quote(name)}/add", 303)


def demo(request: Request) -> Response:
    """It is built once, and after that only opened."""
    library: Library = request.app.state.library
    name = f"{_DEMO}.study"
    room = library.room(name if name in library.studies() else library.create(_DEMO))
    if not room.jobs.running and not room.study.info().facts["models"]:
        progress.start(room, "demo", {})
    onward = "progress" if room.jobs.last else "changes"
    return RedirectResponse(f"/studies/{quote(room.name)}/{onward}", 303)


def _described(path: Path) -> dict[str, Any]:
    try:
        return {"info": Study.open(path).info().facts}
    except WordtideError as error:
        return {"error": error}
