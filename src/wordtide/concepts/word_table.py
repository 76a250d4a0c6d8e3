"""The concepts table: every concept's words, in the whole corpus or slice by slice."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from wordtide.concepts import expansion, named_terms
from wordtide.concepts.definition import Concept
from wordtide.concepts.expansion import Space
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.vocabulary import FORM
from wordtide.embed.models import Models
from wordtide.embed.vector_files import read_vectors
from wordtide.embed.vectors import Vectors
from wordtide.runtime.errors import NotFoundError, WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.wording import counted, listing

HOW_TO_STRIKE = 'A word can be struck out of a concept ("exclude", in a file of concepts).'


def spaces(
    models: Models, concepts: list[Concept], file: Path | None, per_slice: bool, widen: int
) -> list[Space]:
    """One for the corpus, or one for each slice. `widen` multiplies the sizes."""
    corpus, expanding = models.corpus, [c for c in concepts if c.words is None]
    sliced = [c for c in concepts if c.slices]
    if file and per_slice:
        raise WordtideError(
            Message(
                Option("per_slice"),
                " uses each slice's own model, so it cannot take ",
                Option("vectors"),
                ".",
            )
        )
    if sliced and expanding and not per_slice:
        raise WordtideError(
            f'The concept "{sliced[0].name}" has words for each slice, and "{expanding[0].name}" '
            "does not.",
            advice=Message("Give ", Option("per_slice"), ", or score them apart."),
        )
    labels = [None] if not per_slice and not sliced else models.slices()
    if sliced and not expanding:
        labels = [x for x in corpus.usable_slices if x in sliced[0].slices] or labels
    for concept in sliced:
        if set(concept.slices) != set(labels):
            raise WordtideError(
                f'The concept "{concept.name}" has words for the slices {listing(concept.slices)}, '
                f"but the study has {listing(map(str, labels))}.",
                advice="Slice it as it was, or freeze the concept again.",
            )
    if not expanding:
        return [Space(corpus, label, None, None, widen) for label in labels]
    if file:
        return [Space(corpus, None, _from_file(corpus, expanding, file), None, widen)]
    return [Space(corpus, x, models.get(x), models.plan(x), widen) for x in labels]


def _from_file(corpus: Corpus, concepts: list[Concept], file: Path) -> Vectors:
    parts = [part for c in concepts for seed in c.seeds for part in named_terms.parts(corpus, seed)]
    seeds = pl.Series([word for part in parts for word in part.forms[0].words], dtype=pl.String)
    used = corpus.counts(corpus.kept) + corpus.counts(corpus.kept, joined=False) > 0
    by_form = corpus.count_by == FORM and not corpus.stores_only_lemmas
    tokenizer = replace(corpus.tokenizer, lemmatize=None) if by_form else corpus.tokenizer
    return read_vectors(file, tokenizer, pl.concat([corpus.words.filter(used), seeds]))


def _table(spaces: list[Space], concepts: list[Concept]) -> pl.DataFrame:
    """With `also_in`, the other concepts that count the same word."""
    if spaces[0].label is None:
        found = pl.concat([expansion.words(spaces[0], concept) for concept in concepts])
    else:
        found = pl.concat([_by_slice(spaces, concept) for concept in concepts])
    keys = [name for name in ("slice", "word") if name in found.columns]
    pairs = found.join(found.select(*keys, other="concept"), on=keys, maintain_order="left_right")
    pairs = pairs.filter(pl.col("concept") != pl.col("other"))
    others = pairs.group_by("concept", *keys).agg(also_in=pl.col("other").str.join(", "))
    return found.join(others, on=["concept", *keys], how="left", maintain_order="left")


def _by_slice(spaces: list[Space], concept: Concept) -> pl.DataFrame:
    """Each slice's own words. `enters` marks those new to it, `leaves` those the next lacks."""
    parts, tables = [expansion.words(space, concept) for space in spaces], []
    for i, (space, part) in enumerate(zip(spaces, parts, strict=True)):
        beside = {"enters": parts[max(i - 1, 0)], "leaves": parts[min(i + 1, len(parts) - 1)]}
        changes = {
            name: pl.when(space.corpus.in_sequence).then(
                ~pl.col("word").is_in(other["word"].implode())
            )
            for name, other in beside.items()
        }
        tables.append(part.with_columns(slice=pl.lit(space.label), **changes))
    return pl.concat(tables).select("concept", "slice", pl.exclude("concept", "slice"))


