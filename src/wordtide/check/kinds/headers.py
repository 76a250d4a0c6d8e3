"""Short lines that stand above or below most texts: a site's name, a menu, a rights line.

Longer ones are copies, which are found wherever they stand.
"""

from collections.abc import Iterator

import polars as pl

from wordtide.check.finding import Finding, any_of, literal
from wordtide.check.sample import Sample

_EDGE = 12  # lines at either end of a text
_LEAST_DOCUMENTS = 4
_LEAST_SHARE = 0.5  # of the documents, or of those of one slice
_MENU = r"^.* [|»›] .* [|»›] .*$"
_GREETING = r"[,:!;]$"  # and the close of a letter, which are the writer's own
_MOST_LINES = 40


def find(sample: Sample) -> Iterator[Finding]:
    line, place = pl.col("line"), pl.int_range(pl.len()).over("id")
    slices = sample.texts.join(sample.excerpts, on="id", how="semi").select(
        "id", "slice", in_all=pl.len(), in_slice=pl.len().over("slice")
    )
    edges = (
        sample.lines.filter((place < _EDGE) | (place >= pl.len().over("id") - _EDGE))
        .filter(pl.len().over("id") > 1, line.str.len_chars() < 200)
        .with_columns(line.str.strip_chars().str.replace_all(r"[0-9]+", "0"))
        .with_columns(line.str.replace_all(r"\s+", " "))
        .unique(maintain_order=True)
        .join(slices, on="id", maintain_order="left")
    )
    in_all, in_slice = pl.len().over("line"), pl.len().over("line", "slice")
    is_usual = (in_all >= _LEAST_SHARE * pl.col("in_all")) | (
        (in_slice >= _LEAST_SHARE * pl.col("in_slice")) & (in_slice >= _LEAST_DOCUMENTS)
    )
    usual = edges.filter(is_usual, in_all >= _LEAST_DOCUMENTS)["line"].unique(maintain_order=True)
    usual = usual.filter(
        usual.str.contains(r"\p{L}{2}.* \S*\p{L}{2}") & ~usual.str.contains(_GREETING)
    )
    patterns = []
    if len(usual):
        shapes = [literal(x).replace("0", r"\d+").replace(" ", r"\s+") for x in usual[:_MOST_LINES]]
        patterns.append(rf"^[ \t]*{any_of(shapes)}[ \t]*$")
    with_menus = edges.filter(line.str.contains(_MENU))["id"].n_unique()
    if with_menus >= max(_LEAST_DOCUMENTS, 0.1 * len(slices)):
        patterns.append(_MENU)
    if patterns:
        description = "Lines that stand above or below many texts are counted as words."
        yield Finding("headers", description, patterns=patterns)
