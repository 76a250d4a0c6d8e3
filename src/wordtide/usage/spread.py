"""Who took up a term's later use, and when."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from wordtide.argument_types import Label
from wordtide.compare.balance_summary import describe_weights
from wordtide.compare.comparison import Comparison, as_written, named
from wordtide.compare.options import Comparing
from wordtide.compare.thresholds import LEAST_UNITS, LEAST_USES, NEW_TERM_RATIO, SIGNIFICANT
from wordtide.compare.units import placed
from wordtide.corpus.columns.selection import column, natural
from wordtide.corpus.search.quoting import with_sources
from wordtide.corpus.search.terms import Sense, parse, term
from wordtide.dates.spans import FIRST
from wordtide.embed.models import Models
from wordtide.output.result import Result
from wordtide.private_columns import (
    DAY,
    FIRST_TOKEN,
    NAMED_AUTHOR,
    ROW,
    STRETCHES,
    TEXT,
    TIME,
    UNIT,
    UNIT_START,
    WEIGHT,
)
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.wording import counted, listing, plural
from wordtide.usage import spread_leaders, spread_levels
from wordtide.usage.spread_lateness import Judge, by_context

_ENOUGH = 10  # uses, for anything to be said of a group
_MILLION = 1_000_000
_FINDINGS = pl.Schema(
    dict.fromkeys(["share", "low", "high", "lead", "p"], pl.Float64)
    | {"role": pl.String, "adoption_time": pl.Int32, "id": pl.String, "year": pl.Int32}
    | dict.fromkeys(["left", "match", "right"], pl.String)
    | {"offset": pl.Int64}
)


@dataclass(frozen=True, eq=False)
class _Change:
    """What is followed: the share of a later use or of a sense, or the frequency of a new term."""

    follows: Literal["later use", "sense", "new term"]
    texts: pl.DataFrame  # each with how late it is as `value`, and the `mass` of that evidence
    examples: pl.DataFrame  # the uses that may be quoted, and whether each `is_clear`
    rule: str

    @property
    def is_share(self) -> bool:
        return self.follows != "new term"

    def levels(self, texts: pl.DataFrame) -> pl.DataFrame:
        return spread_levels.shares(texts) if self.is_share else spread_levels.frequencies(texts)

    def overall(self) -> pl.DataFrame:
        """A row for each slice."""
        return self.levels(_as_one_group(self.texts))


def spread(
    models: Models,
    query: str,
    by: str,
    start: Label,
    end: Label,
    options: Comparing,
    stands_out: Callable[[str], bool],
    judge: Judge = by_context,
) -> Result:
    """A row for each group and slice. Without a change to follow, it holds only frequencies.

    `stands_out` says whether a term changed more than the language as a whole, and `judge` which of
    its uses are the later one. A new term needs neither. A sense is followed as a share of its
    term's uses, which `judge` is then given, and needs no test of standing out.
    """
    found = term(models.corpus, query)
    by = column(models.corpus.documents, by)
    comparison = _comparison(models, by, start, end, options)
    documents = _documents(comparison, by)
    uses = placed(found.uses(comparison.documents), documents, TEXT, TIME)
    texts = _texts(documents, uses)
    period = f"between {comparison.labels[0]} and {comparison.labels[-1]}"

    change = None
    if isinstance(found, Sense):
        change = _sense(models, judge, found, comparison, documents)
    if change is None and _is_new(texts):
        change = _new_term(texts, uses)
    if change is None:
        _require_uses(comparison, found.name, texts)
        if not stands_out(found.name):
            why = f"does not stand out from the change in the whole language {period}"
            return _frequencies_alone(comparison, found.name, by, texts, why)
        change = _later_use(models, judge, texts, uses, documents)
    overall = change.overall()
    first = overall.row(0, named=True)
    last = overall.row(-1, named=True)
    if None in (first["high"], last["low"]) or last["low"] <= first["high"]:
        why = f"does not change clearly enough {period}"
        return _frequencies_alone(comparison, found.name, by, texts, why)

    findings = _findings(change, first["level"], last["level"], models.settings.seed)
    quotations = _earliest(comparison, change.examples, texts)
    findings = findings.join(quotations, on=["group", TIME], how="left")
    table = _table(comparison, found.name, by, texts, findings)
    _describe(comparison, table, by, change, overall["level"])
    return Result.of(
        named(table, by),
        by=by,
        follows=change.follows,
        overall=(overall["level"] * (1 if change.is_share else _MILLION)).to_list(),
    )


def _comparison(
    models: Models, by: str, start: Label, end: Label, options: Comparing
) -> Comparison:
    comparison = Comparison.between(models.corpus, start, end, as_written(options)).spanned()
    if not models.corpus.in_sequence:
        raise WordtideError(
            "A use spreads through time, and these slices are no sequence in time.",
            advice="Slice the study into periods.",
            about="slices",
        )
    if comparison.unit == by and not options.get("unit"):  # a group needs several units
        comparison = replace(comparison, options=comparison.options | {"unit": "document"})
    describe_weights(comparison)
    return comparison


def _group(by: str) -> pl.Expr:
    return pl.col(NAMED_AUTHOR if by == "author" else by).cast(pl.String).replace("", None)


def _documents(comparison: Comparison, by: str) -> pl.DataFrame:
    """With `_text`, which numbers what one unit wrote for one group in one slice."""
    needed = [ROW, TIME, UNIT, WEIGHT, FIRST_TOKEN, "tokens", "year", DAY]
    optional = [name for name in (STRETCHES, UNIT_START) if name in comparison.weighted.columns]
    table = comparison.weighted.select(*needed, *optional, group=_group(by))
    if missing := table.filter(pl.col("group").is_null())[ROW].n_unique():
        warn(f"{counted(missing, 'document')} with no {by} left out.")
    table = table.drop_nulls("group").filter(pl.col("tokens") > 0)
    if table["group"].n_unique() < 2:
        raise WordtideError(
            f'The column "{by}" does not tell any groups apart.', advice="Give another."
        )
    for time in (0, len(comparison.labels) - 1):
        if time not in table[TIME]:
            raise WordtideError(
                f"No document in slice {comparison.labels[time]} has a {by}.",
                advice="Start or end with another slice.",
            )
    number = pl.struct(TIME, UNIT, "group").rank("dense").cast(int) - 1
    return table.with_columns(number.alias(TEXT))


def _texts(documents: pl.DataFrame, uses: pl.DataFrame) -> pl.DataFrame:
    year = FIRST // 10_000 + (FIRST % 10_000) / 1232  # from a date such as 18511231
    texts = (
        documents.with_columns(year=year)
        .group_by(TEXT)
        .agg(
            pl.col("group", TIME).first(),
            pl.col("tokens").sum(),
            pl.col(WEIGHT, "year").mean(),
        )
    )
    return texts.sort(TEXT).with_columns(uses=np.bincount(uses[TEXT], minlength=len(texts)))


def _as_one_group(texts: pl.DataFrame) -> pl.DataFrame:
    return texts.with_columns(group=pl.lit(""))


def _is_new(texts: pl.DataFrame) -> bool:
    """Whether the term is too rare at first to have an earlier use, and far commoner at last."""
    slices = texts.group_by(TIME).agg(pl.col("uses", "tokens").sum()).sort(TIME)
    uses = slices["uses"]
    rates = slices["uses"] / slices["tokens"]
    return uses[0] < LEAST_USES <= uses[-1] and rates[-1] >= NEW_TERM_RATIO * rates[0]


def _require_uses(comparison: Comparison, word: str, texts: pl.DataFrame) -> None:
    for time in (0, len(comparison.labels) - 1):
        here = texts.filter(pl.col("uses") > 0, pl.col(TIME) == time)
        if here["uses"].sum() < LEAST_USES or len(here) < LEAST_UNITS:
            raise WordtideError(
                f'"{word}" has {counted(int(here["uses"].sum()), "use")} in '
                f"{comparison.labels[time]}, from {len(here)} of the {plural(comparison.unit)}. "
                f"To tell its earlier use from its later takes {LEAST_USES}, from {LEAST_UNITS}.",
                advice="Start or end with another slice.",
            )


def _new_term(texts: pl.DataFrame, uses: pl.DataFrame) -> _Change:
    texts = texts.with_columns(
        value=pl.col("uses") / pl.col("tokens"), mass=pl.col("tokens").sqrt() * pl.col(WEIGHT)
    )
    examples = uses.with_columns(is_clear=True)
    rule = "The term is new, so it is followed by its frequency, and has no share."
    return _Change(follows="new term", texts=texts, examples=examples, rule=rule)


def _later_use(
    models: Models, judge: Judge, texts: pl.DataFrame, uses: pl.DataFrame, documents: pl.DataFrame
) -> _Change:
    lateness = judge(models, uses, documents)
    later_uses = pl.Series(np.bincount(uses[TEXT], lateness.is_later, len(texts)))
    degrees = pl.Series(np.bincount(uses[TEXT], lateness.degree, len(texts)))
    texts = texts.with_columns(
        share=pl.lit(later_uses) / pl.col("uses"),
        value=pl.lit(degrees) / pl.col("uses"),
        mass=pl.col("uses").sqrt() * pl.col(WEIGHT),
    )
    typical = np.median(lateness.degree[uses[TIME] == uses[TIME].max()])
    examples = uses.with_columns(is_clear=lateness.degree >= typical).filter(
        lateness.is_later >= 0.5
    )
    used = texts.filter(pl.col("uses") > 0)
    return _Change(follows="later use", texts=used, examples=examples, rule=lateness.rule)


def _sense(
    models: Models, judge: Judge, sense: Sense, comparison: Comparison, documents: pl.DataFrame
) -> _Change | None:
    """Its share of all its term's uses; or None, if that term is itself new."""
    uses = placed(sense.whole.uses(comparison.documents), documents, TEXT, TIME)
    texts = _texts(documents, uses)
    if _is_new(texts):
        return None
    _require_uses(comparison, sense.whole.name, texts)
    return replace(_later_use(models, judge, texts, uses, documents), follows="sense")


