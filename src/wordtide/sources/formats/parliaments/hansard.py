"""Hansard, from TheyWorkForYou, OpenAustralia and the UK Parliament's historic volumes."""

import re
from collections.abc import Iterator
from typing import Any

from wordtide.sources.archives.walking import File
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats import plain
from wordtide.sources.formats.markup import Style, line_of, name_of, text_of

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_SAID = ("speech", "ques", "reply")
_SPOKEN = Style({"member", "col", "image", "division"})


def public_whip(root: Any, file: File, context: ReaderContext) -> Iterator[Document]:
    """Read each speech, question and reply, under its headings. Divisions are not text."""
    if root.find("speech") is None and name_of(root) != "publicwhip":
        yield from plain.xml(root, file, context)
        return
    # A day that was corrected has a later file, to which this one sends its readers.
    replaced = {element.get("oldgid") for element in root.iterfind("gidredirect")} - {None}
    topic = title = ""
    for element in root:
        name = name_of(element)
        if name.endswith("-heading"):
            title = line_of(element)
            topic = topic if name == "minor-heading" else title
        elif name in _SAID and element.get("id") in replaced:
            context.record("part unread", file.id, f"{element.get('id')} has a later version")
        elif name in _SAID:
            own = element.get("id", "").rpartition("/")[2]
            day = _DAY.search(own) or _DAY.search(file.id.rpartition("/")[2])
            person = element.get("person_id") or element.get("speakerid") or ""
            facts = {"topic": topic, "person": person.rpartition("/")[2]}
            speaker = element.get("speakername")
            yield Document(
                text_of(element),
                title=title,
                author=speaker,
                date=day[0] if day else None,
                id=own,
                facts=facts,
            )


def historic(root: Any, file: File, context: ReaderContext) -> Iterator[Document]:
    """Read each member's contribution, with the paragraphs that continue it."""
    if root.find(".//{*}membercontribution") is None:  # Other parliaments use this root too.
        yield from plain.xml(root, file, context)
        return
    day = house = None
    for element in root.iter("{*}date", "{*}section", "{*}housecommons", "{*}houselords"):
        name = name_of(element)
        if name == "date":
            day = element.get("format") or day
        elif name != "section":
            house = name.removeprefix("house").title()
        else:
            title = line_of(element.find("{*}title"))
            for speaker, paragraphs in _turns(element):
                text = "\n\n".join(paragraphs).lstrip(":, ")
                yield Document(text, title=title, author=speaker, date=day, facts={"house": house})


def _turns(section: Any) -> list[tuple[str | None, list[str]]]:
    turns: list[tuple[str | None, list[str]]] = []
    for paragraph in section.iterchildren("{*}p", "{*}quote", "{*}ul", "{*}ol"):
        member = paragraph.find("{*}member")
        if member is not None or not turns:
            turns.append((line_of(member).strip(":, "), []))
        turns[-1][1].append(text_of(paragraph, _SPOKEN))
    return turns
