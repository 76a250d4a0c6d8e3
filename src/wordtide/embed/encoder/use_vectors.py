"""Contextual vectors for a study's uses, each computed once and kept in its cache."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import polars as pl

from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.quoting import quote
from wordtide.corpus.tokenizing.tokenizer import plain
from wordtide.embed.encoder.choice import encoder_for
from wordtide.embed.encoder.lens import Lens, lens_of
from wordtide.embed.encoder.transformer import Encoder

WIDTH = 200  # characters on each side of a use
_CHUNK = 2048  # uses in a cache file, and so the most that an interruption loses
_one_at_a_time = threading.Lock()  # a model already uses every core

Advance = Callable[[float], None]


@lru_cache(maxsize=1)
def _loaded(name: str, device: str, version: tuple[int, ...]) -> Encoder:
    return Encoder(name, device)


@dataclass(frozen=True)
class UseEncoder:
    corpus: Corpus
    name: str | None = None
    device: str = "auto"
    through_lens: bool = True  # a lens suits comparing the uses of one word, not of several

    @cached_property
    def model(self) -> str:
        """The encoder that was named, or else the one for the corpus's language."""
        return self.name or encoder_for(self.corpus)

    @property
    def lens(self) -> Lens | None:
        """The lens that the vectors have been through, if any."""
        return lens_of(self.model) if self.through_lens else None

    @property
    def cache_key(self) -> object:
        """The corpus only chooses the model, and a device changes only the rounding."""
        return [self.model, self._version(), self.lens is not None]

    def encode(self, uses: pl.DataFrame, advance: Advance) -> np.ndarray:
        return np.concatenate(list(self.chunks(uses, advance)))

    def chunks(self, uses: pl.DataFrame, advance: Advance) -> Iterator[np.ndarray]:
        for some in uses.iter_slices(_CHUNK):
            yield self.encode_texts(quote(self.corpus, some, WIDTH), advance)

    def encode_texts(self, texts: pl.DataFrame, advance: Advance = lambda _: None) -> np.ndarray:
        """A vector for each row of left, match and right."""
        done: list[float] = []
        texts = texts.select(plain(pl.col("left", "match", "right")))

        def report(uses: float) -> None:
            done.append(uses)
            advance(uses)

        vectors = self.corpus.store.cached_array(_uses_encoded, _Batch(self, texts, report))
        advance(len(texts) - sum(done))
        return vectors.astype(np.float32)

    def uses_per_second(self, uses: pl.DataFrame) -> float:
        """The speed here and now, from a short trial."""
        texts = quote(self.corpus, uses.head(64), WIDTH)
        self._run(texts.head(1), None)
        start = time.perf_counter()
        self._run(texts, None)
        return len(texts) / (time.perf_counter() - start)

    def _run(self, texts: pl.DataFrame, advance: Advance | None) -> np.ndarray:
        with _one_at_a_time:
            encoder = _loaded(self.model, self.device, self._version())
            vectors = encoder.encode(texts, advance)
        return self.lens.project(vectors) if self.lens else vectors

    def _version(self) -> tuple[int, ...]:
        """What changes when a model in a folder does."""
        files = sorted(Path(self.name).glob("*")) if self.name else []
        return tuple(file.stat().st_mtime_ns for file in files)


@dataclass(frozen=True, eq=False)
class _Batch:
    encoder: UseEncoder
    texts: pl.DataFrame
    advance: Advance = field(compare=False)


def _uses_encoded(batch: _Batch) -> np.ndarray:
    return batch.encoder._run(batch.texts, batch.advance).astype(np.float16)
