"""How far coders agree, by Krippendorff's alpha for nominal data."""

from dataclasses import dataclass

import polars as pl

from wordtide.corpus.labels.reading import Labels
from wordtide.private_columns import USE
from wordtide.runtime.wording import counted, listing


@dataclass(frozen=True)
class Agreement:
    """Over the uses that two coders or more have labelled. "unclear" counts as a label."""

    coders: list[str]
    uses: int
    differing: list[int]  # the numbers of the uses on which they differ
    alpha: float | None  # None if only one sense was given, since chance would then agree too

    def __str__(self) -> str:
        who = listing(coder or "one unnamed" for coder in self.coders).replace('"', "")
        alike = self.uses - len(self.differing)
        agreed = f"The coders ({who}) agree on {alike:,} of {counted(self.uses, 'use')}"
        if self.alpha is None:
            return f"{agreed}, all of one sense, so Krippendorff's alpha is undefined."
        return f"{agreed}: Krippendorff's alpha is {self.alpha:z.2f}."


def agreement(labels: Labels) -> Agreement | None:
    """None if no use has two coders.

    Alpha is 1 - observed / expected disagreement. A use with m labels has m(m - 1) ordered pairs,
    which each count 1 / (m - 1). Chance pairs any two of all n labels.
    """
    shared = labels.by_coder.filter(pl.len().over(USE) > 1)
    if shared.is_empty():
        return None
    votes = shared.group_by(USE, "sense").agg(n=pl.len().cast(pl.Int64))
    size, unlike_pairs = pl.col("n").sum(), pl.col("n").sum() ** 2 - (pl.col("n") ** 2).sum()
    by_use = votes.group_by(USE).agg(disagreement=unlike_pairs / (size - 1)).sort(USE)
    observed = float(by_use["disagreement"].sum())
    by_sense = votes.group_by("sense").agg(pl.col("n").sum())
    expected = by_sense.select(unlike_pairs / (size - 1)).item()
    return Agreement(
        coders=shared["coder"].unique(maintain_order=True).to_list(),
        uses=len(by_use),
        differing=by_use.filter(pl.col("disagreement") > 0)[USE].to_list(),
        alpha=1 - observed / expected if expected else None,
    )
