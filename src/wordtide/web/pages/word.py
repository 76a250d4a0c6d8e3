"""A term's story: whether it changed, when and how, its passages, and further questions."""

from dataclasses import replace
from typing import Any

import polars as pl
from fastapi import Request, Response

from wordtide.change.methods.catalog import QUICK
from wordtide.change.timeline_verdicts import ends_of
from wordtide.questions.change.drift import Drift
from wordtide.questions.change.timeline import TimelineFigure
from wordtide.questions.shared_options import Beside
from wordtide.questions.study_contents import Vocabulary
from wordtide.questions.usage.associate import Associate, AssociateFigure
from wordtide.questions.usage.collocates import CollocatesFigure
from wordtide.questions.usage.neighbors import Neighbors, NeighborsFigure
from wordtide.questions.usage.passages import Passages
from wordtide.questions.usage.spread import Spread, SpreadFigure
from wordtide.runtime.errors import choice
from wordtide.web.pages.frequency import frequency_of
from wordtide.web.pages.word_senses import senses_of
from wordtide.web.visit import ShownAnswer, Visit

_BESIDE, _LISTED = 5, 12
_CITED = ("id", "title", "author", "year")


def word(request: Request) -> Response:
    """Questions are put from the quickest, since a browser is shown each answer as it comes."""
    visit = Visit(request)
    visit.check_filter()
    comparing = visit.comparing
    found = visit.ask(Vocabulary(term=visit.need("word"), where=comparing.where))
    name, counts = found.required().facts["term"], found.value.facts["counts"]
    method = visit.get("method")
    choice("The method", method or "context", QUICK)
    start, end = _pair(visit, counts)
    pair = {"start": start, "end": end} if end else {}
    order = choice("The order", visit.get("order", "typical"), ("typical", "random", "date"))
    sides = [(start, end), (end, start)] if end else [(start, None)]
    parts = senses_of(visit, name)
    parts["uses"] = {here: _uses(visit, name, here, there, order) for here, there in sides}
    parts["frequency"] = frequency_of(visit, name)
    parts |= _neighbors(visit, name, start, end)

    rise_and_fall = {} if visit.get("collocates") == "slices" else pair
    beside = visit.read(Beside).given()
    collocates = comparing.related(CollocatesFigure, word=name, **beside, **rise_and_fall)
    parts["collocates"] = visit.soon(collocates)
    if "toward" in visit.query:
        association = visit.read(AssociateFigure, words=[name], width=None)
        parts["association"] = visit.soon(association)
        parts["associations"] = visit.soon(association.related(Associate))
    if end and "spread" in visit.query:
        spread = comparing.related(Spread, word=name, by=visit.get("spread"), **pair)
        parts["spread"] = visit.soon(spread)
        parts["uptake"] = visit.soon(spread.related(SpreadFigure))
    if len(visit.slices) > 1:
        timeline = visit.read(TimelineFigure, words=[name], width=None)
        if (method or visit.info["method"]) != "jaccard":  # k is then for the neighbours alone
            timeline = replace(timeline, k=TimelineFigure.k)
        parts["timeline"] = visit.soon(timeline)
        parts["pooled"] = _pooled_verdict(parts["timeline"], visit.slices)
    if end:
        test = comparing.related(Drift, words=[name], method="context", **pair)
        parts["tested"] = visit.soon(test)
    if parts.keys() & {"senses", "spread"}:
        parts["sources"] = visit.documents.select(_CITED)
    return visit.show(
        "word.html",
        word=name,
        found=found,
        counts=counts,
        start=start,
        end=end,
        onward=visit.chosen("start", "end", "method") | comparing.given(),
        mixes=visit.mixes(start, end),
        order=order,
        **parts,
    )


def _pooled_verdict(timeline: ShownAnswer, slices: list[str]) -> dict[str, Any] | None:
    """The timeline's verdict, if its slices were so thin that it is between two windows."""
    if timeline.value is None or timeline.value.table.facts["by"]:
        return None
    row: dict[str, Any] = timeline.value.table.row(0, named=True)
    return row if row.get("slice_from") not in (None, *slices) else None


def _neighbors(visit: Visit, name: str, start: str | None, end: str | None) -> dict[str, Any]:
    near = visit.soon(Neighbors(word=name, k=_LISTED))
    parts: dict[str, Any] = {"neighbors": near}
    if near.value is not None:
        parts["columns"] = _arrivals(near.value, visit.info["in_sequence"])
        if end and {start, end} <= set(near.value["slice"]):
            graph = visit.read(NeighborsFigure, word=name, slices=[start, end], width=None)
            parts["graph"] = visit.soon(graph)
    return parts


def _pair(visit: Visit, counts: dict[str, int]) -> tuple[str | None, str | None]:
    """The slices asked for, or else the first and last in which the term is common, or used."""
    start, end = visit.get("start"), visit.get("end")
    for label in filter(None, (start, end)):
        choice("The slice", label, visit.slices)
    return ends_of(counts, start, end)


def _uses(visit: Visit, name: str, label: str | None, other: str | None, order: str) -> ShownAnswer:
    uses = Passages(word=name, slice=label, where=visit.comparing.where, top=_BESIDE, width=140)
    if order == "typical" and other and visit.info["pooled"]:
        found = visit.soon(replace(uses, against=other, order=order))
        if not found.error:  # with nothing to contrast, there is no typical use
            return found
    return visit.soon(replace(uses, order="random" if order == "typical" else order))


def _arrivals(neighbors: pl.DataFrame, in_sequence: bool) -> list[list[dict[str, Any]]]:
    """Each slice's neighbours, with `new` on those that the slice before did not have."""
    parts = neighbors.partition_by("slice")
    # Where the slices are no sequence in time, each is its own "before", and nothing is new.
    befores = [parts[0], *parts[:-1]] if in_sequence else parts
    return [
        part.with_columns(new=~pl.col("neighbor").is_in(before["neighbor"].implode())).to_dicts()
        for before, part in zip(befores, parts, strict=True)
    ]
