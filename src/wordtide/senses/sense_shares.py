"""The table of the senses that a scholar named: each one's share of each slice."""

import numpy as np
import polars as pl

from wordtide.compare.comparison import Comparison
from wordtide.compare.thresholds import SIGNIFICANT
from wordtide.compare.units import placed, with_units
from wordtide.corpus.search.quoting import with_sources
from wordtide.output.result import Result
from wordtide.private_columns import NAMED_AUTHOR, ROW, UNIT, USE, WEIGHT
from wordtide.runtime.messages import Command, Message, Option
from wordtide.runtime.notes_and_progress import note, warn
from wordtide.runtime.wording import counted, listing, plural
from wordtide.senses.estimator import Evidence, Shares, estimate, outlook
from wordtide.senses.labelling.agreement import agreement
from wordtide.senses.suggestions import Suggestions

_PASSAGE = ("id", "left", "match", "right", "offset")
_SOURCE = ("title", "author", "year")
_ESTIMATES = pl.Schema(
    {
        "sense": pl.Int64,
        "slice": pl.String,
        "uses": pl.Int64,
        "share": pl.Float64,
        "low": pl.Float64,
        "high": pl.Float64,
        "labelled": pl.Int64,
        "change_p": pl.Float64,
    }
)


def shares(found: Suggestions, comparison: Comparison, by: str | None, seed: int) -> Result:
    """A row for each sense and slice, and with `by` for each group. It says nothing: `describe`."""
    estimates: list[Shares] = []
    units: list[str] = []
    counted_uses: list[pl.Series] = []

    def of_group(part: Comparison) -> pl.DataFrame:
        units.append(_unit(part))
        uses = _uses(found, part, units[-1])
        counted_uses.append(uses[USE])
        sampled = uses.filter(pl.col("chance") > 0).filter(pl.col(WEIGHT).sum().over("slice") > 0)
        own = _estimates(found, sampled)
        estimates.extend(own)
        return _table(found, part.labels, uses, _numbers(found, sampled, own, seed))

    table = comparison.by_group(by, of_group)
    if not comparison.corpus.usable_slices:
        table = table.with_columns(slice=pl.lit(None, pl.String))
    labels, sample = found.labels, int(table["labelled"].sum())
    here = labels.uses.filter(pl.col(USE).is_in(pl.concat(counted_uses).implode()))
    unclear = len([use for use in here[USE] if found.given[use] < 0 and use in labels.drawn])
    agreed = agreement(labels)
    return Result.of(
        table,
        by=by,
        in_sequence=comparison.corpus.in_sequence,
        kind=labels.subject.kind,
        unit=" or ".join(dict.fromkeys(units)),
        uses=sum(map(len, counted_uses)),
        sample=sample,
        unclear=unclear,
        picked=len(here) - unclear - sample,
        accuracy=found.accuracy,
        commonest=found.commonest,
        coders=labels.history.coders,
        alpha=agreed.alpha if agreed else None,
        agreement=str(agreed) if agreed else None,
        **outlook(estimates, sample)._asdict(),
    )


def _unit(comparison: Comparison) -> str:
    """Unlike a test of change, these intervals can do with as few as two authors."""
    has_authors = comparison.documents[NAMED_AUTHOR].drop_nulls().n_unique() > 1
    return "author" if has_authors and not comparison.options.get("unit") else comparison.unit


def _uses(found: Suggestions, comparison: Comparison, unit: str) -> pl.DataFrame:
    """The uses that count, each with its unit, its `chance` of a label, and its label's WEIGHT."""
    labels = found.labels
    is_drawn = np.isin(np.arange(len(found.given)), list(labels.drawn))
    uses = labels.subject.uses.select(ROW, "position").with_row_index(USE)
    uses = uses.with_columns(
        chance=labels.chances, is_drawn=is_drawn, is_read=found.is_read, has_sense=found.given >= 0
    )
    parts = []
    for label in comparison.labels:
        units = with_units(comparison.of(label), unit).with_columns(pl.lit(1.0).alias(WEIGHT))
        parts.append(placed(uses, units, "slice"))
    # Where every use was read, it does not matter how they were chosen.
    is_census = pl.col("is_read").all().over("slice")
    chance = pl.when(is_census).then(1.0).otherwise("chance")
    counts = (is_census | pl.col("is_drawn")) & pl.col("has_sense") & (chance > 0)
    weight = pl.when(counts).then(1 / chance).otherwise(0.0)
    return pl.concat(parts).with_columns(weight.alias(WEIGHT), chance=chance)


