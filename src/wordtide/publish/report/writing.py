"""The questions that a report asks, section by section."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import polars as pl

from wordtide.argument_types import Concepts, PathLike, Where
from wordtide.change.methods.catalog import METHODS
from wordtide.charts import vega
from wordtide.corpus.columns.selection import conditions, parsed
from wordtide.output.result import Result
from wordtide.publish.report import senses
from wordtide.publish.report.concepts import section as section_on_concepts
from wordtide.publish.report.draft import MOST_ROWS, Draft
from wordtide.publish.report.kept import sections as sections_on_kept
from wordtide.publish.report.passages import typical_passages
from wordtide.publish.sparklines import sparklines
from wordtide.publish.templating import STYLE, Templates
from wordtide.questions.answers import Answer
from wordtide.questions.change.balance import BalanceFigure
from wordtide.questions.change.drift import Drift
from wordtide.questions.change.jaccard import DistributionFigure, KSensitivityFigure
from wordtide.questions.change.timeline import Timeline, TimelineFigure
from wordtide.questions.check import Check
from wordtide.questions.publishing_options import Report, refuse_beside_kept
from wordtide.questions.shared_options import FindingHits
from wordtide.questions.usage.keywords import Keywords, KeywordsFigure
from wordtide.questions.usage.neighbors import NeighborsFigure
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.output_files import writing_to
from wordtide.runtime.threads import Workers, workers
from wordtide.store import retry_if_changed
from wordtide.study import Study, models_of

MOST_ENTRIES = 50
_TIMELINE_WORDS = 5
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
    kept: bool = False,
    **options: Any,
) -> None:
    """Write the report. It says what the study lacks; a mistake in the arguments raises.

    The `options` are those of `Study.concepts`. With `kept`, it is of just what was kept.
    """
    report, hits = Report.from_values(locals()), FindingHits(**options)
    vega.start()
    info, draft = study.info().facts, Draft(study)
    if kept:
        refuse_beside_kept(report)
        refuse_beside_kept(hits)
        return _write("report/kept.html", draft, path, sections_on_kept(draft))
    drift = report.related(Drift, top=None if words else top, words=words or None)
    ranking = draft.ask(drift)
    # What the user asked of the ranking must work. A filter may be meant for the concepts alone.
    if top < 0 or drift.given().keys() - {"top", "where"} or (where and not concepts):
        ranking.required()
    method = method or info["method"]
    sections: dict[str, Any] = {}
    if concepts:  # first, so that the figures that were asked for have the first claim on room
        sections["concepts"] = section_on_concepts(draft, info, report, hits)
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
    sections |= {"method": method, "chosen": bool(words), "ranking": ranking}
    sections["only"] = [parsed(condition) for condition in conditions(where)]
    return _write("report/report.html", draft, path, sections)


def _write(template: str, draft: Draft, path: PathLike, sections: Mapping[str, Any]) -> None:
    study = draft.study
    page = _templates().render(
        template,
        name=study.path.resolve().name,
        style=STYLE.read_text("utf-8"),
        info=study.info().facts,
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
    """The pool draws while this thread makes tables. Figures are placed in order of importance."""
    table = draft.first(table, MOST_ROWS, "ranked word")
    rows = table.head(MOST_ENTRIES).to_dicts()
    if len(table) > MOST_ENTRIES:
        draft.omitted.append(f"Entries for all but the first {MOST_ENTRIES} words.")
    words = [row["word"] for row in rows]
    over_time = drift.related(
        Timeline, words=words, method=None if METHODS[method].slow else method
    )

    pair = str(drift.start), str(drift.end)
    # First, since they are quick to compute and slow to draw: Vega has work from the start.
    neighbors = [draft.begin(pool, NeighborsFigure(word=word, slices=pair)) for word in words]
    distribution = draft.begin(pool, drift.related(DistributionFigure))
    balance = draft.begin(pool, drift.related(BalanceFigure))
    keywords = draft.begin(
        pool, drift.related(KeywordsFigure, top=None, min_count=Keywords.min_count)
    )
    # Last, so that it finds the search of the distribution in the cache.
    sensitivity = draft.begin(pool, drift.related(KSensitivityFigure))
    passages = retry_if_changed(
        lambda: typical_passages(models_of(draft.study), words, pair, drift.where)
    )
    timeline = None
    if len(draft.study.slices()) <= MOST_ENTRIES:
        timeline = draft.ask(over_time).value
    else:
        draft.omitted.append("Each word's own timeline: there are too many slices.")
    # Any sooner, and it would make the index and the language's distances a second time.
    lines = draft.begin(pool, over_time.related(TimelineFigure, words=words[:_TIMELINE_WORDS]))

    return {
        "table": table,
        "pair": pair,
        "figures": [draft.placed(figure()) for figure in (lines, distribution, sensitivity)],
        "balance": draft.placed(balance()),
        "entries": [
            {"row": row, "figure": draft.placed(figure()), "passages": passages[row["word"]]}
            for row, figure in zip(rows, neighbors, strict=True)
        ],
        "sparks": sparklines(timeline),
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
