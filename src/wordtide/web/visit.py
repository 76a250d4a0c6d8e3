"""What every page starts from: its address, and a way to ask the study."""

import math
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Annotated, Any
from urllib.parse import parse_qsl, quote

import polars as pl
from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from wordtide import NotFoundError, WordtideError
from wordtide.argument_types import Label
from wordtide.compare.balance_tables import Mix, mixes
from wordtide.corpus.corpus import Corpus
from wordtide.questions.answers import Answer, attempt
from wordtide.questions.declaring import Kind
from wordtide.questions.notation.address import (
    Query,
    as_query,
    gathered,
    switch,
    values_in,
    whole_number,
)
from wordtide.questions.notation.command_line import as_command, needs_concepts_file
from wordtide.questions.question import Question
from wordtide.questions.shared_options import Comparing
from wordtide.questions.study_contents import Documents, Info, Slices
from wordtide.runtime.errors import choice
from wordtide.runtime.notes_and_progress import Note
from wordtide.web import filtering, links
from wordtide.web.guard import LOCKED, may_write
from wordtide.web.links import address
from wordtide.web.page_notes import PageNotes, Unfolded
from wordtide.web.studies import served_study
from wordtide.web.templating import render

_NEVER_GROUPS = {"id", "tokens", "date_source", "source", "iso_date"}
_MANY = 300
_MOST_SENT = 100_000  # bytes
_ORDERS = ("ascending", "descending")
PATIENCE = 0.3  # seconds that a browser is kept waiting, before it gets what there is so far


@dataclass(frozen=True, eq=False, kw_only=True)
class ShownAnswer(Answer):
    """An answer on a page, with the ways to take it away."""

    question: Question
    study_path: str
    corpus: Corpus
    page_notes: PageNotes
    pending: bool = False  # it is still being worked out, and the page will ask again

    @property
    def id(self) -> str:
        """A name for its place in the page."""
        return f"q{zlib.crc32(self.address().encode()):x}"

    @property
    def command(self) -> str:
        return as_command(self.question, self.study_path)

    @property
    def needs_concepts_file(self) -> bool:
        return needs_concepts_file(self.question)

    def address(self, format: str = "", **changes: Any) -> str:
        """A CSV file from a page's link is for a person, and so has the mark that Excel needs."""
        path = f"/api/{self.question.route()}.{format}".removesuffix(".")
        query = dict(sorted(as_query(self.question).items()))
        return address(path, query, **changes, bom=format == "csv")

    def keep_address(self, rows: Sequence[int] = (), **changes: Any) -> str:
        """Where to post, to keep it. `rows` are the first that the page shows, and how many."""
        query = as_query(replace(self.question, **changes))
        return address("/keep", query, of=self.question.route(), rows=rows)

    @property
    def to_passages(self) -> links.MarkLinks:
        return links.to_passages(self.question)

    def link(self, row: Mapping[str, Any], **parts: Any) -> str:
        """The passages behind a row of its table. `parts` of a `Point` override the row's."""
        table = getattr(self.value, "table", self.value)  # a figure has one too
        point = links.Point.of_row(row, getattr(table, "facts", {}).get("by"))
        return links.passages_address(self.corpus, self.question, replace(point, **parts))

    def take_notes(
        self, unfolded: Unfolded, beside: Answer | None
    ) -> tuple[list[Note], list[Note]]:
        """The notes to show and to fold away, less those of an answer that is shown `beside` it."""
        own = [note for note in self.notes if not (beside and note in beside.notes)]
        return self.page_notes.take(own, unfolded)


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
    served, study = None, request.path_params.get("study")
    with suppress(WordtideError):
        served = served_study(request)
    frame = {
        "served": served,
        "name": served and served.title,
        "in_folder": bool(study),
        "root": f"/studies/{quote(study)}/" if served and study else "/",
        "locked": "" if may_write(request) else LOCKED,
    }
    return HTMLResponse(render(template, status=status, **frame | values), status)


async def _form(request: Request) -> Query:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MOST_SENT:
            raise WordtideError("The form holds too much.", advice="Shorten what you typed.")
    return gathered(parse_qsl(body.decode(errors="replace")))


Sent = Annotated[Query, Depends(_form)]  # the fields of a form that was posted


