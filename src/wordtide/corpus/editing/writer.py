"""Writing a new state of the corpus: its shards, vocabulary, documents and problems."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

import polars as pl

from wordtide.corpus import shards
from wordtide.corpus.cleaning.rules import Cleaning
from wordtide.corpus.columns.selection import natural
from wordtide.corpus.editing.growing_vocabulary import GrowingVocabulary
from wordtide.corpus.stored_documents import PLACE, SCHEMA, stored_documents
from wordtide.corpus.tokenizing.tokenizer import Tokenizer
from wordtide.corpus.tokens import by_shard
from wordtide.private_columns import ANNOTATION, SHARD
from wordtide.runtime.threads import Workers
from wordtide.store import Store
from wordtide.store.folder import new_name


def stored_tokenizer(store: Store) -> Tokenizer:
    return Tokenizer(**store.manifest["reading"])


class Writer:
    """Gathers new shards and the vocabulary that they grow, until `commit`."""

    def __init__(
        self, store: Store, tokenizer: Tokenizer, pool: Workers, cleaning: Cleaning | None = None
    ) -> None:
        self.store, self.tokenizer, self.pool = store, tokenizer, pool
        self.cleaning = cleaning or Cleaning.stored_in(store.manifest)
        self.table_names = dict(store.manifest["corpus"])
        self.files = dict(store.manifest["files"])
        self.shard_sizes = stored_documents(store).group_by(SHARD).len()
        name = self.table_names.get("vocabulary")
        stored = store.table(name) if name else pl.DataFrame(schema={"word": pl.String})
        self.words = GrowingVocabulary(stored)
        self.stored_word_count = len(self.words)

    def write(self, batches: Iterable[pl.DataFrame]) -> pl.DataFrame:
        """Store the batches' texts and any ANNOTATION. Returns the rest, with each one's place."""
        described: list[pl.DataFrame] = []

        def texts() -> Iterator[pl.DataFrame]:
            for batch in _regrouped(batches):
                if ANNOTATION not in batch.columns:
                    batch = batch.with_columns(pl.lit(None, pl.String).alias(ANNOTATION))
                described.append(batch.drop("text", ANNOTATION))
                yield batch.select("text", ANNOTATION)

        written = [pl.DataFrame(schema=SCHEMA)]
        draft_shard = partial(shards.draft_shard, self.store, self.tokenizer, self.cleaning)
        for draft in self.pool.map(draft_shard, texts()):
            self.files |= shards.finish_shard(self.store, draft, self.words.ids(draft.words))
            written.append(described.pop(0).hstack(draft.places))
        table = pl.concat(written, how="diagonal_relaxed")
        self.shard_sizes = pl.concat([self.shard_sizes, table.group_by(SHARD).len()])
        return table

    def commit(
        self, documents: pl.DataFrame, problems: pl.DataFrame, anew: Iterable[str] = (), **more: Any
    ) -> None:
        """Make `documents` the study's. `more` are other fields of the manifest.

        A shard is written again if it has lost a document, or holds one whose id is in `anew`.
        """
        unchanged = documents.filter(~pl.col("id").is_in(list(anew)))
        intact = self.shard_sizes.join(unchanged.group_by(SHARD).len(), on=[SHARD, "len"])
        moving = documents.join(intact, on=SHARD, how="anti")
        written = self.store.with_files(self.files)
        moved = self.write(
            some.drop(PLACE).hstack(shards.read_contents(written, some))
            for some in by_shard(moving)
        )
        staying = documents.join(intact, on=SHARD, how="semi")
        documents = pl.concat([staying, moved], how="diagonal_relaxed").sort(natural("id"), "id")

        tables = {"documents": documents, "account": problems}
        if len(self.words) > self.stored_word_count or "vocabulary" not in self.table_names:
            tables["vocabulary"] = self.words.table()
        for kind, table in tables.items():
            self.table_names[kind] = new_name(kind)
            self.files |= self.store.write(self.table_names[kind], table)
        used = {name for shard in documents[SHARD].unique() for name in shards.files_of(shard)}
        used |= set(self.table_names.values())
        files = {
            name: entry
            for name, entry in self.files.items()
            if name in used or not name.startswith("corpus/")
        }
        self.store.commit(
            reading=asdict(self.tokenizer), corpus=self.table_names, files=files, **more
        )


def _regrouped(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Join small batches, so that a thousand small sources do not make a thousand shards."""
    waiting: list[pl.DataFrame] = []
    size = 0
    for batch in filter(len, batches):
        waiting.append(batch)
        size += int(batch["text"].str.len_bytes().sum())
        if size >= shards.SHARD_BYTES:
            yield pl.concat(waiting, how="diagonal_relaxed")
            waiting, size = [], 0
    if waiting:
        yield pl.concat(waiting, how="diagonal_relaxed")
