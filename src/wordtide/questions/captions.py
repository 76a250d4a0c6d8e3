"""What a figure's caption says of the documents and the concepts behind it."""

import polars as pl

from wordtide.argument_types import Where
from wordtide.concepts import cfidf, word_table
from wordtide.concepts.lexicon import Lexicon
from wordtide.corpus.columns.selection import conditions
from wordtide.options import Comparing
from wordtide.runtime.wording import counted

_FEW_HITS = 10


def kept(options: Comparing, by: str | None = None) -> list[str]:
    where, balance = conditions(options.get("where")), options.get("balance")
    notes = [f"There is a line for each {by}."] if by else []
    notes += [f"Only documents with {', '.join(where)}."] if where else []
    return notes + ([f"Balanced by {balance}."] if balance not in (None, "none", "auto") else [])


def thin(points: pl.DataFrame, unit: str) -> list[str]:
    """A group with a hit or two lands in a corner, and looks the most distinctive of all."""
    if unit == "document":
        return []
    hits = points.group_by("label", maintain_order=True).agg(pl.col("hits").sum())
    few = hits.filter(pl.col("hits") > 0, pl.col("hits") < _FEW_HITS)["label"].str.head(40)
    more = f" and {len(few) - 3:,} more" * (len(few) > 3)
    named = ", ".join(f"“{name}”" for name in few[:3])
    return [f"Unreliable, with under {_FEW_HITS} hits in all: {named}{more}."] * bool(len(few))


def scoring(tally: cfidf.Tally, lexicon: Lexicon, where: Where) -> list[str]:
    sizes = lexicon.words.group_by("concept", maintain_order=True).agg(
        pl.col("word").n_unique(), word_table.commonest()
    )
    notes = [
        f"“{name[:40]}” counts {counted(n, 'word')}, most often {often[:80]}."
        for name, n, often in (sizes.rows() if len(sizes) <= 4 else [])
    ]
    notes += [f"idf counts passages of {cfidf.PASSAGE} words."] if tally.basis == "passage" else []
    notes += ["Each slice has its own words for each concept."] if lexicon.per_slice else []
    notes += ["Uses are judged in context."] if lexicon.options.get("contextual") else []
    return notes + kept({"where": where})
