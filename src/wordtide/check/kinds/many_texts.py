"""A file that is many texts, and the pattern that divides it, from its own repeating lines."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from wordtide.check.finding import TIME, Finding, by_lines, literal
from wordtide.check.kinds.field_labels import labelled, line_with
from wordtide.check.sample import Sample
from wordtide.dates import written
from wordtide.runtime.messages import Option

_NUMBERS = (
    r"\d{4}[./-]\d\d?[./-]\d\d?|\d\d?[./-](?:\d\d?|\p{L}{3})[./-]\d{2,4}"
    r"|\d{4}[年년] ?\d\d?[月월] ?\d\d?[日일]"
)
_WORDS = (
    r"(?:\p{L}+,? )?(?:\d\d?\w{0,2}\.? (?:de )?\p{L}+\.?,? (?:de )?|\p{L}+\.? \d\d?\w{0,2},? )\d{4}"
)
_DATE = f"(?P<date>{_NUMBERS}|{_WORDS})"
_SHORT_YEAR = r"^\W*\d\d?-[A-Za-z]{3}-\d\d(?:\D|$)"  # which is read only if its place is given
_WEEKDAY = r"[(（]\p{L}+[)）]|星期.|.曜日|.요일"
_STAMP = rf"^\W?\[?(?P<date>{_NUMBERS}),?[ T]{TIME}\]?[ \t-]+"
_MESSAGE = rf"{_STAMP}<?(?P<author>[^:>\n]+)[:>]"
_MESSAGE_HEADING = rf"{_STAMP}(?P<author>.{{1,40}})$"
_DATE_LINE = rf"^[ \t#*=\[-]*{_DATE}(?: ?(?:{_WEEKDAY}))?(?:,? {TIME})?[ \t.:#*=\]-]*$"
_DATED_ENTRY = rf"^{_DATE}(?:\.? ?[—–:]|\.?--|\. )"
_RULE = r"^[ \t]*(_{5,}|={5,}|-{5,}|\*{5,}|#{5,}|~{5,}|%%?)[ \t]*$"
_TAG = r"^<(doc|DOC|text|article|document|REUTERS)[ >]"
_NUMBER = r" \d+(?: \p{Ll}{2,3} \d+)?[ \t.:#*=]*$"  # "12", or "3 of 50"
_COUNTED = rf"^[ \t#*=]*(\p{{L}}+(?: No\.)?){_NUMBER}"
_PARTS_OF_ONE_TEXT = r"(?i)^(?:chap|kap|cap|глав|book|part|act|scen|cant|sec|art|pag|seite|fig|tab)"
_WIKI_TITLE = r"^ ?= (?P<title>[^=\n]+) = ?$"
_LEAST = 3  # parts
_LEAST_UNDATED = 10
_FEW_DOCUMENTS = 10


@dataclass(frozen=True)
class _Divider:
    pattern: str
    lines: str  # what the finding calls them
    is_sure: bool = False  # A diary's dates or a row of dashes may also divide one work.
    line: str | None = None  # a pattern for Polars, if that one looks around


def find(sample: Sample) -> Iterator[Finding]:
    """Text that is set aside still divides a file, so the stored texts are searched."""
    texts = sample.texts.filter(
        pl.col("stored").str.count_matches("\n", literal=True) >= _LEAST - 1
    )
    for divider in _dividers(sample):
        starts = pl.col("stored").str.count_matches(by_lines(divider.line or divider.pattern))
        divided = texts.select("id", "tokens", "stored", parts=starts).filter(
            pl.col("parts") >= (_LEAST if divider.is_sure else _LEAST_UNDATED)
        )
        is_usual = divided["tokens"].sum() >= 0.8 * int(sample.texts["tokens"].sum())
        if len(divided) and (divider.is_sure or is_usual):
            first = divided["stored"].str.extract(
                by_lines(f"{divider.line or divider.pattern}.*"), 0
            )
            options = [Option("split", divider.pattern)]
            if first.str.contains(_SHORT_YEAR).any():
                options.append(Option("date_order", "dmy"))
            yield Finding(
                "many texts",
                f"What was read as one text seems to be many: {divided['parts'].sum():,} "
                f"{divider.lines}.",
                documents=divided.select("id", "tokens"),
                example=first[0],
                command="add",
                options=options,
            )
            return


def _dividers(sample: Sample) -> Iterator[_Divider]:
    """What may divide the texts, the surest first."""
    lines = labelled(sample.lines)
    if _most_in_a_text(lines, _MESSAGE) >= _LEAST:
        yield _Divider(_MESSAGE, "lines begin with a date, a time and a name", is_sure=True)
    if _has_senders(lines):
        yield _Divider(_MESSAGE_HEADING, "lines are a date, a time and a name", is_sure=True)
    if tag := _commonest(lines, _TAG):
        yield _Divider(rf"^<{tag}(?: [^>]*)?>", f'lines begin with "<{tag}"', is_sure=True)
    marks = [*_rules(lines), *_counted_headings(lines.filter(~pl.col("in_record")))]
    if found := _by_field(lines):
        by_field, records = found
        for pattern, name in marks:
            # One for each record, or a rule that also ends the last.
            if abs(_most_in_a_text(lines, pattern) - records) <= max(2, 0.2 * records):
                yield _Divider(pattern, f"{name} stand between records", is_sure=True)
        yield by_field
    if _has_dates(lines, _DATE_LINE):
        yield _Divider(_DATE_LINE, "lines are dates")
    if _has_dates(lines, _DATED_ENTRY):
        yield _Divider(_DATED_ENTRY, "entries begin with a date")
    if len(sample.documents) <= _FEW_DOCUMENTS:
        for pattern, name in marks:
            yield _Divider(pattern, f"{name} divide it")
        yield _Divider(_WIKI_TITLE, "lines are titles")


def _most_in_a_text(lines: pl.DataFrame, pattern: str) -> int:
    ids = lines.filter(pl.col("line").str.head(200).str.contains(pattern))["id"]
    return max(ids.unique_counts(), default=0)


def _has_senders(lines: pl.DataFrame) -> bool:
    """Whether what follows a date and a time recurs, as names do and a diary's entries do not."""
    names = lines["line"].str.head(200).str.extract(_MESSAGE_HEADING, 2).drop_nulls()
    return len(names) >= _LEAST and 2 * names.n_unique() <= len(names)


