"""Tags, codes and addresses that stand among the words."""

from collections.abc import Iterator

import polars as pl

from wordtide.check.finding import Finding, any_of, literal
from wordtide.check.sample import Sample
from wordtide.runtime.wording import listing
from wordtide.sources.metadata.languages import UNSPACED_SCRIPTS

# What each is called, and its pattern. A pattern comes before any that would match a part of it.
_SYNTAXES = [
    ("scripts", r"<(?:script|style)[^>]*>[\s\S]*?</(?:script|style)>"),
    ("tags", r"</?[A-Za-z][\w:.-]*(?:\s[^<>=]*=[^<>]*)? ?/?>"),
    ("entities", r"&(?:[A-Za-z]+\d*|#x[\dA-Fa-f]+);"),
    ("templates", r"\{\{[^{}]*\}\}"),
    ("wiki links", r"\[\[\w+:[^\]\n]*\]\]"),
    ("style sheets", r"[\w.#:, -]*\{\s*[a-z-]+ ?:[^{}]*;[^{}]*\}"),
    ("forum codes", r"\[/?(?:quote|url|img|b|i|u|size|color)(?:=[^\]\n]*)?\]"),
    ("JSON keys", r'"[a-z_]\w*": ?(?:true|false|null|["\[{\d])'),
    ("codes of glyphs", r"\(cid:\d+\)"),
    ("web addresses", rf"(?:https?://|www\.)[^\s<>{UNSPACED_SCRIPTS}]+"),
    ("mentions", r"<[@#!][\w|]+>"),
    ("codes between colons", r"(?:^| )(?::[a-z][a-z\d_]+:)+"),
    ("mail codes", r"(?:=[\dA-F]{2})+"),
    ("readings", r"《[ぁ-ヿ]+》"),
    ("typists' notes", r"［＃[^］\n]*］"),
]
# A symbol and a code that open a line, as in "#META#", "#+TITLE:", "@Begin" or "%mor:".
_LINE_CODE = r"^[ \t]*(#+\+?[A-Za-z]+[#:]|#\+[A-Za-z]+|[@%][A-Za-z]+:|# ?[a-z_]+ ?[=:] |# -\*-)"
_ESCAPE = r"\\(?:u[\da-fA-F]{4}|x[\da-f]{2}|[nrt])"  # as JSON and Python write characters
_COMMAND = r"\\(?:(?:begin|end)\{\w+\}|[a-z]+\d*)"  # as in TeX, RTF and the files of Bibles
_QUOTED = r"^[ \t]*>.*"
_LEAST = 3  # matches


def find(sample: Sample) -> Iterator[Finding]:
    found = {name: pattern for name, pattern in _SYNTAXES if _is_markup(sample, name, pattern)}
    escapes, commands = (sample.matches(pattern)["match"] for pattern in (_ESCAPE, _COMMAND))
    if len(escapes) >= max(_LEAST, 0.8 * len(commands)):
        found["backslash codes"] = _ESCAPE
    elif _recur(commands):
        found["backslash codes"] = _COMMAND
    if len(sample.matches(_QUOTED)) >= max(_LEAST, 0.05 * len(sample.lines)):
        found["lines quoted with >"] = _QUOTED
    if codes := _line_codes(sample):
        found[f"lines that begin with {listing(codes, 'or', most=3)}"] = (
            rf"^[ \t]*{any_of(map(literal, codes))}.*"
        )
    if tags := _word_tags(sample):
        found["a tag after each word"] = tags
    if found:
        description = f"Markup is counted as words: {', '.join(found)}."
        yield Finding("markup", description, patterns=list(found.values()))


def _is_markup(sample: Sample, name: str, pattern: str) -> bool:
    matches = sample.matches(pattern)["match"]
    if name == "scripts":
        return len(matches) > 0
    if name == "web addresses":  # Writers give a few themselves.
        return len(matches) >= max(_LEAST, sample.lines["line"].str.len_bytes().sum() / 20_000)
    if name == "forum codes":  # and not an index, as in a[i]
        return matches.str.starts_with("[/").sum() >= _LEAST
    if name == "mail codes":  # and not a sum, as in n=20
        return matches.str.contains("^=[C-F].=[89AB]").sum() >= _LEAST
    if name == "tags":
        # Editors put the words that they supply in brackets too, but those seldom recur.
        return _recur(matches)
    return len(matches) >= _LEAST


def _recur(matches: pl.Series) -> bool:
    """Whether there are several matches, and a few names make most of them."""
    names = matches.str.extract(r"([A-Za-z]+)").value_counts(sort=True, name="times")
    recurring = names["times"].head(20).filter(names["times"].head(20) > 1)
    return len(matches) >= _LEAST and recurring.sum() > 0.6 * len(matches)


def _line_codes(sample: Sample) -> list[str]:
    """The codes that open lines, if they are a few that recur, and not hashtags or handles."""
    codes = sample.lines["line"].str.extract(_LINE_CODE).drop_nulls().str.strip_chars()
    counts = codes.value_counts(name="times").sort("times", "line", descending=[True, False])
    usual = counts.head(12)
    if len(codes) < _LEAST or usual["times"].sum() < 0.8 * len(codes) or usual["times"][0] < 2:
        return []
    return usual["line"].to_list()


def _word_tags(sample: Sample) -> str | None:
    """A pattern for the tags of a tagged text, such as "the/at" or "the_DT"."""
    line = pl.col("line")
    for mark in "/_":
        tag = rf"{mark}[A-Za-z][A-Za-z\d$*+-]*"
        marked = sample.lines.filter(line.str.count_matches(mark, literal=True) >= 5)
        pieces = line.str.count_matches(r"\S+")
        tagged = marked.filter(line.str.count_matches(rf"\S{tag}(?:\s|$)") > 0.6 * pieces)
        if len(tagged) >= _LEAST:
            return rf"{mark}[^\s{mark}]+(?:\s|$)"
    return None
