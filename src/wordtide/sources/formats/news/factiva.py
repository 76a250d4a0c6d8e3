"""Exports from Factiva, with or without the codes of their fields."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from wordtide.dates.datelines import date_in
from wordtide.sources.archives.walking import File
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats import markup
from wordtide.sources.formats.news import articles
from wordtide.sources.metadata.languages import known

# Each article ends with the word "Document", in the user's language, and its accession number.
MARK = r"[^\S\n]*(?:AN\s{1,9})?[^\W\d]{2,12} ([A-Za-z0-9]{8}\d{8}[A-Za-z0-9]{9})[^\S\n]*"
_END = re.compile(rf"\n{MARK}(?=\n)")
_CODES = (
    "SE|CLM|HD|BY|CR|WC|PD|ET|SN|SC|NGC|GC|ED|PG|VOL|LA|CY|LP|TD|CT|RF|CO|IN|NS|RE|IPC|IPD|PUB|ART"
)
_CODE = re.compile(rf"({_CODES})(?:\xa0\s*|\t| *(?:\n|$))")
_LENGTH = re.compile(r"\d[\d,. ]{0,8} ?[^\W\d]{1,12}")
_BANNER = re.compile(r"(?:\s*(?:Dow Jones|Factiva))+")
_COMPANY = re.compile(
    r"\b(?:GmbH|AG|SE|Inc|Ltd|Limited|LLC|plc|S\.A|Company)\.?(?: \(.+\))?$|Text\)$"
)


def label(root: Any) -> None:
    """Give the headlines and bylines of a saved page the codes that only its markup shows."""
    for part in root.xpath(
        "//div[starts-with(@class, 'article ')]/div[@id='hd' or @class='author']"
    ):
        part.text = f"{'HD' if part.get('id') else 'BY'}\xa0{part.text or ''}"


def split(text: str) -> list[Document]:
    """The articles of an export, without the summary of the search."""
    *parts, _ = _END.split(f"\n{text}\n")
    found = [articles.paragraphs(part, _CODE) for part in parts[::2]]
    fields = [_coded(paragraphs) or _laid_out(paragraphs) for paragraphs in found]
    if not any("PD" in given for given in fields):
        return []
    return [_article(given, number) for given, number in zip(fields, parts[1::2], strict=True)]


def xml(root: Any, file: File, context: ReaderContext) -> Iterator[Document]:
    """Read the articles of an export in XML."""
    names = {"HD": "headline", "BY": "byline", "PD": "publicationDate", "SN": "sourceName"}
    names |= {"LA": "baseLanguage", "SE": "sectionName", "LP": "leadParagraph"}
    names |= {"TD": "tailParagraphs"}
    for inline in list(root.iter("{*}hlt", "{*}ELink")):
        inline.tag = "span"
    for article in root.iter("{*}article"):
        found = {code: article.find(f"{{*}}{name}") for code, name in names.items()}
        fields = {code: [markup.text_of(e)] for code, e in found.items() if e is not None}
        yield _article(fields, article.findtext("{*}accessionNo"))


def _article(fields: dict[str, list[str]], number: str | None) -> Document:
    def field(code: str) -> str:
        return " ".join(fields.get(code, ()))

    return Document(
        articles.body([field("HD"), *fields.get("LP", ()), *fields.get("TD", ())]),
        title=field("HD"),
        author=articles.byline(field("BY")),
        date=date_in(field("PD")),
        language=known(field("LA")),
        id=number,
        facts={"publication": field("SN"), "section": field("SE")},
        undated="its article has no date line",
    )


def _coded(paragraphs: list[str]) -> dict[str, list[str]]:
    """The fields of an article that shows their codes, or none."""
    fields: dict[str, list[str]] = {}
    code = ""
    for paragraph in paragraphs:
        match = _CODE.match(paragraph)
        if match and match[1] not in fields:
            code, paragraph = match[1], paragraph[match.end() :]
        fields.setdefault(code, []).extend(filter(None, [paragraph.strip()]))
    return fields if "PD" in fields and "SN" in fields else {}


def _laid_out(paragraphs: list[str]) -> dict[str, list[str]]:
    """The fields of an article by their places: around its length, which its date follows."""
    banners = [n + 1 for n, p in enumerate(paragraphs[:9]) if _BANNER.fullmatch(p.strip())]
    paragraphs = [p.strip() for p in paragraphs[max(banners, default=0) :] if p.strip()]
    pairs = enumerate(itertools.pairwise(paragraphs))
    at = next((n for n, (a, b) in pairs if _LENGTH.fullmatch(a) and date_in(b)), None)
    if at is None:
        return {"TD": paragraphs}
    below = [p for p in paragraphs[at + 2 :] if not re.fullmatch(r"\d\d?:\d\d(?: [AP]M)?", p)]
    top = below[:9]
    rights = (n for n, p in enumerate(top) if articles.is_rights(p) or re.search("©|Copyright", p))
    languages = (n + 1 for n, p in enumerate(top) if n > 1 and len(p) > 3 and known(p))
    end = next(itertools.chain(rights, languages), 1)
    body = below[end + 1 :]
    if body and len(body[-1]) < 80 and (_COMPANY.search(body[-1]) or body[-1] in below[end]):
        body.pop()  # the publisher
    placed = {"PD": [paragraphs[at + 1]], "SN": below[:1], "LA": below[:end][-1:], "TD": body}
    return _heading(paragraphs[max(0, at - 4) : at]) | placed


def _heading(lines: list[str]) -> dict[str, list[str]]:
    """A section, the headline, a byline and a credit. All but the headline may be missing."""
    codes = [_CODE.match(line) for line in lines]
    marked = {code[1]: n for n, code in enumerate(codes) if code}
    lines = [line[code.end() :] if code else line for line, code in zip(lines, codes, strict=True)]
    signed = next((n for n, line in enumerate(lines) if n and articles.BY.match(line)), None)
    above = range(len(lines) if signed is None else signed)
    at = marked.get("HD", max(above, key=lambda n: len(lines[n]), default=0))
    has_byline = "BY" in marked or "HD" not in marked
    return {
        "SE": lines[max(0, at - 1) : at],
        "HD": lines[at : at + 1],
        "BY": lines[at + 1 : at + 2] if has_byline else [],
    }
