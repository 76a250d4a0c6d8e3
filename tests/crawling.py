"""Follow a site's links as a reader might, and say what is wrong with each page."""

import json
import os
import re
import tempfile
from collections import Counter, defaultdict, deque
from urllib.parse import parse_qsl, urldefrag, urljoin, urlsplit

from lxml import html

_COMMAND = re.compile(r"(?<![\w-])--[a-z]{2,}|wordtide (?:add|slice|train|documents|run|remove)\b")
_STARTS = {"pdf": b"%PDF", "png": b"\x89PNG", "svg": b"<svg", "xlsx": b"PK", "html": b"<!doctype"}
# What a page is of, or where in it the reader is, as opposed to a setting.
_SUBJECTS = {
    "word",
    "id",
    "offset",
    "length",
    "page",
    "kind",
    "test",
    "senses",
    "concept",
    "suggest",
    "document",
}
_COUNTS_TRIED = 3  # of each figure or table, evenly spread

# The page as it was drawn, with the count that each mark's tooltip gives.
_DRAWN = """([...document.querySelectorAll('svg a')].forEach((link) => {
    const uses = link.firstChild.__data__?.tooltip?.Uses;
    if (uses) link.dataset.uses = uses }), document.documentElement.outerHTML)"""
# The last link of a list that the pointer can hit, which is brought to the middle of the window.
_AIM = """(addresses) => {
    for (const link of [...document.querySelectorAll('main a')].reverse()) {
        if (!addresses.includes(link.getAttribute('href'))) continue;
        for (let e = link; (e = e.parentElement.closest('details')); ) e.open = true;
        link.scrollIntoView({block: 'center'});
        const box = link.getClientRects()[0];
        const [x, y] = [box.x + box.width / 2, box.y + box.height / 2].map(Math.round);
        const isHit = link.contains(document.elementFromPoint(x, y));
        if (isHit) return [link.getAttribute('href'), x, y];
    } }"""
_VIEW = """[Math.round(scrollY), location.href, document.querySelector('main').innerText,
    [...document.querySelectorAll('main :is(input, select)')].map((e) => [e.value, e.checked])]"""


def crawl(client, starts, each=1, skip=lambda address: False, tab=None, only_clicks=False):
    """The addresses visited, and the faults. A page's parameter is tried `each` times.

    With a browser's `tab`, the first pages are drawn in it, so that their figures' marks are links
    too. There each kind of link is also clicked, and the way back is taken. With `only_clicks`,
    what is the same in every browser is left out.
    """
    waiting, seen, tried = deque((start, "") for start in starts), set(starts), Counter()
    visited, faults, clicked = [], [], set()
    while waiting:
        address, source = waiting.popleft()
        response = client.get(address, follow_redirects=True)
        visited.append(address)
        here, ending = str(response.url), urlsplit(address).path.rpartition(".")[2]
        if response.status_code != 200:
            faults.append(f"{address}, from {source}: {response.status_code}")
        elif "content-disposition" in response.headers:
            if not response.content.strip().startswith(_STARTS.get(ending, b"")):
                faults.append(f"{address}: not what its name says")
        else:
            page = html.fromstring(response.text)
            found = list(_faults(page, urlsplit(here)))
            if tab and not source:
                tab.open(here)
                page = html.fromstring(tab.until(_DRAWN))
                found += _faults_of_clicks(tab, page, here, clicked)
            if only_clicks:
                faults += [f"{address}: {fault}" for fault in found]
                continue
            if not source:
                found += [*_wrong_counts(client, page, here), *_missing_notes(client, page, here)]
            faults += [f"{address}: {fault}" for fault in found]
            for link in page.xpath("//a/@href"):
                link = urldefrag(urljoin(here, link)).url
                parts = urlsplit(link)
                kinds = [(parts.path, name) for name in {"", *dict(parse_qsl(parts.query))}]
                if link not in seen and min(tried[k] for k in kinds) < each and not skip(link):
                    seen.add(link)
                    tried.update(kinds)
                    waiting.append((link, address))
    return [*visited, *sorted(clicked)], faults


def _first_number(text):
    return int(re.search(r"\d[\d,]*", text)[0].replace(",", ""))


def _count_of(link):
    """The number of uses that a link promises, if it gives one."""
    if link.get("data-uses"):
        return _first_number(link.get("data-uses"))
    if "uses" in link.classes:
        return _first_number(link.get("title") or link.text_content())
    return None