def _estimates(found: Suggestions, uses: pl.DataFrame) -> list[Shares]:
    """For each sense. Every slice of the `uses` has a label."""
    if uses.is_empty():
        return []
    numbers, slices = uses[USE].to_numpy(), uses["slice"].rle_id().to_numpy().astype(np.int64)
    units = np.unique(slices << 32 | uses[UNIT].to_numpy(), return_inverse=True)[1]
    weights, given = uses[WEIGHT].to_numpy(), found.given[numbers]
    senses = max(2, len(np.unique(given[weights > 0])))
    is_random = found.is_sampled[numbers] | (weights > 0)
    return [
        estimate(Evidence(slices, units, scores, weights, given == sense, senses))
        for sense, scores in enumerate(np.where(is_random, found.probabilities[numbers].T, np.nan))
    ]


def _numbers(
    found: Suggestions, uses: pl.DataFrame, estimates: list[Shares], seed: int
) -> pl.DataFrame:
    """The estimates as rows. A slice's shares add up to 1."""
    slices = uses.group_by("slice", maintain_order=True).len()
    seen = [bool(x.labelled_share.any()) for x in estimates]
    points = np.array([x.share for x in estimates])
    points[np.logical_not(seen)] = 0
    tests = sum(seen) if sum(seen) > 2 else 1  # of two senses, one rises as the other falls
    tables = [pl.DataFrame(schema=_ESTIMATES)]
    for sense, estimated in enumerate(estimates):
        share = points[sense] / points.sum(axis=0)
        low, high = estimated.interval()
        is_label = pl.lit(pl.Series(found.given[uses[USE]] == sense)) & (pl.col(WEIGHT) > 0)
        marked = uses.select("slice", n=is_label)
        rows = {
            "sense": sense + 1,
            "slice": slices["slice"],
            "uses": np.rint(share * slices["len"].to_numpy()),
            "share": share,
            "low": np.minimum(low, share),
            "high": np.maximum(high, share),
            "labelled": marked.group_by("slice", maintain_order=True).sum()["n"],
            "change_p": min(1, tests * estimated.change_p(seed)) if len(slices) > 1 else None,
        }
        tables.append(pl.DataFrame(rows).cast(_ESTIMATES))
    return pl.concat(tables)


def _table(
    found: Suggestions, slices: list[str], uses: pl.DataFrame, numbers: pl.DataFrame
) -> pl.DataFrame:
    """Every sense in every slice, with the clearest use that a person gave it there."""
    subject, senses = found.labels.subject, found.labels.senses
    named = pl.DataFrame(
        {
            "word": subject.name,
            "sense": range(1, len(senses) + 1),
            "label": list(senses),
            "definition": pl.Series([text or None for text in senses.values()], dtype=pl.String),
        }
    )
    labelled = uses.filter("has_sense")
    given = found.given[labelled[USE]]
    clearest = (
        labelled.with_columns(sense=given + 1, clear=found.probabilities[labelled[USE], given])
        .sort("clear", descending=True, maintain_order=True)
        .unique(["sense", "slice"], keep="first", maintain_order=True)
    )
    quoted = with_sources(subject.corpus, subject.uses[clearest[USE]], 100).drop("slice")
    cell = ["sense", "slice"]
    table = (
        named.join(pl.DataFrame({"slice": slices}), how="cross", maintain_order="left_right")
        .join(numbers, on=cell, how="left", maintain_order="left")
        .join(clearest.select(cell).hstack(quoted), on=cell, how="left", maintain_order="left")
    )
    is_used = pl.col("slice").is_in(uses["slice"].unique().implode())
    return table.select(
        "word",
        "sense",
        "label",
        "slice",
        pl.when(is_used).then("uses").otherwise(0).alias("uses"),
        "share",
        *_PASSAGE,
        "low",
        "high",
        pl.col("labelled").fill_null(0),
        pl.col("change_p").max().over("sense"),
        "definition",
        *_SOURCE,
    )


