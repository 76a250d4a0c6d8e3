"""Choosing the slices, on a histogram of the dates. Nothing changes until the job is begun."""

from typing import Any

import polars as pl
from fastapi import Request, Response

from wordtide import pipeline
from wordtide.web.histogram import cuts_of, histogram
from wordtide.web.pages.visit import Visit
from wordtide.web.parameters import Query
from wordtide.web.studies import Room

_WAYS = ("breaks", "every", "by")
_MOST_SLICES = 200


def periods(request: Request) -> Response:
    visit = Visit(request)
    way = next((way for way in _WAYS if way in visit.query), None)
    if not visit.info["documents"] or visit.room.jobs.running:
        return visit.show("periods.html")
    if not way:  # the present slices, whose conditions would otherwise be lost unseen
        visit.query["where"] = visit.info["where_given"]
    plan = visit.work(visit.here(), pipeline.plan, visit.room.study, _slicing(visit.query))
    unplanned = visit.ask("documents").required(), pl.DataFrame(), False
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


def apply(room: Room, query: Query) -> str:
    slices = pipeline.reslice(room.study, _slicing(query))
    return "changes" if len(slices) > 1 else "./"


def _slicing(query: Query) -> dict[str, Any]:
    return {way: query[way][0] for way in _WAYS if way in query} | {"where": query.get("where")}
