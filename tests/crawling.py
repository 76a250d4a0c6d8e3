"""Follow a site's links as a reader might, and say what is wrong with each page."""

import os
import re
import tempfile
from collections import Counter, deque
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
}


def crawl(client, starts, each=1, skip=lambda address: False):
    """The addresses visited, and the faults. A page's parameter is tried `each` times."""
    waiting, seen, tried = deque((start, "") for start in starts), set(starts), Counter()
    visited, faults = [], []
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
            faults += [f"{address}: {fault}" for fault in _faults(page, urlsplit(here))]
            for link in page.xpath("//a/@href"):
                link = urldefrag(urljoin(here, link)).url
                parts = urlsplit(link)
                kinds = [(parts.path, name) for name in {"", *dict(parse_qsl(parts.query))}]
                if link not in seen and min(tried[k] for k in kinds) < each and not skip(link):
                    seen.add(link)
                    tried.update(kinds)
                    waiting.append((link, address))
    return visited, faults


def _faults(page, address):
    main = page.get_element_by_id("main")
    own = (
        "not(ancestor::code | ancestor::script | ancestor::blockquote | ancestor::*[@class='text'])"
    )
    if found := _COMMAND.search(text := " ".join(main.xpath(f".//text()[{own}]"))):
        yield f"advises a command: {text[max(0, found.start() - 60) : found.end() + 20]}"
    if tempfile.gettempdir() + os.sep in text:
        yield "shows a full path"
    if not main.xpath(".//a | .//button"):
        yield "leads nowhere"
    if address.path.endswith(("/passages", "/word")) and not main.xpath(".//mark"):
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
