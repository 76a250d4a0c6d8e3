"""How a word changed: the context words behind the difference, and the uses that show it."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl

from wordtide.compare.comparison import Comparison
from wordtide.compare.units import placed, units_key, with_units
from wordtide.corpus.search.terms import parse
from wordtide.corpus.search.uses import turns, windows
from wordtide.embed.contexts.word_features import REACH, contexts_of
from wordtide.embed.models import Models
from wordtide.runtime.threads import workers

_SAMPLE = 400  # uses of a word in a slice; more would not change its main context words
_SHOWN = 5
_AT_ONCE = 1000  # words


def context_words(
    models: Models, comparison: Comparison, words: pl.Series, hidden: list[np.ndarray]
) -> pl.DataFrame:
    """context_from and context_to: for each word, the words that most account for its change.

    The difference between two mean contexts is a sum over context words of the change in each
    one's rate times its vector. A word's part is that term's length along the difference.
    """
    if words.is_empty():
        return pl.DataFrame(schema={"context_from": pl.String, "context_to": pl.String})
    sides = [_voices(comparison, label) for label in comparison.labels]
    ids = models.corpus.ids(models.get(None).words)
    shown = [~hide[ids] for hide in hidden]
    key = [models.get(None).key, list(map(units_key, sides)), [int(x.sum()) for x in shown]]

    def build() -> pl.DataFrame:
        _ = contexts_of(models).topic  # once, before the threads need it
        parts = (words.slice(i, _AT_ONCE) for i in range(0, len(words), _AT_ONCE))
        with workers() as pool:
            return pl.concat(pool.map(partial(_context_words, models, sides, shown), parts))

    return models.store.keyed_table("context-words", [key, words.to_list()], build)


def _voices(comparison: Comparison, label: str) -> pl.DataFrame:
    """A slice's whole documents, with their weights, and their authors as units."""
    weights = comparison.units(label).group_by("_row").agg(pl.col("_weight").mean().round(4))
    return with_units(
        comparison.of(label).join(weights, on="_row", maintain_order="left"), "author"
    )


