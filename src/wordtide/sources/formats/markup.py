"""Trees of HTML and XML, through lxml, and their text. No entity or DTD is ever fetched."""

import html
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from html.entities import html5
from typing import Any

from wordtide.sources.archives import limits
from wordtide.sources.archives.limits import UnreadableError
from wordtide.sources.cleaning import running_heads
from wordtide.sources.decoding import decode

XML = "{http://www.w3.org/XML/1998/namespace}"
# Marks that stand in a text until its end is known. XML allows none of them.
JOIN = "\0"  # a break within a word
GAP = "\1"  # lost letters
PAGE = "\2"  # the end of a page or a column
LOST = "ꞏ"
"""Stands for lost letters. It is a letter itself, so a damaged word stays one word."""
ENTITY = r"&(?:#\d{2,7}|#[xX][0-9a-fA-F]{2,6}|[A-Za-z][A-Za-z0-9]{1,30});"

# Any element that is not known to sit inside a word separates words.
_INLINE = """
a abbr b big cite code del em font i ins mark small span strong sub sup time tt u wbr
add am anchor c choice corr damage date emph ex expan foreign g hi name num orgname orig pc persname
placename ref reg rs seg sic supplied term unclear socalled phrase
acronym bdi dfn nobr strike subst surplus handshift app lem rdg bookmark-ref reference-ref sequence
charparams
"""
_SPACES = "w s q quote said title td th cell milestone img note phr role roledesc forename surname"
_LINES = "br l lb li tr item row"
_AROUND = (
    dict.fromkeys(_INLINE.split(), ("", ""))
    | dict.fromkeys(_SPACES.split(), (" ", " "))
    | dict.fromkeys(_LINES.split(), ("", "\n"))
    | dict.fromkeys(("pb", "cb"), (PAGE, ""))
)
# They hold only elements, so their white space is indentation. ABBYY has one for each letter.
_OF_ELEMENTS = ("choice", "subst", "formatting")
_SPACE = re.compile(rf"[ \t\n{JOIN}{PAGE}]{{2,}}|\t")


@dataclass(frozen=True)
class Style:
    """What the elements of a format mean for its text."""

    hidden: Collection[str] = ()
    replacement: Callable[[Any, str], str | None] = lambda element, name: None
    """Given an element and its name: the text that takes its place, if any does."""


HTML = Style({"head", "script", "style", "template", "noscript", "svg", "rt"})


def html_tree(source: str) -> Any:
    from lxml import etree

    data = source.encode()
    limits.check_tags(data)
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    root = etree.fromstring(data, parser) if data.strip() else None
    for error in parser.error_log.filter_from_fatals():  # The parser stops there, and says nothing.
        raise UnreadableError(f"Its markup cannot be parsed ({error.message.strip()}).")
    return root


def xml_tree(data: bytes, encoding: str | None = None) -> Any:
    from lxml import etree

    data = decode(data, encoding).encode() if encoding else data
    limits.check_tags(data)
    declares = b"<!ENTITY" in data or b"\0" in data
    # Only a file that declares no entities may lift libxml2's limits on length and depth.
    parser = etree.XMLParser(
        encoding="utf-8" if encoding else None,
        resolve_entities="internal" if declares else False,
        huge_tree=not declares,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    try:
        return etree.fromstring(data.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        if "amplification" in error.msg or "loop" in error.msg:
            raise UnreadableError(
                "Its entities expand past the limit of five times its size, as in an XML bomb."
            ) from error
        raise UnreadableError(
            f"It is not well-formed XML: {error.msg}.", advice="Mend it there."
        ) from error


def unescaped(text: str) -> str:
    """With its entities spelt out. `html.unescape` would also take the "&para" of an address."""
    return re.sub(ENTITY, lambda entity: html.unescape(entity[0]), text)


def name_of(element: Any) -> str:
    """An element's name in lower case, without its namespace. An entity has none."""
    return element.tag.rpartition("}")[2].lower() if isinstance(element.tag, str) else ""


def line_of(element: Any, style: Style = HTML) -> str:
    """The text below an element, if there is one, on one line."""
    return "" if element is None else " ".join(text_of(element, style).split())


def text_of(root: Any, style: Style = HTML) -> str:
    """The text below an element, with its paragraphs and lines."""
    from lxml import etree

    pieces: list[str] = []
    opened = [("", "")]  # the names of the elements around, and the marks that will end them
    verbatim = 0  # how many <pre> elements are open
    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        name = name_of(element)
        if name == "pre":
            verbatim += 1 if event == "start" else -1
        if event == "end":
            _, mark = opened.pop()
            content = None if element is root else element.tail
        else:
            mark, closer = _AROUND.get(name, ("\n\n", "\n\n"))
            content = element.text
            if not name:  # An entity from a DTD that is not read mostly is one of HTML's.
                mark = closer = ""
                content = html5.get((element.text or "")[1:], " ")
            elif element.get("break") == "no":
                mark, closer = JOIN, JOIN
            elif mark == PAGE and element.get("break") == "yes":
                mark = "\n"
            elif element is not root:
                replacement = style.replacement(element, name)
                if replacement is not None or name in style.hidden:
                    walker.skip_subtree()
                    mark = in_place_of(name) if replacement is None else replacement
                    closer, content = "", None
                elif name == "sup" and _is_number(element):  # that of a note, and no part of a word
                    mark = closer = " "
            opened.append((name, closer))
        pieces.append(mark)
        if content and not (opened[-1][0] in _OF_ELEMENTS and content.isspace()):
            pieces.append(content if verbatim else content.replace("\n", " "))
    return _tidy("".join(pieces))


def in_place_of(name: str) -> str:
    """What an element that is not read leaves behind: a space, unless it may sit in a word."""
    return "" if name in _AROUND and not _AROUND[name][0] else " "


def _is_number(element: Any) -> bool:
    inner = element[0] if len(element) == 1 and not element.text else element
    return (inner.text or "").strip().isdigit()


def _tidy(text: str) -> str:
    text = _SPACE.sub(_gap, text)
    if JOIN in text:
        text = re.sub(rf"[{running_heads.HYPHENS}]?{JOIN}", "", text)
    if GAP in text:
        text = re.sub(rf"(?<![^\W\d]){GAP}+(?![^\W\d])", "", text).replace(GAP, LOST)
        text = _SPACE.sub(_gap, text)
    if PAGE in text:
        text = re.sub(rf"(?<=[{running_heads.HYPHENS}]){PAGE}", "\n", text)
        text = re.sub(rf"(?<=[^\W\d]){PAGE}(?=(\w))", lambda m: "" if m[1].islower() else " ", text)
        text = text.replace(PAGE, " ")
    return text.strip()


def _gap(match: re.Match[str]) -> str:
    """What a run of white space and breaks comes to."""
    run = match[0]
    if JOIN in run or not run.strip(PAGE):
        return JOIN if JOIN in run else PAGE
    if PAGE in run and match.string[match.start() - 1] in running_heads.HYPHENS:
        return "\n"
    return "\n" * min(run.count("\n"), 2) or " "
