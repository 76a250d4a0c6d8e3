"""The passages of a term or a concept."""

from dataclasses import replace

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from wordtide.concepts.names import name_and_seeds
from wordtide.questions.notation.address import from_query
from wordtide.questions.registry import ROUTES
from wordtide.questions.usage.passages import Passages
from wordtide.runtime.errors import choice
from wordtide.web.limits import MOST_PASSAGES
from wordtide.web.links import Point, passages_address
from wordtide.web.pages import which_term
from wordtide.web.pages.concepts import lexicon_in
from wordtide.web.visit import Visit

_PAGE, _WIDTH = 25, 160  # passages; characters on each side
_STEP = 100  # passages that are asked for at once, so that turning a page seldom asks again


def passages(request: Request) -> Response:
    visit = Visit(request)
    if "word" not in visit.query:
        return which_term.to_read(visit)
    visit.check_filter()
    _drop_what_has_no_effect(visit)
    asked = visit.read(Passages, word=visit.get("word"), width=_WIDTH)
    if not asked.toward:
        asked = replace(asked, order=asked.order or "random")
    needed = _STEP * (visit.number("page", 1) * _PAGE // _STEP + 1)
    found = visit.ask(replace(asked, top=min(MOST_PASSAGES, needed)))
    shown = {
        "word": asked.word,
        "found": found,
        "order": asked.order,
        "names": [name_and_seeds(text)[0] for text in visit.query.get("concept", [])],
        "lexicon": lexicon_in(visit.query),
    }
    if found.error:
        return visit.show("passages.html", found.error, **shown)
    total = found.value.facts["uses"]
    wanted = max(1, min(asked.top or total, total, MOST_PASSAGES))
    paging = visit.paging(min(total, MOST_PASSAGES), _PAGE)
    return visit.show(
        "passages.html",
        **shown,
        rows=found.value.slice(paging.skipped, _PAGE),
        paging=paging,
        total=total,
        wanted=wanted,
        most=MOST_PASSAGES,
        download=visit.offer(replace(asked, top=wanted)),
    )


def point(request: Request) -> Response:
    """Where a mark leads. The address is its figure's, with the parts of a `Point`."""
    visit = Visit(request)
    route = choice("The figure", visit.need("of"), list(ROUTES))
    mark = Point.of_query(visit.query)
    visit.drop("of", *Point.parameters().values())
    figure = from_query(ROUTES[route], visit.query, route)
    return RedirectResponse(passages_address(visit.served.corpus, figure, mark))


def _drop_what_has_no_effect(visit: Visit) -> None:
    """A form sends all its fields, also those that another field has just made pointless."""
    if "toward" in visit.query:
        visit.drop("order")
    elif visit.get("order") != "typical" or visit.get("against") == visit.get("slice"):
        visit.drop("against")
    if "without_copies" not in visit.query:
        visit.drop("among")
    if "collocate" not in visit.query:
        visit.drop("window", "side", "pos")
