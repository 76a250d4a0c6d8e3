"""Concepts: from seeds to words, and from words to scores."""

from typing import Any

import polars as pl
from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from wordtide.concepts.names import name_and_seeds
from wordtide.output.result import Result
from wordtide.questions.concepts.cfidf import Cfidf, HeatMapFigure, TernaryFigure, TrendFigure
from wordtide.questions.concepts.words import ConceptWords
from wordtide.questions.notation import concept_texts
from wordtide.questions.notation.address import Query, parameters_of
from wordtide.web.visit import Visit

_ROWS = 15


def concepts(request: Request) -> Response:
    visit = Visit(request)
    visit.check_filter()
    seeds = visit.query.get("concept", [])
    names = [name_and_seeds(text)[0] for text in seeds]
    common = {"seeds": seeds, "names": names}
    renamed = _renamed(request, names)
    _pass_settings_on(visit.query, {name: name for name in names} | renamed)
    visit.drop("was")
    if renamed:  # the page's scripts change its address, which must have the new names
        return RedirectResponse(visit.here())
    if not names:
        return visit.show("concepts.html", **common)

    asked = visit.read(ConceptWords)
    words = visit.ask(asked)
    if words.error:
        return visit.show("concepts.html", words.error, **common, words=words)

    scoring = asked.related(Cfidf, by=visit.query.get("by", [])[:1], where=visit.comparing.where)
    scores = visit.ask(scoring)
    if scores.error:
        return visit.show("concepts.html", scores.error, **common, words=scores)
    if len(names) == 3:
        figure = visit.soon(scoring.related(TernaryFigure, color=visit.get("color")))
    else:
        visit.drop("color")  # a heat map has no points
        figure = visit.soon(scoring.related(HeatMapFigure))
    trend = visit.soon(scoring.related(TrendFigure, by=None)) if len(visit.slices) > 1 else None
    lexicon = lexicon_in(visit.query)
    sort = visit.get("sort") if visit.get("sort") in names else names[0]
    key = scores.value.columns[0]
    paging = visit.paging(len(scores.value) // len(names), _ROWS)
    leading = scores.value.filter(concept=sort).sort(
        "cfidf", descending=True, nulls_last=True, maintain_order=True
    )
    return visit.show(
        "concepts.html",
        **common,
        words=words,
        lexicon=lexicon,
        panels=[
            _panel(visit, words.value, *item) for item in concept_texts.from_texts(lexicon).items()
        ],
        figure=figure,
        trend=trend,
        scores=scores,
        key=key,
        sort=sort,
        paging=paging,
        rows=_rows(scores.value, leading[key].slice(paging.skipped, _ROWS), visit.documents),
    )


def lexicon_in(query: Query) -> Query:
    """The part of an address that decides the words of its concepts."""
    return {name: query.get(name, []) for name in parameters_of(ConceptWords)}


def _renamed(request: Request, names: list[str]) -> dict[str, str]:
    """From the name that each box of the form had to its new one, where the old one is gone."""
    boxes = zip(*map(request.query_params.getlist, ("was", "concept")), strict=False)
    pairs = [(old, name_and_seeds(text)[0]) for old, text in boxes]
    olds = [old for old, _ in pairs]
    return {old: new for old, new in pairs if old and new and old not in names and new not in olds}


def _pass_settings_on(query: Query, heirs: dict[str, str]) -> None:
    """Give each setting to the heir of its concept. One that has none was taken out of the form."""
    for setting in concept_texts.SETTINGS:
        parts = [text.partition("=") for text in query.pop(setting, [])]
        texts = [f"{heirs[x.strip()]}={value}" for x, _, value in parts if x.strip() in heirs]
        if texts:
            query[setting] = texts
    if "sort" in query:
        query["sort"] = [heirs.get(name, name) for name in query["sort"]]


def _panel(visit: Visit, words: Result, name: str, settings: dict[str, Any]) -> dict[str, Any]:
    """It shows a `size` or a `threshold`, whichever chose its words, and links to the other."""
    own = words.filter(concept=name).unique("word", maintain_order=True)  # once for all slices
    size = words.facts["sizes"].get(name)
    threshold = own["threshold"][0] if len(own) else settings.get("threshold")
    cuts = {
        setting: [x for x in visit.query.get(setting, []) if x.partition("=")[0] != name]
        for setting in ("threshold", "own_size")
    }
    if size and threshold is not None:
        cuts["threshold"].append(f"{name}={threshold}")
    return {
        "name": name,
        "words": own,
        "size": size,
        "threshold": threshold,
        "other_cut": visit.here(**cuts, page=None),
        "struck": list(dict.fromkeys(settings.get("exclude", []))),
    }


def _rows(scores: pl.DataFrame, keys: pl.Series, documents: pl.DataFrame) -> list[dict[str, Any]]:
    """Each document or group with its scores. A document goes by its title."""
    rows = []
    for key in keys:
        own = pl.col(keys.name) == key
        title = documents.filter(own)["title"][0] if keys.name == "id" else None
        rows.append({"key": key, "name": title or key, "scores": scores.filter(own).to_dicts()})
    return rows
