"""The report: a study's findings as one HTML file with no scripts, to read, print or send."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from wordtide import NotFoundError, Study, WordtideError
from wordtide.change.methods.catalog import METHODS
from wordtide.output.result import Result
from wordtide.runtime.errors import writing_to
from wordtide.runtime.messages import Message, flag
from wordtide.runtime.threads import Workers, workers
from wordtide.runtime.wording import counted
from wordtide.web.answers import Answer, attempt
from wordtide.web.templating import STATIC, render, sparklines

# With every list and every piece of the user's text cut short, the rest is well under 3 MB.
FIGURE_BYTES = 5_000_000
MOST_ROWS, MOST_ENTRIES, MOST_CONCEPTS = 200, 50, 40
_PASSAGES, _TIMELINE_WORDS = 2, 5
_FIGURE_WIDTH = "170mm"  # fits between the margins of A4 and of Letter
_RIVALS = ("jaccard", "context")  # the paper's method, and ours
_SVG_ID = re.compile(r'(?<= id=")[^"<>]+(?=")|(?<=="url\(#)[^"<>]+(?=\)")')


def write_report(
    study: Study,
    path: str | os.PathLike[str],
    *,
    start: str | None = None,
    end: str | None = None,
    method: str | None = None,
    balance: str | None = None,
    top: int = 20,
    words: str | Sequence[str] | None = None,
    concepts: Any = None,
    by: str | None = None,
    color: str | None = None,
    **options: Any,
) -> None:
    """Write the report. It says what the study lacks; a mistake in the arguments raises."""
    info = study.info().facts
    draft = _Draft(study)
    ranking = draft.ask(
        study.drift, start, end, method=method, balance=balance, top=None if words else top,
        words=words or None,
    )  # fmt: skip
    if start is not None or end is not None or method is not None or balance or words or top < 0:
        ranking.required()
    method = method or info["method"]
    parts: dict[str, Any] = {}
    if concepts:  # first, so that the figures that were asked for have the first claim on room
        parts["concepts"] = _concepts(draft, info, concepts, by, color, options)
    elif by or color or options:
        name = "by" if by else "color" if color else next(iter(options))
        raise WordtideError(
            f"{flag(name)} applies to concepts.\nName one with -c money=money,cash."
        )
    if not ranking.error and len(ranking.value):
        with workers() as pool:
            parts["changes"] = _changes(draft, pool, ranking.value, method, balance)
        if info["preset"] == "paper" and method in _RIVALS and not words:
            parts["rivals"] = _rivals(draft, ranking, balance)
    page = render(
        "report/report.html",
        name=study.path.resolve().name,
        style=(STATIC / "edition.css").read_text("utf-8"),
        info=info,
        method=method,
        chosen=bool(words),
        ranking=ranking,
        slices=draft.first(study.slices(), MOST_ROWS, "slice"),
        problems=study.problems().group_by("kind").len().sort("kind").rows(),
        omitted=draft.omitted,
        **parts,
    )
    with writing_to(path) as file:
        file.write_bytes(page.encode(errors="replace"))


@dataclass
class _Draft:
    """The room that is left, and what did not fit."""

    study: Study
    spent: int = 0
    omitted: list[str] = field(default_factory=list)

    def ask(self, call: Callable[..., Any], *arguments: Any, **options: Any) -> Answer:
        """The report is sent to others, so its messages do not say where the study is kept."""
        answer, folder = attempt(call, *arguments, **options), f"{self.study.path.parent}{os.sep}"
        notes = tuple(
            replace(note, text=Message(str(note.text).replace(folder, ""))) for note in answer.notes
        )
        error = answer.error and type(answer.error)(str(answer.error).replace(folder, ""))
        return Answer(answer.value, notes, error)

    def first(self, table: pl.DataFrame, most: int, noun: str) -> pl.DataFrame:
        if len(table) > most:
            self.omitted.append(f"All but the first {most} of {counted(len(table), noun)}.")
        return table.head(most)

    def figure(self, draw: Callable[..., Any], *arguments: Any, **options: Any) -> Answer:
        return self.placed(self.drawn(draw, *arguments, **options))

    def drawn(self, draw: Callable[..., Any], *arguments: Any, **options: Any) -> Answer:
        """A title and its SVG."""
        from wordtide import charts

        answer = self.ask(draw, *arguments, width=_FIGURE_WIDTH, **options)
        if answer.error:
            return answer
        return replace(answer, value=(answer.value.description, charts.render(answer.value, "svg")))

    def placed(self, answer: Answer) -> Answer:
        """What was `drawn`, if it fits. No one figure may take more than a third of the room."""
        if answer.error:
            return answer
        title, svg = answer.value
        # Vega numbers gradients and clips as it goes; in one page they must be distinct and stable.
        ids: dict[str, int] = {}
        text = _SVG_ID.sub(
            lambda found: f"f{self.spent}-{ids.setdefault(found[0], len(ids))}", svg.decode()
        )
        if (size := len(text.encode())) > min(FIGURE_BYTES - self.spent, FIGURE_BYTES // 3):
            self.omitted.append(f"The figure “{title}”.")
            return Answer(error=WordtideError("There is no room for this figure in the report."))
        self.spent += size
        return replace(answer, value={"title": title, "svg": text})


def _start(
    pool: Workers, task: Callable[..., Answer], *arguments: Any, **options: Any
) -> Callable[[], Answer]:
    """Begin a task under this thread's watch. What is returned waits for its answer."""
    return pool.executor.submit(copy_context().run, task, *arguments, **options).result


