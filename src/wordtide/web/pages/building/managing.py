"""Renaming and deleting a study of the start page's. A damaged one can be deleted too."""

from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from wordtide import WordtideError
from wordtide.web.building import study_names
from wordtide.web.studies import Studies
from wordtide.web.visit import Sent, page


def manage(request: Request) -> Response:
    return _page(request)


def rename(request: Request, sent: Sent) -> Response:
    studies: Studies = request.app.state.studies
    typed = sent.get("name", [""])[0]
    try:
        name = studies.rename(request.path_params["study"], typed)
    except WordtideError as error:
        return _page(request, error, typed)
    return RedirectResponse(f"/studies/{quote(name)}/", 303)


def delete(request: Request) -> Response:
    request.app.state.studies.delete(request.path_params["study"])
    return RedirectResponse("/", 303)


def _page(request: Request, error: WordtideError | None = None, typed: str = "") -> Response:
    path = request.app.state.studies.path(request.path_params["study"])
    return page(
        request,
        "manage.html",
        400 if error else 200,
        name=study_names.title(path),
        folder=path.name,
        longest=study_names.LONGEST,
        deleting="deleting" in request.query_params,
        error=error,
        typed=typed,
    )
