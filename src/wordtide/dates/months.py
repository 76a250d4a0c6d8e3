"""The month and day of documents that have a year: from their dates, their columns or their paths.

What one date leaves open, such as the order in 01/02/2024, the others of its source may settle.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from wordtide.dates import month_names, written
from wordtide.dates.years import tidy, without_times
from wordtide.private_columns import DAY, ORIGIN, OWN_ID, WRITTEN_DATE
from wordtide.runtime.wording import bare

# The usual names of columns, the likeliest first, with spaces between them.
DATE_NAMES = (
    "year date publicationyear pubyear yearpublished publicationdate pubdate datepublished "
    "dateofpublication speechdate sittingdate meetingdate published created createdat createdutc "
    "datetime timestamp timestampms dateunixtime unixtime "
    "datefrom decade jahr datum année annee año fecha anno"
)
MONTH_NAMES = "month monat mois mes mese"
DAY_NAMES = "day jour día dia giorno"

ORDERS = ("dmy", "mdy")

_YEAR = r"(?:1\d{3}|20\d\d)"
# The last of 2020-03-15, 20200315 or 15 March 2020
_DAY_IN_PATH = (
    rf"^(?:.*\D)?({_YEAR}[-_./ ]\d\d[-_./ ]\d\d|{_YEAR}[01]\d[0-3]\d(?:\d{{4}}|\d{{6}})?"
    rf"|\d\d?[-_. ](?:\d\d?|\pL{{3,12}})[-_. ]{_YEAR})(?:\D|$)"
)
# The last of 2020-03, 2020/03/ or 2020/March/
_MONTH_IN_PATH = rf"^(?:.*\D)?(?:({_YEAR}-\d\d)(?:\D|$)|({_YEAR}/(?:\d\d|\pL{{3,12}}))/)"
_LEAST_AGREEING = 0.9  # the share of a column's dates that must be in their documents' years


class _Candidate(NamedTuple):
    """A text for each document that may hold its date."""

    text: pl.Expr
    gave_the_year: bool = False


def found(documents: pl.DataFrame, order: str | None, also: Sequence[pl.Expr] = ()) -> pl.DataFrame:
    """For each document its DAY, or else in `doubt` a date that can be read in two ways.

    `order` is one of ORDERS, if the user gave it. `also` are more texts that may hold dates.
    """
    years = documents.select("year", pl.col(ORIGIN).cast(pl.String))
    day = pl.Series(DAY, [None] * len(documents), pl.Int32)
    doubt = day.cast(pl.String).alias("doubt")
    for candidate in _candidates(documents, also):
        texts = documents.select(pl.when(pl.col("year") > 0).then(candidate.text)).to_series()
        lacks_day = (day % 100).fill_null(0) == 0
        if not (lacks_day & texts.is_not_null()).any():
            continue
        read = _read(years.with_columns(text=without_times(texts)), order, candidate.gave_the_year)
        same_month = (read[DAY] // 100 == day // 100).fill_null(False)
        day = read[DAY].zip_with(day.is_null() | (lacks_day & same_month), day)
        doubt = doubt.fill_null(read["doubt"])
    return pl.DataFrame([day, doubt]).with_columns(doubt=pl.when(day.is_null()).then("doubt"))


def _candidates(documents: pl.DataFrame, also: Sequence[pl.Expr]) -> Iterator[_Candidate]:
    """Where to look for dates, the surest place first."""
    if WRITTEN_DATE in documents.columns:
        yield _Candidate(pl.col(WRITTEN_DATE), gave_the_year=True)
    for name in _columns_named(documents, DATE_NAMES):
        yield _Candidate(pl.col(name))
    if month_columns := _columns_named(documents, MONTH_NAMES):
        yield _Candidate(_from_parts(month_columns[0], _columns_named(documents, DAY_NAMES)))
    for text in also:
        yield _Candidate(text)
    if OWN_ID in documents.columns:
        dated_by_path = pl.col("date_source") == "path"
        path = pl.when(dated_by_path).then(pl.format("{}/{}", "source", OWN_ID)).otherwise(OWN_ID)
        yield _Candidate(path.str.extract(_DAY_IN_PATH))
        month = pl.coalesce(path.str.extract(_MONTH_IN_PATH, group) for group in (1, 2))
        yield _Candidate(pl.when(dated_by_path).then(month))


def _from_parts(month_column: str, day_columns: list[str]) -> pl.Expr:
    """The year, month and day as one text. A month that has its own year stands alone."""
    month = pl.col(month_column).str.replace(r"\.0$", "").str.zfill(2)
    day = pl.lit("0")
    if day_columns:
        day = pl.col(day_columns[0]).str.extract(r"^(\d\d?)(?:\.0)?$").fill_null("0")
    date = pl.concat_str("year", month, day, separator="-")
    return pl.when(month.str.contains(r"\d{4}")).then(month).otherwise(date)


def _columns_named(documents: pl.DataFrame, names: str) -> list[str]:
    """The columns of text that have one of these names, in the order of the names."""
    columns = {
        bare(column): column
        for column, kind in documents.schema.items()
        if kind == pl.String and not column.startswith("_")
    }
    return [columns[name] for name in names.split() if name in columns]


def _readings(texts: list[str]) -> list[tuple[object, ...]]:
    """Each date of one source with its parts. Their names of months tell their language."""
    dates = {text: written.read(text) for text in texts}
    if unclear := [text for text, date in dates.items() if date.layout == "shared name"]:
        words = {word for text in texts for word in month_names.WORD.findall(tidy(text))}
        locales = month_names.likeliest_locales(words)
        dates |= {text: written.read(text, locales) for text in unclear}
    return [(text, *date) for text, date in dates.items()]


def _read(table: pl.DataFrame, order: str | None, gave_the_year: bool) -> pl.DataFrame:
    """The DAY and the `doubt` that each `text` gives, if it is in its document's `year`."""
    schema = {
        ORIGIN: pl.String,
        "text": pl.String,
        "year_read": pl.Int32,
        "month": pl.Int32,
        "day": pl.Int32,
        "layout": pl.String,
    }
    sources = table.drop_nulls("text").group_by(ORIGIN).agg(pl.col("text").unique())
    rows = [(origin, *row) for origin, texts in sources.iter_rows() for row in _readings(texts)]
    readings = pl.DataFrame(rows, schema, orient="row")
    table = table.join(readings, [ORIGIN, "text"], "left", nulls_equal=True, maintain_order="left")
    layout, month, day = pl.col("layout"), pl.col("month"), pl.col("day")

    def source_has(kind: written.Layout) -> pl.Expr:
        return (layout == kind).any().over(ORIGIN)

    if order:
        day_first, month_first = pl.lit(order == "dmy"), pl.lit(order == "mdy")
    else:  # Nearly everyone who writes dots puts the day first.
        day_first = (source_has("day first") | (layout == "dotted")) & ~source_has("month first")
        month_first = source_has("month first") & ~source_has("day first")
    ambiguous = layout.is_in(["either", "dotted"])
    doubtful = (ambiguous & ~day_first & ~month_first) | (layout == "shared name")
    month_day = pl.when(ambiguous & month_first).then(day * 100 + month)
    number = pl.col("year") * 10_000 + month_day.otherwise(month * 100 + day)

    agrees = ((pl.col("year_read") == pl.col("year")) & ((month > 0) | doubtful)).fill_null(False)
    if not gave_the_year:  # Other dates, or serial numbers, agree only here and there.
        dated = pl.col("text").is_not_null() & ~pl.col("text").str.contains(r"^\d{4}$|-00-0$")
        agrees &= (agrees.sum() >= _LEAST_AGREEING * dated.sum()).over(ORIGIN)
    agrees &= (layout != "month or years") | source_has("month")
    return table.select(
        pl.when(agrees & ~doubtful).then(number).cast(pl.Int32).alias(DAY),
        doubt=pl.when(agrees & doubtful).then("text"),
    )
