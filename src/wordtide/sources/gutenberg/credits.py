"""Removing what volunteers added inside an e-text: credits, notes, links and tags."""

import itertools
import re

import polars as pl

_EDGE = 8000  # Characters at either end of a book, where credits and notes gather.
_LONGEST_NOTE = 2500
_LONGEST_ASIDE = 450

# A caption or a footnote is the book's own; only the word that labels it is not.
_LABEL = (
    r"(?:Illustrations?|ILLUSTRATION|Picture|Image|Decoration|Music|Sidenote|Headnote|Footnote"
    r"|Greek|Hebrew|Arabic|Blank [Pp]age|Pg)(?: [\w*.-]{0,6}\d| [A-Z*])?"
)
_BRACKETED = re.compile(
    rf"(?P<tag>{_LABEL}\.?:? ?[\]}}])|(?P<label>{_LABEL}:\s*|Illustration\b[.;,]?\s*)"
    r"|(?i:[\s*]{0,9}(?:e-?(?:book|text) )?(?:(?:transcriber|updater|redactor)\W?s?\W?\s+note"
    r"|this\s+e-?(?:text|book)|portions of this header|note on text"
    r"|note: there is a short list of bookmarks))"
)
_BRACKET = re.compile(r"[\[\]{}]")
_FIRST_FOLIO_NOTE = re.compile(r"Executive Director's Notes:.{0,6000}\nDavid Reed\b", re.DOTALL)
_BLANK_LINE = re.compile(r"\n[ \t]*\n")

_CUE = (
    r"(?-u)[Gg]utenberg|GUTENBERG|\b[Ee]-?(?:[Tt]ext|TEXT|[Bb]ook|BOOK)|pgdp|PGDP|://|www\."
    r"|ranscriber|RANSCRIBER|roofread|xtensive research did|Internet Archive|[Pp]age [Ss]can"
)
_LINK = r"(?:https?://|ftp://|www\.)[^\s)\]>]*"
_LICENCE = re.compile(
    r"project gutenberg|gutenberg(?:-tm|™|\.org|\.net)|pgdp|distributed proofread"
    r"|proofreading team|extensive research did not uncover|for proofreading:"
)
_MODERN = re.compile(rf"\be-?(?:text|book)s?\b|internet archive|page scan|\w@[\w-]+\.[a-z]|{_LINK}")
_ASIDE = re.compile(r"\b(?:this|in|from) e-?(?:text|book)\b|^\W*e-?text|of the e-?(?:text|book)\.")
_NOTE = re.compile(
    r"transcriber\W?s?\W? (?:end)?(?:note|comment|list|change|correction|amendment)"
    r"|(?:added|noted|created|adjusted|here) by (?:the )?transcriber"
    r"|^\W*transcriber\W*$|e-?text (?:editor|transcriber)"
)
_INLINE = re.compile(
    r"[(\[][^()\[\]]{0,200}(?:\be-?(?:text|book)\b|transcriber(?::|\W?s\s+note))"
    rf"[^()\[\]]{{0,200}}[)\]]|{_LINK}",
    re.IGNORECASE,
)
_CREDIT = re.compile(
    r"\W*(?:(?:this |the )?(?:text |html |electronic )?(?:file |version |edition |text )?(?:was )?"
    r"(?:produced|prepared|transcribed|scanned|digiti[sz]ed|proofed|typed)"
    r"(?:(?: and \w+)? (?:by|from|form)\b|, \w+,)|html (?:version|file) by|credits:)",
    re.IGNORECASE,
)
_NOTE_WORDS = re.compile(
    r"typo|italic|underscore|spelling|punctuation|hyphen|misprint|printer.?s? error|superscript"
    r"|the original (?:text|book|print|doc|page)|in the original\b(?! \w)|(?:changed|corrected) to"
    r"|been (?:corrected|retained|moved|transliterated)|ligature|unicode|utf-?8|ascii|small.cap"
    r"|\bbold ?(?:text|face)|footnote anchor|text version|(?:enclosed|surrounded) by \S+ sign"
)
_MORE_BOOK = re.compile(r"\W*(?:footnotes|index|appendix|chapter)(?: \w+)?\W*$", re.IGNORECASE)


def clean(book: str) -> str:
    """A book without the words of those who made it an e-text."""
    if "_" in book:  # One underscore marks italics; a run of them is a blank, as in Mr. ____.
        book = "__".join(piece.replace("_", "") for piece in book.split("__"))
    book = _without_tags(_without_tags(book, "["), "{").strip()
    if folio := _FIRST_FOLIO_NOTE.search(book, 0, _EDGE):
        book = book[: folio.start()] + book[folio.end() :]

    paragraphs, suspects = _paragraphs(book)
    starts = [0, *itertools.accumulate(len(paragraph) + 2 for paragraph in paragraphs)]
    for i in suspects:
        before, after = starts[i], starts[-1] - starts[i + 1]
        _clean_paragraph(
            paragraphs, i, at_edge=min(before, after) < _EDGE, at_end=after < min(_EDGE, before)
        )
    for i, paragraph in enumerate(paragraphs):
        if _CREDIT.match(paragraph, 0, 200):
            paragraphs[i] = "" if len(paragraph) < 600 else paragraph.lstrip().partition("\n")[2]
        if paragraphs[i].strip():
            break
    return "\n\n".join(paragraphs).strip("\n")


