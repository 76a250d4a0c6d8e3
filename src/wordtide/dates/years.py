"""The year in a date as people write it."""

import datetime
import re
import unicodedata

import polars as pl

from wordtide.dates.month_names import ENGLISH_ABBREVIATIONS, WORD, month_among

ESTIMATE = "author's life (estimate)"  # a `date_source`
LATEST = 2099
MONTH_DAY = r"(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"  # 0315
_WIDEST_RANGE = 10  # years; a wider one is too vague
_LONGEST_DATE = 200  # characters
_FAR_FROM_THE_REST = 200  # years

_EXCEL_EPOCH = datetime.date(1899, 12, 30)
_EXCEL_SERIAL = re.compile(r"[1-6]\d{4}(?:[.,]\d+)?")
# 1973 to 2033, in seconds or down to nanoseconds
_UNIX_TIME = r"([1-9][0-9]{8}|1[0-9]{9})(?:[0-9]{9}|[0-9]{6}|[0-9]{3})?(?:\.[0-9]+)?"

_VAGUE = re.compile(
    r"\b(?:before|after|ante|post|pre|since|until|bef|aft|vor|nach|avant|après|(?:later|earlier) "
    r"than|centur\w+|cent|jahrhundert|siècle)(?![a-z])|[<>]|^\.\.|\.\.$|^\d{4} ?-$"
)
_QUALIFIERS = re.compile(r"[\[\]()?~']|\b(?:circa|ca|c|about|around|approx|fl|um|vers)(?![a-z])\.?")
_TIME = re.compile(r"(?:(?<=\d)t|\b)\d\d?:\d\d(?::\d\d)?(?:\.\d+)? ?(?:[ap]m)? ?(?:[+-][\d:]+)?")
_BCE = re.compile(r"(?<![a-z])b\.? ?c\.?(?: ?e\.?)?(?![a-z])")
_CE = re.compile(r"(?<![a-z])(?:a\.? ?d|c\.? ?e)\.?(?![a-z])")
# 1851, 1851.0, 1851.25, or an ISO 8601 date before the year 1000
_NUMBER = re.compile(
    r"(-?\d{1,4})(?:[.,]0+|\.\d+(?<=\d{4}\.\d)\d*)?|(-?0\d{3}|-\d{3,4})(?:-\d\d){1,2}"
)
# 18510304, perhaps with a time, or 185103
_COMPACT = re.compile(rf"(1\d{{3}}|20\d\d)(?:{MONTH_DAY}(?:t?(?:\d\d){{2,3}}z?)?|0[1-9]|1[0-2])")
_YEAR = re.compile(r"(?<!\d)(?:1\d{3}|20\d\d)(?!\d)")
# 1731/2, 1699/1700 or 1731[/2]; and 1731 [1732], as catalogues have it
_TWO_YEARS = re.compile(r"(?<!\d)(1\d{3}) ?(\[?/|-|\[) ?(\d{1,4})(?!\d)\]?")
_LAST_MONTH_OF_OLD_YEAR = 3  # In England and its colonies, the year began on 25 March.
_OLD_STYLE_ENDED = 1752
_CORRECTED = re.compile(
    r"([^\s\[(/-]+),? ?[\[(]? ?\b(?:i\. ?e\.|ie\b|recte\b|vielmehr\b),? ?([^\])]+)[\])]?"
)
_SHORT_YEAR = re.compile(r"\s*(\d\d?)([-/.]) ?(\d\d?|[A-Za-z]{3})\2 ?(\d\d)(?!\d)\.?(.*)")
_FIRST_SHORT_YEAR = 1969  # as POSIX has it


def tidy(value: object) -> str:
    """A date in small letters and without its time of day. A computer's number becomes ISO 8601."""
    words = unicodedata.normalize("NFC", str(value)).lower().split()
    text = re.sub("[‐-―−]", "-", " ".join(words))
    if _EXCEL_SERIAL.fullmatch(text):
        return str(_excel_date(int(text[:5])))
    unix_time = re.fullmatch(_UNIX_TIME, text)
    if unix_time and not _COMPACT.fullmatch(text):
        return str(datetime.datetime.fromtimestamp(int(unix_time[1]), datetime.UTC).date())
    if len(text) > _LONGEST_DATE:
        return text
    return _in_new_style(_corrected(_TIME.sub(" ", text).strip()))


def _corrected(text: str) -> str:
    """A date as a cataloguer has corrected it: "5 may 1720 [i.e. 1721]" is "5 may 1721"."""
    match = _CORRECTED.search(text)
    if not match:
        return text
    if _YEAR.search(match[2]) and not _YEAR.fullmatch(match[2].strip(" ?.")):  # a whole date
        return match[2]
    year = _YEAR.search(text, 0, match.start(2))
    if year and _YEAR.search(match[2]):
        rest = text[year.end() : match.end(1)] + text[match.end() :]
        return text[: year.start()] + match[2] + rest
    return text[: match.start()] + match[2] + text[match.end() :]


def _in_new_style(text: str) -> str:
    """A dual date with its year counted from January: "12 feb 1731/2" is "12 feb 1732"."""
    match = _TWO_YEARS.search(text)
    if not match or not str(int(match[1]) + 1).endswith(match[3]):
        return text
    before, after = text[: match.start()], text[match.end() :]
    rest = f"{before} {after}"
    if _YEAR.search(rest) or (match[2] == "-" and int(match[1]) > _OLD_STYLE_ENDED):
        return text
    if numbers := re.fullmatch(r"(\d\d?)[-/. ]+(\d\d?)[-/. ]+", before):
        month: int | None = min(map(int, numbers.groups()))
    elif re.match(r"[-/.]\d", after):  # 1701-02-12 is no dual date.
        return text
    else:
        month = month_among(WORD.findall(rest))
    is_corrected = match[2] == "[" and len(match[3]) == len(match[1])
    if is_corrected or (month and month <= _LAST_MONTH_OF_OLD_YEAR):
        return f"{before}{int(match[1]) + 1}{after}"
    return f"{before}{match[1]}{after}" if month else text


