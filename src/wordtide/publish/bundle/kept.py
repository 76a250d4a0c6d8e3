"""A bundle's entries when it is made from what the scholar kept."""

from collections.abc import Iterator
from dataclasses import replace

from wordtide.corpus.corpus import Corpus
from wordtide.publish.bundle.contents import Entry
from wordtide.questions.kept.items import Item
from wordtide.questions.notation.file_name import file_stem
from wordtide.questions.usage.senses import SensesFigure
from wordtide.runtime.errors import NotFoundError
from wordtide.runtime.messages import in_plain_words

_OF_THIS_COPY = ("info", "problems", "check")  # they name its folder, or the files that it read


def entries(corpus: Corpus, items: list[Item], texts: bool, omitted: list[str]) -> Iterator[Entry]:
    """Each item in its order. A figure comes with its numbers, which a repeat can compare."""
    for number, item in enumerate(items, 1):
        if item.route in _OF_THIS_COPY:
            omitted.append(f"Item {number}, “{item.title}”, which a repeat could not give again.")
            continue
        try:
            question = item.question_for(corpus)
        except NotFoundError as error:
            omitted.append(f"Item {number}: {error.cause.worded(in_plain_words)}")
            continue
        if isinstance(question, SensesFigure) and not texts:
            question = replace(question, unquoted=True)
        entry = Entry(f"{number:02}-{file_stem(question)}", question, item)
        yield entry
        if entry.is_figure:
            yield replace(entry, numbers=True)
