"""Setting text aside or repairing it. The page shows what will go, and a job does it."""

from dataclasses import replace

from fastapi import Request, Response

from wordtide import pipeline
from wordtide.questions.cleaning import Cleaning
from wordtide.questions.notation.address import Query, values_in
from wordtide.web.studies import ServedStudy
from wordtide.web.visit import Visit

_ROWS = 30


def clean(request: Request) -> Response:
    visit = Visit(request)
    if not visit.info["documents"] or visit.served.jobs.running:
        return visit.show("clean.html")
    asked = replace(visit.read(Cleaning), preview=True)
    study = visit.served.study
    found = visit.work(repr(asked), lambda: study.clean(**asked.given()))
    paging = visit.paging(0 if found.error else len(found.value), _ROWS)
    return visit.show(
        "clean.html",
        found.error,
        asked=asked,
        found=found,
        rows=None if found.error else found.value.slice(paging.skipped, _ROWS),
        paging=paging,
        parameters=Cleaning.parameters(),
    )


def apply(served: ServedStudy, query: Query) -> str:
    with pipeline.revising(served.study) as draft:
        draft.clean(**values_in(Cleaning, query))
    return "./"
