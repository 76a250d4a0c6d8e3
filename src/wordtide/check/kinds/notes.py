"""What a transcriber or an editor put in brackets: "[laughter]", "(Beifall)", "[Footnote: …]"."""

from collections.abc import Iterator

import polars as pl

from wordtide.check.finding import Finding, any_of
from wordtide.check.sample import Sample

_SQUARE = r"\[[ _]*\p{L}{4,}"
# Round brackets are mostly the writer's, unless they stand between sentences.
_ROUND = r"(?:^|[.!?][\"”]?) *\(\p{L}\p{Ll}{3,}"
_OWN_LINE = r"^[ \t]*\([^()]*\)[ \t]*$"
_LEAST = 5  # notes that begin with one word
_MOST_WORDS = 12


def find(sample: Sample) -> Iterator[Finding]:
    patterns = []
    if square := _first_words(sample, _SQUARE):
        patterns.append(rf"\[[ _]*(?i:{any_of(square)})[^\[\]]*\]")
    if round_ := _first_words(sample, _ROUND):
        patterns.append(rf"\((?i:{any_of(round_)})[^()]*\)")
        # Where such notes have lines of their own, so have the rarer ones, such as heckling.
        if 2 * len(sample.matches(_OWN_LINE)) > len(sample.matches(_ROUND)):
            patterns.append(_OWN_LINE)
    if patterns:
        description = "A transcriber's or an editor's notes in brackets are counted as words."
        yield Finding("notes", description, patterns=patterns)


def _first_words(sample: Sample, opening: str) -> list[str]:
    """The words that often open a bracket and seldom stand elsewhere, unlike supplied words."""
    word = pl.col("match").str.extract(r"(\p{L}+)$").str.to_lowercase()
    counts = sample.matches(opening).group_by(word=word).len()
    common = counts.filter(pl.col("len") >= _LEAST).sort("len", "word", descending=[True, False])
    text = sample.excerpts["text"]
    return [
        word
        for word, times in common.head(_MOST_WORDS).iter_rows()
        if 2 * times >= text.str.count_matches(f"(?i){word}").sum()
    ]
