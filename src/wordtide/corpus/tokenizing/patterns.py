"""The regular expressions that say what a word is. They are for Polars, not for Python's `re`.

A study keeps the rules that it began with, so none of this may change without a new number of
`Tokenizer.rules`.
"""

import re

_INNER = r"[\p{L}\p{M}\p{Nd}\u{AD}\u{200C}\u{200D}]"
_REST = rf"{_INNER}*"
_RULES_1_BREAK = r"[-‐¬\u{AD}][ \t]*\n[ \t]*"
_ELISION = r"(?:[cdjlmnstCDJLMNST]|(?:[Jj]us|[Ll]ors|[Pp]uis)?[Qq]u)['’]"  # l'amour is two words
_MAC = rf"M['’]\p{{Lu}}\p{{Ll}}{_REST}"  # but M'Carthy is one
_RULES_1_MORE = rf"(?:['’]\p{{L}}|{_RULES_1_BREAK}\p{{Ll}}){_REST}"
RULES_1_WORD = rf"{_MAC}|{_ELISION}|\p{{Nd}}*\p{{L}}{_REST}(?:{_RULES_1_MORE})*"

# Polars' patterns cannot look ahead, so an exception comes first, or is spelt out. The word
# boundary is ASCII's: Unicode's, or too many classes like \p{L}, make matching ten times slower.
_LATIN = "a-zß-öø-ÿſ"
_EDGE = r"(?-u:\b)"
LINE_BREAK = r"[-‐¬⸗=\u{AD}][ \t]*\n[ \t]*"  # ⸗ is Fraktur's hyphen, and = is how OCR reads it


def _start_of_none(words: list[str], letters: str = r"\p{Ll}") -> str:
    """A pattern for the start of any run of small letters but these."""
    firsts = sorted({word[0] for word in words if word})
    options = [f"[{letters}--[{''.join(firsts)}]]" if firsts else f"[{letters}]"]
    for first in firsts:
        rests = [word[1:] for word in words if word.startswith(first)]
        ended = "" if "" in rests else f"|{_EDGE}"
        options.append(f"{first}(?:{_start_of_none(rests, _LATIN)}{ended})")
    return "|".join(options)


# How a broken word goes on. In "Ein- und Ausfuhr" the hyphen breaks no word.
AFTER_LINE_BREAK = f"(?:{_start_of_none(['und', 'oder'])})"
_ITALIAN = (  # what elides; Unicode's word boundaries leave that to each language
    r"(?i-u:(?:a|da|de|ne|su|co|que|be)ll|(?:a|da|de|ne|su)?gl|(?:ness|alc|ciasc|qualc)?un|quest"
    r"|(?:tut|san|quan|ven|tren|cen)t|anch|senz|mezz|grand|quand|nient|qualcos|com|cos|dov|ch)['’]"
)
_SPECIAL = [
    rf"[nN]['’][tT]{_EDGE}",  # in "did n't"
    _MAC,
    _ELISION,
    rf"{_ITALIAN}(?:(?i-u:[b-df-gj-np-tv-z])[A-Z{_LATIN}]*|{_EDGE})",  # all's, but all'alba
    r"(?:[Cc]om|[Cc]os|[Dd]ov|[Qq]uand|[Cc]h)['’]",  # also before è
]
_CATALAN = "[lL]·[lL]"  # col·lecció
_BROKEN = LINE_BREAK + AFTER_LINE_BREAK
RULES_2_WORD = "|".join(
    [*_SPECIAL, rf"\p{{Nd}}*\p{{L}}(?:{_CATALAN}|{_INNER}|['’]\p{{L}}|{_BROKEN})*"]
)

# Under rules 1 and 2 a run of letters is one token in any script. These runs are too long for one.
UNSPLIT = r"[\p{Han}\p{Hiragana}\p{Katakana}]{7}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{25}"

# Rules 3.
WILDCARD = "ǂ"  # replaces * while a query is tokenised, since it is a letter and has no case
_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# A letter of a script without spaces. The last few belong to several scripts, or are radicals,
# which a PDF often has in place of a character.
UNSPACED = rf"[[{_SCRIPTS}&&[\p{{L}}\p{{Nl}}]]ーｰ〆〱-〵ﾞﾟ⼀-⿕]"
_RUN = rf"{WILDCARD}?{UNSPACED}[{UNSPACED}\p{{M}}\u{{200C}}\u{{200D}}{WILDCARD}]*"
_LETTER = rf"[\p{{L}}--{UNSPACED}]"
_WITHIN = f"[{_INNER}--{UNSPACED}]"
_GOES_ON = f"{_CATALAN}|{_WITHIN}|['’]{_LETTER}|{_BROKEN}"
WORD = "|".join([_RUN, *_SPECIAL, rf"\p{{Nd}}*{_LETTER}(?:{_GOES_ON})*"])