def with_century(date: str) -> str:
    """A date such as 13/03/21, of something written on a computer, with its year in full."""
    match = _SHORT_YEAR.fullmatch(date)
    if not match:
        return date
    first, separator, second, short_year, rest = match.groups()
    year = _FIRST_SHORT_YEAR + (int(short_year) - _FIRST_SHORT_YEAR) % 100
    return f"{first}{separator}{second}{separator}{year}{rest}"


def without_times(written: pl.Series) -> pl.Series:
    """The commonest timestamps as their days, which leaves few different texts to read."""
    cell = pl.first()
    seconds = cell.str.extract(f"^{_UNIX_TIME}$").cast(pl.Int64)
    may_be_compact = cell.str.len_bytes() == 12  # 185103041200
    day = pl.when(~may_be_compact).then(pl.from_epoch(seconds).dt.to_string("%F"))
    clock = r"(\d),?[T ]\d\d?:\d\d(?::\d\d)?(?:\.\d+)?(?i: ?[ap]m\b)?(?:Z| ?[+-]\d\d:?\d\d)?"
    return written.to_frame().select(day.fill_null(cell.str.replace(clock, "${1}"))).to_series()


def of_column(written: pl.Series) -> pl.DataFrame:
    """Each cell's `year` and, where a number may be Excel's count of days instead, the `doubt`."""
    texts = without_times(written)
    known = {text: parse_year(text) for text in texts.drop_nulls().unique()}
    table = pl.DataFrame({"text": texts.cast(pl.String)}).with_columns(
        year=pl.col("text").replace_strict(known, default=None, return_dtype=pl.Int32)
    )
    doubt = pl.col("text").replace_strict(_doubts(table), default=None, return_dtype=pl.String)
    return table.select(year=pl.when(doubt.is_null()).then("year"), doubt=doubt)


def _doubts(table: pl.DataFrame) -> dict[str, str]:
    """In a column of mostly full dates, the bare numbers that fit better as Excel's days."""
    texts = table["text"]
    is_full_date = pl.col("text").str.contains(r"\d\D+\d+\D+\d|\d{5}|\d \pL+ \d")
    years = table.drop_nulls().filter(is_full_date)["year"]
    if years.is_empty() or 2 * len(years) < texts.count():
        return {}
    earliest, latest = min(years), max(years)

    def distance(year: int) -> int:
        return max(earliest - year, year - latest)

    doubts = {}
    for text in texts.filter(texts.str.contains(r"^[1-9][0-9]{2,3}(\.0+)?$")).unique():
        number = int(float(text))
        day = _excel_date(number)
        if distance(number) > max(distance(day.year), _FAR_FROM_THE_REST):
            doubts[text] = f"{text}, among full dates, may be Excel's number for {day}"
    return doubts


def _excel_date(serial: int) -> datetime.date:
    return _EXCEL_EPOCH + datetime.timedelta(serial)


def parse_year(value: object) -> int | None:
    """The year of a date, negative before the Common Era; None if it is too vague to tell."""
    if isinstance(value, datetime.date):
        return value.year if value == value else None  # pandas' missing date is unequal to itself
    text = tidy(value)
    if len(text) > _LONGEST_DATE or _VAGUE.search(text):
        return None
    text, says_bce = _BCE.subn(" ", text)
    text, says_ce = _CE.subn(" ", text)
    text = _QUALIFIERS.sub("", text).strip()
    if says_bce or says_ce:
        return _start_of_range([-year if says_bce else year for year in _years_of_an_era(text)])

    text = re.sub(r"^([12])[, ](\d{3}(?:\.0+)?)$", r"\1\2", text)  # 1,851
    if match := _NUMBER.fullmatch(text) or _COMPACT.fullmatch(text.removesuffix(".0")):
        if re.fullmatch(r"\d\d?|-1", match[1] or ""):  # 51 may be 1851, and -1 means unknown.
            return None
        return _start_of_range([int(match[1] or match[2])])
    if _EXCEL_SERIAL.fullmatch(text):  # one that `tidy` missed for its brackets
        return _excel_date(int(text[:5])).year
    return _start_of_range(_years_in(text))


def _years_of_an_era(text: str) -> list[int]:
    """The years in a date that said BC or AD, where any number can be one."""
    if re.search(r"\d(?:st|nd|rd|th)\W*$", text):  # a century
        return []
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    is_range = re.fullmatch(r"\d+ ?[-/] ?\d+", text)  # 431-404 BC, unlike 15 March 44 BC
    return numbers if is_range else numbers[-1:]


def _years_in(text: str) -> list[int]:
    years = [int(year) for year in _YEAR.findall(text)]
    if not years:
        early = re.fullmatch(r"(?:\d\d? )?[a-z]{3,9}(?: \d\d?,)? (\d{3})", text)  # 25 dec 800
        if early and any(month in text for month in ENGLISH_ABBREVIATIONS):
            return [int(early[1])]
        return []
    # 1851-52 is a range, but 1851-12 is a month.
    if short_range := re.fullmatch(r"(\d\d)\d\d ?[-/] ?(1[3-9]|[2-9]\d)", text):
        years.append(max(years[0], int(short_range[1] + short_range[2])))
    return years


def _start_of_range(years: list[int]) -> int | None:
    """The first year of a range short enough to stand for one moment."""
    if not years or max(years) - min(years) > _WIDEST_RANGE:
        return None
    first = min(years)
    return first if -9999 < first <= LATEST and first != 0 else None
