"""The questions that a report asks, section by section."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from wordtide.argument_types import Concepts, PathLike, Where
from wordtide.change.methods.catalog import METHODS
from wordtide.corpus.columns.selection import conditions, parsed
from wordtide.output.result import Result
from wordtide.publish.report import senses
from wordtide.publish.report.draft import Draft
from wordtide.publish.sparklines import sparklines
from wordtide.publish.templating import STYLE, Templates
from wordtide.questions.answers import Answer
from wordtide.questions.change.balance import BalanceFigure
from wordtide.questions.change.drift import Drift
from wordtide.questions.change.jaccard import DistributionFigure, KSensitivityFigure
from wordtide.questions.change.timeline import Timeline, TimelineFigure
from wordtide.questions.check import Check
from wordtide.questions.concepts.cfidf import Cfidf, HeatMapFigure, TernaryFigure, TrendFigure
from wordtide.questions.concepts.words import ConceptWords
from wordtide.questions.publishing_options import Report
from wordtide.questions.shared_options import FindingHits
from wordtide.questions.usage.keywords import Keywords, KeywordsFigure
from wordtide.questions.usage.neighbors import NeighborsFigure
from wordtide.questions.usage.passages import Passages
from wordtide.runtime.errors import NotFoundError, WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import warn
from wordtide.runtime.output_files import writing_to
from wordtide.runtime.threads import Workers, workers
from wordtide.study import Study

MOST_ROWS, MOST_ENTRIES, MOST_CONCEPTS = 200, 50, 40
_PASSAGES, _TIMELINE_WORDS = 2, 5
_RIVALS = ("jaccard", "context")  # the paper's method, and ours


def write_report(
    study: Study,
    path: PathLike,
    *,
    start: str | None = None,
    end: str | None = None,
    where: Where = None,
    unit: str | None = None,
    method: str | None = None,
    balance: str | None = None,
    top: int = 20,
    words: str | Sequence[str] | None = None,
    concepts: Concepts | None = None,
    by: str | None = None,
    color: str | None = None,
    **options: Any,
) -> None:
    """Write the report. It says what the study lacks; a mistake in the arguments raises.

    The `options` are those of `Study.concepts`.
    """
    report, hits = Report.from_values(locals()), FindingHits(**options)
    info, draft = study.info().facts, Draft(study)
    drift = report.related(Drift, top=None if words else top, words=words or None)
    ranking = draft.ask(drift)
    # What the user asked of the ranking must work. A filter may be meant for the concepts alone.
    if top < 0 or drift.given().keys() - {"top", "where"} or (where and not concepts):
        ranking.required()
    method = method or info["method"]
    sections: dict[str, Any] = {}
    if concepts:  # first, so that the figures that were asked for have the first claim on room
        sections["concepts"] = _concepts(draft, info, report, hits)
    else:
        _refuse_options_of_concepts(report, hits)
    scored = sections.get("concepts", {}).get("chosen_by", [])
    sections["senses"] = senses.labelled(draft, report, [] if hits.contextual else scored)
    if not ranking.error and len(ranking.value):
        start, end = ranking.value.select("slice_from", "slice_to").row(0)
        drift = replace(drift, start=start, end=end)
        with workers() as pool:
            sections["changes"] = _changes(draft, pool, drift, ranking.value, method)
        if info["preset"] == "paper" and method in _RIVALS and not (words or where):
            sections["rivals"] = _rivals(draft, drift, min(len(ranking.value), MOST_ENTRIES))
    page = _templates().render(
        "report/report.html",
        name=study.path.resolve().name,
        style=STYLE.read_text("utf-8"),
        info=info,
        only=[parsed(condition) for condition in conditions(where)],
        method=method,
        chosen=bool(words),
        ranking=ranking,
        slices=draft.first(study.slices(), MOST_ROWS, "slice"),
        findings=draft.ask(Check()),
        problems=study.problems().group_by("kind").len().sort("kind").rows(),
        omitted=draft.omitted,
        **sections,
    )
    with writing_to(path) as file:
        file.write_bytes(page.encode(errors="replace"))


@cache
def _templates() -> Templates:
    return Templates(["wordtide.publish"], controls={})


def _refuse_options_of_concepts(report: Report, hits: FindingHits) -> None:
    given = [name for name in ("by", "color") if name in report.given()] + list(hits.given())
    if given:
        raise WordtideError(
            Message(Option(given[0]), " applies to concepts."),
            advice=Message("Name one with ", Option("concept", "money=money,cash"), "."),
        )


def _changes(
    draft: Draft, pool: Workers, drift: Drift, table: pl.DataFrame, method: str
) -> dict[str, Any]:
    """All its questions are begun at once, and their figures placed in order of importance."""
    table = draft.first(table, MOST_ROWS, "ranked word")
    rows = table.head(MOST_ENTRIES).to_dicts()
    if len(table) > MOST_ENTRIES:
        draft.omitted.append(f"Entries for all but the first {MOST_ENTRIES} words.")
    words = [row["word"] for row in rows]
    over_time = drift.related(
        Timeline, words=words, method=None if METHODS[method].slow else method
    )

    figures = [
        draft.begin(pool, over_time.related(TimelineFigure, words=words[:_TIMELINE_WORDS])),
        draft.begin(pool, drift.related(DistributionFigure)),
        draft.begin(pool, drift.related(KSensitivityFigure)),
    ]
    balance = draft.begin(pool, drift.related(BalanceFigure))
    keywords = draft.begin(
        pool, drift.related(KeywordsFigure, top=None, min_count=Keywords.min_count)
    )
    timeline = None
    if len(draft.study.slices()) <= MOST_ENTRIES:
        timeline = draft.begin(pool, over_time)
    else:
        draft.omitted.append("Each word's own timeline: there are too many slices.")
    pair = drift.start, drift.end
    entries = []
    for row in rows:
        neighbors = draft.begin(pool, NeighborsFigure(word=row["word"], slices=pair))
        uses = Passages(word=row["word"], where=drift.where, top=_PASSAGES)
        sides = [
            draft.begin(pool, replace(uses, slice=here, against=there))
            for here, there in (pair, pair[::-1])
        ]
        entries.append((row, neighbors, sides))

    return {
        "table": table,
        "pair": pair,
        "figures": [draft.placed(figure()) for figure in figures],
        "balance": draft.placed(balance()),
        "entries": [
            {"row": row, "figure": draft.placed(figure()), "passages": [side() for side in sides]}
            for row, figure, sides in entries
        ],
        "sparks": sparklines(timeline().value if timeline else None),
        "keywords": draft.placed(keywords()),
    }


def _rivals(draft: Draft, drift: Drift, most: int) -> Answer:
    """The paper's first words and ours, each with what the other method makes of them."""
    tops = {}
    for method, other in (_RIVALS, _RIVALS[::-1]):
        top = draft.ask(replace(drift, method=method, top=most))
        if top.error or top.value.is_empty():
            return Answer(error=top.error or WordtideError("No word is left to rank."))
        words = top.value["word"].to_list()
        second = draft.ask(replace(drift, method=other, top=None, words=words))
        if second.error:
            return second
        both = top.value.join(second.value, on="word", how="left", maintain_order="left")
        tops[method] = Result.of(both, **top.value.facts)
    return Answer(tops)


