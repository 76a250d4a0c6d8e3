"""How much text a finding touches, in which slices, and which words it makes misleading."""

from typing import Any

import numpy as np
import polars as pl

from wordtide.check.finding import Finding, any_of, by_lines
from wordtide.check.sample import Sample, owners, shortened
from wordtide.corpus.tokenizing.tokenizer import bounds_of

EXTENT = pl.Schema(
    {
        "documents": pl.Int64(),
        "tokens": pl.Int64(),
        "share": pl.Float64(),  # of the tokens
        "slice": pl.String(),  # that of which it touches the largest share
        "slice_share": pl.Float64(),
        "unevenness": pl.Float64(),  # that share, less the smallest
        "estimated": pl.Boolean(),  # from a sample
        "ids": pl.List(pl.String),  # of the documents in which it was seen, the clearest first
    }
)
_USES = pl.Schema({"slice": pl.String(), "word": pl.String(), "uses": pl.Int64()})
_LARGELY = 0.2  # of a word's uses in a slice, beyond the share that any word has there
_LEAST_USES = 3


def measured(finding: Finding, sample: Sample) -> tuple[dict[str, Any], pl.DataFrame]:
    """A finding's EXTENT, `example` and `words`; and the `tokens` that it touches in each `id`."""
    if finding.documents is None:
        among = sample.texts
        touched, uses = _matched(finding, sample)
    else:
        # Only a file's own lines show that it is many texts, so that is known just of those read.
        among = sample.texts if finding.command == "add" else sample.documents
        touched, uses = finding.documents, _uses_in_documents(finding, sample)
    if touched.is_empty():
        return {}, touched
    words = [{"slice": None, "word": word} for word in finding.words]
    words += _misleading(sample, among, touched, uses).to_dicts()
    example = shortened(finding.example or _example(finding, sample, touched["id"][0]))
    return extent(touched, among, sample.documents) | {"example": example, "words": words}, touched


def extent(touched: pl.DataFrame, among: pl.DataFrame, documents: pl.DataFrame) -> dict[str, Any]:
    """What is `touched` `among` some of the documents, scaled up to all of each slice's."""
    slices = _shares(touched, among).join(_sizes(documents), on="slice", nulls_equal=True)
    tokens = slices["share"].dot(slices["tokens"]) or 0
    named = slices.drop_nulls("slice").sort("share", "slice", descending=[True, False])
    is_sliced = len(named) > 1
    return {
        "documents": round(slices["share_of_documents"].dot(slices["documents"]) or 0),
        "tokens": round(tokens),
        "share": round(tokens) / documents["tokens"].sum(),
        "slice": named["slice"][0] if is_sliced else None,
        "slice_share": named["share"][0] if is_sliced else None,
        "unevenness": named["share"][0] - named["share"][-1] if is_sliced else 0.0,
        "estimated": len(among) < len(documents),
        "ids": touched["id"].to_list(),
    }


def _sizes(documents: pl.DataFrame) -> pl.DataFrame:
    return documents.group_by("slice").agg(pl.col("tokens").sum(), documents=pl.len())


def _shares(touched: pl.DataFrame, among: pl.DataFrame) -> pl.DataFrame:
    """For each `slice`, the `share` of its tokens and the `share_of_documents` that are touched."""
    both = among.select("id", "slice", "tokens").join(
        touched.select("id", touched="tokens"), on="id", how="left"
    )
    return both.group_by("slice").agg(
        share=(pl.col("touched").sum() / pl.col("tokens").sum()).clip(upper_bound=1),
        share_of_documents=pl.col("touched").is_not_null().mean(),
    )


def _matched(finding: Finding, sample: Sample) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The matches' `tokens` in each document, the most first, and each word's `uses` by slice."""
    matches = pl.col("text").str.extract_all(by_lines(any_of(finding.patterns)))
    texts = sample.texts.select("id", "slice", text=matches.list.join(" "))
    texts = texts.filter(pl.col("text") != "")
    if texts.is_empty():
        return texts.with_columns(tokens=0), _USES.to_frame()
    encoded = sample.tokenizer.encode(texts["text"])
    texts = texts.with_columns(
        tokens=np.diff(encoded.before(bounds_of(texts["text"].str.len_chars())))
    )
    uses = pl.DataFrame({"slice": texts["slice"].gather(owners(texts)), "word": encoded.ids})
    uses = uses.group_by("slice", "word").len("uses")
    uses = uses.with_columns(word=encoded.words.gather(uses["word"])).cast(_USES)
    if (usual := sample.usual_entries) is not None:
        entry = pl.col("word").replace(usual["form"], usual["entry"])
        uses = uses.group_by("slice", entry).agg(pl.sum("uses")).cast(_USES)
    return texts.filter(pl.col("tokens") > 0).sort("tokens", "id", descending=[True, False]), uses


def _uses_in_documents(finding: Finding, sample: Sample) -> pl.DataFrame:
    """Each word's `uses` by slice, if the remedy is to set whole documents aside."""
    parts = [_USES.to_frame()]
    if finding.documents is not None and finding.remedy[0].name == "finding":
        documents = sample.documents.join(finding.documents, on="id", how="semi")
        for some in documents.drop_nulls("slice").partition_by("slice"):
            uses = {"slice": some["slice"][0], "word": sample.words, "uses": sample.counts(some)}
            parts.append(pl.DataFrame(uses).filter(pl.col("uses") > 0))
    return pl.concat(parts)


def _misleading(
    sample: Sample, among: pl.DataFrame, touched: pl.DataFrame, uses: pl.DataFrame
) -> pl.DataFrame:
    """Each `word` whose uses in a `slice` lie largely in the finding's text.

    A use in a copy that no analysis counts cannot mislead, and may be one of the finding's.
    """
    usual = dict(_shares(touched, among).select("slice", "share").iter_rows())
    uses = uses.drop_nulls("slice").filter(pl.col("uses") >= _LEAST_USES)
    vocabulary = sample.words.to_frame("word").with_row_index("number")
    uses = uses.join(vocabulary.filter(pl.col("word").is_in(uses["word"].implode())), on="word")
    found = [uses.clear()]
    for own in uses.sort("slice", "word").partition_by("slice"):
        label, numbers = own["slice"][0], own["number"].to_numpy()
        in_slice = among.filter(slice=label)
        counted = sample.counts(sample.without_copies(in_slice))[numbers]
        uncounted = sample.counts(in_slice)[numbers] - counted
        shares = (own["uses"].to_numpy() - uncounted) / np.maximum(counted, 1)
        found.append(own.filter(shares > usual[label] + _LARGELY * (1 - usual[label])))
    return pl.concat(found).select("slice", "word")


def _example(finding: Finding, sample: Sample, id_: str) -> str:
    """Some matches in a document, or its first words."""
    if not finding.patterns:
        uses = sample.opening_words(sample.documents.filter(id=id_), 20)
        return " ".join(sample.words.gather(uses["word"]))
    text = sample.texts.filter(id=id_)["text"]
    matches = text.str.extract_all(by_lines(any_of(finding.patterns))).item()
    worded = matches.filter(matches.str.contains(r"\p{L}")).str.strip_chars()
    return " · ".join(worded.unique(maintain_order=True).head(4))