def _wrong_counts(client, page, here):
    by_place = defaultdict(list)
    for link in page.xpath("//main//a"):
        if _count_of(link) is not None:
            by_place[link.xpath("string(ancestor::*[@id][1]/@id)")].append(link)
    for links in by_place.values():
        step = max(1, len(links) // _COUNTS_TRIED) | 1  # odd, so as to meet every column
        for link in links[::-step]:
            response = client.get(urljoin(here, link.get("href")), follow_redirects=True)
            total = html.fromstring(response.text).xpath("string(//*[@id='total'])")
            if not total or _first_number(total) != _count_of(link):
                yield f"a count of {_count_of(link)} opens {total.strip()!r} at {response.url}"


def _missing_notes(client, page, here):
    """Each download comes with the notes that the command line would print."""
    if urlsplit(here).path.endswith("/label"):  # it offers the list of labels, and does not show it
        return
    text = " ".join(" ".join(page.xpath("//main//text()[not(ancestor::svg)]")).split())
    text = text.replace('" ', '"').replace(' "', '"')  # a suggested word is a link within quotes
    for link in page.xpath("//*[@class='takeaway']//a[text()='CSV']/@href"):
        for note in json.loads(client.get(urljoin(here, link)).headers["Wordtide-Notes"]):
            # A page has its own words for options, files and advice.
            opening = re.split(r"--|(?<=\.)\s|['/]", note["text"])[0]
            if " ".join(opening.split()).replace('" ', '"').replace(' "', '"') not in text:
                yield f"lacks the note {note['text']!r} of {link}"


def _faults_of_clicks(tab, page, here, clicked):
    """A kind of link is a figure's marks, or the links from one kind of page to another."""
    own_path = urlsplit(here).path
    kinds = defaultdict(dict)
    for link in page.xpath("//main//a[not(@download)]"):
        path = urlsplit(urljoin(here, link.get("href"))).path
        figure = link.xpath("string(ancestor::figure/@data-kind)")
        if path != own_path and path in ("/point", "/passages", "/word", "/document"):
            kinds[f"click {figure or own_path} to {path}"][link.get("href")] = _count_of(link)
    for kind in sorted(kinds.keys() - clicked):
        clicked.add(kind)
        address, x, y = tab.until(f"({_AIM})({json.dumps(list(kinds[kind]))})")
        view = tab.until(_VIEW)
        tab.follow_at(x, y)
        total = tab.run("document.getElementById('total')?.textContent")
        promised = kinds[kind][address]
        if promised is not None and (not total or _first_number(total) != promised):
            yield f"{kind}: a count of {promised} opens {total!r}"
        pages_turned = 0
        if kind.endswith("/document"):
            for name in ("Next →", "← Previous"):
                if tab.run(f"document.body.innerText.includes('{name}')"):
                    tab.follow(name)
                    pages_turned += 1
        if pages_turned and own_path == "/word":  # once, the browser's own way back
            tab.leave(f"history.go({-1 - pages_turned})")
        else:
            tab.follow(tab.until("document.querySelector('#ways-back a')?.textContent"))
        again = tab.until(_VIEW)
        if abs(again[0] - view[0]) > 2:
            yield f"{kind}: the way back is {again[0] - view[0]} px off"
        if again[1:] != view[1:]:
            yield f"{kind}: the way back gives another view, at {again[1]}"


def _faults(page, address):
    main = page.get_element_by_id("main")
    own = (
        "not(ancestor::code | ancestor::script | ancestor::blockquote | ancestor::*[@class='text'])"
    )
    if found := _COMMAND.search(text := " ".join(main.xpath(f".//text()[{own}]"))):
        yield f"advises a command: {text[max(0, found.start() - 60) : found.end() + 20]}"
    if "`" in text:
        yield "shows a backtick"
    if tempfile.gettempdir() + os.sep in text:
        yield "shows a full path"
    if not main.xpath(".//a | .//button"):
        yield "leads nowhere"
    if (
        address.path.endswith(("/passages", "/word"))
        and address.query
        and not main.xpath(".//mark")
    ):
        yield "has no passage"
    if main.xpath(".//b | .//img | .//script[not(@type='application/json')]"):
        yield "runs the corpus's markup"
    ids = page.xpath("//@id")
    yield from (
        f"has no #{x[1:]}" for x in main.xpath(".//a/@href") if x[0] == "#" and x[1:] not in ids
    )
    yield from (f"has two #{name}" for name, n in Counter(ids).items() if n > 1)
    shown = set(main.xpath(".//select/@name | .//input[not(@type='hidden')]/@name"))
    shown |= set(main.xpath(".//*[@class='chip']/input/@name"))
    shown |= {"sort", "order"} if main.xpath(".//*[@aria-sort]") else set()
    shown |= {"where"} if "where_from" in shown else set()
    shown |= {"exclude"} if main.xpath(".//del") else set()
    shown |= {"order"} if main.xpath(".//*[@aria-current]") else set()
    for name in {name for name, _ in parse_qsl(address.query)} - shown - _SUBJECTS:
        yield f"hides the setting {name}"
