"""Page numbers and running heads: "[Pg 5]", "PageV01P002", "12 THE HISTORY OF ENGLAND"."""

from collections.abc import Iterator

import polars as pl

from wordtide.check.finding import Finding, any_of, of_shape, shape
from wordtide.check.sample import Sample

_PAGE = r"(?i:page|pg|pag|seite|folio|fol|стр)"
_PLAIN_MARKS = [
    rf"[\[{{<] ?(?:{_PAGE}|[pfS])\.? ?(?:\d+[rvab]?|[ivxlc]+) ?[\]}}>]",
    r"\[ ?[IVXLC]+\.? ?\]",
    r"\[\d+[rvab]\]",
    r"^[^\w\n]*第 ?\d+ ?[页頁](?:\W*共 ?\d+ ?[页頁])?[^\w\n]*$",
]
_CODE = r"[A-Za-z]+\d+(?:[A-Za-z]+\d+)*"
_LEAST = 5  # of one shape in a document, unless it says that it is a page
_PROSE = 50  # characters in a line
_MOST_SHAPES = 30


def find(sample: Sample) -> Iterator[Finding]:
    patterns = [pattern for pattern in _PLAIN_MARKS if len(sample.matches(pattern)) >= 2]
    if codes := _codes(sample):
        patterns.append(any_of(codes))
    if heads := _running_heads(sample):
        patterns.append(rf"^[ \t\f]*{any_of(heads)}[ \t]*$")
    if patterns:
        description = "Marks of pages or sections, or running heads, are counted as words."
        yield Finding("page marks", description, patterns=patterns)


def _patterns(shapes: pl.DataFrame) -> list[str]:
    """For the commonest of the shapes, with any numbers in them."""
    totals = shapes.group_by("shape").agg(pl.col("times").sum())
    commonest = totals.sort("times", "shape", descending=[True, False])["shape"].head(_MOST_SHAPES)
    return list(map(of_shape, commonest))


def _codes(sample: Sample) -> list[str]:
    """Codes of letters and numbers that count upward through a text."""
    match = pl.col("match")
    number = match.str.extract(r"(\d{1,9})$").cast(pl.Int64, strict=False)
    codes = sample.matches(_CODE).select("id", shape=shape(match), number=number)
    step = pl.col("number").diff()
    shapes = codes.group_by("id", "shape").agg(
        times=pl.len(), counts_up=step.is_between(1, 2).mean() >= 0.7
    )
    says_page = pl.col("shape").str.contains(f"^{_PAGE}")
    marks = shapes.filter("counts_up", says_page | (pl.col("times") >= _LEAST))
    if len(marks) and _is_in_another_script(sample.excerpts.join(marks, on="id", how="semi")):
        # There any other Latin code is the same editor's.
        others = shapes.join(marks, on="id", how="semi").filter(
            pl.col("shape").str.contains("^[a-z]")
        )
        marks = pl.concat([marks, others])
    return _patterns(marks)


def _is_in_another_script(excerpts: pl.DataFrame) -> bool:
    text = excerpts["text"].str.tail(2000)
    others = text.str.count_matches(r"[\p{L}--\p{Latin}]+").sum()
    return others > text.str.count_matches(r"\p{Latin}+").sum()


def _running_heads(sample: Sample) -> list[str]:
    """Short lines that recur in a text and, unlike headings and refrains, break into its prose."""
    line, following = pl.col("line"), pl.col("following")
    lines = sample.lines.with_columns(line.str.strip_chars())
    lines = lines.with_columns(following=line.shift(-1)).filter(line.str.len_chars() < 100)
    is_numbered = line.str.contains(r"^\W*\d+\W.*\p{L}{2}|\p{L}{2}.*\W\d+\W*$")
    has_words = line.str.contains(r"^\p{Lu}.* .*[\p{L}\d]$") & (following.str.len_chars() >= _PROSE)
    goes_on = following.str.contains(r"^\p{Ll}")
    shapes = (
        lines.filter(is_numbered | has_words)
        .group_by("id", shape=shape(line))
        .agg(times=pl.len(), breaks_in=goes_on.mean() >= 0.3)
    )
    says_page = pl.col("shape").str.contains(rf"^\W*{_PAGE}\.? ?0(?: ?\S+ ?0)?\W*$")
    is_head = pl.col("breaks_in") & (pl.col("times") >= _LEAST)
    return _patterns(shapes.filter(says_page | is_head))
