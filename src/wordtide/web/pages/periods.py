"""Choosing the slices, on a histogram of the dates. Nothing changes until the job is begun."""

import polars as pl
from fastapi import Request, Response

from wordtide import pipeline
from wordtide.questions.building_options import Slicing
from wordtide.questions.notation.address import Query, values_in
from wordtide.web.histogram import cuts_of, histogram
from wordtide.web.studies import ServedStudy
from wordtide.web.visit import Visit

_WAYS = ("breaks", "every", "by")
_MOST_SLICES = 200


def periods(request: Request) -> Response:
    visit = Visit(request)
    way = next((way for way in _WAYS if way in visit.query), None)
    if not visit.info["documents"] or visit.served.jobs.running:
        return visit.show("periods.html")
    if not way:  # the present slices, whose conditions would otherwise be lost unseen
        visit.query["where"] = visit.info["where_given"]
    plan = visit.work(
        visit.here(), pipeline.plan, visit.served.study, values_in(Slicing, visit.query)
    )
    unplanned = visit.documents, pl.DataFrame(), False
    documents, slices, timed = plan.value or unplanned
    cuts = cuts_of(slices) if timed else []
    return visit.show(
        "periods.html",
        plan.error,
        plan=plan,
        way=way,
        slices=slices,
        too_many=len(slices) > _MOST_SLICES and _MOST_SLICES,
        cuts=cuts,
        histogram=histogram(documents, cuts),
        undated=documents["year"].null_count(),
        fine="iso_date" in documents.columns,
    )


def apply(served: ServedStudy, query: Query) -> str:
    slices = pipeline.reslice(served.study, values_in(Slicing, query))
    return "changes" if len(slices) > 1 else "./"