def _concepts(
    draft: Draft, info: Mapping[str, Any], report: Report, hits: FindingHits
) -> dict[str, Any]:
    words = draft.ask(hits.related(ConceptWords, concepts=report.concepts))
    if words.error:
        if info["pooled"] or hits.vectors:
            words.required()
        return {"words": words}
    by_count = pl.col("word").sort_by("count", "word", descending=[True, False])
    each = words.value.group_by("concept", maintain_order=True).agg(
        seeds=pl.col("word").filter(reason="seed").unique(maintain_order=True).head(20),
        size=pl.col("word").n_unique(),
        threshold=pl.col("threshold").first(),
        commonest=by_count.unique(maintain_order=True).head(15),
    )
    scoring = hits.related(Cfidf, concepts=report.concepts, where=report.where)
    figures = []
    if len(each) == 3:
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
    scores = draft.ask(scoring)
    notes = [note for answer in (words, *figures) for note in answer.notes]
    return {
        "words": replace(words, notes=tuple(dict.fromkeys(notes))),
        "each": draft.first(each, MOST_CONCEPTS, "concept"),
        "figures": figures,
        "chosen_by": words.value.facts["chosen_by"],
        "by_passage": scores.value is not None and "passage" in scores.value["idf_unit"],
        "options": hits.given() | {"vectors": Path(hits.vectors or "").name},
    }