def _findings(change: _Change, first: float, last: float, seed: int) -> pl.DataFrame:
    """Each group's course and its part in a change, whose overall level went from first to last."""
    leads = spread_leaders.leaders(_from_zero_to_one(change.texts), seed)
    cells = change.levels(change.texts).join(leads, on="group", maintain_order="left")
    enough = pl.col("uses").sum().over("group") >= _ENOUGH
    cells = cells.with_columns(pl.when(enough).then(pl.col("lead", "p")).name.keep())
    # A new term's count is plain to see, but a share rests on sorting its uses.
    cells = cells.with_columns(at_least="low" if change.is_share else "level")
    cells = _with_roles(cells, first, halfway=(first + last) / 2)
    shares = [pl.col("level").alias("share"), pl.col("low", "high")] if change.is_share else []
    return cells.select("group", TIME, *shares, "lead", "p", "role", "adoption_time")


def _from_zero_to_one(texts: pl.DataFrame) -> pl.DataFrame:
    """With values on a scale where the first slice's mean is 0, and the last's is 1."""
    mean = pl.col("value").dot("mass") / pl.col("mass").sum()
    means = texts.group_by(TIME).agg(mean).sort(TIME)["value"]
    return texts.with_columns(value=(pl.col("value") - means[0]) / (means[-1] - means[0]))


