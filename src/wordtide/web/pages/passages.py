"""The passages of a term or a concept."""

from fastapi import Request, Response

from wordtide.concepts.names import name_and_seeds
from wordtide.web.answer_cache import MOST_PASSAGES
from wordtide.web.pages.visit import Visit
from wordtide.web.parameters import LEXICON

_PAGE = 25


def passages(request: Request) -> Response:
    visit = Visit(request)
    word, page = visit.need("word"), visit.get("page", 1)
    # What has no effect on this view is dropped, so that no control claims it and no link keeps it.
    idle = {
        "order": "toward" in visit.query,
        "against": visit.get("order") != "typical" or visit.get("against") == visit.get("slice"),
    } | dict.fromkeys(("window", "side"), "collocate" not in visit.query)
    visit.query = {name: texts for name, texts in visit.query.items() if not idle.get(name)}
    names = (
        "slice",
        "where",
        "order",
        "against",
        "collocate",
        "window",
        "side",
        "toward",
        *LEXICON,
    )
    asked = {name: visit.get(name) for name in names} | {"word": word, "width": 160}
    asked["order"] = None if asked["toward"] else asked["order"] or "random"
    # In steps, so that turning a page seldom asks again.
    found = visit.ask("passages", **asked, top=min(MOST_PASSAGES, 100 * (page * _PAGE // 100 + 1)))
    shown = {"word": word, "found": found, "order": asked["order"]}
    shown["names"] = [name_and_seeds(text)[0] for text in visit.get("concept", [])]
    shown["lexicon"] = {name: asked[name] for name in LEXICON}
    if found.error:
        return visit.show("passages.html", found.error, **shown)
    total = found.value.facts["uses"]
    wanted = max(1, min(visit.get("top") or total, total, MOST_PASSAGES))
    paging = visit.paging(min(total, MOST_PASSAGES), _PAGE)
    return visit.show(
        "passages.html", **shown, rows=found.value.slice(paging.skipped, _PAGE), paging=paging,
        total=total, wanted=wanted, most=MOST_PASSAGES,
        download=visit.offer("passages", **asked, top=wanted),
    )  # fmt: skip
