"""hOCR, the web pages in which Tesseract and others write what they have read."""

import re
from collections import Counter
from typing import Any

from wordtide.sources.cleaning import running_heads
from wordtide.sources.document import Document
from wordtide.sources.formats import markup
from wordtide.sources.formats.markup import Style
from wordtide.sources.metadata.languages import known

_PARTS = "//*[starts-with(@class, 'ocr_') or starts-with(@class, 'ocrx_')]"
_WORDS = {"ocrx_word", "ocr_word", "ocr_cinfo", "ocrx_cinfo", "ocr_dropcap", "ocr_glyph"}
# The readings that the engine rejected: as the format gives them, and as Tesseract does.
_REJECTED = (
    "//del[@class='alt'] | //*[@class='ocr_symbol']"
    " | //*[@class='ocrx_cinfo'][starts-with(@id, 'lstm_choices')]"
)
_MODEL = re.compile(r"([a-z]{2,3})(?:[-_]\w+)*")  # deu, deu_latf; but "Latin" is a script
_FRAKTUR = "frk"  # Tesseract's model for German, which ISO 639 would take for Frankish
_LEAST_SHARE = 0.1


def is_hocr(root: Any) -> bool:
    """Whether a page has the lines or words of a scan."""
    names = ("ocr_page", "ocr_line", "ocrx_word")
    return any(root.find(f".//*[@class='{name}']") is not None for name in names)


def document(root: Any) -> Document:
    """A scan's text by its lines, in the language of its words."""
    for element in root.xpath(_REJECTED):
        element.clear(keep_tail=True)
    for element in root.xpath(_PARTS):
        kind = element.get("class").split()[0]
        if kind == "ocrx_word":
            element.tag = "w"
            _join_letters(element)
        elif kind not in _WORDS and element.tag == "span":  # a line, a heading or a caption
            element.tag = "l"
    text = markup.text_of(root, Style({*markup.HTML.hidden, "title"}))
    return Document(running_heads.unbroken(text), language=_languages(root), is_scan=True)


def _join_letters(word: Any) -> None:
    """Where each letter has a box of its own, the white space between the boxes is indentation."""
    for part in word.iterdescendants():
        if part.tail and part.tail.isspace():
            part.tail = None


def _languages(root: Any) -> str | None:
    """Those of a fair share of the text. On <html>, Tesseract writes English whatever it read."""
    sizes: Counter[str] = Counter()
    for element in root.xpath(f"{_PARTS}[@lang]"):
        if model := _MODEL.fullmatch(element.get("lang")):
            name = "de" if model[1] == _FRAKTUR else model[1]
            sizes[name] += len("".join("".join(element.itertext()).split()))
    return known(";".join(name for name, n in sizes.items() if n >= _LEAST_SHARE * sizes.total()))
