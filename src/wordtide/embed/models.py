"""A study's models: which ones its documents and settings call for, and reading them."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from wordtide.corpus.copies.stretches import stretches_key
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.terms import apart_from_copies, parse
from wordtide.corpus.stored_documents import text_key
from wordtide.corpus.vocabulary import FORM, Entries
from wordtide.embed.vectors import StoredValues, Vectors
from wordtide.embed.word2vec.settings import PAPER_EPOCHS, Settings
from wordtide.private_columns import DIGEST
from wordtide.runtime.errors import NotFoundError, WordtideError
from wordtide.runtime.messages import Command, Message, Option
from wordtide.runtime.notes_and_progress import note
from wordtide.runtime.wording import counted
from wordtide.store import MANIFEST, StoredFile, fingerprint

POOLED_TOKENS = 200_000_000  # beyond this, the pooled model learns from a sample


def file_of(key: str, part: str) -> str:
    return f"models/{key}-{part}.{'parquet' if part == 'words' else 'npy'}"


@dataclass(frozen=True, eq=False)
class Plan:
    """All that a model is made from. Its key is a hash of that, so no stale model answers."""

    label: str | None  # its slice; None for the pooled model
    documents: pl.DataFrame
    recipe: dict[str, Any]
    entries: Entries

    @cached_property
    def key(self) -> str:
        return fingerprint(text_key(self.documents), self.recipe)

    @property
    def name(self) -> str:
        return "the pooled model" if self.label is None else f"the model of slice {self.label}"

    @property
    def work(self) -> int:
        return int(self.documents["tokens"].sum()) * self.recipe["epochs"]


class Models:
    def __init__(self, corpus: Corpus, settings: Settings | None = None) -> None:
        """With the study's own settings, or with those of a training that is about to begin."""
        self.corpus, self.store = corpus, corpus.store
        if settings and settings.epochs is None and corpus.slicing.preset == "paper":
            settings = replace(settings, epochs=PAPER_EPOCHS)
        try:
            self.settings = settings or Settings(**self.store.manifest["training"])
        except TypeError as error:
            raise self.store.damaged(MANIFEST) from error
        self._plans: dict[str | None, Plan] = {}
        self._loaded: dict[str | None, Vectors] = {}

    def plan(self, label: str | None) -> Plan:
        if label not in self._plans:
            documents = self.corpus.counted(label)
            if label is None:
                documents = _even_sample(documents)
            recipe = asdict(self.settings) | self.corpus.tokenizer.recipe
            del recipe["joint"], recipe["pooled"]
            size, rules = int(documents["tokens"].sum()), self.corpus.tokenizer.rules
            recipe |= self.settings.schedule(size, rules)
            recipe["pooled"] = label is None  # only then is the output layer kept
            if self.corpus.entries.key:
                recipe["entries"] = self.corpus.entries.key
            if without_copies := stretches_key(documents):
                recipe["stretches"] = without_copies
            if self.corpus.count_by != FORM:
                recipe["count_by"] = self.corpus.count_by
            recipe["start"] = self.plan(None).key if label and self.settings.joint else None
            self._plans[label] = Plan(label, documents, recipe, self.corpus.entries)
        return self._plans[label]

    def has(self, label: str | None) -> bool:
        return self.plan(label).key in self.store.manifest["models"]

    def get(self, label: str | None) -> Vectors:
        """The vectors of a slice, or the pooled ones."""
        if label not in self._loaded:
            key = self.plan(label).key
            if not self.has(label):
                raise self._why_missing(label)
            table = self.store.table(file_of(key, "words"))
            values = StoredValues(
                StoredFile(self.store, file_of(key, "inputs")), (len(table), self.settings.dim)
            )
            # Threads that share a model give other vectors each time, under the same key.
            name = fingerprint(key, self.store.manifest["files"][file_of(key, "inputs")])
            self._loaded[label] = Vectors(table["word"], values, table["count"].to_numpy(), name)
        return self._loaded[label]

    def slices(self) -> list[str]:
        """The slices that hold enough text for a model."""
        self.corpus.require_slices(1)
        labels = [x for x in self.corpus.usable_slices if self.has(x) or self.can_learn(x)]
        if not labels:
            raise self._why_missing(self.corpus.usable_slices[0])
        return labels

    def can_learn(self, label: str | None) -> bool:
        counts = self.corpus.counts(self.plan(label).documents)
        return bool(np.count_nonzero(counts >= self.settings.min_count) > 1)

    def rarity(self, word: str, label: str | None) -> str:
        """Why a word has no vector."""
        term = parse(self.corpus, word)
        count = term.count(self.plan(label).documents)
        place = "the corpus" if label is None else f"slice {label}"
        place += apart_from_copies(term, self.corpus.of(label), self.corpus.counted(label))
        return (
            f"occurs {counted(count, 'time')} in {place}; a vector needs {self.settings.min_count}"
        )

    def too_rare(self, word: str, label: str | None) -> NotFoundError:
        wider = "" if label is None else Message(self.corpus.slice_errors.widen(), " or ")
        advice = Message("Try ", wider, "a lower ", Option("min_count"), ".")
        return NotFoundError(f'"{word}" {self.rarity(word, label)}.', advice=advice)

    def too_little(self, label: str | None, more: str = "") -> WordtideError:
        """Why there can be no model."""
        if label is not None and label not in self.corpus.usable_slices:
            return self.corpus.slice_errors.too_small(label, more)
        own = self.corpus.counted(label)
        if 2 * own["tokens"].sum() < self.corpus.of(label)["tokens"].sum():
            return self.corpus.slice_errors.too_copied(label, own, more)
        size = counted(int(self.plan(label).documents["tokens"].sum()), "word")
        place = "The corpus" if label is None else f"Slice {label}"
        remedy = "more text" if label is None else self.corpus.slice_errors.widen()
        return WordtideError(
            f"{place} holds {size}, and a model needs words that occur {self.settings.min_count} "
            f"times.{more}",
            advice=Message("Try ", remedy, " or a lower ", Option("min_count"), "."),
            about="size" if label else "texts",
        )

    def _why_missing(self, label: str | None) -> WordtideError:
        if not self.can_learn(label):
            return self.too_little(label)
        settings = self.settings
        if label is None and not settings.pooled:
            settings = replace(settings, pooled=True)
            cause = Message("This needs the pooled model, which was left out of training.")
        else:
            state = "for its present documents" if self.store.manifest["models"] else "yet"
            cause = Message(self.store.name, f" does not have {self.plan(label).name} {state}.")
        advice = Message("Run: ", self.training_command(settings))
        return WordtideError(cause, advice=advice, about="models")

    def training_command(self, settings: Settings) -> Command:
        entries = [
            Option(name, given if name == "count_by" else "auto|FILE")
            for name, given in asdict(self.corpus.entries).items()
            if given
        ]
        return Command("wordtide train", self.store.name, *settings.options(), *entries)

    def remind_to_train(self) -> None:
        """After an edit of a study that was trained, say so if that has outdated a model."""
        labels = [*self.corpus.usable_slices, *([None] if self.settings.pooled else [])]
        if self.store.manifest["training"] and not all(map(self.has, labels)):
            note("", Message("Next, train again: ", self.training_command(self.settings)))


def _even_sample(documents: pl.DataFrame) -> pl.DataFrame:
    """All the documents or, of a very large corpus, about as much text from every slice."""
    if documents["tokens"].sum() <= POOLED_TOKENS:
        return documents
    # Digests are a fixed random order. Taking turns by tokens so far fills the slices evenly.
    so_far = (pl.col("tokens").cum_sum() - pl.col("tokens")).over("slice")
    in_turn = documents.sort(DIGEST, "id").sort(so_far, maintain_order=True)
    return in_turn.filter(pl.col("tokens").cum_sum() - pl.col("tokens") < POOLED_TOKENS)
