"""The regular expressions that say what a word is. They are for Polars, not for Python's `re`.

A study keeps the rules that it began with, so none of this may change without a new number of
`Tokenizer.rules`.
"""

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
WORD = "|".join(
    [
        rf"[nN]['’][tT]{_EDGE}",  # in "did n't"
        _MAC,
        _ELISION,
        rf"{_ITALIAN}(?:(?i-u:[b-df-gj-np-tv-z])[A-Z{_LATIN}]*|{_EDGE})",  # all's, but all'alba
        r"(?:[Cc]om|[Cc]os|[Dd]ov|[Qq]uand|[Cc]h)['’]",  # also before è
        # Catalan's col·lecció has a dot.
        rf"\p{{Nd}}*\p{{L}}(?:[lL]·[lL]|{_INNER}|['’]\p{{L}}|{LINE_BREAK}{AFTER_LINE_BREAK})*",
    ]
)
