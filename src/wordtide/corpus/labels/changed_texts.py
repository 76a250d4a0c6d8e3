"""Finding a labelled use again in a text that was corrected, read with other parts, or divided."""

import re
from collections.abc import Mapping

import polars as pl

_WORD = re.compile(r"[^\W\d_]+")
_LEAST_SHARED = 3  # words of context, unless the text has fewer


def successors(documents: pl.DataFrame, id_: str) -> pl.DataFrame:
    """Those that may have a former document's text: its parts, its whole, or its twin."""
    from wordtide.sources.archives.walking import suffix  # with every decompressor

    is_part = pl.col("id").str.starts_with(f"{id_}:")
    if not suffix(id_):
        return documents.filter(is_part | (pl.col("id") == id_.rpartition(":")[0]))
    stem = pl.col("id").str.replace(r"\.[A-Za-z]+$", "")
    is_twin = stem == id_[: id_.lower().rfind(suffix(id_))]
    is_joined = (stem == pl.col("id")) & pl.lit(id_).str.starts_with(pl.col("id"))
    return documents.filter(is_part | is_twin | is_joined)


def find_again(
    left: str, match: str, right: str, texts: Mapping[int, str]
) -> tuple[int, int] | None:
    """The key of the text that has a use, and its offset there, if only one place can be it.

    That is where the whole passage stands, or else the place that has most of the words around
    it, and at least half: a speaker's label or a time of day among them may have gone.
    """
    word = re.compile(rf"(?<![^\W\d_]){re.escape(match)}(?![^\W\d_])")
    scores: dict[tuple[int, int], float] = {}
    for key, text in texts.items():
        for found in re.finditer(re.escape(match), text):
            start, end = found.span()
            if text.endswith(left, 0, start) and text.startswith(right, end):
                scores[key, start] = float("inf")
            elif word.match(text, start):
                now = _context(
                    text[max(0, start - len(left)) : start], text[end : end + len(right)]
                )
                scores[key, start] = _agreement(_context(left, right), now)
    best = max(scores.values(), default=0)
    places = [place for place, score in scores.items() if score == best]
    return places[0] if best and len(places) == 1 else None


def _context(left: str, right: str) -> list[list[str]]:
    """The words on each side of a use, the nearest first."""
    return [_WORD.findall(left)[::-1], _WORD.findall(right)]


def _agreement(then: list[list[str]], now: list[list[str]]) -> float:
    """The words that two contexts share, the nearer counting more; or 0 if they are too few."""
    sides = list(zip(then, now, strict=True))
    distances = [old.index(word) for old, new in sides for word in set(old) & set(new)]
    most = sum(min(len(set(old)), len(set(new))) for old, new in sides)
    if len(distances) < min(_LEAST_SHARED, most) or 2 * len(distances) < most:
        return 0
    return sum(1 + 1 / (1 + distance) for distance in sorted(distances))
