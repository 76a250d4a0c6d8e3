"""Transcripts in TEI, as ParlaMint and Parla-CLARIN write them, and ParlaMint's plain text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from wordtide.sources.archives.limits import UnreadableError
from wordtide.sources.archives.walking import File
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats import markup, skipping
from wordtide.sources.formats.markup import XML, Style

START = re.compile(r"^(ParlaMint-\S{1,200})\t", re.MULTILINE)
_HOLDS_PEOPLE = re.compile(r"(?:listPerson|(?:^|/)ParlaMint-[A-Za-z-]+(?:\.ana)?)\.xml$")
_PARTY = re.compile(r"#(?:\w*party|\w*group|pg)[._-](.+)", re.IGNORECASE)
_UNSPOKEN = {"note", "kinesic", "vocal", "incident"}


def is_transcript(text: Any) -> bool:
    """Whether most of a TEI text lies in utterances that name their speaker."""
    spoken = sum(len(piece.strip()) for u in _utterances(text) for piece in u.itertext())
    if not spoken or text.find(".//{*}u[@who]") is None:
        return False
    return 2 * spoken > sum(len(p.strip()) for t in text.iterfind("{*}text") for p in t.itertext())


def people(root: Any) -> dict[str, Any]:
    """The <person> elements of a file, by id."""
    return {person.get(f"{XML}id"): person for person in root.iter("{*}person")}


def speeches(
    text: Any, sitting: Document, style: Style, known: dict[str, Any], context: ReaderContext
) -> Iterator[Document]:
    """A document for each utterance, without the clerk's notes."""
    spoken = Style({*style.hidden, *_UNSPOKEN}, style.replacement)
    for u in _utterances(text):
        for segment in u.findall("{*}seg"):
            segment.tag = "p"  # Here a segment is a paragraph.
        who = u.get("who", "").removeprefix("#")
        person = known.get(who) if who in known or not who else _listed(context).get(who)
        role = re.search(r"#(chair|regular|guest)\b", u.get("ana", ""))
        facts = {"role": role and role[1]} | _about(person, sitting.date or "")
        name = None if person is None else person.find("{*}persName")
        kept = skipping.text_of(u, spoken, context.options.skip)
        yield replace(
            sitting,
            text=kept.text,
            left_out=kept.left_out,
            author=markup.line_of(name, Style()) or who,
            language=u.get(f"{XML}lang") or sitting.language,
            id=u.get(f"{XML}id"),
            facts=facts,
        )


def lines(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read the plain form: an id and a speech on each line, with notes in double brackets."""
    for mark, speech in context.sections(file, START):
        date = mark and re.search(r"\d{4}-\d\d-\d\d", mark[1])
        if mark:
            text = re.sub(r"\[\[[^\[\]]*\]\]", "", speech).strip()
            yield Document(text, date=date[0] if date else None, id=mark[1], is_whole=True)


def _utterances(text: Any) -> Iterator[Any]:
    return (u for u in text.iter("{*}u") if next(u.iterancestors("{*}u"), None) is None)


def _listed(context: ReaderContext) -> dict[str, Any]:
    """The people that the source lists in a file of their own."""
    if "people" not in context.remembered:
        context.remembered["people"] = {}
        for file in context.walk_again():
            with suppress(UnreadableError):  # It is reported when its own turn comes.
                if _HOLDS_PEOPLE.search(file.id):
                    context.remembered["people"] |= people(markup.xml_tree(file.whole()))
    return context.remembered["people"]


def _about(person: Any, date: str) -> dict[str, str | None]:
    """A speaker's sex, and their party on that date."""
    if person is None:
        return {}
    party = None
    for affiliation in person.iterfind("{*}affiliation"):
        named = _PARTY.fullmatch(affiliation.get("ref", ""))
        start = affiliation.get("from", "")[:10]
        end = affiliation.get("to", "9999") + "~"  # "2019~" sorts after every day of 2019.
        if named and start <= date[:10] <= end:
            party = named[1]
            break
    sex = person.find("{*}sex")
    return {"party": party, "sex": None if sex is None else sex.get("value")}
