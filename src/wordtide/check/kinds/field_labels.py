"""Catalogue records and the fields of exports: lines such as "Publisher: Plume"."""

from collections.abc import Iterator

import polars as pl

from wordtide.check.finding import Finding, any_of, literal
from wordtide.check.sample import Sample
from wordtide.runtime.wording import listing

_LABEL = r"^[ \t]*(\p{L}[\p{L}\p{M}/()_-]*(?: [\p{L}\p{M}/()'’_-]+){0,4})[ \xa0]?[:：]"
# Bibliographies have tags with no colon: "AU  - " in RIS and MEDLINE, "AU " in the Web of Science.
_TAG = r"^([A-Z][A-Z\d]{1,3})(?:[ -]|$)"
_TAGGED_YEAR = r"^(?:PY|DP|Y1)[ -]+\d{4}"
# Two of these make a run of labelled lines a record. Its other labels are then fields too.
_USUAL_WORD = (
    r"(?:title|author|date|publisher|publication|source|rights|subject|language|url"
    r"|byline|headline|identifier|keywords|copyright|creator|id|by|section|year|editor|category"
    r"|titre|auteur|éditeur|droits|langue|titel|autor|datum|quelle|verlag|sprache|título|fecha"
    r"|fuente|titolo|autore|data|bron|название|автор|дата|источник"
    r"|标题|標題|作者|来源|來源|日期|著者|出典|日付)s?"
)
_USUAL = rf"(?i)^{_USUAL_WORD}(?:$|[ _(-])|[ _-]{_USUAL_WORD}$|^(?-i:AU|TI|PY|DP|TY)$"
# What follows these is the text itself.
_OF_TEXT = (
    r"(?i)^(?:full ?text|text|body|content|article|texte(?: intégral)?|volltext|texto"
    r"|正文|本文|内容|AB|N2)$"
)
_LONG = 400  # characters. So long a value is someone's prose
_PREAMBLE = 100  # lines at most, of which half may be blank
# What libraries say of their OCR, below the record.
_CAVEAT = r"(?i)(?:OCR|machine|automati|maschinell).*(?:err|mistake|fehler)|err.*(?:OCR|automati)"


def find(sample: Sample) -> Iterator[Finding]:
    lines = labelled(sample.lines)
    records = lines.filter("in_record")
    if records.is_empty():
        return
    label = pl.col("label")
    fields = records.group_by("label", maintain_order=True).agg(
        times=pl.len(),
        is_tag=pl.col("is_tag").first(),
        is_prose=pl.col("line").str.len_chars().median() > _LONG,
    )
    fields = fields.filter(pl.col("times") >= 0.02 * pl.col("times").max()).head(60)
    of_text = label.str.contains(_OF_TEXT) | (pl.col("is_prose") & ~label.str.contains(_USUAL))
    patterns = []
    for names, rest in ((fields.filter(~of_text), ".*"), (fields.filter(of_text), "")):
        if len(names):
            patterns.append(line_with(names) + rest)
    if preamble := _up_to_the_caveat(lines):
        patterns.insert(0, preamble)
    description = f"Fields of a record are counted as words: {listing(fields['label'], most=4)}."
    yield Finding("field labels", description, patterns=patterns)


def line_with(fields: pl.DataFrame) -> str:
    """A pattern for the start of a line that has the `label` of one of these."""
    ways = []
    if len(labels := fields.filter(~pl.col("is_tag"))["label"]):
        ways.append(rf"[ \t]*{any_of(map(literal, labels))}\s?[:：]")
    if len(tags := fields.filter("is_tag")["label"]):
        ways.append(f"{any_of(tags)}(?:[ -]|$)")
    return f"^{any_of(ways)}"


def labelled(lines: pl.DataFrame) -> pl.DataFrame:
    """The lines, each with its `label` if any, whether that `is_tag`, and whether `in_record`."""
    label = pl.col("label")
    start = pl.col("line").str.head(60)
    tag = pl.when(start.str.contains(_TAGGED_YEAR).any().over("id")).then(start.str.extract(_TAG))
    lines = lines.with_columns(tag=tag).with_columns(
        label=pl.coalesce("tag", start.str.extract(_LABEL)), is_tag=pl.col("tag").is_not_null()
    )
    lines = lines.with_columns(label=pl.when(~label.is_in(["http", "https"])).then(label))
    # One line with no label, such as an address, does not end a run.
    is_gap = label.is_null() & label.shift().is_null()
    run = (is_gap | (pl.col("id") != pl.col("id").shift())).fill_null(True).cum_sum()
    fields = lines.with_columns(run=run).with_row_index("place").drop_nulls("label")
    is_usual = label.str.contains(_USUAL)
    fields = fields.with_columns(is_usual=is_usual)
    usual = pl.col("is_usual")
    is_record = (label.filter(usual).n_unique() >= 2).over("run")
    # A play may follow its record with no gap, so a record ends soon after its last usual label.
    place = pl.when(usual).then("place")
    distance = pl.min_horizontal(
        pl.col("place") - place.forward_fill().over("run"),
        place.backward_fill().over("run") - pl.col("place"),
    )
    times = pl.len().over("id", "label")
    fields = fields.with_columns(times=times, near=is_record & (distance <= 8))
    most_records = pl.col("times").filter(usual).max().over("id")
    places = fields.filter("near", pl.col("times") <= most_records)["place"]
    lines = lines.with_columns(in_record=pl.int_range(pl.len()).is_in(places.cast(int).implode()))
    # A label that mostly stands elsewhere is a speaker's.
    in_record = pl.col("in_record")
    return lines.with_columns(in_record & (in_record.mean().over("label") > 0.4))


def _up_to_the_caveat(lines: pl.DataFrame) -> str | None:
    """A pattern for a library's whole preamble, if that ends with its caveat below the record."""
    in_record = pl.col("in_record")
    is_caveat = ~in_record & in_record.shift() & pl.col("line").str.contains(_CAVEAT)
    caveats = lines.filter(is_caveat, pl.int_range(pl.len()).over("id") < _PREAMBLE / 2)["line"]
    starts = caveats.str.strip_chars().str.head(30).unique(maintain_order=True).head(3)
    if starts.is_empty():
        return None
    return rf"\A(?:.*\n){{0,{_PREAMBLE}}}?[ \t]*{any_of(map(literal, starts))}.*"