def _context_words(
    models: Models, sides: list[pl.DataFrame], shown: list[np.ndarray], words: pl.Series
) -> pl.DataFrame:
    contexts = contexts_of(models)
    (before, often_before), (after, often_after) = (_company(models, x, words) for x in sides)
    change = after - before
    direction = change.astype(np.float32) @ contexts.topic
    columns = {}
    ends = ("context_from", -1, often_before), ("context_to", 1, often_after)
    for (name, sign, often), show in zip(ends, shown, strict=True):
        gain = (sign * change).multiply(often).tocoo()
        word, other, rate = (
            x[(gain.data > 0) & show[gain.col]] for x in (gain.row, gain.col, gain.data)
        )
        pieces = np.array_split(np.arange(len(word)), len(word) // 50_000 + 1)
        along = [
            np.einsum("nd,nd->n", direction[word[p]], contexts.topic[other[p]]) for p in pieces
        ]
        parts = pl.DataFrame(
            {"row": word, "other": other, "part": sign * rate * np.concatenate(along)}
        )
        best = parts.filter(pl.col("part") > 0).sort("row", "part", "other", descending=True)
        best = best.filter(pl.int_range(pl.len()).over("row") < _SHOWN)
        best = best.with_columns(other=contexts.pooled.words.gather(best["other"]))
        lines = best.group_by("row").agg(pl.col("other").str.join(", "))
        empty = pl.Series([None] * len(words), dtype=pl.String)
        columns[name] = empty.scatter(lines["row"], lines["other"])
    return pl.DataFrame(columns)


def _company(models: Models, documents: pl.DataFrame, words: pl.Series) -> tuple[Any, Any]:
    """Sparse [word, context word]: rates above the slice's own, and which pairs recur."""
    from scipy import sparse

    corpus, contexts = models.corpus, contexts_of(models)
    ids, counts = corpus.ids(words), corpus.counts(documents)
    slot = np.full(len(counts), -1, np.int32)
    slot[ids[ids >= 0]] = np.flatnonzero(ids >= 0)
    wanted = slot >= 0
    chance = (2**32 * _SAMPLE / counts.clip(1)).clip(max=2**32 - 1).astype(np.uint32)
    steps = np.delete(np.arange(-REACH, REACH + 1), REACH)
    found = []
    for some, tokens in corpus.scan(documents):
        sizes = some["tokens"].to_numpy()
        at = np.flatnonzero(wanted.take(tokens))
        document = np.searchsorted(sizes.cumsum(), at, "right")
        position = at - (sizes.cumsum() - sizes)[document]
        # Sampling by a hash of the place gives each word the same uses, whatever else is asked.
        draw = (position + sizes[document]).astype(np.uint32) * np.uint32(2654435769)
        taken = draw <= chance[tokens[at]]
        at, document, position = at[taken], document[taken], position[taken, None] + steps
        around = tokens.take(at[:, None] + steps, mode="clip")
        counted = (
            (position >= 0) & (position < sizes[document, None]) & (around != tokens[at, None])
        )
        rows = np.where(counted, contexts.row_of[around], -1)
        voice, weight = (some[name].to_numpy()[document] for name in ("_unit", "_weight"))
        found.append((slot[tokens[at]], voice, weight, rows))
    for i in np.flatnonzero(ids < 0).tolist():  # a term that is no entry has no id to scan for
        uses = placed(parse(corpus, words[i]).uses(documents), documents)
        uses = uses.gather_every(1 + len(uses) // _SAMPLE)
        rows = contexts.row_of[windows(corpus, uses, REACH)]
        found.append(
            (np.full(len(uses), i), uses["_unit"].to_numpy(), uses["_weight"].to_numpy(), rows)
        )
    word, voice, weight, rows = map(np.concatenate, zip(*found, strict=True))
    weight *= _weights(pl.DataFrame({"word": word, "voice": voice}))
    weight /= np.bincount(word, weight, len(ids))[word]

    shape = (len(ids), len(contexts.topic))
    use, _ = place = np.nonzero(rows >= 0)
    # The real part adds up rates and the imaginary part counts uses, in one pass.
    both = sparse.csr_array((weight[use] + 1j, (word[use], rows[place])), shape)
    rates, often = both.real.copy(), both.imag > 2
    usual = counts[corpus.ids(contexts.pooled.words)] / counts.sum() * 2 * REACH
    rates.data -= usual[rates.indices]
    return rates, often


def _weights(groups: pl.DataFrame) -> np.ndarray:
    """Weights under which the n rows of each group count as √n."""
    return (
        groups.select(1 / pl.len().over(groups.columns).sqrt()).to_series().to_numpy(writable=True)
    )


def most_typical(models: Models, uses: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """`uses` ordered by how far each leans away from `others`, taking the authors in turn."""
    corpus, contexts = models.corpus, contexts_of(models)
    topic, size = contexts.topic, len(contexts.topic) + 1  # row -1 comes last, and counts for 0
    around = [contexts.row_of[windows(corpus, side, REACH)] % size for side in (uses, others)]
    means = []
    for side, rows in zip((uses, others), around, strict=True):
        weight = _weights(corpus.documents.select(pl.coalesce("_author", "id"))[side["_row"]])
        total = np.bincount(rows.ravel(), weight.repeat(2 * REACH), size)[:-1]
        means.append(total.astype(np.float32) @ topic / max(weight.sum(), 1))
    # A word counts once in a window, or tables and refrains would always lead.
    rows = np.sort(around[0], axis=1)
    leans = np.append(topic @ (means[0] - means[1]), np.float32(0))
    lean = (leans[rows] * (np.diff(rows, prepend=-1) > 0)).sum(axis=1)
    ranked = uses[np.argsort(-lean, kind="stable")]
    return ranked[turns(corpus, ranked).arg_sort()]
