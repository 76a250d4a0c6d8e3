"""Plain text and Markdown."""

import re
from collections.abc import Iterator

from wordtide.sources.archives.walking import File
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext

_FRONT_MATTER = re.compile(r"---\n((?:[\w-]+:.*\n)(?:.*\n){0,100}?)(?:---|\.\.\.)\n")
_LINK_TARGET = re.compile(r"\]\([^()\s]{0,500}(?: \"[^\"\n]{0,200}\")?\)")


def text(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read plain text."""
    yield Document(context.text(file))


def markdown(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read Markdown: the facts in its front matter, and its text without the targets of links."""
    import yaml

    content = context.text(file)
    front = _FRONT_MATTER.match(content)
    try:  # This loader leaves values as they are written: "no" is Norwegian, not false.
        given = yaml.load(front[1], yaml.BaseLoader) if front else {}
        facts = {name.lower(): value for name, value in given.items()}
    except (yaml.YAMLError, AttributeError):
        facts = {}
        context.record("part unread", file.id, "its front matter is not valid YAML")

    def fact(name: str, other: str = "") -> str:
        value = facts.get(name) or facts.get(other)
        items = value if isinstance(value, list) else [value]
        named = (item.get("name") if isinstance(item, dict) else item for item in items)
        return "; ".join(item for item in named if isinstance(item, str))

    title, author, date = fact("title"), fact("author", "authors"), fact("year", "date")
    content = _LINK_TARGET.sub("]", content[front.end() if front else 0 :])
    yield Document(
        content, title=title, author=author, date=date, language=fact("lang", "language")
    )
