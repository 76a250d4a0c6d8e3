"""Choosing the slices, on a histogram of the dates. Nothing changes until the job is begun."""

from typing import Any

import polars as pl
from fastapi import Request, Response

from wordtide import pipeline
from wordtide.corpus.slices import later_documents
from wordtide.questions.building_options import Slicing
from wordtide.questions.notation.address import Query, values_in
from wordtide.web.building.histogram import cuts_of, histogram
from wordtide.web.studies import ServedStudy
from wordtide.web.visit import Visit

_WAYS = ("breaks", "every", "by", "suggest")
_MOST_SLICES = 200


def periods(request: Request) -> Response:
    visit = Visit(request)
    if not visit.info["documents"] or visit.served.jobs.running:
        return visit.show("periods.html")
    way = next((way for way in _WAYS if way in visit.query), None)
    if not way:  # The study's conditions would otherwise be lost unseen.
        visit.query["where"] = visit.info["where_given"]
    asked = _asked(visit.query, bool(visit.slices))
    plan = visit.work(visit.here(), pipeline.plan, visit.served.study, asked)
    documents, slices, cuts, outside, holding_all = visit.documents, pl.DataFrame(), [], None, ""
    if corpus := plan.value:
        documents, slices = corpus.documents, corpus.slices
        cuts = [] if corpus.slicing.by else cuts_of(slices)
        outside = corpus.slicing.outside(documents)
        holding_all = later_documents.breaks(corpus) if len(outside) else ""
    return visit.show(
        "periods.html",
        plan.error,
        plan=plan,
        way=way,
        present=asked is None,
        slices=slices,
        too_many=len(slices) > _MOST_SLICES and _MOST_SLICES,
        cuts=cuts,
        histogram=histogram(documents, cuts, outside),
        holding_all=holding_all,
        undated=documents["year"].null_count(),
        fine="iso_date" in documents.columns,
    )


def apply(served: ServedStudy, query: Query) -> str:
    asked = _asked(query, not served.study.slices().is_empty())
    slices = pipeline.reslice(served.study, asked, query.get("count_by", [None])[0])
    return "changes" if len(slices) > 1 else "./"


def _asked(query: Query, has_slices: bool) -> dict[str, Any] | None:
    """The options of `slice`, or None: the present slices stay unless others are asked for."""
    if has_slices and not any(way in query for way in _WAYS):
        return None
    return values_in(Slicing, query)
