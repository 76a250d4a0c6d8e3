"""Beginning a job, following it and cancelling it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from urllib.parse import parse_qsl, urlencode

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from wordtide import pipeline
from wordtide.questions.notation.address import Query
from wordtide.runtime.errors import choice
from wordtide.web.pages import check
from wordtide.web.pages.building import adding, cleaning, columns, periods, removing
from wordtide.web.studies import ServedStudy, served_study
from wordtide.web.visit import Sent, page


def _demo(served: ServedStudy, _: Query) -> str:
    for question in pipeline.run(served.study.path, pipeline.demo(), 1):
        question.put_to(served.study)  # so that the first page need not wait for it
    return "changes"


@dataclass(frozen=True)
class _Kind:
    """A kind of job. Its work returns the page to open, and can be done again after a failure."""

    title: str
    work: Callable[[ServedStudy, Query], str]


# By the name of the page that begins it.
_JOBS = {
    "add": _Kind("Reading the texts", adding.read),
    "columns": _Kind("Adding the columns", columns.annotate),
    "remove": _Kind("Removing the documents", removing.remove),
    "clean": _Kind("Cleaning the texts", cleaning.apply),
    "periods": _Kind("Learning the words", periods.apply),
    "variants": _Kind("Merging the variants", check.merge_variants),
    "demo": _Kind("Building the demo", _demo),
}


def start(served: ServedStudy, kind: str, settings: Query) -> None:
    work = partial(_JOBS[choice("The job", kind, list(_JOBS))].work, served, settings)
    served.jobs.start(kind, urlencode(settings, doseq=True), work)


def begin(request: Request, sent: Sent) -> Response:
    start(served_study(request), request.query_params.get("job", ""), sent)
    return RedirectResponse("progress", 303)


def progress(request: Request) -> Response:
    job = served_study(request).jobs.last
    if not job or job.state == "done" or job.kind not in _JOBS:
        return RedirectResponse(job.outcome_page if job else "./", 303)
    title, settings = _JOBS[job.kind].title, parse_qsl(job.settings)
    response = page(request, "progress.html", job=job, title=title, settings=settings)
    response.headers["Cache-Control"] = "no-store"
    return response


def cancel(request: Request) -> Response:
    served_study(request).jobs.cancel()
    return RedirectResponse("progress", 303)
