"""Every check, run on a study or on a preview, and what the rest of wordtide takes from them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from wordtide.check import sample as samples
from wordtide.check.finding import Finding, any_of
from wordtide.check.kinds import (
    copies,
    field_labels,
    garbled,
    headers,
    languages,
    many_texts,
    markup,
    notes,
    page_marks,
    speakers,
    spelling,
)
from wordtide.check.measuring import EXTENT, extent, measured
from wordtide.check.sample import Sample
from wordtide.corpus.copies.setting import setting_of
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.tokenizing.tokenizer import Tokenizer
from wordtide.corpus.tokens import token_places
from wordtide.corpus.vocabulary import LEMMA, LEMMA_AND_POS
from wordtide.private_columns import DAY, KEPT
from wordtide.runtime.errors import NotFoundError
from wordtide.runtime.messages import Command, Message, Option
from wordtide.runtime.notes_and_progress import current
from wordtide.runtime.wording import listing

# What one of these explains is hidden from those after it.
_KINDS = (
    garbled,
    many_texts,
    markup,
    field_labels,
    page_marks,
    speakers,
    notes,
    headers,
    languages,
    spelling,
)
_SCHEMA = pl.Schema(
    {
        "finding": pl.String(),
        **EXTENT,
        "description": pl.String(),
        "example": pl.String(),
        "words": pl.List(pl.Struct({"slice": pl.String(), "word": pl.String()})),  # to be flagged
        "command": pl.String(),
        "options": pl.String(),  # JSON
        "is_handled": pl.Boolean(),
    }
)
# A finding is listed if it touches this share of the text, or five times that of a slice.
_LISTED = 0.001
_SERIOUS = 0.005
# These are listed however little they touch, since no clean text has them.
_FAULTS = ["garbled", "private-use letters", "not language", "many texts", "twins"]
# These are listed if half of the documents have them, since then a word or two is enough.
_OF_EACH_DOCUMENT = ["headers", "field labels", "markup"]


@dataclass(frozen=True)
class _Texts:
    """A corpus as the cache knows it here: a new column of the user's changes no finding."""

    corpus: Corpus

    @property
    def cache_key(self) -> object:
        corpus = self.corpus
        documents = token_places(corpus.documents, "id", "slice", "year", DAY, KEPT)
        return [corpus.tokens, corpus.tokenizer, documents, setting_of(corpus.store)]


def of_corpus(corpus: Corpus) -> pl.DataFrame:
    """A row for each finding, the worst first."""
    in_texts = _in_texts(corpus)
    in_copies = corpus.store.cached_table(_of_copies, _Texts(corpus))
    return _ranked(pl.concat([in_texts, in_copies]))


def of_texts(documents: pl.DataFrame, tokenizer: Tokenizer) -> pl.DataFrame:
    """The findings in documents that are in no study, and have an `id`, a `year` and a `text`."""
    if documents.is_empty():
        return _ranked(_SCHEMA.to_frame())
    return _ranked(_of_sample(samples.of_texts(documents, tokenizer)))


def _in_texts(corpus: Corpus) -> pl.DataFrame:
    corpus.require_documents()
    return corpus.store.cached_table(_of_corpus, _Texts(corpus))


def _of_corpus(texts: _Texts) -> pl.DataFrame:
    return _of_sample(samples.of_corpus(texts.corpus))


def _of_sample(sample: Sample) -> pl.DataFrame:
    rows, unexplained = [], sample
    for kind in _KINDS:
        current().check()
        if unexplained.documents.is_empty():
            break
        for finding in kind.find(unexplained):
            row, touched = measured(finding, sample)
            if len(touched):
                rows.append(row | _remedy(finding))
                unexplained = _without(unexplained, finding, touched)
    return _listed(rows, sample.documents)


def _of_copies(texts: _Texts) -> pl.DataFrame:
    documents = texts.corpus.kept.filter(pl.col("tokens") > 0)
    rows = [
        extent(finding.documents, documents, documents)
        | {"example": samples.shortened(finding.example or "")}
        | _remedy(finding)
        for finding in copies.find(texts.corpus)
        if finding.documents is not None
    ]
    return _listed(rows, documents)


