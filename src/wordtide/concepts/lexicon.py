"""A concept's hits: the uses of its words, which scores count and passages show."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypedDict

import polars as pl

from wordtide.argument_types import Concepts, Threshold
from wordtide.concepts import encoder_hits, expansion, named_terms, word_table
from wordtide.concepts.definition import Concept, parse
from wordtide.corpus.search.uses import USES
from wordtide.embed.encoder.use_vectors import UseEncoder
from wordtide.embed.models import Models
from wordtide.output.result import Result
from wordtide.private_columns import ROW
from wordtide.runtime.errors import WordtideError, choice
from wordtide.runtime.messages import Message, Option


class ConceptOptions(TypedDict, total=False):
    """How seeds become words, and words become hits. docs/python.md describes each."""

    threshold: Threshold
    size: int | None
    vectors: str | os.PathLike[str] | None
    per_slice: bool
    contextual: bool
    encoder: str | None
    device: str
    sample: int | None


class Lexicon:
    """Concepts with their words."""

    def __init__(
        self, models: Models, concepts: Concepts, options: ConceptOptions, only: str | None = None
    ) -> None:
        for name in options.keys() - ConceptOptions.__optional_keys__:
            known = ", ".join(sorted(ConceptOptions.__optional_keys__))
            raise TypeError(f"unexpected keyword argument {name!r}. A concept's are {known}.")
        self.models, self.options = models, options
        self.concepts = parse(concepts, options.get("threshold"), options.get("size"))
        if only is not None:
            choice("The concept", only, [concept.name for concept in self.concepts])
            self.concepts = [concept for concept in self.concepts if concept.name == only]
        for name in ("sample", "encoder"):
            if options.get(name) is not None and not options.get("contextual"):
                raise WordtideError(
                    Message(Option(name), " applies only to ", Option("contextual"), "."),
                    advice="Add that, or leave it out.",
                )
        vectors = options.get("vectors")
        file = Path(vectors).expanduser() if vectors else None
        widen = encoder_hits.WIDEN if options.get("contextual") else 1
        per_slice = options.get("per_slice", False)
        self.spaces = word_table.spaces(models, self.concepts, file, per_slice, widen)
        self.per_slice = self.spaces[0].label is not None
        self.words = word_table.checked(self.spaces, self.concepts)

    def table(self) -> Result:
        """The words, with how sure each is. Its facts say how each concept came by them."""

        def rows(space: expansion.Space, concept: Concept) -> pl.DataFrame:
            own = self.words.filter(concept=concept.name)
            own = own.filter(slice=space.label) if self.per_slice else own
            return expansion.with_sureness(space, concept, own)

        table = pl.concat(rows(space, c) for c in self.concepts for space in self.spaces)
        chosen_by = {c.name: self._chosen_by(c) for c in self.concepts}
        by_size = [c for c in self.concepts if chosen_by[c.name] == "contexts"]
        sizes = {c.name: self.spaces[0].size(c) for c in by_size}
        return Result.of(table, chosen_by=chosen_by, sizes=sizes)

    def _chosen_by(self, concept: Concept) -> str:
        if concept.words:
            return "frozen"
        if concept.threshold is None and self.spaces[0].plan:
            return "contexts"
        return "threshold"

    def hits(
        self, documents: pl.DataFrame, needed: str | None = None
    ) -> Iterator[tuple[str, pl.DataFrame]]:
        """Concepts' names with some of their uses, each with the `weight` that it counts for.

        A document's uses of one concept all come together. If only one concept is `needed`, the
        others are not searched for, unless an encoder judges them all.
        """
        options = self.options
        if not options.get("contextual"):
            for concept in (c for c in self.concepts if needed in (None, c.name)):
                for uses in self._uses(concept, documents):
                    yield concept.name, uses.with_columns(weight=1)
            return
        encoder = UseEncoder(
            self.models.corpus,
            options.get("encoder"),
            options.get("device", "auto"),
            through_lens=False,
        )
        # Rules are fitted on the whole corpus, so a use counts whichever documents are asked for.
        everywhere = self.models.corpus.kept
        candidates = {
            self._spelled_out(c): pl.concat(self._uses(c, everywhere)).sort(ROW, "position")
            for c in self.concepts
        }
        yield from encoder_hits.judge(
            encoder, candidates, documents, options.get("sample"), self.models.settings.seed
        )

    def uses(self, documents: pl.DataFrame, concept: str | None = None) -> pl.DataFrame:
        """The hits that count in full, of one concept or of all, in the order of the corpus."""
        hits = (uses for name, uses in self.hits(documents, concept) if concept in (None, name))
        whole = (uses.filter(weight=1).drop("weight") for uses in hits)
        return pl.concat(whole).sort(ROW, "position")

    def _uses(self, concept: Concept, documents: pl.DataFrame) -> Iterator[pl.DataFrame]:
        yield pl.DataFrame(schema=USES)
        corpus, own = self.models.corpus, self.words.filter(concept=concept.name)
        excluded = named_terms.excluded_phrases(corpus, concept)
        for words in own.partition_by("slice") if self.per_slice else [own]:
            some = documents.filter(slice=words["slice"][0]) if self.per_slice else documents
            yield from named_terms.find(corpus, words["word"].to_list(), excluded, some)

    def _spelled_out(self, concept: Concept) -> Concept:
        seeds = named_terms.rows(self.models.corpus, concept.seeds)
        return replace(concept, seeds=tuple(seeds) or concept.seeds)