# Words with marks in them take a far slower pattern, so it is kept for texts that may have one.
GREEK_ELISION = "['’ʼ᾽᾿´]"
_OPEN, _CLOSE = r"[\[⟨⟦]", r"[\]⟩⟧]"  # an editor's brackets
BRACKET = f"[{_OPEN}{_CLOSE}]"
_GREEK = r"[\p{Greek}&&\p{L}]"
_HEBREW = "[א-ת]"
_GERSHAYIM = """(?:["“”]|'')"""  # as it is typed; it comes before an acronym's last letter
MAY_HAVE_MARKS = "|".join(
    [
        rf"{_LETTER}\p{{M}}*\.{_LETTER}",
        rf"{_WITHIN}{BRACKET}{_LETTER}",
        rf"{_GREEK}\p{{M}}*{GREEK_ELISION}",
        f"[״׳]|{_GERSHAYIM}{_HEBREW}",
    ]
)
_INITIAL = rf"{_LETTER}\p{{M}}*"
ABBREVIATION = (
    r"(?:Ph\.D|L[Ll]\.[BDM]|[BDM]\.(?:Sc|Phil|Litt))\b\.?"
    rf"|\p{{Nd}}*{_INITIAL}(?:\.{_INITIAL})+(?:\.(?:['’]s\b)?|\b)"
)
_SMALL = rf"[\p{{Ll}}\p{{Lo}}--{UNSPACED}]"  # After a bracket, a capital is a note's mark or text.
_SUPPLIED = "|".join(
    [
        rf"\p{{Lu}}{_OPEN}\p{{Lu}}(?:{_CLOSE}\p{{Lu}}|\p{{Lu}}+{_CLOSE})",  # GOV[ERNMEN]T
        f"{_OPEN}(?:{_start_of_none(['sic'], _SMALL)}){_WITHIN}*{_CLOSE}?",
        f"{_CLOSE}{_SMALL}",
    ]
)
_ACRONYM = rf"[״׳]{_HEBREW}|{_GERSHAYIM}{_HEBREW}\p{{M}}*(?:ים|ית|יות|יים|ות|י)?\b"
# A final sigma is never elided.
_GREEK_LETTERS = rf"[[{_GREEK}\p{{M}}]--ς]*"
_SMALL_GREEK = r"[\p{Greek}&&\p{Ll}--ς]"
WORD_WITH_MARKS = "|".join(
    [
        _RUN,
        ABBREVIATION,
        *_SPECIAL,
        f"[{_GREEK}--ς]{_GREEK_LETTERS}(?:{LINE_BREAK}{_SMALL_GREEK}{_GREEK_LETTERS})*{GREEK_ELISION}",
        rf"(?:{_OPEN}{_LETTER}{_WITHIN}*{_CLOSE}(?:{_SMALL}|\p{{Lu}}{{2}})|\p{{Nd}}*{_LETTER})"
        f"(?:{_SUPPLIED}|{_ACRONYM}|{_GOES_ON})*",
    ]
)

# In text that the user has split, punctuation is no token, whether or not it has a tag.
_PUNCTUATION = r"[\p{P}\p{Sm}\p{Sk}\p{Cf}─-╿]"
NOT_PUNCTUATION = rf"[^\s{_PUNCTUATION}]"
OWN_WORD = rf"\S*{NOT_PUNCTUATION}\S*"
TAGGED_PUNCTUATION = rf"{_PUNCTUATION}+[/_][A-Za-z]+"

MOSTLY_LATIN = r"[\x00-\u{17F}\u{2010}-\u{2027}]"  # with dashes and quotation marks


def for_latin(pattern: str) -> str:
    """A pattern that finds the same in text of MOSTLY_LATIN alone, about seven times as fast."""
    return re.sub(r"\\p\{\w+\}", lambda found: f"[{found[0]}&&{MOSTLY_LATIN}]", pattern)
