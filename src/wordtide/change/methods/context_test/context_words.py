"""How a word changed: the context words behind the difference."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl

from wordtide.compare.comparison import Comparison
from wordtide.compare.units import placed, root_weights, with_units
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.search.terms import Sense, parse, senses_among
from wordtide.corpus.search.uses import first_ids
from wordtide.embed.contexts.window_sums import Windows, by_group
from wordtide.embed.contexts.word_features import REACH, WordFeatures, features_of
from wordtide.embed.models import Models
from wordtide.private_columns import ROW, UNIT, WEIGHT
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
    sides = [_by_author(comparison, label) for label in comparison.labels]
    features = features_of(models)
    shown = [~hide[features.ids] for hide in hidden]
    senses = senses_among(models.corpus, words)
    return models.store.cached_table(
        _context_words, models.corpus, features, sides, shown, words, senses
    )


def _context_words(
    corpus: Corpus,
    features: WordFeatures,
    sides: list[pl.DataFrame],
    shown: list[np.ndarray],
    words: pl.Series,
    senses: tuple[Sense, ...],  # only for the key: their names do not say which uses they have
) -> pl.DataFrame:
    _ = features.topic  # once, before the threads need it
    parts = (words.slice(i, _AT_ONCE) for i in range(0, len(words), _AT_ONCE))
    with workers() as pool:
        return pl.concat(pool.map(partial(_of_some_words, corpus, features, sides, shown), parts))


def _by_author(comparison: Comparison, label: str) -> pl.DataFrame:
    """A slice's whole documents, with their weights, and their authors as units."""
    weights = comparison.units(label).group_by(ROW).agg(pl.col(WEIGHT).mean().round(4))
    return with_units(comparison.of(label).join(weights, on=ROW, maintain_order="left"), "author")


def _of_some_words(
    corpus: Corpus,
    features: WordFeatures,
    sides: list[pl.DataFrame],
    shown: list[np.ndarray],
    words: pl.Series,
) -> pl.DataFrame:
    (before, often_before), (after, often_after) = (
        _rates(corpus, features, x, words) for x in sides
    )
    change = after - before
    direction = change.astype(np.float32) @ features.topic
    columns = {}
    for name, sign, often, show in [
        ("context_from", -1, often_before, shown[0]),
        ("context_to", 1, often_after, shown[1]),
    ]:
        gain = (sign * change).multiply(often).tocoo()
        word, other, rate = (
            x[(gain.data > 0) & show[gain.col]] for x in (gain.row, gain.col, gain.data)
        )
        pieces = np.array_split(np.arange(len(word)), len(word) // 50_000 + 1)
        along = [
            np.einsum("nd,nd->n", direction[word[p]], features.topic[other[p]]) for p in pieces
        ]
        parts = pl.DataFrame(
            {"row": word, "other": other, "part": sign * rate * np.concatenate(along)}
        )
        best = parts.filter(pl.col("part") > 0).sort("row", "part", "other", descending=True)
        best = best.filter(pl.int_range(pl.len()).over("row") < _SHOWN)
        best = best.with_columns(other=features.pooled.words.gather(best["other"]))
        lines = best.group_by("row").agg(pl.col("other").str.join(", "))
        empty = pl.Series([None] * len(words), dtype=pl.String)
        columns[name] = empty.scatter(lines["row"], lines["other"])
    return pl.DataFrame(columns)


def _rates(
    corpus: Corpus, features: WordFeatures, documents: pl.DataFrame, words: pl.Series
) -> tuple[Any, Any]:
    """Sparse [word, context word]: rates above the slice's own, and which pairs recur."""
    ids, counts = corpus.ids(words), corpus.counts(documents)
    slot = np.full(len(counts), -1, np.int32)
    slot[ids[ids >= 0]] = np.flatnonzero(ids >= 0)
    wanted = slot >= 0
    found = []
    for some, tokens in corpus.scan(documents):
        sizes = some["tokens"].to_numpy()
        at = np.flatnonzero(wanted.take(tokens))
        document = np.searchsorted(sizes.cumsum(), at, "right")
        position = at - (sizes.cumsum() - sizes)[document]
        taken = _sampled(position, sizes[document], counts[tokens[at]])
        at, document = at[taken], document[taken]
        around = Windows.in_scan(tokens, sizes, at, REACH, len(counts))
        rows = features.row_of[around.without(around.words == tokens[at, None]).words]
        author, weight = (some[name].to_numpy()[document] for name in (UNIT, WEIGHT))
        found.append((slot[tokens[at]], author, weight, rows))
    for i in np.flatnonzero(ids < 0).tolist():  # a term that is no entry has no id to scan for
        uses = placed(parse(corpus, words[i]).uses(documents), documents, "tokens")
        position, sizes = uses["position"].to_numpy(), uses["tokens"].to_numpy()
        uses = uses.filter(_sampled(position, sizes, np.array([len(uses)])))
        around = Windows.of_uses(corpus, uses, REACH)
        own = first_ids(corpus, uses, "entries")
        rows = features.row_of[around.without(around.words == own[:, None]).words]
        found.append((np.full(len(uses), i), uses[UNIT].to_numpy(), uses[WEIGHT].to_numpy(), rows))
    word, author, weight, rows = map(np.concatenate, zip(*found, strict=True))
    weight *= root_weights(pl.DataFrame({"word": word, "author": author}))
    weight /= np.bincount(word, weight, len(ids))[word]

    neighbours = Windows(rows, len(features.topic)).counts()
    rates = by_group(word, weight, len(ids)) @ neighbours
    often = by_group(word, np.ones(len(word), np.float32), len(ids)) @ neighbours > 2
    usual = counts[features.ids] / counts.sum() * 2 * REACH
    rates.data -= usual[rates.indices]
    return rates, often


def _sampled(position: np.ndarray, document_size: np.ndarray, count: np.ndarray) -> np.ndarray:
    """Which uses to read, of terms that have `count` uses.

    A hash of the place decides, so a term gets the same ones however it is typed and whatever
    else is asked.
    """
    draw = (position + document_size).astype(np.uint32) * np.uint32(2654435769)
    return draw <= 2**32 * _SAMPLE / count.clip(1)
