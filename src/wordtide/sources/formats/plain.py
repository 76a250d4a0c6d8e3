"""Plain text, Markdown, and XML of no known kind."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from wordtide.sources.archives.walking import File
from wordtide.sources.document import Document
from wordtide.sources.file_access import ReaderContext
from wordtide.sources.formats import aozora, markup, skipping

_FRONT_MATTER = re.compile(r"---\n((?:[\w-]+:.*\n)(?:.*\n){0,100}?)(?:---|\.\.\.)\n")
_LINK_TARGET = re.compile(r"\]\([^()\s]{0,500}(?: \"[^\"\n]{0,200}\")?\)")
_RECORDS = {"article", "doc", "document", "entry", "item", "letter", "post", "record", "row"}
_RECORDS |= {"speech", "intervention", "rede", "text", "page", "message"}


def text(file: File, context: ReaderContext) -> Iterator[Document]:
    """Read plain text."""
    data = file.whole()
    content = context.text(file, data, aozora.encoding_of(data))
    yield aozora.read(content) if aozora.is_one(content) else Document(content)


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


def xml(root: Any, file: File, context: ReaderContext) -> Iterator[Document]:
    """Read XML of no known kind as one text, and say if it seems to hold many."""
    names = Counter(markup.name_of(e) for e in root.iter() if len(e) or e.attrib)
    many = max(_RECORDS, key=lambda name: (names[name], name))
    if names[many] > 1:
        reason = f"It has {names[many]:,} <{many}> elements. Save them as the rows of a table."
        context.record("many documents", file.id, reason)
    kept = skipping.text_of(root, markup.Style(), context.options.skip)
    yield Document(kept.text, is_whole=True, left_out=kept.left_out)
