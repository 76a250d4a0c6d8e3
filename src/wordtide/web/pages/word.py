"""A term's story: whether it changed, when and how, its passages, and further questions."""

from typing import Any

import polars as pl
from fastapi import Request, Response

from wordtide.change.methods.catalog import QUICK
from wordtide.runtime.errors import choice
from wordtide.web.pages.visit import Exhibit, Visit

_BESIDE, _LISTED, _TESTABLE = 5, 12, 20
_CITED = ("id", "title", "author", "year")


def word(request: Request) -> Response:
    """Questions are put from the quickest, since a browser is shown each answer as it comes."""
    visit = Visit(request)
    found = visit.ask("words", term=visit.need("word"), where=visit.comparing["where"])
    name, counts = (found.required().facts[key] for key in ("term", "counts"))
    method, by = visit.get("method"), visit.get("by", [None])[0]
    choice("The method", method or "context", QUICK)
    start, end = _pair(visit, counts)
    pair = {"start": start, "end": end} | visit.comparing
    order = choice("The order", visit.get("order", "typical"), ("typical", "random", "date"))
    sides = [(start, end), (end, start)] if end else [(start, None)]
    parts: dict[str, Any] = {"uses": {x: _uses(visit, name, x, y, order) for x, y in sides}}

    parts["neighbors"] = near = visit.soon("neighbors", word=name, k=_LISTED)
    if near.value is not None:
        parts["columns"] = _arrivals(near.value, visit.info["in_sequence"])
        if end and {start, end} <= set(near.value["slice"]):
            graph = {"word": name, "slices": [start, end], "k": visit.get("k")}
            parts["graph"] = visit.soon("plot/neighbors", **graph)
    company = {"word": name, "window": visit.get("window"), "side": visit.get("side")}
    company |= pair if end and visit.get("collocates") != "slices" else visit.comparing
    parts["collocates"] = visit.soon("plot/collocates", **company)
    if toward := visit.get("toward"):
        poles = {"toward": toward, "against": visit.get("against")}
        parts["association"] = visit.soon(
            "plot/associate", words=name, by=by, **poles, **visit.comparing
        )
    if end and (groups := visit.get("spread")):
        parts["spread"] = visit.soon("spread", word=name, by=groups, **pair)
        parts["uptake"] = visit.soon("plot/spread", word=name, by=groups, **pair)
    if len(visit.slices) > 1:
        measure = {"method": method, "by": by} | visit.comparing
        parts["timeline"] = visit.soon("plot/timeline", words=name, **measure)
    if end:
        parts["tested"] = visit.soon("drift", words=name, method="context", **pair)
    if visit.get("senses"):
        parts["senses"] = senses = visit.soon("senses", word=name)
        if senses.value is not None and visit.slices:
            parts["shares"] = visit.soon("plot/senses", word=name)
    if parts.keys() & {"senses", "spread"}:
        parts["sources"] = visit.ask("documents").required().select(_CITED)
    onward = pair | {"method": method} if end else visit.comparing
    return visit.show(
        "word.html", word=name, found=found, counts=counts, start=start, end=end, onward=onward,
        order=order, **parts,
    )  # fmt: skip


def _pair(visit: Visit, counts: dict[str, int]) -> tuple[str | None, str | None]:
    """The slices asked for, or else the first and last in which the term is common, or used."""
    start, end = visit.get("start"), visit.get("end")
    for label in filter(None, (start, end)):
        choice("The slice", label, visit.slices)
    used = [label for label, n in counts.items() if n]
    common = [label for label in used if counts[label] >= _TESTABLE]
    others = [x for x in (common if len(common) > 1 else used) if x not in (start, end)]
    start = start or (others.pop(0) if others else None)
    end = end or (others.pop() if others else None)
    return (start, end) if start and start != end else (start or end, None)


def _uses(visit: Visit, name: str, label: str | None, other: str | None, order: str) -> Exhibit:
    wanted = {"word": name, "slice": label, "top": _BESIDE, "width": 140}
    wanted["where"] = visit.comparing["where"]
    if order == "typical" and other and visit.info["pooled"]:
        found = visit.soon("passages", **wanted, against=other, order=order)
        if not found.error:  # with nothing to contrast, there is no typical use
            return found
    return visit.soon("passages", **wanted, order=order.replace("typical", "random"))


def _arrivals(neighbors: pl.DataFrame, in_sequence: bool) -> list[list[dict[str, Any]]]:
    """Each slice's neighbours, with `new` on those that the slice before did not have."""
    parts = neighbors.partition_by("slice")
    return [
        part.with_columns(new=~pl.col("neighbor").is_in(before["neighbor"].implode())).to_dicts()
        for before, part in zip([parts[0]] * in_sequence + parts, parts, strict=False)
    ]
