"""Who took up a term's later use, and when."""

from dataclasses import replace

import numpy as np
import polars as pl

from wordtide.argument_types import Label
from wordtide.compare.balance_summary import describe_weights
from wordtide.compare.comparison import Comparison, as_written, named
from wordtide.compare.intervals import ratio_interval
from wordtide.compare.options import Comparing
from wordtide.compare.thresholds import LEAST_UNITS, LEAST_USES, NEW_TERM_RATIO, SIGNIFICANT
from wordtide.compare.units import placed
from wordtide.corpus.columns.selection import column, natural
from wordtide.corpus.search.quoting import with_sources
from wordtide.corpus.search.terms import parse, term
from wordtide.dates.spans import FIRST
from wordtide.embed.contexts.word_features import (
    features_of,
)
from wordtide.embed.models import Models
from wordtide.output.result import Result
from wordtide.private_columns import DAY, NAMED_AUTHOR, ROW, TEXT, TIME, UNIT, WEIGHT
from wordtide.runtime.errors import WordtideError
from wordtide.runtime.feedback import note, warn
from wordtide.runtime.wording import counted, listing
from wordtide.usage import spread_leaders

_FEW = 10  # uses that show a group to have taken the later use up, however few its units
_FOLDS, _CLEAR = 10, 3  # standard errors that must lie between the earlier use and the later


