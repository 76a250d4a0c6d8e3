"""Beginning a job, following it and cancelling it."""

from collections.abc import Callable
from functools import partial
from urllib.parse import parse_qsl, urlencode

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from wordtide import pipeline
from wordtide.questions.notation.address import Query
from wordtide.runtime.errors import choice
from wordtide.web.pages import adding, periods
from wordtide.web.studies import ServedStudy, served_study
from wordtide.web.visit import Sent, page


def _demo(served: ServedStudy, _: Query) -> str:
    for question in pipeline.run(served.study.path, pipeline.demo(), 1):
        question.put_to(served.study)  # so that the first page need not wait for it
    return "changes"


# Each does its work, and returns the page to open. Any of them can be done again after a failure.
_WORK: dict[str, Callable[[ServedStudy, Query], str]] = {
    "add": adding.read,
    "columns": adding.annotate,
    "periods": periods.apply,
    "demo": _demo,
}


def start(served: ServedStudy, kind: str, settings: Query) -> None:
    work = partial(_WORK[choice("The job", kind, list(_WORK))], served, settings)
    served.jobs.start(kind, urlencode(settings, doseq=True), work)


def begin(request: Request, sent: Sent) -> Response:
    start(served_study(request), request.query_params.get("job", ""), sent)
    return RedirectResponse("progress", 303)


def progress(request: Request) -> Response:
    job = served_study(request).jobs.last
    if not job or job.state == "done" or job.kind not in _WORK:
        return RedirectResponse(job.onward or "./" if job else "./", 303)
    response = page(request, "progress.html", job=job, settings=parse_qsl(job.settings))
    response.headers["Cache-Control"] = "no-store"
    return response


def cancel(request: Request) -> Response:
    served_study(request).jobs.cancel()
    return RedirectResponse("progress", 303)
