"""The start page: the studies that there are, a new one, and the demo."""

from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from wordtide import Study, WordtideError
from wordtide.web.building import study_names
from wordtide.web.pages.building import progress
from wordtide.web.studies import Studies, trays
from wordtide.web.visit import Sent, page

_DESCRIBED = 12  # studies; the older ones are only named
_DEMO = "State of the Union"


def start(request: Request) -> Response:
    studies: Studies = request.app.state.studies
    listed = [
        {
            "name": name,
            "title": study_names.title(manifest.parent),
            "changed": date.fromtimestamp(manifest.stat().st_mtime),
        }
        | (_described(manifest.parent) if i < _DESCRIBED else {})
        for i, (name, manifest) in enumerate(studies.manifests().items())
    ]
    return page(
        request,
        "start.html",
        studies=listed,
        folder=_place(studies.folder),
        longest=study_names.LONGEST,
    )


def new(request: Request, sent: Sent) -> Response:
    name = request.app.state.studies.create(sent.get("name", [""])[0])
    return RedirectResponse(f"/studies/{quote(name)}/add", 303)


def demo(request: Request) -> Response:
    """It is built once, and after that only opened."""
    studies: Studies = request.app.state.studies
    name = f"{_DEMO}.study"
    served = studies.named(name if name in studies.manifests() else studies.create(_DEMO))
    if not served.jobs.running and not served.study.info().facts["models"]:
        progress.start(served, "demo", {})
    onward = "progress" if served.jobs.last else "changes"
    return RedirectResponse(f"/studies/{quote(served.name)}/{onward}", 303)


def _place(folder: Path | None) -> str:
    """Where the studies are, without the full path."""
    assert folder
    if folder.is_relative_to(Path.home()) and folder != Path.home():
        return f"“{folder.relative_to(Path.home())}”, in your home folder"
    return f"“{folder.name}”"


def _described(path: Path) -> dict[str, Any]:
    try:
        return {
            "info": Study.open(path).info().facts,
            "unfinished": trays(path)["add"].unfinished(),
        }
    except WordtideError as error:
        return {"error": error}
