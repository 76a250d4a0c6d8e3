"""What a figure's caption says of the documents and the concepts behind it."""

import polars as pl

from wordtide.argument_types import Where
from wordtide.concepts import cfidf, word_table
from wordtide.concepts.lexicon import Lexicon
from wordtide.corpus.columns.selection import described
from wordtide.corpus.corpus import Corpus
from wordtide.questions.shared_options import Comparing
from wordtide.runtime.wording import counted

_FEW_HITS = 10
_MOST_NAMED, _MOST_DESCRIBED = 3, 4  # thin groups; concepts


def dating(corpus: Corpus) -> list[str]:
    if corpus.estimated and not corpus.slicing.by:
        return ["Years are estimated from the authors’ lives."]
    return []


def filtering(where: Where) -> list[str]:
    return [f"Only documents with {described(where)}."] if where else []


def comparison(corpus: Corpus, options: Comparing, by: str | None = None) -> list[str]:
    """The groups, the filter, the balancing and the dating."""
    notes = [f"There is a line for each {by}."] if by else []
    notes += filtering(options.where)
    if options.balance not in (None, "none", "auto"):
        notes.append(f"Balanced by {options.balance}.")
    return notes + dating(corpus)


def thin_groups(points: pl.DataFrame, unit: str) -> list[str]:
    """A group with a hit or two lands in a corner, and looks the most distinctive of all."""
    if unit == "document":
        return []
    hits = points.group_by("label", maintain_order=True).agg(pl.col("hits").sum())
    few = hits.filter(pl.col("hits") > 0, pl.col("hits") < _FEW_HITS)["label"].str.head(40)
    if few.is_empty():
        return []
    named = ", ".join(f"“{name}”" for name in few[:_MOST_NAMED])
    if len(few) > _MOST_NAMED:
        named += f" and {len(few) - _MOST_NAMED:,} more"
    return [f"Unreliable, with under {_FEW_HITS} hits in all: {named}."]


def scoring(tally: cfidf.Tally, lexicon: Lexicon, where: Where) -> list[str]:
    """What each concept counts, and how."""
    sizes = lexicon.words.group_by("concept", maintain_order=True).agg(
        pl.col("word").n_unique(), word_table.commonest()
    )
    notes = []
    if len(sizes) <= _MOST_DESCRIBED:
        for name, size, commonest in sizes.rows():
            words = counted(size, "word")
            notes.append(f"“{name[:40]}” counts {words}, most often {commonest[:80]}.")
    if tally.basis == "passage":
        notes.append(f"idf counts passages of {cfidf.PASSAGE} words.")
    if lexicon.per_slice:
        notes.append("Each slice has its own words for each concept.")
    if lexicon.options.get("contextual"):
        notes.append("Uses are judged in context.")
    return notes + filtering(where)
