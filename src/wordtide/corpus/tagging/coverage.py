"""How much of a corpus has lemmas or parts of speech, since an answer may rest on a part."""

from typing import Literal

import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.vocabulary import FORM, LEMMA_AND_POS
from wordtide.private_columns import ANNOTATION_DIGEST
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Command, Message, Option, Text
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.wording import counted, listing

Layer = Literal["lemma", "pos"]
LAYERS: list[Layer] = ["lemma", "pos"]

_NAMES = {"lemma": "lemmas", "pos": "parts of speech"}
_OUTCOMES = {"lemma": "Those count as they are written", "pos": "No tag finds those"}
_NEGLIGIBLE = 0.01  # of the words; every tagger gives up on a few


def share_with(corpus: Corpus, layer: Layer) -> float:
    """The share of the kept documents' words that have a lemma, or a part of speech."""
    table = corpus.vocabulary.analyses
    if table is None:
        return 0
    counts = corpus.stored_counts
    return float(counts[table[f"has_{layer}"].to_numpy()].sum() / max(1, counts.sum()))


def require(corpus: Corpus, layer: Layer, needed_by: Text) -> None:
    """Refuse to go on if no word has that annotation."""
    if not share_with(corpus, layer):
        cause = Message(needed_by, f" needs {_NAMES[layer]}, and ", corpus.store.name, " has none.")
        raise WordtideError(cause, advice=_remedy(corpus), about="reading")


def warn_if_partial(corpus: Corpus, layer: Layer) -> None:
    """Say if some documents lack that annotation, or more than a few words."""
    lacking = 1 - share_with(corpus, layer)
    if lacking in (0, 1):
        return
    documents = corpus.kept.filter(pl.col("tokens") > 0)
    if ANNOTATION_DIGEST in documents.columns:
        documents = documents.filter(pl.col(ANNOTATION_DIGEST).is_null())
    if documents.is_empty() and lacking < _NEGLIGIBLE:
        return
    share = f"{lacking:.0%}" if lacking >= _NEGLIGIBLE else "under 1%"
    text = f"There are no {_NAMES[layer]} for {share} of the words"
    if documents.is_empty():
        warn(f"{text}. {_OUTCOMES[layer]}.")
    else:
        which = f"{counted(len(documents), 'document')} ({listing(documents['id'], most=2)})"
        warn(f"{text}, and none in {which}. {_OUTCOMES[layer]}.", _remedy(corpus))


def describe(corpus: Corpus) -> None:
    """After texts are added: what annotation the study has."""
    if corpus.vocabulary.analyses is None or corpus.kept.is_empty():
        return
    layers = [layer for layer in LAYERS if share_with(corpus, layer)]
    if layers:
        note(
            f"The words have {' and '.join(_NAMES[layer] for layer in layers)}, and are counted by "
            f"{corpus.count_by}.",
            Message(
                "To count them otherwise: ", Command("wordtide train", Option("count_by")), "."
            ),
        )
    for layer in layers:
        warn_if_partial(corpus, layer)


def layers_counted(corpus: Corpus) -> list[Layer]:
    """The annotation that the vocabulary's entries are made from."""
    if corpus.count_by == FORM:
        return []
    return LAYERS if corpus.count_by == LEMMA_AND_POS else ["lemma"]


def warn_if_counted_in_part(corpus: Corpus) -> None:
    for layer in layers_counted(corpus):
        warn_if_partial(corpus, layer)


def _remedy(corpus: Corpus) -> Message:
    where = "again" if corpus.tokenizer.keeps_annotation else "to a new study"
    return Message(
        f"Add the texts {where} with ", Option("tag"), " and a spaCy pipeline for their language."
    )
