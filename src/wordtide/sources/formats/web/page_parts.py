"""The parts of a web page that are its site's and not its writer's, told by their markup.

Nothing is left out for how its text reads, so short lines, verse and signatures are safe.
"""

import re
from collections import Counter
from typing import Any

_PAGE_MARKS = {"pagenum", "pageno", "pagebreak", "doc-pagebreak", "x-ebookmaker-pageno"}
_PAGE_MARKS |= {"ws-pagenum", "pagenumber", "page-number", "noteref", "doc-noteref"}
_LONGEST_PAGE_MARK = 20  # characters
_UNSEEN = {"head", "script", "style", "template", "noscript", "svg"}
_BLOCKS = {"div", "section", "ul", "ol", "dl", "table", "tr", "td", "p", "li", "center", "form"}
_CONTROLS = {"select", "button", "label", "textarea", "dialog"}
_MARGINS = {"header", "footer", "aside"}
_SECTIONS = ("article", "section", "blockquote", "figure")  # Their headers are their own.
_BY_ROLE = {
    **dict.fromkeys(("navigation", "menu", "menubar", "search"), "menus"),
    **dict.fromkeys(("banner", "contentinfo", "complementary", "dialog"), "margins"),
}
# Words in an element's class or id
_BY_WORD = {
    "menus": "nav navbar navigation menu breadcrumb breadcrumbs pagination toolbar skip",
    "margins": "footer masthead sidebar cookie cookies consent newsletter subscribe share sharing "
    "social related advertisement promo popup modal",
    "comments": "comment comments commentlist respond",
}
_PART_BY_WORD = {word: part for part, words in _BY_WORD.items() for word in words.split()}
_OF_THE_TEXT = {"article", "content", "entry", "hentry", "main", "post", "story"}
_SAYS_SOMETHING_ELSE = re.compile(r"(?<!\S)(?:tag|category|topic|has|with|no|is)[-_]\S*")
_WORD_OF_NAME = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_MOSTLY_LINKS = 0.8


def is_page_mark(element: Any) -> bool:
    """Whether an element holds the number of a printed page, or of a note."""
    kinds = " ".join(element.get(name, "") for name in ("class", "role", "epub:type"))
    if _PAGE_MARKS.isdisjoint(kinds.lower().split()):
        return False
    return len("".join(element.itertext()).strip()) < _LONGEST_PAGE_MARK


class _Sizes:
    """For each element, the characters below it in links and outside them, and its links."""

    def __init__(self, root: Any) -> None:
        self.plain: Counter[Any] = Counter()
        self.linked: Counter[Any] = Counter()
        self.links: Counter[Any] = Counter()
        for element in reversed(list(root.iter("*"))):  # Children come before their parents.
            if element.tag in _UNSEEN:
                continue
            own = [element.text, *(child.tail for child in element)]
            self.plain[element] += sum(len(text.strip()) for text in own if text)
            # A link within the page may be a line of a poem that has a note.
            if element.tag == "a" and not element.get("href", "#").startswith("#"):
                self.linked[element] += self.plain.pop(element)
                self.links[element] += 1
            for sizes in (self.plain, self.linked, self.links):
                sizes[element.getparent()] += sizes[element]


def of_site(root: Any) -> dict[Any, str]:
    """The outermost elements that belong to the site, each with the name of its part."""
    sizes = _Sizes(root)
    found = dict.fromkeys(_beside_main(root, sizes), "margins")
    headlines = {around for headline in root.iter("h1") for around in headline.iterancestors()}
    waiting = [root]
    while waiting:
        element = waiting.pop()
        if element in found or element.tag in _UNSEEN:
            continue
        # Themes call the whole page "has-sidebar", and a tag that is never closed holds the rest.
        holds_the_text = 2 * sizes.plain[element] > sizes.plain[root]
        part = None if holds_the_text or element in headlines else _part(element, sizes)
        if part:
            found[element] = part
        else:
            waiting.extend(element.iterchildren("*"))
    return found


def _beside_main(root: Any, sizes: _Sizes) -> list[Any]:
    """What lies outside the main text, where a page marks that. A headline or postscript stays."""
    mains = root.xpath("//main | //*[@role='main']")
    if not mains or 3 * sizes.plain[mains[0]] < sizes.plain[root]:
        return []
    return [
        other
        for around in (mains[0], *mains[0].iterancestors())
        for other in (*around.itersiblings("*"), *around.itersiblings("*", preceding=True))
        if other.tag not in (*_UNSEEN, "p") and next(other.iter("h1", "main"), None) is None
    ]


def _part(element: Any, sizes: _Sizes) -> str | None:
    if element.tag == "nav" or (element.tag in _CONTROLS and element.getparent().tag != "p"):
        return "menus"
    if element.get("role") in _BY_ROLE:
        return _BY_ROLE[element.get("role")]
    if not sizes.links[element]:  # A letter, too, may have a header and a footer.
        return None
    if element.tag not in _BLOCKS and element.tag not in _MARGINS:
        return None
    if element.tag in _MARGINS and next(element.iterancestors(*_SECTIONS), None) is None:
        return "margins"
    share = sizes.linked[element] / max(1, sizes.linked[element] + sizes.plain[element])
    is_list_of_links = sizes.links[element] > 1 and share >= _MOSTLY_LINKS
    return _part_by_name(element) or ("menus" if is_list_of_links else None)


def _part_by_name(element: Any) -> str | None:
    names = f"{element.get('class', '')} {element.get('id', '')}"
    if not _OF_THE_TEXT.isdisjoint(names.lower().split()):
        return None
    words = _WORD_OF_NAME.findall(_SAYS_SOMETHING_ELSE.sub("", names))
    return next(filter(None, (_PART_BY_WORD.get(word.lower()) for word in words)), None)
