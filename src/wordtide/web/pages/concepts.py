"""Concepts: from seeds to words, and from words to scores."""

from typing import Any

import polars as pl
from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from wordtide import NotFoundError
from wordtide.concepts.names import name_and_seeds
from wordtide.web import parameters
from wordtide.web.pages.visit import Visit
from wordtide.web.templating import address, condition

_ROWS = 15


def concepts(request: Request) -> Response:
    visit = Visit(request)
    documents = visit.ask("documents").required()
    common = {"groups": visit.groups, "seeds": visit.get("concept", [])}
    if not common["seeds"]:
        return visit.show("concepts.html", **common)

    # Taking a concept out of the form takes its settings with it.
    names = [name_and_seeds(text)[0] for text in common["seeds"]]
    for key in ("threshold", "exclude", "include"):
        given = visit.get(key, [])
        visit.query[key] = [text for text in given if text.partition("=")[0].strip() in names]
    lexicon = {key: visit.query.get(key, []) for key in parameters.LEXICON}
    words = visit.ask("concepts", **lexicon)
    if words.error:
        return visit.show("concepts.html", words.error, **common, words=words)

    by, color = visit.get("by", [None])[0], visit.get("color")
    scores = visit.ask("cfidf", **lexicon, by=by)
    if scores.error:
        return visit.show("concepts.html", scores.error, **common, words=scores)
    if len(names) == 3:
        figure = visit.soon("plot/ternary", **lexicon, by=by, color=color)
    else:
        visit.query.pop("color", None)  # a heat map has no points
        figure = visit.soon("plot/concepts", **lexicon, by=by)
    trend = visit.soon("plot/trend", **lexicon) if len(visit.slices) > 1 else None
    sort = visit.get("sort") if visit.get("sort") in names else names[0]
    key = scores.value.columns[0]
    paging = visit.paging(len(scores.value) // len(names), _ROWS)
    leading = scores.value.filter(concept=sort).sort("cfidf", descending=True, maintain_order=True)
    return visit.show(
        "concepts.html",
        **common,
        words=words,
        lexicon=lexicon,
        panels=[_panel(words.value, *item) for item in parameters.concepts(lexicon).items()],
        said=list(dict.fromkeys((*words.notes, *scores.notes))),
        figure=figure,
        trend=trend,
        scores=scores,
        key=key,
        sort=sort,
        paging=paging,
        rows=_rows(scores.value, leading[key].slice(paging.skipped, _ROWS), documents),
    )


def scored(request: Request) -> Response:
    """The passages behind a mark. One that stands for all the concepts opens its strongest."""
    visit = Visit(request)
    lexicon = {key: visit.get(key) for key in parameters.LEXICON}
    by, label, word = visit.get("by", [None])[0], visit.need("label"), visit.get("word")
    scores = visit.ask("cfidf", **lexicon, by=by).required()
    key = scores.columns[0]
    own = scores.filter(pl.col(key).cast(pl.String) == label)
    if own.is_empty():
        raise NotFoundError(f'Nothing that was scored is called "{label}".')
    word = word or own.sort(pl.col("hits") > 0, "cfidf")["concept"][-1]
    return RedirectResponse(address("/passages", word=word, where=condition(key, label), **lexicon))


def _panel(words: pl.DataFrame, name: str, settings: dict[str, Any]) -> dict[str, Any]:
    own = words.filter(concept=name)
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
