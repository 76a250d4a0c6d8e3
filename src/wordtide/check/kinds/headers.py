"""Short lines that stand above or below most texts: a site's name, a menu, a rights line.

Longer ones are copies, which are found wherever they stand.
"""

from collections.abc import Iterator

import polars as pl

from wordtide.check.finding import Finding, any_of, of_shape, shape
from wordtide.check.sample import Sample
from wordtide.sources.metadata.languages import UNSPACED_SCRIPTS

_EDGE = 12  # lines at either end of a text
_LEAST_DOCUMENTS = 4  # if they are half of a slice's
_MANY_DOCUMENTS = 15  # if they are a fifth
_MENU = r"^.* [|»›] .* [|»›] .*$"
# The greetings of letters and the headings of books recur too, but are the writers' own.
_THE_WRITERS = (
    r"(?i)[,:!;，：！；]$|^第.{1,5}[章回节節幕]|(?:^|\W)(?:dear|yours?|cher|chère|votre|lieber?|ihr|dein|car[oa]|querid[oa]"
    r"|chapter|chapitre|kapitel|cap[ií]t[ou]lo|глава|act|acte|akt|aufzug|scene|book|part|the end"
    r"|[ivx]+)(?:\W|$)"
)
_SEVERAL_WORDS = rf"\p{{L}}{{2}}.* \S*\p{{L}}{{2}}|[{UNSPACED_SCRIPTS}]{{4}}"
_MOST_LINES = 40


def find(sample: Sample) -> Iterator[Finding]:
    line = pl.col("line")
    edges = _edges(sample)
    holding = pl.len().over("line", "slice")
    is_usual = ((holding >= _LEAST_DOCUMENTS) & (2 * holding >= pl.col("in_slice"))) | (
        (holding >= _MANY_DOCUMENTS) & (5 * holding >= pl.col("in_slice"))
    )
    usual = edges.filter(is_usual).select(line.unique(maintain_order=True))
    usual = usual.filter(line.str.contains(_SEVERAL_WORDS), ~line.str.contains(_THE_WRITERS))
    patterns = []
    if len(usual):
        shapes = any_of(map(of_shape, usual["line"].head(_MOST_LINES)))
        patterns.append(rf"^[ \t]*{shapes}[ \t]*$")
    with_menus = edges.filter(line.str.contains(_MENU))["id"].n_unique()
    if with_menus >= max(_LEAST_DOCUMENTS, 0.1 * len(sample.excerpts)):
        patterns.append(_MENU)
    if patterns:
        description = (
            "Lines that many texts share, such as headers and menus, are counted as words."
        )
        yield Finding("headers", description, patterns=patterns)


def _edges(sample: Sample) -> pl.DataFrame:
    """The shape of each `line` that is near an end of a text, or is a caption such as "Read More".

    Also its `slice`, and the number of texts `in_slice`.
    """
    place, lines = pl.int_range(pl.len()).over("id"), pl.len().over("id")
    is_caption = pl.col("line").str.len_bytes() < 30
    is_caption &= pl.col("line").str.contains(r"^\W*\p{Lu}.*\p{L}\s*$")
    searched = sample.texts.join(sample.excerpts, on="id", how="semi")
    return (
        sample.lines.filter(lines > 1, (place < _EDGE) | (place >= lines - _EDGE) | is_caption)
        .filter(pl.col("line").str.len_chars() < 200)
        .with_columns(shape(pl.col("line")))
        .unique(maintain_order=True)
        .join(
            searched.select("id", "slice", in_slice=pl.len().over("slice")),
            on="id",
            maintain_order="left",
        )
    )