class Visit:
    """One request for a page."""

    def __init__(self, request: Request) -> None:
        self._request, self.served = request, served_study(request)
        self._answers = self.served.answers
        self._path = request.url.path.rpartition("/")[2]
        headers = request.headers
        browsing = headers.get("sec-fetch-mode") == "navigate" or "wordtide-parts" in headers
        self._deadline = time.monotonic() + PATIENCE if browsing else None
        self.query = gathered(request.query_params.multi_items())
        self._mistaken_dates = filtering.take_fields(self.query)
        self.notes = PageNotes()
        self.info = self.ask(Info()).required().facts
        self.comparing = self.read(Comparing)
        self.slices: list[str] = self.ask(Slices()).required()["slice"].to_list()

    @cached_property
    def documents(self) -> pl.DataFrame:
        return self.ask(Documents()).required()

    @cached_property
    def groups(self) -> list[str]:
        """The columns by which the documents can be grouped. A thousand titles are no groups."""
        documents = self.documents
        most = max(_MANY, 0.8 * len(documents))
        return [
            c.name for c in documents if c.name not in _NEVER_GROUPS and 1 < c.n_unique() <= most
        ]

    @property
    def filters_all(self) -> bool:
        """Whether conditions also reach the documents that the study's slicing leaves out."""
        return self._path == "documents" or self.is_on("of_all") or self.documents.is_empty()

    @cached_property
    def filterable(self) -> pl.DataFrame:
        """The documents among which this page's conditions choose."""
        corpus = self.served.corpus
        return corpus.documents if self.filters_all else corpus.kept

    @cached_property
    def filter(self) -> filtering.Filter:
        where = self.query.get("where", [])
        found = filtering.checked(self.filterable, where)
        return replace(found, mistakes=[*self._mistaken_dates, *found.mistakes])

    def check_filter(self) -> None:
        """Go on without any mistaken condition. The control says why, and no link passes it on."""
        sound = self.filter.conditions
        self.drop("where")
        if sound:
            self.query["where"] = sound
        self.comparing = self.read(Comparing)

    def chosen(self, *names: str) -> Query:
        """What the address gives for these parameters. Links pass on no default as a choice."""
        return {name: self.query[name] for name in names if name in self.query}

    def mixes(self, start: Label, end: Label) -> list[Mix]:
        """How the columns' values share the text of two slices, to choose what to balance."""
        if not (start and end):
            return []
        return mixes(self.served.corpus, [str(start), str(end)], self.comparing.where)

    def read(self, kind: type[Kind], **fixed: Any) -> Kind:
        """A question or a group of options, with all that the address gives for it."""
        query = {name: texts for name, texts in self.query.items() if name not in fixed}
        return kind(**values_in(kind, query), **fixed)

    def get(self, name: str, default: Any = None) -> Any:
        """The text of a parameter that is the page's own, or that a control shows."""
        return self.query[name][0] if name in self.query else default

    def need(self, name: str) -> str:
        if name not in self.query:
            raise WordtideError(
                f"No {name} was given.", advice="Follow a link, or search for a word."
            )
        return self.get(name)

    def number(self, name: str, default: Any = None) -> Any:
        return whole_number(name, self.get(name)) if name in self.query else default

    def is_on(self, name: str) -> bool:
        return switch(name, self.get(name, "false"))

    def drop(self, *names: str) -> None:
        """Forget what has no effect on this view, so that no control or link claims it."""
        self.query = {name: texts for name, texts in self.query.items() if name not in names}

    def ask(self, question: Question) -> ShownAnswer:
        """An answer that the page needs. If it is slow, a browser first gets the page's frame."""
        answer = self._answers.ask(question, self._patience)
        self.notes.add(answer.notes)
        offered = self.offer(question)
        return replace(offered, value=answer.value, notes=answer.notes, error=answer.error)

    def soon(self, question: Question) -> ShownAnswer:
        """An answer that can follow the page. Mark its place with an id and `data-pending`."""
        try:
            return self.ask(question)
        except TimeoutError:
            self.notes.more_to_come = True
            return replace(self.offer(question), pending=True)

    def work(self, name: str, call: Callable[..., Any], *arguments: Any) -> Answer:
        """Like `ask`, for what is no question. `name` must differ whenever the outcome may."""
        return self._answers.once(name, partial(attempt, call, *arguments), self._patience)

    def offer(self, question: Question) -> ShownAnswer:
        """Only the downloads and the command."""
        return ShownAnswer(
            question=self._answers.completed(question),
            study_path=str(self.served.study.path),
            corpus=self.served.corpus,
            page_notes=self.notes,
        )

    def sorting(self, columns: Mapping[str, bool], default: str) -> Sorting:
        """How a table is sorted. `columns` says of each whether the largest come first."""
        column = choice("The column to sort by", self.get("sort", default), list(columns))
        order = choice("The order", self.get("order", _ORDERS[columns[column]]), _ORDERS)
        following = {name: _ORDERS[largest] for name, largest in columns.items()}
        following[column] = _ORDERS[order == "ascending"]
        asked = None
        if "sort" in self.query or "order" in self.query:
            asked = f"{column}:desc" if order == "descending" else column
        return Sorting(column, order, following, asked)

    def paging(self, total: int, size: int, default: int = 1) -> Paging:
        page, pages = self.number("page", default), max(1, math.ceil(total / size))
        if not 1 <= page <= pages:
            raise NotFoundError(
                f"There is no page {page}.", advice=f"Give one from 1 to {pages:,}."
            )
        return Paging(page, pages, (page - 1) * size)

    def here(self, **changes: Any) -> str:
        """This page's address with some parameters changed."""
        return address(self._path, self.query, **changes)

    def without(self, name: str, text: str) -> str:
        """This page's address less one value of a parameter."""
        others = [other for other in self.query[name] if other != text]
        return self.here(**{name: others, "page": None})

    def show(
        self, template: str, failure: Exception | None = None, /, **values: Any
    ) -> HTMLResponse:
        """A `failure` is a mistake in the address that the page explains beside its form."""
        status = status_of(failure) if failure else 200
        return page(self._request, template, status, visit=self, **values)

    @property
    def _patience(self) -> float | None:
        return self._deadline and self._deadline - time.monotonic()
