"""How often words are used: terms through time, and keywords. Neither needs a model or slices."""

from collections.abc import Mapping
from typing import Any

import polars as pl
from fastapi import Request, Response

from wordtide.corpus.columns.selection import natural
from wordtide.questions.usage.frequency import Frequency, FrequencyFigure
from wordtide.questions.usage.keywords import Keywords, KeywordsFigure
from wordtide.web.visit import ShownAnswer, Visit

_ROWS, _KEYWORDS = 50, 25  # to a page; and of each side
_MOST_POINTS = 40  # on a word's own page
_ROUND_YEARS = (1, 2, 5, 10, 20, 25, 50, 100, 200, 500, 1000)
_MOST_OFFERED = 1000  # values of a column


def frequency(request: Request) -> Response:
    visit = Visit(request)
    visit.check_filter()
    shown: dict[str, Any] = {"lengths": _lengths(visit), "onward": visit.chosen("where")}
    if "words" not in visit.query:
        return visit.show("frequency.html", **shown)
    asked = visit.read(Frequency)
    found = visit.ask(asked)
    if found.error:
        return visit.show("frequency.html", found.error, found=found, **shown)
    paging = visit.paging(len(found.value), _ROWS)
    dates = found.value.facts["periods"].dates
    return visit.show(
        "frequency.html",
        **shown,
        found=found,
        figure=visit.soon(asked.related(FrequencyFigure)),
        rows=found.value.slice(paging.skipped, _ROWS),
        paging=paging,
        passages_of=lambda row: found.link(row, dates=dates.get(row["slice"])),
    )


def _lengths(visit: Visit) -> dict[str, str]:
    """The periods that the documents' dates allow, and what the control calls them."""
    lengths = {"slice": "slice"} if visit.slices else {}
    if "iso_date" in visit.documents.columns:
        lengths |= {unit: unit for unit in ("week", "month", "quarter")}
    if visit.info["first_year"] is not None:
        lengths |= {"1": "year"} | {str(n): f"{n} years" for n in (2, 5, 10, 20, 25, 50, 100)}
    return {text: text for text in visit.query.get("every", [])} | lengths


def frequency_of(visit: Visit, name: str) -> ShownAnswer:
    """For a word's own page, in round periods that are few enough to read."""
    years = (visit.info["last_year"] or 0) - (visit.info["first_year"] or 0)
    every = None  # for a corpus of a year or two, its slices or its months
    if years > 2:
        every = next((n for n in _ROUND_YEARS if years / n <= _MOST_POINTS), _ROUND_YEARS[-1])
    return visit.soon(visit.comparing.related(FrequencyFigure, words=[name], every=every))


def keywords(request: Request) -> Response:
    visit = Visit(request)
    visit.check_filter()
    if visit.get("sides_of", visit.get("by", "slice")) != visit.get("by", "slice"):
        visit.drop("start", "end")  # the form has just been set to compare something else
    visit.drop("sides_of")
    asked = visit.read(Keywords, top=None)
    found = visit.ask(asked)
    shown: dict[str, Any] = {"found": found, "sides": _sides(visit)}
    shown["onward"] = visit.chosen("where")
    if found.error:
        is_mistake = bool(visit.query)
        return visit.show("keywords.html", found.error if is_mistake else None, **shown)
    facts: Mapping[str, Any] = found.value.facts
    most = max(facts["keywords"])
    paging = visit.paging(most, _KEYWORDS)
    table = found.value.filter("is_keyword") if most else found.value
    size = _KEYWORDS if most else 10
    lists = [table.filter(commoner_in=x).slice(paging.skipped, size) for x in facts["labels"]]
    shown["listed"] = paging.skipped + size  # of each side, down to the end of this page
    figure = visit.soon(asked.related(KeywordsFigure)) if most else None
    return visit.show("keywords.html", **shown, lists=lists, paging=paging, figure=figure)


def _sides(visit: Visit) -> list[str]:
    """What can be chosen as a side. With none, dates are typed."""
    offered = visit.slices
    if visit.get("by") in visit.documents.columns:
        values = visit.filterable[visit.get("by")].cast(pl.String).to_frame("value")
        values = values.filter(pl.col("value") != "").unique().sort(natural("value"), "value")
        offered = values["value"].to_list()
    if not offered or len(offered) > _MOST_OFFERED:
        return []
    return list(
        dict.fromkeys([*offered, *visit.query.get("start", []), *visit.query.get("end", [])])
    )
