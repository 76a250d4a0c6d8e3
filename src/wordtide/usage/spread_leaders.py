"""Whether a group was ahead of the others in a change, by more than chance or habit explains."""

import numpy as np
import polars as pl

from wordtide.private_columns import TEXT, TIME

Array = np.ndarray
_PERMUTATIONS, _CELLS = 999, 4_000_000
_MANY = 8  # groups, whose own spread then shows how far habit alone sets one apart
_BEYOND_HABIT = 1.645  # standard errors: 5%, one-sided
_TINY = 1e-9


def leaders(texts: pl.DataFrame, seed: int) -> pl.DataFrame:
    """group, lead and p, from texts with a `group`, `_time`, `year`, `value` and `mass`.

    `lead` is how far a group's values lie above those of the others of their time. `p` compares the
    evidence for it with the best of any group's, when the texts are shuffled within each slice.
    """
    texts = texts.sort(TIME, TEXT)
    names, group = np.unique(texts["group"].to_numpy(), return_inverse=True)
    time, mass = (texts[TIME].rank("dense") - 1).to_numpy().astype(int), texts["mass"].to_numpy()
    ahead, shape = mass * _ahead(texts), (len(names), time.max() + 1)
    sizes = np.bincount(group * shape[1] + time, mass, np.prod(shape)).reshape(shape)
    # What a group is set against includes itself, which hides a part of its lead.
    contrast = (sizes * (1 - sizes / sizes.sum(axis=0))).sum(axis=1)
    lead = np.bincount(group, ahead) / contrast.clip(_TINY)
    level = np.bincount(time, mass * texts["value"].to_numpy()) / sizes.sum(axis=0)

    comparable, lasting = contrast > _TINY, 2 * (sizes > 0).sum(axis=1) > shape[1]
    strengths, chances = [], []
    for weights in _slice_weights(level):
        strength, shuffled_sums = _standardised(group, time, ahead, weights[time], seed)
        if comparable.sum() >= _MANY:
            strength /= max(1, np.ptp(np.quantile(strength[comparable], [0.25, 0.75])) / 1.349)
        # A group that is always ahead has another subject. Its lead must outlast taking that out.
        habit = (sizes @ weights / sizes.sum(axis=1))[group]
        beyond, _ = _standardised(group, time, ahead, weights[time] - habit, seed)
        strengths.append(np.where(lasting & (beyond < _BEYOND_HABIT), -np.inf, strength))
        chances.append(shuffled_sums.max(axis=1))
    beaten = np.max(chances, axis=0)[:, None] >= np.max(strengths, axis=0) - _TINY
    p = np.where(lead > 0, (1 + beaten.sum(axis=0)) / (1 + _PERMUTATIONS), 1)
    table = pl.DataFrame({"group": names.tolist(), "lead": lead, "p": p})
    return table.with_columns(pl.when(comparable).then(pl.col("lead", "p")).name.keep())


def _slice_weights(level: Array) -> list[Array]:
    """How much each slice shows of a lead: if the others follow soon, and if they never do."""
    risen = np.maximum.accumulate(np.append(level, [1, 1]).clip(0, 1))
    return [(risen[1:-1] + risen[2:]) / 2 - risen[:-2], risen[:-2]]


def _ahead(texts: pl.DataFrame) -> Array:
    """Each value, less that of its slice and of its year within the slice."""

    def centred(x: pl.Expr) -> pl.Expr:
        return x - (x * pl.col("mass")).sum().over(TIME) / pl.col("mass").sum().over(TIME)

    year = pl.col("year").fill_null(pl.col("year").mean().over(TIME)).fill_null(0)
    x, y, mass = texts.select(centred(year), centred(pl.col("value")), "mass").to_numpy().T
    return y - x * max(0, (mass * x) @ y / max((mass * x) @ x, _TINY))


def _standardised(
    group: Array, time: Array, values: Array, weights: Array, seed: int
) -> tuple[Array, Array]:
    """Each group's weighted sum; and [permutation, group], with values shuffled in slices."""
    rng, groups, sums = np.random.default_rng(seed), group.max() + 1, []
    starts = np.flatnonzero(np.diff(time)) + 1
    for batch in np.array_split(
        np.arange(_PERMUTATIONS), min(_PERMUTATIONS, 1 + _PERMUTATIONS * len(values) // _CELLS)
    ):
        parts = np.split(np.tile(values, (len(batch), 1)), starts, axis=1)
        shuffled = np.hstack([rng.permuted(part, axis=1) for part in parts]) * weights
        cells = np.arange(len(batch))[:, None] * groups + group
        sums.append(np.bincount(cells.ravel(), shuffled.ravel(), len(batch) * groups))
    shuffled_sums = np.concatenate(sums).reshape(_PERMUTATIONS, groups)
    mean, error = shuffled_sums.mean(axis=0), shuffled_sums.std(axis=0) + _TINY
    return (np.bincount(group, weights * values) - mean) / error, (shuffled_sums - mean) / error