def describe(table: Result, found: Suggestions) -> None:
    """Say whether the shares changed, what they rest on, and what more labels would do."""
    facts, subject = table.facts, found.labels.subject
    found.labels.report()
    draw = Command("wordtide label", subject.corpus.store.name, "TERM", Option("sample", 60))
    if not facts["sample"]:
        warn(
            "No use that was drawn at random from these documents has a sense, so there are no "
            "shares.",
            Message("Draw a sample: ", draw),
        )
        return
    if lacking := table.filter(pl.col("uses").is_null(), sense=1).height:
        where = counted(lacking, "slice") + (" of a group" if facts["by"] else "")
        warn(
            f"No share is given for {where} where the sample has no label.",
            Message("Draw more: ", draw),
        )
    if finding := verdict(table):
        note(finding, kind="finding")
    left_out = {"unclear": facts["unclear"], "not drawn at random": facts["picked"]}
    reasons = " and ".join(f"{n:,} {why}" for why, n in left_out.items() if n)
    parts = [
        f"From {counted(facts['sample'], 'label')}" + (f" (not {reasons})." if reasons else "."),
        found.describe(),
        f"The 95% intervals allow for the sample and the {plural(facts['unit'])}.",
        _more_labels(table),
        facts["agreement"],
    ]
    note(" ".join(filter(None, parts)))


def verdict(table: Result) -> str:
    """Whether the shares differ between slices, and which differs most."""
    tested = table.drop_nulls(["change_p", "share"])
    if tested.is_empty():
        return ""
    changed = tested.filter(pl.col("change_p") < SIGNIFICANT)
    least = tested.select(pl.col("change_p").min()).item()
    p = "p < 0.001" if least < 0.001 else f"p = {least:.3f}"
    moved = "changed" if table.facts["in_sequence"] else "differ between slices"
    if table.facts["by"]:
        groups = changed.to_series(1).unique(maintain_order=True)
        who = listing(groups) if len(groups) else f"no {table.facts['by']}"
        return f"The shares {moved} by more than chance for {who}."
    if changed.is_empty():
        return f"These labels do not show that the shares {moved} ({p})."
    # Of two senses that moved equally far, the one that rose is the news.
    share = pl.col("share")
    moves = changed.group_by("label", maintain_order=True).agg(
        pl.col("slice", "share").get(share.arg_min()).name.prefix("least_"),
        pl.col("slice", "share").get(share.arg_max()).name.prefix("most_"),
        size=(share.max() - share.min()).round(6),
        rose=share.arg_max() > share.arg_min(),
    )
    move = moves.sort("size", "rose", descending=True, maintain_order=True).row(0, named=True)
    lowest, highest = (
        f"{move[f'{x}_share']:.0%} in {move[f'{x}_slice']}" for x in ("least", "most")
    )
    return f'The shares {moved} ({p}): "{move["label"]}" ranges from {lowest} to {highest}.'


def _more_labels(table: Result) -> str:
    facts = table.facts
    if facts["to_halve"]:
        return f"About {facts['to_halve']:,} more labels would halve them."
    if facts["narrowest"] > 0.95:
        return "More labels would hardly narrow them."
    return (
        f"The {plural(facts['unit'])} are too few or too unlike for more labels to halve them: "
        f"{facts['sample']:,} more would take off {1 - facts['if_doubled']:.0%}, and labelling "
        f"every use {1 - facts['narrowest']:.0%}."
    )
