"""Plain text and Markdown."""

import re
from collections.abc import Iterator

from wordtide.sources.archives.limits import UnreadableError
from wordtide.sources.archives.walking import File
from wordtide.sources.document import Document
from wordtide.sources.file_access import Reading

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_FRONT_MATTER = re.compile(r"---\n((?:[\w-]+:.*\n)(?:.*\n){0,100}?)(?:---|\.\.\.)\n")
_LINK_TARGET = re.compile(r"\]\([^()\s]{0,500}(?: \"[^\"\n]{0,200}\")?\)")


def text(file: File, reading: Reading) -> Iterator[Document]:
    """Read plain text."""
    content = reading.text(file)
    start = content[:4000].rstrip("\0")
    if len(_CONTROL.findall(start)) > 2 + len(start) // 20:
        raise UnreadableError("It is not text. If it is UTF-32 or the like, give --encoding.")
    yield Document(content)


def markdown(file: File, reading: Reading) -> Iterator[Document]:
    """Read Markdown: the facts in its front matter, and its text without the targets of links."""
    import yaml

    content = next(text(file, reading)).text
    front = _FRONT_MATTER.match(content)
    try:  # This loader leaves values as they are written: "no" is Norwegian, not false.
        given = yaml.load(front[1], yaml.BaseLoader) if front else {}
        facts = {name.lower(): value for name, value in given.items()}
    except (yaml.YAMLError, AttributeError):
        facts = {}
        reading.record("part unread", file.id, "its front matter is not valid YAML")

    def fact(name: str, other: str = "") -> str:
        value = facts.get(name) or facts.get(other)
        items = value if isinstance(value, list) else [value]
        named = (item.get("name") if isinstance(item, dict) else item for item in items)
        return "; ".join(item for item in named if isinstance(item, str))

    title, author, date = fact("title"), fact("author", "authors"), fact("year", "date")
    content = _LINK_TARGET.sub("]", content[front.end() if front else 0 :])
    yield Document(content, title, author, date, fact("lang", "language"))