def _without_tags(book: str, bracket: str) -> str:
    """Without [Illustration] and the like, and without notes, which may hold brackets too."""
    found = []
    start = book.find(bracket)
    while start >= 0:
        if match := _BRACKETED.match(book, start + 1):
            found.append(match)
        start = book.find(bracket, start + 1)
    notes = [match.start() - 1 for match in found if not match.lastgroup]
    following = dict(itertools.pairwise([*notes, len(book)]))
    pieces, position = [], 0
    for match in found:
        start = match.start() - 1
        if start >= position:
            # A label's bracket stays, to pair with the one that closes its caption.
            end = start + 1 if match.lastgroup == "label" else start
            pieces.append(book[position:end])
            position = (
                match.end() if match.lastgroup else _end_of_bracket(book, start, following[start])
            )
    return "".join([*pieces, book[position:]])


def _end_of_bracket(book: str, start: int, limit: int) -> int:
    """The end of the bracket that opens at `start`; `start` itself if it is never closed."""
    depth = 0
    for bracket in _BRACKET.finditer(book, start, min(start + _EDGE, limit)):
        depth += 1 if bracket[0] in "[{" else -1
        if not depth:
            return bracket.end()
    return start


def _paragraphs(book: str) -> tuple[list[str], list[int]]:
    """A book in paragraphs, and which are suspect. A middle with no suspect stays in one piece."""
    start, end = book.find("\n\n", _EDGE), book.rfind("\n\n", 0, -_EDGE)
    if 0 < start < end - 2:
        head = _BLANK_LINE.split(book[:start])
        pieces = [*head, book[start + 2 : end], *_BLANK_LINE.split(book[end + 2 :])]
        suspects = _suspects(pieces)
        if len(head) not in suspects:
            return pieces, suspects
    pieces = _BLANK_LINE.split(book)
    return pieces, _suspects(pieces)


def _suspects(paragraphs: list[str]) -> list[int]:
    cued = pl.Series(paragraphs).str.contains(_CUE)  # one byte among the cues would slow them all
    return [i for i, found in enumerate(cued.to_list()) if found or "@" in paragraphs[i]]


def _clean_paragraph(paragraphs: list[str], i: int, at_edge: bool, at_end: bool) -> None:
    """Blank a suspect paragraph, and the rest of its note, or take out just its asides."""
    words = _words(paragraphs[i])
    paragraph = _INLINE.sub("", paragraphs[i])
    left = _words(paragraph)
    short = len(words) < _LONGEST_ASIDE
    if len(words) > _LONGEST_NOTE:  # A book with no blank lines is all one paragraph.
        lines = paragraph.split("\n")
        paragraph = "\n".join(s for s in lines if len(s) > 200 or not _LICENCE.search(s.lower()))
        paragraphs[i] = paragraph
        return
    note = _NOTE.search(words if at_edge else left)
    if note and (short or note.start() < 99):
        heading = len(words) < 70 and not re.search(r":\s*\w|\w\.\s+\w", words)
        _blank_rest_of_note(paragraphs, i + 1, heading, to_end=heading and at_end)
        paragraph = ""
    elif _LICENCE.search(words) or (
        _MODERN.search(words) if at_edge else short and _ASIDE.search(left)
    ):
        paragraph = ""
    paragraphs[i] = paragraph


def _words(paragraph: str) -> str:
    """In lower case, on one line, without the box that may be drawn round a note."""
    return " ".join(re.sub(r"[|│+*=─-]{2,}|[|│]", " ", paragraph.lower()).split())


def _blank_rest_of_note(paragraphs: list[str], start: int, heading: bool, to_end: bool) -> None:
    """A note runs on while it talks of spelling and type. At the book's end, it runs to the end."""
    for i in range(start, len(paragraphs) if to_end else min(start + 60, len(paragraphs))):
        paragraph = paragraphs[i]
        if to_end:
            if _MORE_BOOK.match(paragraph):
                return
        elif not heading and (not paragraph or paragraph.startswith("\n")):
            return  # A wider gap closes a note.
        elif paragraph.strip():
            if len(paragraph) > 1000 or not _NOTE_WORDS.search(_words(paragraph)):
                return
            heading = False
        paragraphs[i] = ""
