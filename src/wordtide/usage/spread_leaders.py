"""Whether a group was ahead of the others in a change, by more than chance or habit explains."""

import numpy as np
import polars as pl

from wordtide.private_columns import TEXT, TIME

Array = np.ndarray
_PERMUTATIONS = 999
_AT_ONCE = 4_000_000  # shuffled values
_MANY = 8  # groups, whose own spread then shows how far habit alone sets one apart
_BEYOND_HABIT = 1.645  # standard errors: 5%, one-sided
_QUARTILES_APART = 1.349  # standard deviations, in a normal distribution
_TINY = 1e-9


def leaders(texts: pl.DataFrame, seed: int) -> pl.DataFrame:
    """group, lead and p, from texts with a `group`, `_time`, `year`, `value` and `mass`.

    Values run from about 0 before the change to 1 after it. `lead` is how far a group's lie above
    those of the others of their time. `p` compares the evidence for that with the best of any
    group's, when the texts are shuffled within each slice.
    """
    texts = texts.sort(TIME, TEXT)
    names, group = np.unique(texts["group"].to_numpy(), return_inverse=True)
    _, time = np.unique(texts[TIME].to_numpy(), return_inverse=True)
    mass = texts["mass"].to_numpy()
    ahead = mass * _ahead(texts)
    sizes = np.zeros((len(names), time.max() + 1))  # [group, slice]
    np.add.at(sizes, (group, time), mass)
    # What a group is set against includes itself, which hides a part of its lead.
    contrast = (sizes * (1 - sizes / sizes.sum(axis=0))).sum(axis=1)
    lead = np.bincount(group, ahead) / contrast.clip(_TINY)
    level = np.bincount(time, mass * texts["value"].to_numpy()) / sizes.sum(axis=0)

    comparable = contrast > _TINY
    in_most_slices = (sizes > 0).mean(axis=1) > 0.5
    weights = _slice_weights(level)  # [course, slice]
    # A group that is always ahead has another subject. Its lead must outlast taking that out.
    habits = weights @ sizes.T / sizes.sum(axis=1)  # [course, group]
    cells, cell = np.unique(group * len(level) + time, return_inverse=True)
    cell_group, cell_time = np.divmod(cells, len(level))
    plain = weights[:, cell_time]
    factors = np.stack([plain, plain - habits[:, cell_group]])
    found, shuffled = _standardised(ahead, time, cell, cell_group, factors, seed)
    strengths, beyond = found
    if comparable.sum() >= _MANY:
        low, high = np.quantile(strengths[:, comparable], [0.25, 0.75], axis=1, keepdims=True)
        strengths /= np.maximum(1, (high - low) / _QUARTILES_APART)
    strengths[in_most_slices & (beyond < _BEYOND_HABIT)] = -np.inf
    chances = shuffled[:, 0].max(axis=(1, 2))
    beaten = chances[:, None] >= strengths.max(axis=0) - _TINY
    p = np.where(lead > 0, (1 + beaten.sum(axis=0)) / (1 + _PERMUTATIONS), 1)
    table = pl.DataFrame({"group": names.tolist(), "lead": lead, "p": p})
    return table.with_columns(pl.when(comparable).then(pl.col("lead", "p")).name.keep())


def _slice_weights(level: Array) -> Array:
    """How much each slice shows of a lead: if the others follow soon, and if they never do."""
    risen = np.maximum.accumulate(np.append(level, [1, 1]).clip(0, 1))
    now = risen[:-2]
    in_the_next_two = (risen[1:-1] + risen[2:]) / 2
    return np.array([in_the_next_two - now, now])


def _ahead(texts: pl.DataFrame) -> Array:
    """Each value, less that of its slice and of its year within the slice."""
    mass = texts["mass"].to_numpy()

    def centred(values: pl.Expr) -> Array:
        mean = (values * pl.col("mass")).sum().over(TIME) / pl.col("mass").sum().over(TIME)
        return texts.select(values - mean).to_series().to_numpy()

    year = centred(pl.col("year").fill_null(pl.col("year").mean().over(TIME)).fill_null(0))
    value = centred(pl.col("value"))
    slope = (mass * year) @ value / max((mass * year) @ year, _TINY)
    return value - year * max(0, slope)


def _standardised(
    values: Array, time: Array, cell: Array, cell_group: Array, factors: Array, seed: int
) -> tuple[Array, Array]:
    """Weighted sums [..., group]; and [permutation, ..., group], with values shuffled in slices.

    A cell is one group's texts in one slice, and `factors` [..., cell] are the weights.
    """
    by_cell = np.argsort(cell, kind="stable")
    cell_starts = np.searchsorted(cell[by_cell], np.arange(len(cell_group)))
    group_starts = np.flatnonzero(np.diff(cell_group, prepend=-1))

    def group_sums(rows: Array) -> Array:
        of_cells = np.add.reduceat(rows.take(by_cell, axis=1), cell_starts, axis=1)
        return np.add.reduceat(of_cells[:, None, None] * factors, group_starts, axis=-1)

    rng = np.random.default_rng(seed)
    slice_starts = np.flatnonzero(np.diff(time)) + 1
    batches = min(_PERMUTATIONS, 1 + _PERMUTATIONS * len(values) // _AT_ONCE)
    sums = []
    for batch in np.array_split(np.arange(_PERMUTATIONS), batches):
        rows = np.tile(values, (len(batch), 1))
        for part in np.split(rows, slice_starts, axis=1):
            rng.permuted(part, axis=1, out=part)
        sums.append(group_sums(rows))
    shuffled = np.concatenate(sums)
    mean = shuffled.mean(axis=0)
    error = shuffled.std(axis=0) + _TINY
    shuffled -= mean
    shuffled /= error
    return (group_sums(values[None])[0] - mean) / error, shuffled
