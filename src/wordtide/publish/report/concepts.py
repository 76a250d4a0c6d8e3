"""The report's section on concepts, and the facts that its methods give of them."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from wordtide.publish.report.draft import Draft
from wordtide.questions.concepts.cfidf import Cfidf, HeatMapFigure, TernaryFigure, TrendFigure
from wordtide.questions.concepts.words import ConceptWords
from wordtide.questions.declaring import Options
from wordtide.questions.publishing_options import Report
from wordtide.questions.shared_options import FindingHits
from wordtide.runtime.errors import NotFoundError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import warn

_MOST_CONCEPTS = 40


def section(
    draft: Draft, info: Mapping[str, Any], report: Report, hits: FindingHits
) -> dict[str, Any]:
    scoring = hits.related(Cfidf, concepts=report.concepts, where=report.where)
    facts = described(draft, scoring)
    words = facts["words"]
    if words.error:
        if info["pooled"] or hits.vectors:
            words.required()
        return facts
    figures = []
    if len(facts["chosen_by"]) == 3:
        ternary = scoring.related(TernaryFigure, by=report.by, color=report.color)
        figures.append(draft.placed(draft.ask(ternary)))
    elif report.color:
        warn(Message(Option("color"), " has no effect: only three concepts make a ternary plot."))
    if not any(figure.value for figure in figures):
        figures.append(draft.placed(draft.ask(scoring.related(HeatMapFigure, by=report.by))))
    for figure in figures:
        if isinstance(figure.error, NotFoundError):  # no such column or value
            figure.required()
    figures.append(draft.placed(draft.ask(scoring.related(TrendFigure, unit=report.unit_of_hits))))
    notes = [note for answer in (words, *figures) for note in answer.notes]
    return facts | {"words": replace(words, notes=tuple(dict.fromkeys(notes))), "figures": figures}


def described(draft: Draft, question: Options) -> dict[str, Any]:
    """The words of any question's concepts, and how they were chosen and scored."""
    words = draft.ask(question.related(ConceptWords))
    if words.error:
        return {"words": words}
    by_count = pl.col("word").sort_by("count", "word", descending=[True, False])
    each = words.value.group_by("concept", maintain_order=True).agg(
        seeds=pl.col("word").filter(reason="seed").unique(maintain_order=True).head(20),
        size=pl.col("word").n_unique(),
        threshold=pl.col("threshold").first(),
        commonest=by_count.unique(maintain_order=True).head(15),
    )
    scores, hits = draft.ask(question.related(Cfidf, unit=None)), question.related(FindingHits)
    return {
        "words": words,
        "each": draft.first(each, _MOST_CONCEPTS, "concept"),
        "chosen_by": words.value.facts["chosen_by"],
        "by_passage": scores.value is not None and "passage" in scores.value["idf_unit"],
        "options": hits.given() | {"vectors": Path(hits.vectors or "").name},
    }