def _with_roles(cells: pl.DataFrame, first: float, halfway: float) -> pl.DataFrame:
    """Add `adoption_time` and `role` to each group's cells, which are in the order of time."""
    level = pl.col("level")
    uses = pl.col("uses")
    total = pl.col("sum")
    mass = pl.col("mass")
    cells = cells.with_columns(
        from_then_on=(total.cum_sum(reverse=True) / mass.cum_sum(reverse=True)).over("group"),
        others=((total.sum() - total) / (mass.sum() - mass)).over(TIME).fill_nan(None),
    )
    others_lag = pl.col("others") < halfway
    # To adopt a use before the others, a group must be clearly beyond them too.
    to_exceed = pl.when(others_lag).then(pl.col("others").clip(first)).otherwise(first)
    adopting = (
        (uses >= _ENOUGH)
        & (level >= halfway)
        & (pl.col("from_then_on") >= halfway)
        & (pl.col("at_least") > to_exceed)
    )
    ahead = others_lag & (level > pl.col("others"))
    cells = cells.with_columns(
        adoption_time=pl.col(TIME).filter(adopting).min().over("group"),
        uses_ahead=uses.filter(ahead).sum().over("group"),
    )
    when = pl.col("adoption_time")
    led = (pl.col("p") < SIGNIFICANT) & when.is_not_null() & (pl.col("uses_ahead") >= LEAST_USES)
    behind = (pl.col("lead") < 0) | (when > when.filter(led).min())
    followed = led.any() & behind & when.is_not_null()
    role = pl.when(led).then(pl.lit("led")).when(followed).then(pl.lit("followed"))
    return cells.with_columns(role=role)


