"""A report of what the scholar kept: each item as it was seen, and the methods behind them."""

from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from wordtide.output.result import Result
from wordtide.publish.report import concepts
from wordtide.publish.report.draft import MOST_ROWS, Draft
from wordtide.questions.answers import Answer, attempt
from wordtide.questions.change.drift import Drift
from wordtide.questions.kept.items import Item, required_items
from wordtide.questions.question import Figure, Question, Table
from wordtide.questions.shared_options import FindingHits
from wordtide.questions.usage.senses import Senses
from wordtide.runtime.messages import Message
from wordtide.runtime.notes_and_progress import warn
from wordtide.study import models_of

_RESTS_ON_A_RANKING = ("drift", "timeline", "balance", "spread")


@dataclass(frozen=True)
class Shown:
    """An item with its answer: a figure's title and picture, or the rows to print."""

    item: Item
    answer: Answer
    caption: str = ""
    differs: bool = False


def sections(draft: Draft) -> dict[str, Any]:
    """What the report's template needs."""
    corpus = models_of(draft.study).corpus
    shown: list[Shown] = []
    questions: dict[int, Question] = {}  # by their numbers in the report
    for item in required_items(corpus.store):
        question = attempt(item.question_for, corpus)
        one = Shown(item, question) if question.error else _shown(draft, item, question.value)
        if one.answer.error:
            error = one.answer.error
            warn(Message(f"Kept item {item.id} is missing. ", error.cause), error.advice)
        else:
            questions[len(shown) + 1] = question.value
        if one.differs:
            warn(item.warning_of_change)
        shown.append(one)
    return {"kept": shown, **_methods(draft, questions)}


def _shown(draft: Draft, item: Item, question: Question) -> Shown:
    answer = draft.ask(question)
    if answer.error:
        return Shown(item, answer)
    if isinstance(question, Figure):
        return Shown(item, draft.placed(answer), differs=item.differs(answer.value.table))
    assert isinstance(question, Table)
    # The rows are taken first, as in a bundle, since a view may reorder them.
    table: pl.DataFrame = Result.of(item.seen(answer.value), **getattr(answer.value, "facts", {}))
    caption, notes = "", answer.notes
    is_gone = item.rows and table.is_empty()
    if question.name == "check" and len(table):  # whose remedies are for this copy of the study
        table = table.select("finding", "description", "documents", "tokens", "example", "id")
    elif not is_gone and question.name not in ("passages", "quote"):  # which are quoted whole
        view = attempt(question.view, table)
        table, caption, notes = view.required().table, view.value.title, notes + view.notes
    rows = draft.first(table, MOST_ROWS, "row", of=f"“{item.title}”")
    return Shown(item, Answer(rows, notes), caption, item.differs(answer.value))


def _methods(draft: Draft, questions: dict[int, Question]) -> dict[str, Any]:
    """The facts for a paragraph on each method that was used, with the settings that it had."""
    rankings = []
    scorings: dict[str, dict[str, Any]] = {}
    senses: dict[str, dict[str, Any]] = {}
    groupings = []
    used: dict[str, list[Question]] = {}
    for number, question in questions.items():
        used.setdefault(question.name, []).append(question)
        if question.name in _RESTS_ON_A_RANKING:
            drift = _ranking_behind(question)
            answer = draft.ask(drift)
            if not answer.error and len(answer.value):
                rankings.append({"answer": answer, "chosen": bool(drift.words), "number": number})
        if "concepts" in question.given():
            chosen = repr([question.given()["concepts"], question.related(FindingHits)])
            if chosen not in scorings:
                scorings[chosen] = concepts.described(draft, question) | {"numbers": []}
            scorings[chosen]["numbers"].append(number)
        if question.name == "senses":
            shares = draft.ask(question.related(Senses, by=None))
            if not shares.error and shares.value.facts.get("sample"):
                word = question.given()["word"]
                senses[word] = {"word": word, "shares": shares, **shares.value.facts}
            elif not shares.error and "encoder" in shares.value.facts:
                groupings.append(shares.value.facts)
    return {
        "rankings": rankings,
        "scorings": [one for one in scorings.values() if not one["words"].error],
        "senses": list(senses.values()),
        "groupings": groupings,
        "used": used,
    }


def _ranking_behind(question: Question) -> Drift:
    """A kept ranking stays as it is, since `top` says how many words an encoder must read."""
    if isinstance(question, Drift):
        return question
    drift = question.related(Drift, top=None, sort=None)
    if "word" in question.parameters():
        return replace(drift, words=[question.given()["word"]])
    return drift
