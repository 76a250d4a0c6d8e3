"""A study's corpus as the analyses read it: documents, slices, words and tokens."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from wordtide.argument_types import Label, Where
from wordtide.corpus import counting
from wordtide.corpus.cleaning.rules import Cleaning
from wordtide.corpus.columns import annotations, value_variants
from wordtide.corpus.columns.selection import conditions, matching
from wordtide.corpus.copies.reading import Shards
from wordtide.corpus.copies.setting import ONCE, setting_of
from wordtide.corpus.copies.spans import copied_spans, uncounted_spans
from wordtide.corpus.copies.stretches import without_spans
from wordtide.corpus.shards import file_of, read_texts
from wordtide.corpus.slices.choose_slicing import make_slicing
from wordtide.corpus.slices.order import is_sequence
from wordtide.corpus.slices.periods import Breaks, Periods, label_key
from wordtide.corpus.slices.slice_errors import SliceErrors
from wordtide.corpus.slices.slicing import Slicing
from wordtide.corpus.stored_documents import stored_documents
from wordtide.corpus.tagging import usual_lemmas
from wordtide.corpus.tokenizing.tokenizer import Tokenizer, places
from wordtide.corpus.tokens import Tokens, by_shard, token_places
from wordtide.corpus.vocabulary import FORM, LEMMA, Entries, Vocabulary
from wordtide.dates.years import ESTIMATE
from wordtide.private_columns import (
    FIRST_TOKEN,
    KEPT,
    NAMED_AUTHOR,
    OWN_ID,
    ROW,
    SET_ASIDE,
    SHARD,
)
from wordtide.runtime.errors import NotFoundError, WordtideError, closest, most_alike
from wordtide.runtime.messages import Command, Message, did_you_mean
from wordtide.sources.problems import ProblemLog, with_outcomes
from wordtide.store import MANIFEST, Store, StoredFile

LEAST_TOKENS = 100  # a slice with fewer is not analysed
_NO_AUTHOR = r"^(?i)\W*(various( authors)?|anonymous|anon|unknown( author)?|n/a)?\W*$"


class Corpus:
    """One state of a study's corpus. Tables of documents pass between its methods."""

    def __init__(self, store: Store, entries: Entries | None = None) -> None:
        self.store = store
        # From a term and a name to a `Sense`, or None. That needs the models, so a `Study` sets it.
        self.find_sense: Callable[[Any, str], Any] | None = None
        try:
            self.entries = entries or Entries(**store.manifest.get("entries", {}))
            self.tokenizer = Tokenizer(**store.manifest["reading"])
            self.cleaning = Cleaning.stored_in(store.manifest)
            self.chosen_slicing = Slicing(**store.manifest["slicing"])
        except TypeError as error:
            raise store.damaged(MANIFEST) from error

    def resliced(
        self,
        every: int | str | None = None,
        breaks: Breaks | None = None,
        periods: Periods | None = None,
        by: str | None = None,
        preset: str | None = None,
        where: Where = None,
    ) -> "Corpus":
        """The corpus as the user's options would slice it. Nothing is stored."""
        self.require_documents()
        other = Corpus(self.store, self.entries)
        other.chosen_slicing = make_slicing(
            self.slicing, self.documents, conditions(where), every, breaks, periods, by, preset
        )
        return other

    @cached_property
    def slicing(self) -> Slicing:
        """The one that was chosen, with names that are true of today's documents."""
        chosen = self.chosen_slicing
        return chosen.truly_named(self._unsliced) if chosen.periods else chosen

    @property
    def renamed_slices(self) -> dict[str, str]:
        """The present name of each period whose documents have outgrown its chosen one."""
        pairs = zip(self.chosen_slicing.periods, self.slicing.periods, strict=True)
        return {old[0]: new[0] for old, new in pairs if old[0] != new[0]}

    @cached_property
    def _unsliced(self) -> pl.DataFrame:
        author = pl.col("author").str.strip_chars()
        named = pl.when(~author.str.contains(_NO_AUTHOR)).then(author)
        table = value_variants.unified(annotations.applied(stored_documents(self.store)))
        aside = self.cleaning.documents.alias(SET_ASIDE)
        return table.with_columns(named.alias(NAMED_AUTHOR), aside).with_row_index(ROW)

    @cached_property
    def documents(self) -> pl.DataFrame:
        """Every document, annotated and with its `slice`, ROW, NAMED_AUTHOR and KEPT."""
        front = ["id", "title", "author", "year", "date_source", "slice", "tokens", "folder"]
        return self.slicing.apply(self._unsliced).select(*front, pl.exclude(front)).rechunk()

    @cached_property
    def kept(self) -> pl.DataFrame:
        """The documents that the slicing's filters let through, whether in a slice or not."""
        self.require_documents()
        return self.documents.filter(KEPT)

    def require_documents(self) -> None:
        if self.documents.is_empty():
            raise WordtideError(
                Message(self.store.name, " holds no documents."),
                advice=Message("Add some: ", Command("wordtide add", self.store.name, "TEXTS")),
                about="texts",
            )

    @cached_property
    def slices(self) -> pl.DataFrame:
        """The slices in order, with their years and sizes."""
        return self.slicing.table(self.documents)

    @property
    def estimated(self) -> bool:
        """Whether any year is a guess from its author's life."""
        return ESTIMATE in self.documents.filter(KEPT)["date_source"]

    @cached_property
    def in_sequence(self) -> bool:
        """Whether the slices follow one another in time, as parties and genres do not."""
        return not self.slicing.by or is_sequence(self.slices)

    @cached_property
    def usable_slices(self) -> list[str]:
        """The labels of the slices that hold enough text to analyse."""
        return self.slices.filter(pl.col("tokens") >= LEAST_TOKENS)["slice"].to_list()

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self._stored_words, self.entries, self.count_by)

    @cached_property
    def _stored_words(self) -> pl.DataFrame:
        self.require_documents()
        table = self.store.table(self.store.manifest["corpus"]["vocabulary"])
        if self.tokenizer.keeps_annotation or table.width == 1:
            return table
        # New rules were undone. No token has their annotated rows, which must not pass for words.
        is_plain = pl.all_horizontal(pl.exclude("word").is_null())
        unused = pl.format("\0{}", pl.int_range(pl.len()))
        return table.select(pl.when(is_plain).then("word").otherwise(unused))

    @property
    def analyses(self) -> pl.DataFrame:
        """The form, lemma and part of speech of each stored id, in a study that has those."""
        assert self.vocabulary.analyses is not None
        return self.vocabulary.analyses

    @property
    def _added_as_lemmas(self) -> bool:
        ways = self.store.manifest.get("sources", [])
        return bool(self.tokenizer.lemmatize) or any(way.get("lemmas") for way in ways)

    @property
    def stores_only_lemmas(self) -> bool:
        """Whether lemmas took the place of the written words, as they did up to release 0.2."""
        return self._added_as_lemmas and not self.tokenizer.keeps_annotation

    @cached_property
    def count_by(self) -> str:
        """What an entry of the vocabulary is: the stored word, its lemma, or that with its tag."""
        if self.entries.count_by:
            return self.entries.count_by
        may_be_lemmas = self._added_as_lemmas and not self.documents.is_empty()
        return LEMMA if may_be_lemmas and LEMMA in self._stored_words.columns else FORM

    def with_count_by(self, count_by: str) -> "Corpus":
        """The same tokens at the same positions, with other entries and no phrases."""
        other = Corpus(self.store, Entries(self.entries.spelling, count_by=count_by))
        other.chosen_slicing = self.chosen_slicing
        return other

    @property
    def words(self) -> pl.Series:
        """Every entry of the vocabulary. A token is an index into this."""
        return self.vocabulary.words

    @property
    def tokens(self) -> Tokens:
        return Tokens(
            self.vocabulary, self.store, self.ids, self.row_of, self.shard, self.scan, self.counts
        )

    @property
    def cache_key(self) -> object:
        """Any edit changes it. A cached function that needs only `tokens` is given those."""
        entries = [self.entries.key, self.count_by]
        return [self.store.manifest["corpus"], entries, self.tokenizer, self.slicing]

    def frequencies(self, documents: pl.DataFrame) -> pl.DataFrame:
        """The documents' words with their counts, the commonest first."""
        table = pl.DataFrame({"word": self.words, "count": self.counts(documents)})
        return table.filter(pl.col("count") > 0).sort("count", "word", descending=[True, False])

    def problems(self) -> pl.DataFrame:
        """What was left out, changed or guessed in reading the documents."""
        name = self.store.manifest["corpus"].get("account")
        stored = [self.store.table(name)] if name else []
        table = pl.concat([ProblemLog().table(), *stored], how="diagonal")
        return with_outcomes(table, self.documents[OWN_ID])

    def ids(self, words: list[str] | pl.Series) -> np.ndarray:
        """Each word's id, or -1."""
        return places(words, self.words)

    def row_of(self, ids: np.ndarray) -> np.ndarray:
        """For each word id its place among `ids`, or -1. Index -1, which is no word, gives -1."""
        rows = np.full(len(self.words) + 1, -1, np.int32)
        rows[ids] = np.arange(len(ids))
        return rows

    def normalize(self, query: str) -> list[str]:
        """A query's words, made as the texts' were. One that is a lemma here already stays."""
        if self.vocabulary.analyses is not None:
            forms = replace(self.tokenizer, lemmatize=None).words(query)
            forms = [self.entries.spelling.get(form, form) for form in forms]
            return forms if self.count_by == FORM else list(map(self.lemma_of, forms))
        words = self.tokenizer.words(query)
        if self.tokenizer.lemmatize:
            typed = replace(self.tokenizer, lemmatize=None).words(query)
            words = np.where(self.ids(typed) >= 0, typed, words).tolist()
        return [self.entries.spelling.get(word, word) for word in words]

    def lemma_of(self, word: str, rows: np.ndarray | None = None) -> str:
        """The lemma that a typed word stands for, as some `rows` of `analyses` have it."""
        table = self.analyses.with_columns(count=self.stored_counts)
        table = table if rows is None else table.filter(rows)
        return usual_lemmas.lemma_of(word, table, self.tokenizer, self.entries)

    def suggest(self, word: str) -> Message:
        """A sentence that offers the common words most like this one, or nothing."""
        counts = self.counts(self.kept)
        common = np.argsort(-counts, kind="stable")[: min(30_000, np.count_nonzero(counts))]
        return did_you_mean(word, most_alike(word, self.words.gather(common)))

    def label(self, name: str | int, any_size: bool = False) -> str:
        """The slice that the user means. Unless `any_size`, it holds enough text to analyse."""
        self.require_slices(0)
        label, labels = str(name), self.slices["slice"].to_list()
        label = self.renamed_slices.get(label, label)
        if label not in labels:
            alike = [other for other in labels if label_key(other) == label_key(label)]
            if not alike:
                raise self.slice_errors.no_such_slice(label)
            label = alike[0]
        if label not in self.usable_slices and not any_size:
            raise self.slice_errors.too_small(label)
        return label

    @property
    def slice_errors(self) -> SliceErrors:
        return SliceErrors(self.store.name, self.slicing, self.slices)

    def require_slices(self, least: int) -> None:
        """Refuse to go on with no slices, or with fewer than `least` that hold enough text."""
        if self.slices.is_empty() or len(self.usable_slices) < least:
            raise self.slice_errors.too_few(len(self.usable_slices), self.kept)

    def pair(self, start: Label, end: Label) -> tuple[str, str]:
        """Two slices to compare: by default the first and the last."""
        named = [None if name is None else self.label(name) for name in (start, end)]
        if len(self.usable_slices) < 2 <= len(self.slices):
            small = [label for label in self.slices["slice"] if label not in self.usable_slices]
            raise self.slice_errors.too_small(small[0])
        self.require_slices(2)
        others = [label for label in self.usable_slices if label not in named]
        first, last = named[0] or others[0], named[1] or others[-1]
        if first == last:
            raise WordtideError(
                f"From and to are both {first}.", advice="Give two different slices."
            )
        return first, last

    def of(self, label: str | None = None, where: Where = None) -> pl.DataFrame:
        """The documents of a slice, or of all, that meet the conditions."""
        documents = self.kept.filter(matching(self.kept, where)) if where else self.kept
        return documents if label is None else documents.filter(slice=label)

    @cached_property
    def copied_spans(self) -> pl.DataFrame:
        """What several kept documents hold, whatever the setting. See `copies/spans.py`."""
        return copied_spans(Shards(self.store), self.documents.filter(KEPT))

    @property
    def has_copies(self) -> bool:
        """Whether the study counts copies once, and there are any."""
        return setting_of(self.store) == ONCE and not self.copied_spans.is_empty()

    def counted(self, label: str | None = None, where: Where = None) -> pl.DataFrame:
        """Like `of`, but with each copied passage once. See `copies/stretches.py`."""
        documents = self._without_copies(self.of(where=where)) if where else self._all_counted
        return documents if label is None else documents.filter(slice=label)

    @cached_property
    def _all_counted(self) -> pl.DataFrame:
        return self._without_copies(self.kept)

    def _without_copies(self, documents: pl.DataFrame) -> pl.DataFrame:
        if not self.has_copies:
            return documents
        spans = uncounted_spans(Shards(self.store), self.copied_spans, documents)
        return without_spans(documents, spans)

    def shard(self, name: str, part: str) -> np.ndarray:
        """An array with a value for each of a shard's tokens.

        The `part` is "tokens", their ids with spellings merged; "entries", with phrases joined
        too; "stored", their rows in `analyses`; or "case", whether each was written with a capital.
        """
        if part == "entries" and self.entries.key:
            own = self.documents.filter(pl.col(SHARD) == name).sort(FIRST_TOKEN)
            ends = (own[FIRST_TOKEN] + own["tokens"]).to_numpy()
            file = StoredFile(self.store, file_of(name, "tokens"))
            return self.store.cached_array(_entries, file, self.vocabulary, ends)
        if part == "stored":
            return self.store.array(file_of(name, "tokens"))
        if part == "case":
            return self.store.array(file_of(name, "case"))
        return self.vocabulary.merged(self.store.array(file_of(name, "tokens")))

    def tokens_at(self, shard: str, positions: np.ndarray, part: str = "tokens") -> np.ndarray:
        """A few of a shard's tokens, without reading the rest."""
        if part == "entries" and self.entries.phrases:
            return self.shard(shard, part).take(positions, mode="clip")
        stored = self.store.take(file_of(shard, "tokens"), positions)
        return stored if part == "stored" else self.vocabulary.merged(stored)

    def scan(
        self, documents: pl.DataFrame, part: str = "entries"
    ) -> Iterator[tuple[pl.DataFrame, np.ndarray]]:
        """Shard by shard: some of the documents, and their tokens end to end."""
        for some in by_shard(documents):
            whole = self.shard(some[SHARD][0], part)
            spans = some.select(FIRST_TOKEN, "tokens").iter_rows()
            yield some, np.concatenate([whole[start : start + n] for start, n in spans])

    def counts(self, documents: pl.DataFrame, joined: bool = True) -> np.ndarray:
        """How often each entry occurs. Unless `joined`, a phrase counts as its words."""
        ids, found = self.sparse_counts(documents, joined)
        counts = np.zeros(len(self.words), np.int64)
        counts[ids] = found
        return counts

    def sparse_counts(self, documents: pl.DataFrame, joined: bool = True) -> np.ndarray:
        """`counts` in two rows: the ids that occur, in order, and their counts."""
        part = "tokens" if self.entries.phrases and not joined else "entries"
        return self.store.cached_array(counting.counts, self.tokens, token_places(documents), part)

    @cached_property
    def word_counts(self) -> np.ndarray:
        """`counts` of the kept documents, with phrases as their words. Every term needs them."""
        return self.counts(self.kept, joined=False)

    @cached_property
    def stored_counts(self) -> np.ndarray:
        """How often each row of `analyses` occurs in the kept documents."""
        return self.store.cached_array(counting.stored_counts, self.tokens, token_places(self.kept))

    def count(self, word: str, documents: pl.DataFrame) -> int:
        id_ = self.ids([word])[0]
        return int(self.counts(documents)[id_]) if id_ >= 0 else 0

    def text(self, id_: str) -> str:
        return read_texts(self.store, self.document(id_))[0]

    def document(self, id_: str) -> pl.DataFrame:
        """The table of the one document that the user means."""
        document = self.documents.filter(id=id_)
        if document.is_empty():  # a Mac stores the accents in a file's name apart
            composed = pl.col("id").str.normalize("NFC")
            document = self.documents.filter(composed == pl.lit(id_).str.normalize("NFC")).head(1)
        if document.is_empty():
            hint = closest(id_, self.documents["id"].head(20_000))
            raise NotFoundError(f'There is no document "{id_}".{hint}')
        return document


def _entries(file: StoredFile, vocabulary: Vocabulary, ends: np.ndarray) -> np.ndarray:
    return vocabulary.joined(vocabulary.merged(file.array()), ends)
