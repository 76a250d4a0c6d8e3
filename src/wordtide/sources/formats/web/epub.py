"""EPUB."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from wordtide.dates.years import parse_year
from wordtide.sources.archives import limits
from wordtide.sources.archives.limits import UnreadableError
from wordtide.sources.archives.walking import File
from wordtide.sources.decoding import decode
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats import markup, skipping
from wordtide.sources.formats.web import page_parts, webpage

_FIRST_EBOOKS = 1995
_OPF = "{http://www.idpf.org/2007/opf}"
_PUBLISHERS = {"imprint", "colophon", "copyright-page", "toc"}


def read(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read an e-book's chapters in their order, with the facts in its package file."""
    archive = limits.open_markup_package(file.whole())
    container = markup.xml_tree(archive.read("META-INF/container.xml"))
    location = container.find(".//{*}rootfile").get("full-path")
    package = markup.xml_tree(archive.read(location))
    items = {item.get("id"): item for item in package.iter("{*}item")}
    spine = (items[ref.get("idref")].get("href") for ref in package.iter("{*}itemref"))
    folder = posixpath.dirname(location)
    paths = dict.fromkeys(posixpath.normpath(posixpath.join(folder, unquote(h))) for h in spine)
    if "META-INF/encryption.xml" in archive.namelist():
        locks = markup.xml_tree(archive.read("META-INF/encryption.xml")).iter("{*}CipherReference")
        if any(unquote(lock.get("URI", "")) in paths for lock in locks):
            raise UnreadableError("It is locked with DRM.", advice="Use an unlocked copy.")

    def facts(name: str) -> list[Any]:
        return [e for e in package.iter(f"{{http://purl.org/dc/elements/1.1/}}{name}") if e.text]

    metas = package.iterfind(".//{*}meta[@property='role']")
    roles = {m.get("refines", "#")[1:]: (m.text or "").strip() for m in reversed(list(metas))}
    authors = (
        " ".join(e.text.split())
        for e in facts("creator")
        if (e.get(f"{_OPF}role") or roles.get(e.get("id"), "aut")) == "aut"
    )
    dates = [e for e in facts("date") if "modification" not in e.values()]
    # The package dates the e-book. Only a date from before there were any can be the work's.
    older = [
        e.text
        for e in dates
        if "original-publication" in e.values() or 101 < (parse_year(e.text) or 0) < _FIRST_EBOOKS
    ]
    roots = (webpage.tree(decode(archive.read(path))) for path in paths)
    chapters = [skipping.without(r, markup.HTML, context.options.skip, _usual) for r in roots]
    yield Document(
        "\n\n".join(chapter.text for chapter in chapters if chapter.text),
        title=next((e.text for e in facts("title")), None),
        author="; ".join(dict.fromkeys(authors)),
        date=min(older, default=None),
        language="; ".join(e.text for e in facts("language")),
        is_edition=True,
        undated=f"{dates[0].text.strip()[:10]} is the e-book's release" if dates else None,
        is_whole=True,
        left_out=sum((chapter.left_out for chapter in chapters), Counter[str]()),
    )


def _usual(element: Any, name: str) -> str | None:
    """Page numbers may stand inside a word, and the publisher's pages are not the author's."""
    kinds = set(f"{element.get('epub:type', '')} {element.get('role', '')}".split())
    if page_parts.is_page_mark(element):
        return "pagenum"
    return "imprint" if kinds & _PUBLISHERS or name == "nav" else None
