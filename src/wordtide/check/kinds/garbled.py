"""Letters that an encoding has spoilt: â€™ for ’, Ïðèâåò for Привет, and letters that are lost."""

from collections.abc import Iterator

import polars as pl

from wordtide.check.finding import Finding
from wordtide.check.sample import Sample
from wordtide.runtime.messages import Option
from wordtide.sources.metadata.languages import UNSPACED_SCRIPTS

# The later bytes of a UTF-8 character, as cp1252 or Latin-1 shows them.
_LATER = r"[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_TWICE_ENCODED = rf"[Â-ß]{_LATER}|[à-ô]{_LATER}{_LATER}|‚Ä[ôúùìî]|√[©®†º∂§ü]|[РС][°-»Ђ-Џђ-џ][РС]"
_NO_ASCII_LETTERS = r"[\xa1-\xff€‚ƒ„…†‡ˆ‰Š‹ŒŽ˜™š›œžŸ]{5,40}"  # a long run counts as several
# For each encoding of Latin letters, what its languages look like in cp1252, and no other does.
_SIGNS = {
    "iso8859-2": r"[a-z][±¶][a-z]",  # ą and ś
    "cp1250": r"[a-z][³¹¿][a-z]|ø[íá]|èí|èn[íýá]",  # ł, ą and ż; ř and č
    "cp1254": r"larý|ýný|ýðý",  # ı and ğ
}
# For each other encoding, the commonest letters of the languages that use it.
_ENCODINGS = {
    "cp1251": "оеаинт",
    "koi8-r": "оеаинт",
    "cp1253": "αοιετν",
    "cp1255": "יוהלאר",
    "cp1256": "اليمون",
    "cp874": "านรอกเ",
    "euc_jp": "のにたをはとてい",
    "cp932": "のにたをはとてい",
    "gb18030": "的一是不了在之人",
    "big5": "的一是不了在之人",
    "cp949": "이다는의에을하고",
}
# The share that those must have. Any bytes give an alphabet's about a tenth, and the others' none.
_LEAST_IN_ALPHABETS, _LEAST_ELSEWHERE = 0.2, 0.03
_TRIED = 30  # matches that ftfy is asked about


def find(sample: Sample) -> Iterator[Finding]:
    texts = sample.texts["text"]
    if encoding := _other_encoding(sample):
        sign = _SIGNS.get(encoding, r"[\xc0-\xff]{3}")
        yield Finding(
            "garbled",
            f"Files were read in the wrong encoding. Theirs seems to be {encoding}.",
            patterns=[rf"\S*(?:{sign})\S*"],
            command="add",
            options=[Option("encoding", encoding)],
        )
        texts = texts.filter(~texts.str.contains(sign))
    if _can_be_repaired(texts):
        yield Finding(
            "garbled",
            "Accents or quotation marks were saved in one encoding and read in another.",
            patterns=[rf"\S*(?:{_TWICE_ENCODED})\S*"],
            options=[Option("repair")],
        )
    if _occurs(sample, r"\p{L}\x{FFFD}|\x{FFFD}\p{L}"):
        yield Finding(
            "garbled",
            "Letters were lost before the files came here, which leaves pieces of words.",
            patterns=[_word_with(r"\uFFFD")],
        )
    if _occurs(sample, r"\p{L}\p{Co}|\p{Co}\p{L}"):
        yield Finding(
            "private-use letters",
            "Some letters mean something only in one font, which leaves pieces of words.",
            patterns=[_word_with(r"\p{Co}")],
        )


def _word_with(character: str) -> str:
    """A pattern for a word that holds it; or, where there are no spaces, for its neighbours."""
    unspaced, spaced = f"[{UNSPACED_SCRIPTS}]", rf"[^\W{UNSPACED_SCRIPTS}]"
    return f"(?:{unspaced}|{spaced}*){character}(?:{spaced}|{character})*{unspaced}?"


def _occurs(sample: Sample, pattern: str) -> bool:
    return sample.texts["text"].str.contains(pattern).any()


def _can_be_repaired(texts: pl.Series) -> bool:
    """Whether ftfy would change most of the lines that look garbled. "ß«" only looks so."""
    text = pl.col("text")
    suspects = texts.to_frame().filter(text.str.contains(_TWICE_ENCODED))
    if suspects.is_empty():
        return False
    from ftfy import fix_encoding

    lines = suspects.select(text.str.split("\n").explode(empty_as_null=False))
    lines = lines.filter(text.str.contains(_TWICE_ENCODED))
    tried = lines["text"].gather_every(max(1, len(lines) // _TRIED)).str.head(200_000)
    return 2 * sum(fix_encoding(line) != line for line in tried) > len(tried)


def _other_encoding(sample: Sample) -> str | None:
    """The encoding in which runs of accented letters become the common letters of a language."""
    runs = sample.texts["text"].str.head(5000).str.extract_all(_NO_ASCII_LETTERS)
    runs = runs.explode(empty_as_null=False)
    is_utf8 = runs.str.contains("[ÃÂÐÑ].[ÃÂÐÑ].[ÃÂÐÑ]|â€")
    runs = runs.filter(runs.str.contains(r"\p{L}") & ~is_utf8).head(2000)
    data = [run.encode("cp1252", "ignore") for run in runs]
    fits = {}
    for encoding, letters in _ENCODINGS.items():
        text = "".join(run.decode(encoding, "replace") for run in data)
        is_alphabet = len(letters.encode(encoding)) == len(letters)
        least = _LEAST_IN_ALPHABETS if is_alphabet else _LEAST_ELSEWHERE
        fits[encoding] = sum(map(text.count, letters)) / max(1, len(text)) / least
    best = max(fits, key=fits.__getitem__)
    if len(runs) >= 3 and fits[best] >= 1:
        return best
    return next((name for name, sign in _SIGNS.items() if len(sample.matches(sign)) >= 5), None)
