"""PAGE XML, which Transkribus, eScriptorium and OCR-D write."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from wordtide.sources.archives.walking import File
from wordtide.sources.cleaning import running_heads
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats import markup

_HEAD_OR_FOOT = re.compile(r"\b(?:header|footer|page-number|catch-word|signature-mark)\b")
_BELOW = {"textregion": ("TextLine", "\n"), "textline": ("Word", " "), "word": ("Glyph", "")}
_BELOW["tablecell"] = _BELOW["textregion"]


def read(root: Any, file: File, context: ReaderContext) -> Iterator[Document]:
    """Read the regions in reading order, without heads, page numbers and catchwords."""
    order = root.find(".//{*}ReadingOrder")
    places = {ref: n for n, ref in enumerate(() if order is None else _references(order))}

    def place(region: Any) -> int:  # A cell comes where its table does.
        known = (
            places.get(e.get("id")) for e in (region, *itertools.islice(region.iterancestors(), 3))
        )
        return next((n for n in known if n is not None), len(places))

    regions = (
        region
        for region in root.iter("{*}TextRegion", "{*}TableCell")
        if not _HEAD_OR_FOOT.search(f"{region.get('type')} {region.get('custom')}")
        and (region.find("{*}TextRegion") is None or region.find("{*}TextLine") is not None)
    )
    text = "\n\n".join(filter(None, map(_text, sorted(regions, key=place))))
    yield Document(running_heads.unbroken(text), is_whole=True, is_scan=True)


def _references(group: Any) -> Iterator[str]:
    for member in sorted(group, key=_index):
        yield from filter(None, [member.get("regionRef")])
        yield from _references(member)


def _index(element: Any) -> int:
    index = element.get("index", "")
    return int(index) if re.fullmatch(r"\d{1,9}", index) else 0


def _text(element: Any) -> str:
    """Each level may repeat the text. Lines are what people correct, so they come first."""
    name = markup.name_of(element)
    readings = sorted(element.iterfind("{*}TextEquiv"), key=_index)
    own = (readings[0].findtext("{*}Unicode") or "").strip() if readings else ""
    if name not in _BELOW or (own and name in ("textline", "word")):
        return own
    part, separator = _BELOW[name]
    return separator.join(filter(None, map(_text, element.iterfind(f"{{*}}{part}")))) or own
