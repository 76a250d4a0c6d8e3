"""/api/NAME: the study's methods as JSON, and as files to download."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from fastapi import Request, Response

from wordtide import NotFoundError, charts
from wordtide.output.table_files import as_file
from wordtide.questions.answers import Answer, attempt
from wordtide.questions.concepts.words import ConceptWords
from wordtide.questions.notation.address import Query, from_query, gathered, switch
from wordtide.questions.notation.file_name import file_stem
from wordtide.questions.publishing_options import Article
from wordtide.questions.question import Figure, Question, Table
from wordtide.questions.registry import ROUTES
from wordtide.runtime.errors import choice, closest
from wordtide.runtime.wording import listing
from wordtide.web import limits
from wordtide.web.answer_cache import AnswerCache, Drawing
from wordtide.web.studies import served_study

_TYPES = {
    "json": "application/json",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "toml": "application/toml",
    "frozen.toml": "application/toml",
    "zip": "application/zip",
    "txt": "text/plain",
    "svg": "image/svg+xml",
    "png": "image/png",
    "pdf": "application/pdf",
}


def respond(request: Request, name: str) -> Response:
    """The ending of `name` is the format. With none it is JSON, shown and not downloaded."""
    served = served_study(request)
    answers = served.answers
    route, _, ending = name.partition(".")
    format, query = ending or "json", gathered(request.query_params.multi_items())
    bom = format == "csv" and switch("bom", query.pop("bom", ["false"])[0])
    if route == "bundle":
        choice("The ending", format, ["zip"])
        answer = _bundle(answers, from_query(Article, query, route))
        stem = f"{served.name.removesuffix('.study')}-bundle"
    else:
        question = _question(route, query)
        answer, stem = _answer(answers, question, format), file_stem(question)
    content = _content(answer, format, bom)
    notes = [{"text": str(x), "warning": x.warning} for x in (*answer.notes, *content.notes)]
    headers = {"Wordtide-Notes": json.dumps(notes)}
    if ending:
        headers |= attachment(f"{stem}.{ending}")
    return Response(content.required(), media_type=_TYPES[format], headers=headers)


def bundle(request: Request) -> Response:
    """The bundle as a form asks for it, so that its mistakes are shown as pages."""
    return respond(request, "bundle.zip")


def attachment(name: str) -> dict[str, str]:
    """The header that makes a response a download, under a name in any script."""
    encoded = quote(name, safe="")
    field = f'filename="{name}"' if encoded == name else f"filename*=utf-8''{encoded}"
    return {"Content-Disposition": f"attachment; {field}"}


def _question(route: str, query: Query) -> Question:
    if route not in ROUTES:
        known = [*ROUTES, "bundle"]
        raise NotFoundError(
            f'There is no route "{route}".{closest(route, known)}',
            advice=f"The routes are {listing(known, most=len(known))}.",
        )
    return limits.with_default_limit(from_query(ROUTES[route], query, route))


def _answer(answers: AnswerCache, question: Question, format: str) -> Answer:
    choice("The ending", format, _formats(question))
    if format.endswith("toml"):
        limits.check(question)
        freeze = format == "frozen.toml"
        return answers.in_turn(answers.study.concepts_toml, **question.given(), freeze=freeze)
    return answers.ask(question)


def _formats(question: Question) -> list[str]:
    if isinstance(question, Figure):
        return ["json", "csv", "xlsx", "svg", "png", "pdf"]
    if isinstance(question, ConceptWords):
        return ["json", "csv", "xlsx", "toml", "frozen.toml"]
    return ["json", "csv", "xlsx"] if isinstance(question, Table) else ["json", "txt"]


def _bundle(answers: AnswerCache, article: Article) -> Answer:
    """The bytes of the zip file."""
    limits.check(article)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bundle.zip")
        answer = answers.in_turn(answers.study.bundle, path, **article.given())
        return answer if answer.error else replace(answer, value=path.read_bytes())


def _content(answer: Answer, format: str, bom: bool) -> Answer:
    value = answer.required()
    if isinstance(value, bytes):
        return Answer(value)
    if isinstance(value, str):
        return Answer(json.dumps(value) if format == "json" else value)
    if not isinstance(value, Drawing):
        return attempt(as_file, value, format, bom)
    if format in ("csv", "xlsx"):
        return attempt(as_file, value.table, format, bom)
    if format == "json":
        return Answer(json.dumps(value.spec))
    return attempt(charts.render, value.chart, format)
