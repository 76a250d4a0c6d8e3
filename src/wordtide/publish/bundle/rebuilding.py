"""A bundle's study again: its documents are found by checksum, and take the columns that they had.

So nothing that only described the documents, such as a catalog or an annotation, is needed again.
"""

import io
import itertools
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from wordtide import sources
from wordtide.corpus.copies.setting import ALL, set_copies
from wordtide.corpus.digests import digests
from wordtide.corpus.editing import add_and_remove, annotating_words
from wordtide.corpus.tagging.spacy_tagger import Tagger
from wordtide.corpus.tokenizing.tokenizer import Tokenizer
from wordtide.private_columns import ANNOTATION, ANNOTATION_DIGEST, DIGEST, TAGGER
from wordtide.runtime.errors import NotFoundError, WordtideError
from wordtide.runtime.messages import Command, Message, Option
from wordtide.runtime.threads import workers
from wordtide.runtime.wording import counted, listing
from wordtide.store import Store, label_files
from wordtide.store.migrations import MIGRATIONS

_BATCH_BYTES = 4_000_000
_SKIPPED_BY_0_2 = "nav"  # Its bundles do not record this.


def rebuild(
    folder: Path,
    settings: dict[str, Any],
    path: Path,
    texts: Sequence[str],
    reading: Mapping[str, Any],
    partial: bool,
    tag: str | None = None,
) -> int:
    """Make the study at `path`, and count the documents it lacks. Models already there are kept."""
    documents = pl.read_parquet((folder / "documents.parquet").read_bytes())
    if settings["format"] > len(MIGRATIONS) + 1:
        raise WordtideError(
            "This bundle is from a newer wordtide.", advice="Upgrade wordtide to repeat it."
        )
    for migration in MIGRATIONS[settings["format"] - 1 :]:
        settings, documents = migration.manifest(settings), migration.documents(documents)
    tokenizer, problems = Tokenizer(**settings["reading"]), list[str]()
    ways: list[Mapping[str, Any]] = [*settings["sources"], {}]
    ways += [{**way, "skip": _SKIPPED_BY_0_2} for way in ways if "skip" not in way]
    if reading:
        ways.insert(0, reading)
    fixed = {"tokenized": tokenizer.tokenized, "keep_annotation": tokenizer.keeps_annotation}
    ways = [{**way, **fixed} for way in ways]
    if settings.get("cleaning"):  # which may have given new rules to texts that were read before
        ways += [{**way, "keep_annotation": False} for way in ways]
    if not texts and not (folder / "texts.jsonl").is_file():
        raise WordtideError(
            "This bundle holds no texts.",
            advice=Message("Say where yours are: ", Command("repeat.py TEXTS")),
        )
    batches = _read(texts, ways, problems) if texts else _bundled(folder / "texts.jsonl")
    taggers = _taggers(documents, tokenizer, tag) if texts else {}
    missing = documents

    def found() -> Iterator[pl.DataFrame]:
        nonlocal missing
        for batch in batches:
            some = _among(batch, missing, taggers)
            yield some
            missing = missing.join(some, on="id", how="anti", maintain_order="left")
            if missing.is_empty():
                return
        cause = (
            f"No text has the checksum of {len(missing):,} of the "
            f"{counted(len(documents), 'document')}: {listing(missing['id'], most=5)}."
        )
        if not partial or len(missing) == len(documents):
            raise NotFoundError(
                "\n".join([cause, *dict.fromkeys(problems)]),
                advice=Message(
                    "Give the same edition of every text, and any option that it was read with, ",
                    "such as ",
                    Option("text_column"),
                    ". To go on without some, give ",
                    Option("partial"),
                    ".",
                ),
            )

    Store.prepare(path, exist_ok=True)
    with Store(path).writing() as store, workers() as pool:
        store.commit(cleaning=settings.get("cleaning") or [])
        add_and_remove.replace_all(store, found(), tokenizer, pool)
        parts = {part: settings[part] for part in ("slicing", "training", "entries")}
        store.commit(**parts, sources=list(settings["sources"]))
        set_copies(store, settings.get("copies", ALL))
    if (folder / label_files.FOLDER).is_dir():
        shutil.copytree(folder / label_files.FOLDER, path / label_files.FOLDER, dirs_exist_ok=True)
    return len(missing)


def _taggers(documents: pl.DataFrame, tokenizer: Tokenizer, tag: str | None) -> dict[str, Tagger]:
    """A pipeline for each that tagged the documents: the one that is given, or that of its name."""
    if TAGGER not in documents.columns:
        return {}
    names = documents[TAGGER].drop_nulls().unique()
    return {name: Tagger(tag or name.split()[0], tokenizer) for name in names}


def _among(batch: pl.DataFrame, missing: pl.DataFrame, taggers: dict[str, Tagger]) -> pl.DataFrame:
    """Those of the missing documents whose text is in a batch, with it and their annotation."""
    texts = batch.select("text", digests(batch["text"]).alias(DIGEST))
    found = missing.join(texts.unique(DIGEST), on=DIGEST, maintain_order="left")
    if ANNOTATION_DIGEST not in found.columns:
        return found
    parts = []
    for name, tagger in taggers.items():
        parts.append(annotating_words.tagged(found.filter(pl.col(TAGGER) == name), tagger))
        found = found.filter(pl.col(TAGGER).ne_missing(name))
    parts.append(found.filter(pl.col(ANNOTATION_DIGEST).is_null()))
    if ANNOTATION in batch.columns:
        annotations = annotating_words.with_digests(batch.select(ANNOTATION).unique())
        parts.append(found.join(annotations, on=ANNOTATION_DIGEST, maintain_order="left"))
    return pl.concat(parts, how="diagonal_relaxed")


def _bundled(file: Path) -> Iterator[pl.DataFrame]:
    with file.open("rb") as lines:
        while some := lines.readlines(_BATCH_BYTES):
            yield pl.read_ndjson(
                io.BytesIO(b"".join(some)), schema=dict.fromkeys(("text", ANNOTATION), pl.String)
            )


def _read(
    texts: Sequence[str], ways: Sequence[Mapping[str, Any]], problems: list[str]
) -> Iterator[pl.DataFrame]:
    """Each way of reading in turn, since nothing records which source was read in which."""
    groups = [texts, *([text] for text in texts if len(texts) > 1)]
    distinct = [way for i, way in enumerate(ways) if way not in ways[:i]]
    for group, way in itertools.product(groups, distinct):
        try:
            yield from sources.read(group, sources.ReadOptions(**way), sources.ProblemLog())
        except WordtideError as error:
            problems.append(str(error.cause))
