"""Drawing uses at random, and offering others. docs/methods.md gives the design."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from wordtide.argument_types import Where
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.labels import frames
from wordtide.corpus.labels.anchors import Place, anchors_of
from wordtide.corpus.labels.reading import Labels
from wordtide.private_columns import NAMED_AUTHOR, ROW, USE
from wordtide.store import fingerprint


def documents_to_draw_from(corpus: Corpus, where: Where = None) -> pl.DataFrame:
    """Those that are in a slice, since no share counts the others; or all, if there is none."""
    documents = corpus.of(None, where)
    return documents if corpus.slices.is_empty() else documents.drop_nulls("slice")


def draw(labels: Labels, size: int, documents: pl.DataFrame, seed: int) -> list[int]:
    """Add up to `size` uses in some documents to the sample, and return their numbers.

    Every use of a slice ends with the same chance, and every slice with about as many uses drawn.
    """
    subject, draws = labels.subject, len(labels.history.draws)
    rng = np.random.default_rng(int(fingerprint(seed, subject.name, draws), 16))
    facts = documents.select(ROW, "id", "slice", author=pl.coalesce(NAMED_AUTHOR, "id"))
    uses = subject.uses.select(ROW, "position").with_row_index(USE).join(facts, on=ROW)
    uses = uses.sort("id", "position")  # so that the order of reading does not matter
    numbers = uses[USE].to_numpy()
    is_left = ~np.isin(numbers, list(labels.drawn))
    size = min(size, int(is_left.sum()))
    if not size:
        return []

    before = labels.chances_of_draw[numbers]
    in_slice = uses.select(pl.len().over("slice")).to_series().to_numpy()
    target = _level(before[is_left], in_slice[is_left], size) / in_slice
    after = target.clip(max=1)
    left = uses.filter(is_left).with_columns(needed=_needed(before, after)[is_left])
    taken = _in_random_order(_systematic(left, size, rng), rng)[USE]

    chances = np.zeros(len(subject.uses))
    chances[numbers] = after
    labels.save(
        "draw",
        earlier_draws=draws,
        uses=[anchor._asdict() for anchor in anchors_of(subject.corpus, subject.uses[taken])],
        frame=frames.as_stored(subject, chances),
    )
    return taken.to_list()


def offer(
    labels: Labels, uses: pl.DataFrame, reason: str, groups: Sequence[str] | None = None
) -> list[int]:
    """Ask for labels of uses that were chosen, and not drawn. They have no `chance`.

    `reason` is a word for the tables, such as "doubtful". `groups` has a name for each use, by
    which the coder sees which are alike. Returns the numbers of the uses.
    """
    places = [Place(*place) for place in uses.select(ROW, "position").iter_rows()]
    at = labels.numbers_at(places)
    numbers = [at[place] for place in places]
    stored = [x._asdict() for x in anchors_of(labels.subject.corpus, labels.subject.uses[numbers])]
    if groups is not None:
        stored = [use | {"group": group} for use, group in zip(stored, groups, strict=True)]
    if stored:
        labels.save("offer", reason=reason, uses=stored)
    return numbers


def _needed(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The chance that a use which was missed so far must have now, to raise its chance in all."""
    added = (after - before).clip(min=0)
    return np.divide(added, 1 - before, out=(after >= 1).astype(float), where=before < 1)


def _level(before: np.ndarray, in_slice: np.ndarray, size: int) -> float:
    """How many uses each slice can have in the sample, if `size` more are drawn. By bisection."""
    pairs = pl.DataFrame({"before": before, "in_slice": in_slice}).group_by(pl.all()).len()
    before, in_slice, how_many = (column.to_numpy() for column in pairs.sort(pl.all()))
    low, high = 0.0, float(in_slice.max())
    for _ in range(80):
        middle = (low + high) / 2
        if how_many @ _needed(before, (middle / in_slice).clip(max=1)) < size:
            low = middle
        else:
            high = middle
    return high


def _systematic(uses: pl.DataFrame, size: int, rng: np.random.Generator) -> pl.DataFrame:
    """Lay the uses end to end, each as long as the chance `needed`, and take one at every step.

    A slice's lie together, and within it an author's and a document's, so each of these gets its
    due part of the sample to within one use.
    """
    shuffled = uses.with_columns(lot=rng.random(len(uses)))
    levels = [pl.col("lot").first().over(name) for name in ("slice", ("slice", "author"), "id")]
    lined_up = shuffled.sort(*levels, pl.Series(rng.random(len(uses))))
    lined_up = lined_up.filter(pl.col("needed") > 0)
    ends = lined_up["needed"].cum_sum().to_numpy()
    steps = (rng.random() + np.arange(size)) * ends[-1] / size
    return lined_up[np.unique(np.searchsorted(ends, steps, "right").clip(max=len(ends) - 1))]


def _in_random_order(taken: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Shuffled so that whoever stops early has labelled about the same part of each slice's."""
    shuffled = taken[rng.permutation(len(taken))]
    turn = pl.int_range(pl.len()).over("slice") + pl.Series(rng.random(len(taken)))
    return shuffled.sort(turn / pl.len().over("slice"))
