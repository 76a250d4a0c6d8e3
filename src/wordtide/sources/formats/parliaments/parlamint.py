"""Transcripts in TEI, as ParlaMint and Parla-CLARIN write them, and ParlaMint's plain text."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from wordtide.sources.archives.limits import UnreadableError
from wordtide.sources.archives.walking import File
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats import markup, skipping
from wordtide.sources.formats.markup import XML, Style

START = re.compile(r"^(ParlaMint-\S{1,200})\t", re.MULTILINE)
_HOLDS_LISTS = re.compile(r"(?:listPerson|listOrg|(?:^|/)ParlaMint-[A-Za-z-]+(?:\.ana)?)\.xml$")
_PARTY = re.compile(r"#(?:\w*party|\w*group|pg)[._-](.+)", re.IGNORECASE)
# ParlaMint's own tables give a speaker's group in parliament, and else their party.
_KINDS_OF_PARTY = ("parliamentaryGroup", "politicalGroup", "politicalParty")
_UNSPOKEN = {"note", "kinesic", "vocal", "incident"}


class _Party(NamedTuple):
    name: str
    rank: int  # Of a speaker's parties, the lowest counts.


def is_transcript(text: Any) -> bool:
    """Whether most of a TEI text lies in utterances that name their speaker."""
    spoken = sum(len(piece.strip()) for u in _utterances(text) for piece in u.itertext())
    if not spoken or text.find(".//{*}u[@who]") is None:
        return False
    return 2 * spoken > sum(len(p.strip()) for t in text.iterfind("{*}text") for p in t.itertext())


def people(root: Any) -> dict[str, Any]:
    """The <person> and <org> elements of a file, by id."""
    return {listed.get(f"{XML}id"): listed for listed in root.iter("{*}person", "{*}org")}


def speeches(
    text: Any, sitting: Document, style: Style, known: dict[str, Any], context: ReaderContext
) -> Iterator[Document]:
    """A document for each utterance, without the clerk's notes."""
    spoken = Style({*style.hidden, *_UNSPOKEN}, style.replacement)

    def look_up(id_: str) -> Any:
        return known.get(id_) if id_ in known or not id_ else _listed(context).get(id_)

    for u in _utterances(text):
        for segment in u.findall("{*}seg"):
            segment.tag = "p"  # Here a segment is a paragraph.
        who = u.get("who", "").removeprefix("#")
        person = look_up(who)
        role = re.search(r"#(chair|regular|guest)\b", u.get("ana", ""))
        facts = {"role": role and role[1]} | _about(person, sitting.date or "", look_up)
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
    """The people and parties that the source lists in files of their own."""
    if "people" not in context.remembered:
        context.remembered["people"] = {}
        for file in context.walk_again():
            with suppress(UnreadableError):  # It is reported when its own turn comes.
                if _HOLDS_LISTS.search(file.id):
                    context.remembered["people"] |= people(markup.xml_tree(file.whole()))
    return context.remembered["people"]


def _about(person: Any, date: str, look_up: Callable[[str], Any]) -> dict[str, str | None]:
    """A speaker's sex, and their party on that date."""
    if person is None:
        return {}
    parties = []
    for affiliation in person.iterfind("{*}affiliation"):
        start = affiliation.get("from", "")[:10]
        end = affiliation.get("to", "9999") + "~"  # "2019~" sorts after every day of 2019.
        if start <= date[:10] <= end:
            reference = affiliation.get("ref", "")
            parties.append(_party(reference, look_up(reference.removeprefix("#"))))
    # On the day of a change both hold, and the new one is listed last.
    party = min(filter(None, reversed(parties)), key=lambda party: party.rank, default=None)
    sex = person.find("{*}sex")
    return {
        "party": party.name if party else None,
        "sex": None if sex is None else sex.get("value"),
    }


def _party(reference: str, organisation: Any) -> _Party | None:
    """An organisation, if it is a party. Where no list describes it, only its id can tell."""
    if organisation is None:
        named = _PARTY.fullmatch(reference)
        return _Party(named[1], len(_KINDS_OF_PARTY)) if named else None
    if organisation.get("role") not in _KINDS_OF_PARTY:
        return None
    names = organisation.findall("{*}orgName")
    short = [name for name in names if name.get("full") in ("abb", "init")]
    name = markup.line_of(next(iter(short or names), None), Style()) or reference.removeprefix("#")
    return _Party(name, _KINDS_OF_PARTY.index(organisation.get("role")))
