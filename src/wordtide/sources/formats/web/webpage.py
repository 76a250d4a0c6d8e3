"""Web pages."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from wordtide.sources import parts
from wordtide.sources.archives.walking import File
from wordtide.sources.decoding import decode, encoding_of_label
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats import markup, skipping
from wordtide.sources.formats.news import factiva, nexis
from wordtide.sources.formats.ocr import hocr
from wordtide.sources.formats.web import dated_articles, page_parts
from wordtide.sources.gutenberg import licence
from wordtide.sources.options import ReadOptions

# XHTML may close these in one tag, which HTML takes as opening them for the rest of the page.
_SELF_CLOSED = r"<(?:title|script|style|textarea|iframe)\b[^<>]{0,500}/>"
# A browser shows what follows the page's end, and libxml2 leaves it out.
_IGNORED = re.compile(rf"{_SELF_CLOSED}|(?i:</(?:body|html)\s{{0,9}}>)")
# libxml2 does not know that these begin the body, and would keep them in the head.
_SECTION = re.compile(r"<(?:main|article|section|header|footer|aside|figure)\b", re.I)
_DECLARATION = re.compile(rb"<(?:meta|\?xml)\s[^<>]{0,200}(?:charset|encoding)[^<>]{0,200}", re.I)
_DATES = ("dc.date", "dcterms.date", "date", "article:published_time", "citation_date")
# These are tried anyway, or cannot be true of a page whose declaration reads as ASCII.
_IGNORED_DECLARATIONS = ("ascii", "cp1252", "utf-8", "utf-16", "utf-32")


def read(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read the text that a browser shows, without the parts that are the site's."""
    data = file.whole()
    declared = None if context.options.encoding else _declared_encoding(data)
    source = decode(data, declared) if declared else context.text(file, data)
    yield from documents(tree(source), context.options)


def xhtml(root: Any, file: File, context: ReaderContext) -> list[Document]:
    """Read a page that came as XML."""
    from lxml import etree

    source = etree.tostring(root, encoding="unicode", method="html")
    return documents(tree(source), context.options)


def documents(root: Any, options: ReadOptions) -> list[Document]:
    """A page as one document or, if it is a run of dated articles, as those."""
    if hocr.is_hocr(root):
        return [_described(hocr.document(root), root)]
    factiva.label(root)
    site = page_parts.of_site(root)
    if site and _has_own_layout(markup.text_of(root)):
        site = {element: part for element, part in site.items() if element.tag == "nav"}

    def usual(element: Any, name: str) -> str | None:
        return "pagenum" if page_parts.is_page_mark(element) else site.get(element)

    kept = skipping.text_of(root, markup.HTML, options.skip, usual)
    language = root.get("lang")
    page = _described(Document(kept.text, language=language, left_out=kept.left_out), root)
    # A page with a date of its own is one article, and any others on it are only advertised.
    if parts.has_default(options.skip) and not options.split and not page.date:
        articles = dated_articles.split(root, site, kept, options.skip, usual)
        if articles:
            return [replace(article, language=language) for article in articles]
    return [page]


def _has_own_layout(text: str) -> bool:
    """Whether a text is an e-text or an export, whose header and footer say how to read it."""
    return bool(licence.split(text) or factiva.split(text) or nexis.split(text))


def _described(document: Document, root: Any) -> Document:
    meta = {
        (m.get("name") or m.get("property") or "").lower(): m.get("content")
        for m in root.iter("meta")
    }
    return replace(
        document,
        title=root.findtext("head/title"),
        author=meta.get("author") or meta.get("dc.creator"),
        date=next(filter(None, map(meta.get, _DATES)), None),
    )


def tree(source: str) -> Any:
    """The root of a page, which may be blank."""
    source = _IGNORED.sub("", source)
    if not re.search("(?i)<body", source):
        source = _SECTION.sub(r"<body>\g<0>", source, count=1)
    root = markup.html_tree(source)
    return markup.html_tree("<p>") if root is None else root


def _declared_encoding(data: bytes) -> str | None:
    """The encoding that a page names."""
    from bs4.dammit import EncodingDetector

    # The library's search can take quadratic time, so it is given only the likely tags.
    tags = b"".join(tag + b">\n" for tag in _DECLARATION.findall(data, 0, 100_000))
    name = encoding_of_label(EncodingDetector.find_declared_encoding(tags, is_html=True))
    return None if name is None or name.startswith(_IGNORED_DECLARATIONS) else name
