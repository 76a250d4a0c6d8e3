"""Cells that hold HTML, as the exports of blogs, forums and catalogues do."""

import html
import re
from collections import Counter

import polars as pl

from wordtide.sources.formats import markup

# A text may speak of <b> or <script>. These are seldom written but as markup.
_MARKUP = (
    r"(?i)</(?:p|div|span|a|li|td|h[1-6]|blockquote|em|strong|i|sup|sub|font|jats:\w+)>"
    r"|<(?:br|p) ?/?>"
)
_ELEMENTS = """
a abbr address article aside audio b big blockquote body br button caption center cite
code col colgroup dd del details div dl dt em embed figcaption figure font footer form h[1-6] head
header hr html i iframe img input ins label li link main mark meta nav noscript object ol p path
picture pre q s script section small source span strike strong style sub summary sup svg table tbody
td tfoot th thead time title tr tt u ul video wbr \\w+:[a-z-]+"""
_NO_TAG = re.compile(rf"<(?!/?(?:{'|'.join(_ELEMENTS.split())})[\s/>]|!--|!doctype)", re.IGNORECASE)
_ESCAPED_MARKUP = r"^\s*&lt;(?:p|div)\b"


def as_text(cells: pl.Series, done: Counter[str]) -> pl.Series:
    """The cells as a browser would show them. `done` counts those that change."""
    has_tags = cells.str.contains(f"{_MARKUP}|{_ESCAPED_MARKUP}")
    entities = cells.str.count_matches(markup.ENTITY)
    # One "&amp;" in all the column may be what its writer typed.
    is_html = has_tags.any() or entities.sum() > 1
    rows = (has_tags | (entities > 0)).arg_true()
    if not is_html:
        return cells
    plain = [_shown(cell) for cell in cells.gather(rows)]
    texts = cells.clone().scatter(rows, plain)
    done["HTML"] += int((texts != cells).sum())
    return texts


def _shown(cell: str) -> str:
    if re.match(_ESCAPED_MARKUP, cell):
        cell = html.unescape(cell)
    if not re.search(_MARKUP, cell):
        return markup.unescaped(cell)
    # What only looks like a tag, as in "if a <few came", is text. Blank lines still divide.
    source = re.sub(r"\r?\n[ \t\r]*\n", "<br><br>", _NO_TAG.sub("&lt;", cell))
    return markup.text_of(markup.html_tree(f"<body>{source}".replace("\0", "")))