def _remedy(finding: Finding) -> dict[str, Any]:
    return {
        "finding": finding.name,
        "description": finding.description,
        "command": finding.command,
        "options": json.dumps([[option.name, option.value] for option in finding.remedy]),
        "is_handled": finding.is_handled,
    }


def _without(sample: Sample, finding: Finding, touched: pl.DataFrame) -> Sample:
    """The sample without what a finding matches, and without documents that are little else."""
    if finding.remedy[0].name == "drop":
        sample = sample.without(any_of(finding.patterns))
    if finding.name in ("garbled", "not language", "another language"):
        sizes = touched.join(sample.documents.select("id", size="tokens"), on="id")
        explained = sizes.filter(2 * pl.col("tokens") > pl.col("size"))
        sample = replace(sample, documents=sample.documents.join(explained, on="id", how="anti"))
    return sample


def _touches(share: float) -> pl.Expr:
    return (pl.col("share") >= share) | (pl.col("slice_share").fill_null(0) >= 5 * share)


def _listed(rows: list[dict[str, Any]], documents: pl.DataFrame) -> pl.DataFrame:
    name = pl.col("finding")
    in_most = pl.col("documents") >= max(3, len(documents) / 2)
    is_listed = _touches(_LISTED) | name.is_in(_FAULTS) | (name.is_in(_OF_EACH_DOCUMENT) & in_most)
    return pl.DataFrame(rows, _SCHEMA).filter(pl.col("tokens") > 0, is_listed)


def _ranked(table: pl.DataFrame) -> pl.DataFrame:
    """Text that falls on one slice passes for change, so unevenness counts as much as size."""
    harm = pl.col("share") + pl.col("unevenness")
    table = table.sort("is_handled", -harm, maintain_order=True)
    return table.with_columns(serious=_touches(_SERIOUS) & ~pl.col("is_handled"))


def options_of(row: Mapping[str, Any]) -> list[Option]:
    """Those of a finding's remedy."""
    return [Option(name, value) for name, value in json.loads(row["options"])]


def options_by_name(row: Mapping[str, Any]) -> dict[str, list[object]]:
    """The values of each option of a finding's remedy. That of a switch is True."""
    found: dict[str, list[object]] = {}
    for option in options_of(row):
        found.setdefault(option.name, []).append(True if option.value is None else option.value)
    return found


def documents_of(corpus: Corpus, name: str) -> list[str]:
    """The ids of the documents of a finding whose remedy is to set them aside."""
    whole = {
        row["finding"]: row["ids"]
        for row in of_corpus(corpus).iter_rows(named=True)
        if Option("finding", row["finding"]) in options_of(row)
    }
    if name not in whole:
        others = f" There is {listing(whole)}." if whole else ""
        raise NotFoundError(
            f'There is no finding "{name}" whose documents could be set aside.{others}',
            advice=Message("Each has its remedy: ", Command("wordtide check", corpus.store.name)),
        )
    return whole[name]


def flagged_words(corpus: Corpus, labels: Sequence[str]) -> pl.DataFrame:
    """Each `word` whose uses in one of these slices lie largely in a finding, which is its `flag`.

    Slices that are not the study's own may hold any of its documents, so then all of those count.
    """
    words = _ranked(_in_texts(corpus)).select("words", flag="finding")
    words = words.explode("words", empty_as_null=False).unnest("words")
    if set(labels) <= set(corpus.slices["slice"]):
        words = words.filter(pl.col("slice").is_null() | pl.col("slice").is_in(labels))
    return words.unique("word", keep="first", maintain_order=True).select("word", "flag")


def variants(corpus: Corpus) -> pl.DataFrame:
    """The spellings and misreadings that the study merges, and those that it should."""
    merged = pl.DataFrame(list(corpus.entries.spelling.items()), spelling.PAIR, orient="row")
    if corpus.count_by == LEMMA_AND_POS:  # Spellings are merged before tags are added.
        corpus = corpus.with_count_by(LEMMA)
    found = spelling.variants(samples.of_corpus(corpus))
    return pl.concat([found, merged], how="diagonal")
