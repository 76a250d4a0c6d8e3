"""TEI: one text, or a corpus of them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from wordtide.dates.years import LATEST, parse_year
from wordtide.runtime.messages import Message, Option
from wordtide.sources.archives.walking import File
from wordtide.sources.cleaning import running_heads
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats import markup, skipping
from wordtide.sources.formats.annotated import marked_words, tei_words
from wordtide.sources.formats.markup import XML, Style
from wordtide.sources.formats.parliaments import parlamint

_HIDDEN = {"teiheader", "del", "figdesc", "desc", "wit", "facsimile", "standoff", "linkgrp"}
_NAME = Style({"idno", "note", "birth", "death", "affiliation"})
_DIVISIONS = ("div", "div1", "div2")
_AROUND_THE_WORK = {"front", "back", "castlist", "speaker", "stage"}
# "Act I, Scene 2" and "Curtain". In prose and verse, a heading is the writer's like any line.
_AROUND_A_PLAY = _AROUND_THE_WORK | {"head", "trailer"}
_APPARATUS = {"notes", "footnotes", "endnotes", "apparatus"}
_ORIGINALS = {"letter", "edition", "original", "transcription"}
_UNREAD = Message(
    "its notes, and any editor's translation, are left out; ", Option("footnotes"), " reads them"
)
_DAY = re.compile(r"((\d{4})-\d\d)-\d\d")
_EVENTS = re.compile("writ|compos|creat|print|publi|premi|perform", re.IGNORECASE)
_OTHER_DATES = ("{*}author", "{*}acquisition", "{*}provenance")
_MOST_DATES = 200
_POSTHUMOUS = 20  # Years after an author's death in which a printing may still be the first.


def read(root: Any, file: File, context: ReaderContext) -> Iterator[Document]:
    """Read each text with its header or, in a transcript, each speech."""
    for document in _with_marked_words(root, file, context):
        yield marked_words.resolved(document, context.options)


def _with_marked_words(root: Any, file: File, context: ReaderContext) -> Iterator[Document]:
    texts = list(_texts(root))
    if not texts:
        context.record("not a document", file.id, "a TEI header, with no text of its own")
    tei_words.join_morphemes(root)
    style = tei_words.marking(root, Style(_HIDDEN, _replacement))
    common = root.find("{*}teiHeader") if markup.name_of(root) == "teicorpus" else None
    people = parlamint.people(root)
    unread = False
    for text in texts:
        header = text.find("{*}teiHeader")
        about = _described(text, header, common)
        if parlamint.is_transcript(text):
            sitting = next(filter(None, map(_date, _find_all(header, "settingDesc date"))), None)
            about = replace(about, date=sitting or about.date, is_edition=False)
            yield from parlamint.speeches(text, about, style, people, context)
        else:
            # Notes are mostly an editor's, and would break up the sentences that they stand in.
            editorial = _editorial_parts(text)
            if not context.options.footnotes:
                unread = unread or any(len(e) or e.text for e in editorial)
                editorial = []
            work = skipping.text_of(text, style, context.options.skip, _usual_parts(text))
            parts = [work.text, *(markup.text_of(part, style) for part in editorial)]
            whole = running_heads.unbroken("\n\n".join(filter(None, parts)))
            yield replace(about, text=whole, left_out=work.left_out)
    if unread:
        context.record("part unread", file.id, _UNREAD)


def _texts(element: Any) -> Iterator[Any]:
    """The elements that have a header of their own, but for corpora and for texts within texts."""
    if element.find("{*}teiHeader") is not None and markup.name_of(element) != "teicorpus":
        yield element
    else:
        for child in element.iterchildren("{*}*"):
            if markup.name_of(child) != "teiheader":
                yield from _texts(child)


def _usual_parts(text: Any) -> skipping.Usual:
    """What is left out of a text by default. It is a play if most of its body is in speeches."""
    names = _AROUND_THE_WORK
    if text.find(".//{*}sp") is not None:
        bodies = _outermost(text, "body")
        speeches = [speech for body in bodies for speech in _outermost(body, "sp")]
        if 2 * _length(speeches) > _length(bodies):
            names = _AROUND_A_PLAY
    return lambda element, name: name if name in names else None


def _length(elements: list[Any]) -> float:
    return sum(element.xpath("string-length(normalize-space())") for element in elements)


def _described(text: Any, header: Any, common: Any) -> Document:
    """A document with no text yet. What its own header lacks, that of its corpus may give."""
    titles = _find_all(header, "titleStmt title", "sourceDesc title")
    sent, received = (
        [e for e in _find_all(header, "correspAction") if e.get("type") == kind]
        for kind in ("sent", "received")
    )
    authors = (
        header.findall("{*}fileDesc/{*}titleStmt/{*}author")
        or _find_all(header, "titleStmt author", "sourceDesc author")
        or _within(sent, "persName")
        or _find_all(header, "correspAction persName")[:1]
        or _find_all(common, "titleStmt author")
    )
    languages = [e.get("ident") for e in _find_all(header, "langUsage language")]
    inherited = (e.get(f"{XML}lang") for e in (text, *text.iterancestors()))
    document = Document(
        "",
        title=markup.line_of(titles[0], Style({"note"})) if titles else None,
        author=_names(authors),
        language=next(filter(None, (*languages, *inherited)), None),
        id=text.get(f"{XML}id") or text.get("id"),
        facts={
            "recipient": _names(_within(received, "persName") or _within(received, "orgName")),
            "sent_from": _names(_within(sent, "placeName") or _within(sent, "settlement")),
        },
        is_whole=True,
    )
    return _dated(document, text, header, authors)


def _within(parents: list[Any], name: str) -> list[Any]:
    return [element for parent in parents for element in _find_all(parent, name)]


def _names(elements: list[Any]) -> str:
    names = (markup.line_of(next(e.iter("{*}persName"), e), _NAME) for e in elements)
    return "; ".join({name.casefold(): name for name in names if name}.values())


def _dated(document: Document, text: Any, header: Any, authors: list[Any]) -> Document:
    """The date of the work, else of an early printing. publicationStmt dates only the file."""
    events = text.iterfind(".//{*}listEvent/{*}event[@type]")
    first = header.xpath("descendant::*[local-name()='date'][ancestor::*[@type='firstEdition']]")
    own = [
        *_earliest([_date(e, loose=True) for e in events if _EVENTS.search(e.get("type"))]),
        *map(_date, _find_all(header, "creation date", "creation")),
        *map(_date, _find_all(header, "correspAction date")),
        *map(_date, _find_all(header, "origDate", "origin date", "origin")),
        *map(_date, first[:9]),
    ]
    if date := next(filter(parse_year, own), None):
        return replace(document, date=date)

    lives = " ".join("".join(author.itertext()) for author in authors)
    deaths = [int(year) for year in re.findall(r"\d{3}\?? ?[-–] ?(\d{4})", lives)]
    latest = max(deaths) + _POSTHUMOUS if deaths else LATEST
    printings = [*_find_all(header, "sourceDesc date"), *_find_all(text, "docDate")]
    printings = [e for e in printings[:_MOST_DATES] if not list(e.iterancestors(*_OTHER_DATES))]
    early = [_date(e) for e in printings if not _is_modern(e, latest)]
    date = next(filter(None, (*filter(parse_year, _earliest(early)), *own, *early)), None)
    doubt = f"{_date(printings[0])} is the date of an edition" if printings else None
    return replace(document, date=date, is_edition=True, undated=doubt)


def _is_modern(date: Any, latest: int) -> bool:
    year = parse_year(_date(date)) or 0
    entry = next(date.iterancestors("{*}bibl", "{*}biblFull", "{*}biblStruct"), date)
    is_edited = year >= 1900 and all(_find_all(entry, role) for role in ("editor", "author"))
    return year > latest or is_edited or entry.get("type") == "digitalSource"


def _find_all(root: Any, *paths: str) -> list[Any]:
    """The elements on the first of the paths that has any. "a b" is a <b> within an <a>."""
    if root is None:
        return []
    for path in paths:
        outer, _, inner = path.partition(" ")
        found = _outermost(root, outer)
        found = [e for part in found for e in _outermost(part, inner)] if inner else found
        if found:
            return found
    return []


def _outermost(root: Any, name: str) -> list[Any]:
    """The elements of a name, but for those within one, which would be read again and again."""
    found = list(root.iterdescendants(f"{{*}}{name}"))
    return [e for e in found if next(e.iterancestors(e.tag), root) is root]


def _date(element: Any, loose: bool = False) -> str:
    """If `loose`, one end of a span will do: a play that was written by 1601."""
    span = [*filter(None, map(element.get, ("notBefore", "notAfter", "from", "to")))]
    first, last = (_DAY.fullmatch(element.get(end, "")) for end in ("notBefore", "notAfter"))
    if first and last:  # Some day in January is no reason to cite the 1st.
        shared = [first[n] for n in range(3) if first[n] == last[n]]  # the day, month or year
        span = [shared[0], shared[0]] if shared else [first[2], last[2]]
    exact = element.get("when") or element.get("when-iso") or element.get("value")
    both = " / ".join(dict.fromkeys(span)) if len(span) > 1 or loose else ""
    return exact or both or markup.line_of(element, Style())


def _earliest(dates: list[str]) -> list[str]:
    return sorted(dates, key=lambda date: parse_year(date) or LATEST)


def _editorial_parts(text: Any) -> list[Any]:
    tags = [f"{{*}}{name}" for name in ("note", *_DIVISIONS)]
    found = (element for part in text.iterfind("{*}text") for element in part.iter(*tags))
    return [element for element in found if _is_editorial(element, markup.name_of(element))]


def _is_editorial(element: Any, name: str) -> bool:
    if name == "note":
        return bool(element.get("place") != "inline")
    kind = element.get("type") if name in _DIVISIONS else None
    if kind == "translation":  # That of a text which stands above it is the editor's.
        above = islice(element.itersiblings(preceding=True), 9)
        return any(other.get("type") in _ORIGINALS for other in above)
    return kind in _APPARATUS


def _replacement(element: Any, name: str) -> str | None:
    if name == "gap":
        extent = f"{element.get('unit')} {element.get('extent')}"
        return " " if re.search("word|line|page|span|para", extent) else markup.GAP
    if name == "fw":
        return markup.PAGE
    if name == "g" and element.get("ref") in ("char:EOLhyphen", "char:EOLunhyphen"):
        return markup.JOIN
    if _is_editorial(element, name):
        if (element.tail or " ")[0] in ",.;:!?)":
            return ""
        return markup.PAGE if element.get("place") else " "  # A page's foot may divide a word.
    if name == "rdg":  # The editor's reading counts or, where there is none, the first.
        app = element.getparent()
        is_first = next(element.itersiblings("{*}rdg", preceding=True), None) is None
        counts = is_first and markup.name_of(app) == "app" and app.find("{*}lem") is None
        return None if counts else ""
    # Of the readings in a <choice>, the corrected, the expanded and the original count.
    parent = element.getparent() if name in ("sic", "abbr", "reg") else None
    is_spare = parent is not None and markup.name_of(parent) == "choice" and len(parent) > 1
    return "" if is_spare else None
