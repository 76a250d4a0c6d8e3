"""The questions that a bundle holds, and the file of each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from wordtide.argument_types import Words
from wordtide.change.methods.catalog import METHODS
from wordtide.compare.comparison import Comparison
from wordtide.corpus.columns.selection import column, conditions, names
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search import terms
from wordtide.questions.declaring import Parameter
from wordtide.questions.kept.items import Item
from wordtide.questions.publishing_options import Article
from wordtide.questions.question import Figure, Question
from wordtide.questions.registry import QUESTIONS
from wordtide.questions.shared_options import AboutConcepts
from wordtide.runtime.errors import WordtideError, choice
from wordtide.runtime.messages import Message, Option


@dataclass(frozen=True)
class Entry:
    name: str
    question: Question
    item: Item | None = None  # if it was kept
    numbers: bool = False  # whether it is the table behind a figure, and not the picture

    @property
    def is_figure(self) -> bool:
        return isinstance(self.question, Figure) and not self.numbers

    @property
    def file(self) -> str:
        return f"figures/{self.name}.svg" if self.is_figure else f"tables/{self.name}.csv"


def checked(corpus: Corpus, article: Article) -> Article:
    """The article in plain texts and numbers, which a script can hold.

    A mistake in what the user named is an error here, and not a gap in the bundle.
    """
    from wordtide.charts.layout.print_width import Width

    words, toward = _term_names(corpus, article.words), _term_names(corpus, article.toward)
    against = _term_names(corpus, article.against)
    if toward and not words:
        raise WordtideError(
            Message(Option("toward"), " needs ", Option("words"), "."), advice="Give both."
        )
    if against and not toward:
        raise WordtideError(
            Message(Option("against"), " needs ", Option("toward"), "."), advice="Give both."
        )
    choice(Option("idf"), article.idf, ("auto", "document", "passage"))
    choice(Option("method"), article.method or "context", list(METHODS))
    if article.unit not in (None, "document", "block"):
        column(corpus.documents, str(article.unit))
    if article.balance not in (None, "auto", "none"):
        column(corpus.documents, str(article.balance))
    corpus.of(where=article.where)
    start, end = _slices(corpus, article)
    return replace(
        article,
        start=start,
        end=end,
        words=words,
        toward=toward,
        against=against,
        where=conditions(article.where),
        by=article.by and column(corpus.documents, article.by),
        width=article.width and str(Width.parse(article.width)),
    )


def about_change(article: Article) -> Iterator[Entry]:
    """The questions about the whole vocabulary, and then those about each term."""
    kinds = [kind for kind in QUESTIONS if kind.bundled and not issubclass(kind, AboutConcepts)]
    for kind in kinds:
        if not kind.takes_terms():
            yield from _entries(kind, article)
    words = names(article.words)
    for stem, word in zip(file_names(words), words, strict=True):
        for kind in kinds:
            if kind.takes_terms():
                yield from _entries(kind, replace(article, words=[word]), f"-{stem}")


def about_concepts(article: Article) -> Iterator[Entry]:
    for kind in QUESTIONS:
        if kind.bundled and issubclass(kind, AboutConcepts):
            yield from _entries(kind, article)


def _entries(kind: type[Question], article: Article, suffix: str = "") -> Iterator[Entry]:
    for name, question in kind.in_bundle(article).items():
        yield Entry(name + suffix, question)


def _term_names(corpus: Corpus, words: Words) -> list[str]:
    typed = Parameter.split(names(words))
    return list(dict.fromkeys(terms.term(corpus, text).name for text in typed))


def _slices(corpus: Corpus, article: Article) -> list[str] | list[None]:
    """The two that are compared. A bundle that is only about concepts needs none."""
    try:
        return Comparison.between(corpus, article.start, article.end, article.measuring).labels
    except WordtideError:
        if article.words or article.start is not None or article.end is not None:
            raise
        return [None, None]


def file_names(words: list[str]) -> list[str]:
    """Names that every system takes, and that differ."""
    stems = [re.sub(r"[\W_]+", "_", word).strip("_")[:40].lower() for word in words]
    alike = [stem.casefold() for stem in stems]  # to a Mac, maße and masse are one name
    return [x if alike.count(x.casefold()) == 1 else f"{x}-{i}" for i, x in enumerate(stems, 1)]
