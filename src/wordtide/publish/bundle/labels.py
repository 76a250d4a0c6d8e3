"""The labels that a bundle holds, and the questions that rest on them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from wordtide.concepts.lexicon import Lexicon
from wordtide.corpus.columns.selection import names
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.labels.reading import Labels
from wordtide.corpus.labels.subjects import stored_terms
from wordtide.corpus.search.terms import parse, senses_among
from wordtide.publish.bundle.contents import Entry, file_names
from wordtide.questions.publishing_options import Article
from wordtide.questions.usage.label import Labelling
from wordtide.questions.usage.senses import Senses, SensesFigure
from wordtide.senses.precision import labelled_concepts
from wordtide.senses.sense_terms import labels_with_senses


def needed(corpus: Corpus, article: Article, lexicon: Lexicon | None) -> list[Labels]:
    """Those of the article's terms, concepts and senses; with no terms, those of every term."""
    words = names(article.words) or stored_terms(corpus)
    others = [*names(article.toward), *names(article.against)]
    if lexicon:
        others += [*lexicon.words["word"], *chain(*(c.exclude for c in lexicon.concepts))]
    terms = [*(parse(corpus, word) for word in words), *senses_among(corpus, others)]
    return [*labels_with_senses(terms), *(labelled_concepts(lexicon) if lexicon else [])]


def entries(labelled: list[Labels], article: Article, concepts: Path) -> Iterator[Entry]:
    """For each subject its labels, its shares and their figure; and those of any groups."""
    subjects = [labels.subject for labels in labelled]
    for stem, subject in zip(file_names([x.name for x in subjects]), subjects, strict=True):
        listing = Labelling(
            word=subject.name, concepts=concepts if subject.kind == "concept" else None
        )
        yield Entry(f"labels-{stem}", listing)
        table = article.related(Senses, **listing.given())
        figure = article.related(SensesFigure, **listing.given(), unquoted=not article.texts)
        for question in (table, figure):
            yield Entry(f"senses-{stem}", replace(question, by=None))
            if article.by not in (None, "slice"):
                yield Entry(f"senses-groups-{stem}", question)
