"""How common a use is in each group and slice: as a share of a term's uses, or as a frequency.

Both take texts with a `group` and a `_time`, and give a row for each such pair, in order. Its
`level` is `sum` / `mass`, and `low` and `high` are a 95% interval.
"""

import numpy as np
import polars as pl

from wordtide.compare.intervals import ratio_interval
from wordtide.private_columns import TIME, WEIGHT

_Z95 = 1.96


def frequencies(texts: pl.DataFrame) -> pl.DataFrame:
    """Uses for each word of text."""
    texts = texts.with_columns(
        sum=pl.col("uses") * pl.col(WEIGHT),
        mass=pl.col("tokens") * pl.col(WEIGHT),
        cell=pl.struct("group", TIME).rank("dense") - 1,
    )
    low, high = ratio_interval(
        texts["sum"].to_numpy(), texts["mass"].to_numpy(), texts["cell"].to_numpy(), counts=True
    )
    cells = texts.group_by("cell", "group", TIME).agg(pl.col("uses", "sum", "mass").sum())
    cells = cells.sort("cell").drop("cell")
    level = pl.col("sum") / pl.col("mass")
    return cells.with_columns(level=level, low=low, high=high).fill_nan(None)


def shares(texts: pl.DataFrame) -> pl.DataFrame:
    """The mean of each text's `share` of later `uses`, weighted by its `mass`.

    The interval is Wilson's, which stays within 0 and 1 and is wide where a few uses all agree. It
    takes the number of independent uses that would tell as much as these do.
    """
    uses = pl.col("uses")
    mass = pl.col("mass")
    variance = (1 + (uses - 1) * _likeness(texts)) / uses  # of a text's share, over p(1 − p)
    cells = texts.group_by("group", TIME).agg(
        uses.sum(),
        (pl.col("share") * mass).sum().alias("sum"),
        mass.sum(),
        independent=mass.sum() ** 2 / (mass**2 * variance).sum(),
    )
    level = (pl.col("sum") / mass).clip(0, 1)
    doubt = _Z95**2 / pl.col("independent")
    centre = (level + doubt / 2) / (1 + doubt)
    reach = (doubt * level * (1 - level) + doubt**2 / 4).sqrt() / (1 + doubt)
    cells = cells.with_columns(
        level=level, low=(centre - reach).clip(0, level), high=(centre + reach).clip(level, 1)
    )
    return cells.drop("independent").sort("group", TIME)


def _likeness(texts: pl.DataFrame) -> float:
    """The correlation between two uses in one text: 1 less the variance within texts over all."""
    uses = pl.col("uses")
    share = pl.col("share")
    mean = share.mean().over(TIME)
    texts_of_slice = pl.len().over(TIME)
    between = mean * (1 - mean) * texts_of_slice / (texts_of_slice - 1).clip(1)
    within, whole = texts.select(
        within=(uses * share * (1 - share)).sum(), whole=((uses - 1) * between).sum()
    ).row(0)
    return float(np.clip(1 - within / whole, 0, 1)) if whole > 0 else 0.0
