"""The month and day of documents that have a year: from their dates, their columns or their paths.

What one date leaves open, such as the order in 01/02/2024, the others of its source may settle.
"""

from collections.abc import Iterator, Sequence

import polars as pl

from wordtide.dates import written
from wordtide.dates.years import without_times
from wordtide.runtime.wording import bare

DATE_NAMES = (
    "year date publicationyear pubyear yearpublished publicationdate pubdate datepublished "
    "dateofpublication speechdate sittingdate meetingdate published created createdat createdutc "
    "datetime timestamp datefrom decade jahr datum année annee año fecha anno"
)
MONTH_NAMES, DAY_NAMES = "month monat mois mes mese", "day jour día dia giorno"
ORDERS = ("dmy", "mdy")

_Y = r"(?:1\d{3}|20\d\d)"
_DAY_IN_PATH = (
    rf"^(?:.*\D)?({_Y}[-_./ ]\d\d[-_./ ]\d\d|{_Y}[01]\d[0-3]\d(?:\d{{4}}|\d{{6}})?"
    rf"|\d\d?[-_. ](?:\d\d?|\pL{{3,12}})[-_. ]{_Y})(?:\D|$)"
)
_MONTH_IN_PATH = rf"^(?:.*\D)?(?:({_Y}-\d\d)(?:\D|$)|({_Y}/(?:\d\d|\pL{{3,12}}))/)"
_READ = {"text": pl.String, "read": pl.Int32, "month": pl.Int32, "day": pl.Int32}


def found(documents: pl.DataFrame, order: str | None, also: Sequence[pl.Expr] = ()) -> pl.DataFrame:
    """For each document, `_when` as YYYYMM00 or YYYYMMDD, and the date that was left in `doubt`."""
    known = documents.select("year", "_origin")
    when = pl.Series("_when", [None] * len(known), pl.Int32)
    doubt = when.cast(pl.String).alias("doubt")
    for text, is_own in _candidates(documents, also):
        texts = documents.select(pl.when(pl.col("year") > 0).then(text)).to_series()
        if texts.count() and (when % 100).fill_null(0).filter(texts.is_not_null()).min() == 0:
            more = _read(known.with_columns(text=without_times(texts)), order, is_own)
            finer = (more["_when"] // 100 == when // 100) & (when % 100 == 0)
            when = more["_when"].zip_with(when.is_null() | finer.fill_null(False), when)
            doubt = doubt.fill_null(more["doubt"])
    return pl.DataFrame([when, doubt]).with_columns(doubt=pl.when(when.is_null()).then("doubt"))


def _candidates(documents: pl.DataFrame, also: Sequence[pl.Expr]) -> Iterator[tuple[pl.Expr, bool]]:
    """Texts that may hold a document's date, the surest first, and whether each is that date."""
    if "_date" in documents.columns:
        yield pl.col("_date"), True
    for name in named(documents, DATE_NAMES):
        yield pl.col(name), False
    if months := named(documents, MONTH_NAMES):
        days = [
            pl.col(name).str.extract(r"^(\d\d?)(?:\.0)?$") for name in named(documents, DAY_NAMES)
        ]
        month = pl.col(months[0]).str.replace(r"\.0$", "").str.zfill(2)
        parts = pl.concat_str(
            "year", month, (days or [pl.lit("0")])[0].fill_null("0"), separator="-"
        )
        yield pl.when(month.str.contains(r"\d{4}")).then(month).otherwise(parts), False
    for text in also:
        yield text, False
    if "_own_id" in documents.columns:
        by_path = pl.col("date_source") == "path"
        path = pl.when(by_path).then(pl.format("{}/{}", "source", "_own_id")).otherwise("_own_id")
        yield path.str.extract(_DAY_IN_PATH), False
        month = pl.coalesce(path.str.extract(_MONTH_IN_PATH, group) for group in (1, 2))
        yield pl.when(by_path).then(month), False


def named(documents: pl.DataFrame, names: str) -> list[str]:
    """The columns of text that have one of these names, in the order of the names."""
    texts = [c for c, kind in documents.schema.items() if kind == pl.String and c[:1] != "_"]
    by_key = {bare(column): column for column in texts}
    return [by_key[name] for name in names.split() if name in by_key]


def _read(table: pl.DataFrame, order: str | None, is_own: bool) -> pl.DataFrame:
    rows = [(text, *written.read(text)) for text in table["text"].drop_nulls().unique()]
    readings = pl.DataFrame(rows, _READ | {"layout": pl.String}, orient="row")
    table = table.join(readings, on="text", how="left", maintain_order="left")
    layout, month, day = pl.col("layout"), pl.col("month"), pl.col("day")

    def source_has(kind: written.Layout) -> pl.Expr:
        return (layout == kind).any().over("_origin")

    days, months = source_has("day first"), source_has("month first")
    # Nearly everyone who writes dots puts the day first.
    day_first = pl.lit(order == "dmy") if order else (days | (layout == "dotted")) & ~months
    month_first = pl.lit(order == "mdy") if order else months & ~days
    open_ = layout.is_in(["either", "dotted"])
    doubtful = open_ & ~day_first & ~month_first
    swapped = open_ & month_first
    number = pl.when(swapped).then(day * 100 + month).otherwise(month * 100 + day)

    agrees = (pl.col("read") == pl.col("year")).fill_null(False) & (month > 0)
    if not is_own:  # A column of other dates, or of serial numbers, agrees only here and there.
        dated = pl.col("text").is_not_null() & ~pl.col("text").str.contains(r"^\d{4}$|-00-0$")
        agrees &= (agrees.sum() >= 0.9 * dated.sum()).over("_origin")
    agrees &= (layout != "month or years") | source_has("month")
    return table.select(
        _when=pl.when(agrees & ~doubtful).then(pl.col("year") * 10_000 + number).cast(pl.Int32),
        doubt=pl.when(agrees & doubtful).then("text"),
    )
