"""What every page starts from: its address, and a way to ask the study."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Annotated, Any
from urllib.parse import parse_qsl, quote

import polars as pl
from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from wordtide import NotFoundError, WordtideError
from wordtide.options import Comparing, declared
from wordtide.runtime.errors import choice
from wordtide.web import parameters
from wordtide.web.answers import Answer, attempt
from wordtide.web.guard import LOCKED, may_write
from wordtide.web.questions import Question
from wordtide.web.studies import room_of
from wordtide.web.templating import address, condition, render

_NEVER_GROUPS = {"id", "tokens", "date_source", "source", "iso_date"}
_MANY, _SUGGESTED = 300, 1000
_MOST_SENT = 100_000  # bytes
_ORDERS = ("ascending", "descending")
PATIENCE = 0.3  # seconds that a browser is kept waiting, before it gets what there is so far


@dataclass(frozen=True, eq=False)
class Exhibit(Answer):
    """An answer on a page, with the ways to take it away."""

    question: Question | None = None
    command: str = ""
    pending: bool = False  # it is still being worked out, and the page will ask again


@dataclass(frozen=True)
class Paging:
    page: int
    pages: int
    skipped: int


@dataclass(frozen=True)
class Sorting:
    column: str
    order: str
    following: dict[str, str]  # the order that a click on each heading gives
    asked: str | None  # as the study takes it


def status_of(mistake: Exception) -> int:
    return 404 if isinstance(mistake, NotFoundError) else 400


def page(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    """A template in the site's frame, which has a study's sections if the address names one."""
    room, study = None, request.path_params.get("study")
    with suppress(WordtideError):
        room = room_of(request)
    frame = {
        "room": room,
        "name": room and room.name.removesuffix(".study"),
        "root": f"/studies/{quote(study)}/" if room and study else "/",
        "locked": "" if may_write(request) else LOCKED,
    }
    return HTMLResponse(render(template, status=status, **frame | values), status)


async def _form(request: Request) -> parameters.Query:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _MOST_SENT:
            raise WordtideError("The form holds too much.\nShorten what you typed.")
    return parameters.gathered(parse_qsl(body.decode(errors="replace")))


Sent = Annotated[parameters.Query, Depends(_form)]  # the fields of a form that was posted


class Visit:
    def __init__(self, request: Request) -> None:
        self._request, self.room = request, room_of(request)
        self._desk = self.room.desk
        self._path = request.url.path.rpartition("/")[2]
        headers = request.headers
        browsing = headers.get("sec-fetch-mode") == "navigate" or "wordtide-parts" in headers
        self._deadline = time.monotonic() + PATIENCE if browsing else None
        self.query = parameters.gathered(request.query_params.multi_items())
        self.info = self.ask("info").required().facts
        self.comparing = {name: self.get(name) for name in declared(Comparing)}
        self.slices: list[str] = self.ask("slices").required()["slice"].to_list()

    @cached_property
    def groups(self) -> list[str]:
        """The columns by which the documents can be grouped. A thousand titles are no groups."""
        documents = self.ask("documents").required()
        most = max(_MANY, 0.8 * len(documents))
        return [
            c.name for c in documents if c.name not in _NEVER_GROUPS and 1 < c.n_unique() <= most
        ]

    @property
    def conditions(self) -> list[str]:
        """COLUMN=VALUE for the commonest values, so that a part of one is enough to type."""
        documents = self.ask("documents").required()
        names = [name for name in self.groups if name != "slice"]
        found = []
        for name in names[:_MANY]:
            counts = documents.group_by(value=pl.nth(documents.columns.index(name))).len()
            counts = counts.drop_nulls().sort("len", "value", descending=[True, False])
            values = counts["value"].head(_SUGGESTED // len(names) + 1)
            found += [condition(name, value) for value in values if len(str(value)) < 100]
        return found

    def get(self, name: str, default: Any = None) -> Any:
        return parameters.value(name, self.query[name]) if name in self.query else default

    def need(self, name: str) -> Any:
        if name not in self.query:
            raise WordtideError(f"No {name} was given.\nFollow a link, or search for a word.")
        return self.get(name)

    def ask(self, route: str, **values: Any) -> Exhibit:
        """An answer that the page needs. If it is slow, a browser first gets the page's frame."""
        offered = self.offer(route, **values)
        assert offered.question
        answer = self._desk.ask(offered.question, self._patience)
        return replace(offered, value=answer.value, notes=answer.notes, error=answer.error)

    def soon(self, route: str, **values: Any) -> Exhibit:
        """An answer that can follow the page. Mark its place with an id and `data-pending`."""
        try:
            return self.ask(route, **values)
        except TimeoutError:
            return replace(self.offer(route, **values), pending=True)

    def work(self, name: str, call: Callable[..., Any], *arguments: Any) -> Answer:
        """Like `ask`, for what is no question. `name` must differ whenever the outcome may."""
        return self._desk.once(name, partial(attempt, call, *arguments), self._patience)

    def offer(self, route: str, **values: Any) -> Exhibit:
        """Only the downloads and the command."""
        question = Question(route, parameters.written(values))
        command = question.command(str(self._desk.study.path), self._desk.encoder)
        return Exhibit(question=question, command=command)

    def sorting(self, columns: Mapping[str, bool], default: str) -> Sorting:
        """How a table is sorted. `columns` says of each whether the largest come first."""
        column = choice("The column to sort by", self.get("sort", default), list(columns))
        order = choice("The order", self.get("order", _ORDERS[columns[column]]), _ORDERS)
        following = {name: _ORDERS[largest] for name, largest in columns.items()}
        following[column] = _ORDERS[order == "ascending"]
        given = "sort" in self.query or "order" in self.query
        asked = column + ":desc" * (order == "descending") if given else None
        return Sorting(column, order, following, asked)

    def paging(self, total: int, size: int, default: int = 1) -> Paging:
        page, pages = self.get("page", default), max(1, -(-total // size))
        if not 1 <= page <= pages:
            raise NotFoundError(f"There is no page {page}.\nGive one from 1 to {pages:,}.")
        return Paging(page, pages, (page - 1) * size)

    def document(self, id_: str) -> pl.DataFrame:
        return self.ask("documents").required().filter(id=id_)

    def here(self, **changes: Any) -> str:
        """This page's address with some parameters changed."""
        return address(self._path, self.query, **changes)

    def without(self, name: str, text: str) -> str:
        """This page's address less one value of a parameter."""
        others = [other for other in self.query[name] if other != text]
        return self.here(**{name: others, "page": None})

    def show(self, template: str, failure: Exception | None = None, **values: Any) -> HTMLResponse:
        """A `failure` is a mistake in the address that the page explains beside its form."""
        status = status_of(failure) if failure else 200
        return page(self._request, template, status, visit=self, **values)

    @property
    def _patience(self) -> float | None:
        return self._deadline and self._deadline - time.monotonic()