def checked(spaces: list[Space], concepts: list[Concept]) -> pl.DataFrame:
    """The table, with notes on what was asked for and what came of it."""
    first = spaces[0]
    for concept in concepts:
        named_terms.check(first.corpus, concept, first.vectors, quiet=first.label is not None)
        if concept.words is not None:
            _check_listed(spaces, concept)
        elif first.label is not None:
            lacking = [space.label for space in spaces if not space.seeds(concept)]
            if lacking:
                warn(
                    f'Concept "{concept.name}": no seed has a vector in {listing(lacking)}, '
                    "so only the seeds count there."
                )
    words = _table(spaces, concepts)
    if first.label is None:
        _describe(words, [c.name for c in concepts if c.threshold is not None or not first.plan])
    _warn_if_seeds_are_outnumbered(
        words, [c.name for c in concepts if c.size is None and c.threshold is None]
    )
    shared = words.drop_nulls("also_in")
    if len(shared):
        most = shared.sort("count", "word", descending=True)["word"].unique(maintain_order=True)
        warn(f"More than one concept counts {listing(most, most=5)}.", HOW_TO_STRIKE)
    return words


def _warn_if_seeds_are_outnumbered(words: pl.DataFrame, unsized: list[str]) -> None:
    """The default size is for broad topics. Python shows no notes, so this is a warning."""
    for name in unsized:
        own = words.filter(concept=name).group_by("word")
        uses = own.agg(pl.col("count").sum(), found=(pl.col("reason") == "similar").all())
        most = uses.sort("count", "word", descending=[True, False]).head(3)
        if len(most) == 3 and most["found"].all():
            warn(
                f'Concept "{name}" counts {listing(most["word"])} more often than any seed.',
                Message("If that is not what you mean, give a smaller ", Option("size"), "."),
            )


def _check_listed(spaces: list[Space], concept: Concept) -> None:
    corpus = spaces[0].corpus
    listed = list(dict.fromkeys(x for space in spaces for x in concept.listed(space.label) or ()))
    absent = [x for x, id_ in zip(listed, corpus.ids(listed), strict=True) if id_ < 0]
    absent = [text for text in absent if not named_terms.parts(corpus, text)]
    rows = named_terms.rows(corpus, listed)
    uses = named_terms.counts(corpus, rows, corpus.kept)
    absent += [row for row, n in zip(rows, uses, strict=True) if not n]
    if not uses.any() and not concept.include:
        raise NotFoundError(
            Message(f'No word of the concept "{concept.name}" occurs in ', corpus.store.name, "."),
            advice="Check its words, and that this is the study you meant.",
        )
    if absent:
        warn(
            f'Concept "{concept.name}": {counted(len(absent), "listed word")} not in the texts: '
            f"{listing(absent, most=5)}."
        )


def _describe(words: pl.DataFrame, by_threshold: list[str]) -> None:
    sizes = words.group_by("concept", maintain_order=True).agg(
        pl.col("threshold").first(), pl.len(), commonest()
    )
    parts = []
    for name, threshold, size, most_often in sizes.iter_rows():
        facts = f"{counted(size, 'word')}, most often {most_often}"
        if threshold is not None and name in by_threshold:
            facts = f"threshold {threshold}, {facts}"
        parts.append(f"{name} ({facts})")
    if parts:
        note(f"Concepts: {'; '.join(parts)}.")


def commonest() -> pl.Expr:
    """A concept's three most frequent words, which show at a glance if it has gone astray."""
    ranked = pl.col("word").sort_by("count", "word", descending=[True, False])
    return ranked.unique(maintain_order=True).head(3).str.join(", ").alias("commonest")