def spread(
    models: Models, query: str, by: str, start: Label, end: Label, options: Comparing
) -> Result:
    """A row for each group and slice. `share` is 0 as in the first slice and 1 as in the last."""
    corpus = models.corpus
    word, by = term(corpus, query).name, column(corpus.documents, by)
    comparison = Comparison.between(corpus, start, end, as_written(options)).spanned()
    if comparison.unit == by and not options.get("unit"):  # a group needs several units
        comparison = replace(comparison, options=comparison.options | {"unit": "document"})
    describe_weights(comparison)
    last = len(comparison.labels) - 1
    if not corpus.in_sequence:
        raise WordtideError(
            "A use spreads through time, and these slices are no sequence in time.",
            advice="Slice the study into periods.",
            about="slices",
        )
    texts = _texts(comparison, by)
    uses = placed(parse(corpus, word).uses(texts), texts, TEXT, TIME)
    texts = texts.group_by(TEXT).agg(
        pl.col("group", TIME, UNIT).first(),
        pl.col("tokens").sum(),
        pl.col(WEIGHT).mean(),
        year=(FIRST // 10_000 + (FIRST % 10_000) / 1232).mean(),
    )
    texts = texts.sort(TEXT).with_columns(uses=np.bincount(uses[TEXT], minlength=len(texts)))
    first, final = (
        texts.filter(pl.col(TIME) == time).select("uses", "tokens").sum().row(0)
        for time in (0, last)
    )
    new = (
        first[0] < LEAST_USES <= final[0]
        and final[0] * first[1] >= NEW_TERM_RATIO * first[0] * final[1]
    )
    if new:
        lateness, count = np.ones(len(uses)), pl.col("tokens")
    else:
        _require_uses(comparison, word, texts)
        lateness, count = _lateness(models, uses), pl.col("uses")
    sums = np.bincount(uses[TEXT], lateness, len(texts))
    texts = texts.with_columns(
        value=pl.lit(pl.Series(sums)) / count, mass=count.sqrt() * pl.col(WEIGHT)
    )
    texts = texts.filter(count > 0)
    zero, one = _ends(texts, word, comparison.labels, new)
    texts = texts.with_columns(value=(pl.col("value") - zero) / (one - zero))

    table = _roles(
        _cells(texts).join(spread_leaders.leaders(texts, models.settings.seed), on="group")
    )
    late = uses.filter(lateness >= np.median(lateness[uses[TIME] == last]))
    table = table.join(_earliest(comparison, late, texts), on=["group", TIME], how="left")
    order = pl.col("role").ne_missing("led"), "adoption_time", -pl.col("uses").sum().over("group")
    table = table.sort(*order, natural("group"), "group", TIME, nulls_last=True)
    labels = pl.Series(comparison.labels)
    _describe(comparison, by, new, table.filter(role="led")["group"].unique(maintain_order=True))
    table = table.select(
        pl.lit(word).alias("word"),
        "group",
        labels.gather(table[TIME]).alias("slice"),
        "uses",
        "share",
        "low",
        "high",
        "lead",
        "p",
        "role",
        labels.gather(table["adoption_time"]).alias("adopted_in"),
        "id",
        "year",
        "left",
        "match",
        "right",
        "offset",
    )
    whole = _cells(texts.with_columns(group=0))
    overall = dict(zip(labels.gather(whole[TIME]), whole["share"], strict=True))
    return Result.of(named(table, by), by=by, new=new, overall=overall)


def _roles(cells: pl.DataFrame) -> pl.DataFrame:
    sure = (pl.col("low") > 0) | (pl.col("uses") >= _FEW)
    adopted = pl.col(TIME).filter(pl.col("share") >= 0.5, sure).min().over("group")
    led, when = pl.col("p") < SIGNIFICANT, pl.col("adoption_time")
    behind = (pl.col("lead") < 0) | (when > when.filter(led).min())
    follows = led.any() & behind & when.is_not_null()
    role = pl.when(led).then(pl.lit("led")).when(follows).then(pl.lit("followed"))
    return cells.with_columns(adoption_time=adopted).with_columns(role=role)


def _describe(comparison: Comparison, by: str, new: bool, leaders: pl.Series) -> None:
    what = "The term is new, so any use is the later one" if new else "Uses are placed by context"
    note(
        f"{what}: share is 0 as in {comparison.labels[0]} and 1 as in {comparison.labels[-1]}. "
        f"The independent unit is the {comparison.unit}."
    )
    nobody = f"No {by} led by more than chance can explain."
    note(f"{listing(leaders)} led." if len(leaders) else nobody)


def _texts(comparison: Comparison, by: str) -> pl.DataFrame:
    """Documents, where `_text` numbers what one unit wrote for one group in one slice."""
    parts = [
        comparison.units(x).with_columns(pl.lit(n).alias(TIME))
        for n, x in enumerate(comparison.labels)
    ]
    table = pl.concat(parts).with_columns(
        group=pl.col(NAMED_AUTHOR if by == "author" else by).cast(pl.String).replace("", None)
    )
    if missing := table.filter(pl.col("group").is_null())[ROW].n_unique():
        warn(f"{counted(missing, 'document')} with no {by} left out.")
    table = table.drop_nulls("group")
    if table["group"].n_unique() < 2:
        raise WordtideError(
            f'The column "{by}" does not tell any groups apart.', advice="Give another."
        )
    number = pl.struct(TIME, UNIT, "group").rank("dense").cast(int) - 1
    return table.with_columns(number.alias(TEXT))


def _require_uses(comparison: Comparison, word: str, texts: pl.DataFrame) -> None:
    for time in (0, len(comparison.labels) - 1):
        here = texts.filter(pl.col("uses") > 0, pl.col(TIME) == time)
        if here["uses"].sum() < LEAST_USES or len(here) < LEAST_UNITS:
            raise WordtideError(
                f'"{word}" has {counted(int(here["uses"].sum()), "use")} from '
                f"{counted(len(here), 'unit')} in slice {comparison.labels[time]}; its earlier "
                f"and later use each need {LEAST_USES}, from {LEAST_UNITS}.",
                advice="Start or end with another slice.",
            )


def _lateness(models: Models, uses: pl.DataFrame) -> np.ndarray:
    """Each use's place on the line along which the term's contexts moved through the slices.

    The line is drawn without the use's own text, which would otherwise pull it near.
    """
    contexts = features_of(models).of_uses(models.corpus, uses)
    time, fold = uses[TIME].to_numpy(), (uses[TEXT].rank("dense") % _FOLDS).to_numpy()
    weight = uses.select(pl.col(WEIGHT) / pl.len().over(TEXT).sqrt()).to_series().to_numpy()
    others = weight[:, None] * (fold[:, None] != np.arange(_FOLDS))
    pulls = others * (time[:, None] - time @ others / others.sum(axis=0).clip(1e-12))
    lines = contexts.sums(pulls.T).T
    along, lengths = contexts.along(lines), np.square(lines).sum(axis=0)
    along = (along - np.average(along, axis=0, weights=weight)) / np.sqrt(lengths).clip(1e-12)
    return along[np.arange(len(uses)), fold]


def _ends(texts: pl.DataFrame, word: str, labels: list[str], new: bool) -> tuple[float, float]:
    """The mean values of the first and the last slice, if they can be told apart."""
    sides = [
        texts.filter(pl.col(TIME) == time).select("value", "mass").to_numpy().T
        for time in (0, len(labels) - 1)
    ]
    zero, one = (np.average(value, weights=mass) for value, mass in sides)
    variance = sum(
        np.square(mass * (value - mean)).sum() / mass.sum() ** 2 * len(mass) / max(len(mass) - 1, 1)
        for (value, mass), mean in zip(sides, (zero, one), strict=True)
    )
    if not new and not one - zero > _CLEAR * np.sqrt(variance):
        raise WordtideError(
            f'The uses of "{word}" in {labels[-1]} cannot be told from those in {labels[0]}, so it '
            "has no later use to follow.",
            advice="Try other slices, or a word that stands out. Its "
            "timeline, by the same groups, shows who used it more often, and when.",
        )
    return zero, one


def _cells(texts: pl.DataFrame) -> pl.DataFrame:
    texts = texts.with_columns(
        sum=pl.col("value") * pl.col("mass"), cell=pl.struct("group", TIME).rank("dense") - 1
    )
    low, high = ratio_interval(*(texts[name].to_numpy() for name in ("sum", "mass", "cell")))
    cells = texts.group_by("cell", "group", TIME).agg(
        pl.col("uses").sum(), share=pl.col("sum").sum() / pl.col("mass").sum()
    )
    return cells.sort("cell").with_columns(low=low, high=high).fill_nan(None)


def _earliest(comparison: Comparison, late: pl.DataFrame, texts: pl.DataFrame) -> pl.DataFrame:
    """In each group and slice, the first use that is as late as most in the last slice."""
    dates = comparison.corpus.documents.select("year", DAY)[late[ROW]]
    late = late.hstack(dates).join(texts.select(TEXT, "group"), on=TEXT)
    first = late.sort("year", DAY, ROW, "position", nulls_last=True).unique(
        ["group", TIME], keep="first", maintain_order=True
    )
    return first.select("group", TIME).hstack(with_sources(comparison.corpus, first, 100))