def _commonest(lines: pl.DataFrame, pattern: str) -> str | None:
    """What the pattern's group most often matches."""
    found = lines["line"].str.head(200).str.extract(pattern).drop_nulls()
    return min(found.mode(), default=None)


def _rules(lines: pl.DataFrame) -> Iterator[tuple[str, str]]:
    if rule := _commonest(lines, _RULE):
        # Shorter ones may underline a heading.
        yield rf"^[ \t]*{literal(rule[0])}{{{len(rule)}}}[ \t]*$", f'lines of "{rule[:5]}"'


def _counted_headings(lines: pl.DataFrame) -> Iterator[tuple[str, str]]:
    """Such as "LETTER 12" or "Document 3 of 50"."""
    others = lines.filter(
        ~pl.col("line").str.strip_chars(" \t#*=").str.contains(_PARTS_OF_ONE_TEXT)
    )
    if word := _commonest(others, _COUNTED):
        yield rf"^[ \t#*=]*{literal(word)}{_NUMBER}", f'headings such as "{word} 1"'


def _by_field(lines: pl.DataFrame) -> tuple[_Divider, int] | None:
    """A divider at the field that opens or closes each record, and how many records there are.

    The text that has most of them decides.
    """
    counts = lines.filter("in_record").group_by("id", "label", maintain_order=True).len()
    counts = counts.filter(pl.col("len") >= _LEAST)
    if counts.is_empty():
        return None
    id_ = counts.sort("len", "id")["id"][-1]
    # Some fields are missing from some records, and some are given twice.
    records = max(counts.filter(id=id_)["len"].mode())
    steady = counts.filter(id=id_, len=records)["label"]

    own = lines.filter(id=id_)
    places = own["label"].is_in(steady.implode()).arg_true()
    sizes = own["line"].str.len_chars()
    follows_its_text = sizes[: places[0]].sum() > sizes[places[-1] + 1 :].sum()
    field = steady[-1] if follows_its_text else steady[0]
    label = line_with(own.filter(label=field).head(1))
    if follows_its_text:
        pattern, name = f"(?<={label}.*)$", f'records end with "{field}"'
    else:
        pattern, name = f"(?={label})", f'records begin with "{field}"'
    return _Divider(pattern, name, is_sure=True, line=label), records


def _has_dates(lines: pl.DataFrame, pattern: str) -> bool:
    """Whether its matches are several dates. "Chapter 4, 1850" has only the shape of one."""
    if _most_in_a_text(lines, pattern) < _LEAST:
        return False
    found = (
        lines["line"].str.head(200).str.extract(pattern).drop_nulls().unique(maintain_order=True)
    )
    tried = found.head(10)
    return sum(written.read(text).month > 0 for text in tried) >= max(_LEAST, 0.7 * len(tried))
