"""Keeping what a page shows, and the page that lists it all."""

from urllib.parse import urlsplit

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from wordtide.questions.notation.address import from_query, gathered, whole_number
from wordtide.questions.registry import ROUTES
from wordtide.runtime.errors import choice
from wordtide.web import limits
from wordtide.web.studies import served_study
from wordtide.web.visit import Sent, Visit


def kept(request: Request) -> Response:
    visit = Visit(request)
    return visit.show("kept.html", items=visit.served.study.kept().to_dicts())


def keep(request: Request, sent: Sent) -> Response:
    """The address is that of the answer's route, with the route's name in `of`."""
    answers = served_study(request).answers
    query = gathered(request.query_params.multi_items())
    route = choice("What to keep", query.pop("of", [""])[0], list(ROUTES))
    rows = [whole_number("rows", text) for text in query.pop("rows", [])]
    question = limits.with_default_limit(from_query(ROUTES[route], query, route))
    limits.check(question)
    note, link = sent.get("note", [""])[0], _page_that_sent(request)
    keep_in = answers.completed(question).keep_in
    answers.in_turn(keep_in, answers.study, note, rows=rows or None, link=link).required()
    return RedirectResponse("kept", 303)


def edit(request: Request, sent: Sent) -> Response:
    """One item's form: its note is saved whichever of its buttons was pressed."""
    id_ = whole_number("id", sent.get("id", [""])[0])
    note = {id_: sent.get("note", [""])[0]}
    served_study(request).study.kept(note=note, order=sent.get("order"), remove=sent.get("remove"))
    return RedirectResponse(f"kept#item-{id_}", 303)


def _page_that_sent(request: Request) -> str | None:
    """Its address within the study, which holds whatever the port or the study's name."""
    sender = urlsplit(request.headers.get("referer", ""))
    return f"{sender.path.rpartition('/')[2]}?{sender.query}" if sender.path else None
