"""Exports from Nexis Uni, and from the older LexisNexis, in whatever format they were saved."""

import itertools
import re

from wordtide.dates.datelines import date_in
from wordtide.sources.document import Document
from wordtide.sources.formats.news import articles
from wordtide.sources.metadata.languages import known

_OF = r"\d+ (?:of|von|de|sur|van|di) \d+"
_NUMBER_LINE = rf"[^\S\n]*(?:{_OF} DO[CK]UMENT\w*|Do[ck]umento? {_OF})[^\S\n]*"
_END_LINE = (
    r"[^\S\n]*(?:End of Document|Ende des Dokuments|Fin du document|Fin del documento"
    r"|Einde van (?:het )?document|Fine del documento)[^\S\n]*"
)
MARK = f"{_NUMBER_LINE}|{_END_LINE}"
_NUMBERED = re.compile(rf"\n{_NUMBER_LINE}(?=\n)")
_ENDED = re.compile(rf"\n{_END_LINE}(?=\n)")
_LABELS = {
    "author": "byline, autor, auteur, autore, author, verfasser, firma",
    "length": "length, länge, longueur, lengte, longitud, extensión, lunghezza",
    "section": "section, rubrik, rubrique, sectie, sección, sezione",
    "title": "headline, überschrift, titre, kop",
    "lead": "highlight, encart, vorspann, body, text, texte",
    "place": "dateline, origine-depeche, ortsmarke, source, quelle, series",
    "loaded": "load-date, update, date-chargement, ladedatum, laaddatum, fecha-carga, "
    "fecha de carga, date de chargement",
    "language": "language, sprache, langue, taal, idioma, lingua",
    "caption": "graphic, grafik, graphique, illustration",
    "index": "publication-type, type-publication, journal-code, journal code, zeitungs-code, "
    "document-type, type, subject, sujet, thema, industry, company, societe, ticker, person, "
    "personne, organization, organisation, geographic, country, state, city, localisation-geo, "
    "symbole-boursier, secteur-activite, url, correction, correction-date, notes, distribution",
}
_KINDS = {label: kind for kind, labels in _LABELS.items() for label in labels.split(", ")}
_FIELD = re.compile(rf"(?=[A-ZÄÖÜ])(?i:({'|'.join(_KINDS)}))\s?:\s*")
_BODY = {"Body", "Text", "Texte", "Tekst", "Texto", "Testo", "Corps", "Cuerpo"}
_INDEX = {"Classification", "Klassifizierung", "Classificatie", "Clasificación", "Classificazione"}
_HEADINGS = {"Graphic", "Grafik", "Graphique", "Notes", "Correction", "Link to PDF file"}
_HEADINGS |= {"ABSTRACT", "FULL TEXT"}


def split(text: str) -> list[Document]:
    """The articles of an export, without its cover page."""
    text = f"\n{text}\n"
    numbered = _NUMBERED.split(text)[1:]
    parts = numbered or _ENDED.split(text)[:-1]
    found = [articles.paragraphs(part, _FIELD) for part in parts]
    if not any(_kind(p) in ("length", "loaded") for paragraphs in found for p in paragraphs):
        return []
    rest = [] if numbered else articles.paragraphs(_ENDED.split(text)[-1], _FIELD)
    if rest:  # The last article of a file that was cut short.
        found.append(rest)
    return [
        _article(paragraphs, is_uni=not numbered, is_first=n == 0)
        for n, paragraphs in enumerate(found)
    ]


def _kind(paragraph: str) -> str | None:
    field = _FIELD.match(paragraph)
    return _KINDS.get(field[1].lower()) if field else None


def _article(paragraphs: list[str], is_uni: bool, is_first: bool) -> Document:
    paragraphs = [p for p in paragraphs if p != "Correction Appended"]
    start, end = _body_range(paragraphs, is_uni)
    head, body = paragraphs[:start], paragraphs[start:end]
    fields: dict[str | None, str] = {}
    for paragraph in (*head, *paragraphs[end:]):
        if field := _FIELD.match(paragraph):
            fields.setdefault(_kind(paragraph), paragraph[field.end() :].strip())
    dated = [n for n, paragraph in enumerate(head) if date_in(paragraph[:60])]
    rights = [n for n, paragraph in enumerate(head) if articles.is_rights(paragraph)]
    # A cover page comes before the first article, and an old headline after the date.
    places = dated or rights[-1:] or [min(len(head), 2 if is_uni else 1)]
    at = places[-1] if is_uni else places[0]
    plain = [p for p in head[:at] if not articles.is_rights(p) and not _kind(p)]
    if is_uni:
        titles = plain[-2:-1] if is_first else plain[:-1]
    else:
        below = itertools.takewhile(lambda p: not _kind(p), head[at + 1 :] if dated else head[at:])
        titles = [p for p in below if not articles.is_rights(p)][-1:]
    title = fields.get("title") or " ".join(titles)
    body = [paragraph for paragraph in body if paragraph not in _HEADINGS]
    return Document(
        articles.body([title, fields.get("lead"), *body, fields.get("caption")]),
        title=title,
        author=articles.byline(fields.get("author")),
        date=date_in(head[at][:60]) if dated else None,
        language=known(fields.get("language", "")),
        facts={"publication": plain[-1] if plain else None, "section": fields.get("section")},
        undated="its article has no date line",
    )


def _body_range(paragraphs: list[str], is_uni: bool) -> tuple[int, int]:
    """Where an article's own text starts and ends, between its two runs of fields."""
    kinds = list(map(_kind, paragraphs))
    last = {kind: n for n, kind in enumerate(kinds)}
    end = last.get("loaded") or last.get("language") or len(paragraphs)
    start = next((n + 1 for n, p in enumerate(paragraphs[:end]) if is_uni and p in _BODY), 0)
    if not start:
        first = next((n for n, kind in enumerate(kinds[: min(end, 12)]) if kind), min(end, 3))
        start = kinds.index("length") if "length" in kinds[:end] else first
        while start < end and kinds[start] not in (None, "index", "caption"):
            start += 1
    while end > start and kinds[end - 1]:
        end -= 1
    indexed = (
        n for n in range(start, end) if paragraphs[n] in _INDEX and any(kinds[n + 1 : n + 2])
    )
    return start, next(indexed, end)