def _earliest(comparison: Comparison, examples: pl.DataFrame, texts: pl.DataFrame) -> pl.DataFrame:
    """In each group and slice, the first clear example, or else the first, as a quotation."""
    dates = comparison.corpus.documents.select("year", DAY)[examples[ROW]]
    dated = examples.hstack(dates).join(texts.select(TEXT, "group"), on=TEXT)
    first = dated.sort(~pl.col("is_clear"), "year", DAY, ROW, "position", nulls_last=True).unique(
        ["group", TIME], keep="first", maintain_order=True
    )
    quotations = with_sources(comparison.corpus, first, 100)
    return first.select("group", TIME).hstack(
        quotations.select("id", "year", "left", "match", "right", "offset")
    )


def _frequencies_alone(
    comparison: Comparison, word: str, by: str, texts: pl.DataFrame, why: str
) -> Result:
    warn(
        f'"{word}" {why}. So there is no later use to follow, and only its frequency is given.',
        "Try other slices, or a word that stands out.",
    )
    note(f"The independent unit is the {comparison.unit}.")
    table = _table(comparison, word, by, texts, texts.select("group", TIME).unique())
    overall = spread_levels.frequencies(_as_one_group(texts))["level"] * _MILLION
    return Result.of(named(table, by), by=by, follows=None, overall=overall.to_list())


def _plain_counts(comparison: Comparison, word: str, by: str) -> pl.DataFrame:
    """Each group's `uses` in each slice, even those in documents that balancing gives no weight."""
    corpus, documents = comparison.corpus, comparison.in_slices
    rows = parse(corpus, word).uses(comparison.documents)[ROW].to_numpy()
    uses = np.bincount(rows, minlength=len(corpus.documents))[documents[ROW].to_numpy()]
    counts = documents.select(TIME, group=_group(by), uses=uses)
    return counts.group_by("group", TIME).sum()


def _table(
    comparison: Comparison, word: str, by: str, texts: pl.DataFrame, findings: pl.DataFrame
) -> pl.DataFrame:
    """The findings, blank where there are none, beside the frequencies. Leaders come first."""
    frequencies = spread_levels.frequencies(texts).select(
        "group",
        TIME,
        per_million=pl.col("level") * _MILLION,
        per_million_low=pl.col("low") * _MILLION,
        per_million_high=pl.col("high") * _MILLION,
    )
    frequencies = frequencies.join(_plain_counts(comparison, word, by), on=["group", TIME])
    findings = pl.concat([pl.DataFrame(schema=_FINDINGS), findings], how="diagonal_relaxed")
    table = findings.join(frequencies, on=["group", TIME]).sort(
        pl.col("role").ne_missing("led"),
        "adoption_time",
        -pl.col("uses").sum().over("group"),
        natural("group"),
        "group",
        TIME,
        nulls_last=True,
    )
    labels = pl.Series(comparison.labels)
    return table.select(
        pl.lit(word).alias("word"),
        "group",
        labels.gather(table[TIME]).alias("slice"),
        pl.col("uses", "share", "low", "high", "lead", "p", "role"),
        labels.gather(table["adoption_time"]).alias("adopted_in"),
        pl.col("id", "year", "left", "match", "right", "offset"),
        pl.col("per_million", "per_million_low", "per_million_high"),
    )


def _describe(
    comparison: Comparison, table: pl.DataFrame, by: str, change: _Change, overall: pl.Series
) -> None:
    word = table["word"][0]
    start = comparison.labels[0]
    end = comparison.labels[-1]
    if change.follows == "sense":
        course = f'"{word}" goes from {overall[0]:.0%} in {start} to {overall[-1]:.0%} in {end}.'
    elif change.follows == "later use":
        course = (
            f'The later use of "{word}" goes from {overall[0]:.0%} of its uses in {start} to '
            f"{overall[-1]:.0%} in {end}."
        )
    else:
        course = (
            f'"{word}" goes from {overall[0] * _MILLION:,.1f} uses per million words in {start} '
            f"to {overall[-1] * _MILLION:,.1f} in {end}."
        )
    leaders = table.filter(role="led")["group"].unique(maintain_order=True)
    if len(leaders):
        verdict = f"{listing(leaders)} led."
    elif table["adopted_in"].count():
        verdict = f"No {by} can be shown to have led."
    else:
        verdict = f"No one {by} uses it enough to be named as taking it up."
    note(f"{course} {verdict}", kind="finding")
    note(f"{change.rule} The independent unit is the {comparison.unit}.")