def _changes(
    draft: _Draft, pool: Workers, table: pl.DataFrame, method: str, balance: str | None
) -> dict[str, Any]:
    study, plot = draft.study, draft.study.plot
    table = draft.first(table, MOST_ROWS, "ranked word")
    pair = table["slice_from"][0], table["slice_to"][0]
    words = table["word"].head(MOST_ENTRIES).to_list()
    if len(table) > MOST_ENTRIES:
        draft.omitted.append(f"Entries for all but the first {MOST_ENTRIES} words.")
    over_time = None if METHODS[method].slow else method
    drawn, asked = (partial(_start, pool, task) for task in (draft.drawn, draft.ask))
    figures = [
        drawn(plot.timeline, *words[:_TIMELINE_WORDS], method=over_time, balance=balance),
        drawn(plot.distribution, *pair),
        drawn(plot.k_sensitivity, *pair),
    ]
    likeness, turnover = drawn(plot.balance, *pair, balance=balance), asked(study.turnover, *pair)
    timeline = None
    if len(study.slices()) <= MOST_ENTRIES:
        timeline = asked(study.timeline, *words, method=over_time, balance=balance)
    else:
        draft.omitted.append("Each word's own timeline: there are too many slices.")
    entries = [
        (
            row,
            drawn(plot.neighbors, row["word"], *pair),
            [
                asked(study.passages, row["word"], slice=here, against=there, top=_PASSAGES)
                for here, there in (pair, pair[::-1])
            ],
        )
        for row in table.head(MOST_ENTRIES).iter_rows(named=True)
    ]
    return {
        "table": table,
        "pair": pair,
        "figures": [draft.placed(figure()) for figure in figures],
        "likeness": draft.placed(likeness()),
        "entries": [
            {"row": row, "figure": draft.placed(figure()), "passages": [side() for side in sides]}
            for row, figure, sides in entries
        ],
        "sparks": sparklines(timeline().value if timeline else None, "score_from_first"),
        "turnover": turnover(),
    }


def _rivals(draft: _Draft, ranking: Answer, balance: str | None) -> Answer:
    """The paper's first words and ours, each with what the other method makes of them."""
    first, tops = ranking.value.row(0, named=True), {}
    pair, most = (first["slice_from"], first["slice_to"]), min(len(ranking.value), MOST_ENTRIES)
    ask = partial(draft.ask, draft.study.drift, *pair, balance=balance)
    for method, other in (_RIVALS, _RIVALS[::-1]):
        top = ask(method=method, top=most)
        if top.error or top.value.is_empty():
            return Answer(error=top.error or WordtideError("No word is left to rank."))
        if (second := ask(method=other, words=top.value["word"].to_list())).error:
            return second
        both = top.value.join(second.value, on="word", how="left", maintain_order="left")
        tops[method] = Result.of(both, **top.value.facts)
    return Answer(tops)


def _concepts(
    draft: _Draft,
    info: Mapping[str, Any],
    concepts: Any,
    by: str | None,
    color: str | None,
    options: dict[str, Any],
) -> dict[str, Any]:
    study, plot = draft.study, draft.study.plot
    words = draft.ask(study.concepts, concepts, **options)
    if words.error:
        if info["pooled"] or options.get("vectors"):
            words.required()
        return {"words": words}
    each = words.value.group_by("concept", maintain_order=True).agg(
        seeds=pl.col("word").filter(reason="seed").unique(maintain_order=True).head(20),
        size=pl.col("word").n_unique(),
        threshold=pl.col("threshold").first(),
        commonest=pl.col("word")
        .sort_by("count", "word", descending=[True, False])
        .unique(maintain_order=True)
        .head(15),
    )
    main = Answer()
    if len(each) == 3:
        main = draft.figure(plot.ternary, concepts, by=by, color=color, **options)
    if main.value is None and not isinstance(main.error, NotFoundError):
        figures = [main, draft.figure(plot.concepts, concepts, by=by, **options)]
    else:
        figures = [main]
    if isinstance(figures[-1].error, NotFoundError):  # no such column
        figures[-1].required()
    figures.append(draft.figure(plot.trend, concepts, **options))
    scores = draft.ask(study.cfidf, concepts, **options)
    notes = [note for answer in (words, *figures) for note in answer.notes]
    return {
        "words": replace(words, notes=tuple(dict.fromkeys(notes))),
        "each": draft.first(each, MOST_CONCEPTS, "concept"),
        "figures": [figure for figure in figures if figure.value or figure.error],
        "chosen_by": words.value.facts["chosen_by"],
        "by_passage": scores.value is not None and "passage" in scores.value["idf_unit"],
        "options": options | {"vectors": Path(options.get("vectors") or "").name},
    }
