"""Concepts: from seeds to words, and from words to scores."""

from typing import Any

import polars as pl
from fastapi import Request, Response

from wordtide.concepts.names import name_and_seeds
from wordtide.questions.concepts.cfidf import Cfidf, HeatMapFigure, TernaryFigure, TrendFigure
from wordtide.questions.concepts.words import ConceptWords
from wordtide.questions.notation import concept_texts
from wordtide.questions.notation.address import Query, parameters_of
from wordtide.web.visit import Visit

_ROWS = 15


def concepts(request: Request) -> Response:
    visit = Visit(request)
    visit.check_filter()
    common = {"groups": visit.groups, "seeds": visit.query.get("concept", [])}
    if not common["seeds"]:
        return visit.show("concepts.html", **common)

    # Taking a concept out of the form takes its settings with it.
    names = [name_and_seeds(text)[0] for text in common["seeds"]]
    for setting in concept_texts.SETTINGS:
        texts = visit.query.get(setting, [])
        visit.query[setting] = [text for text in texts if text.partition("=")[0].strip() in names]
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
        panels=[_panel(words.value, *item) for item in concept_texts.from_texts(lexicon).items()],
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


def _panel(words: pl.DataFrame, name: str, settings: dict[str, Any]) -> dict[str, Any]:
    own = words.filter(concept=name).unique("word", maintain_order=True)  # once for all slices
    return {
        "name": name,
        "words": own,
        "threshold": own["threshold"][0] if len(own) else settings.get("threshold"),
        "struck": settings.get("exclude", []),
    }


def _rows(scores: pl.DataFrame, keys: pl.Series, documents: pl.DataFrame) -> list[dict[str, Any]]:
    """Each document or group with its scores. A document goes by its title."""
    rows = []
    for key in keys:
        own = pl.col(keys.name) == key
        title = documents.filter(own)["title"][0] if keys.name == "id" else None
        rows.append({"key": key, "name": title or key, "scores": scores.filter(own).to_dicts()})
    return rows
