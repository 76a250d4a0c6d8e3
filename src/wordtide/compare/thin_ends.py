"""A warning for when the default comparison, from the first slice to the last, is a poor one."""

from functools import cache

import numpy as np

from wordtide.compare.comparison import Comparison, tokens_by_slice
from wordtide.compare.thresholds import LEAST_USES
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.notes_and_progress import warn
from wordtide.runtime.wording import counted

_THIN = 0.5  # of the text of the second largest slice, which limits even the best comparison
_FAR_MORE = 1.5  # times as many words

Pair = tuple[str, str]


def warn_of_thin_ends(comparison: Comparison) -> None:
    """Name a comparison that has far more words, if a slice that nobody chose is thin.

    Slices that are nearer in time always share more words, so only thin ones are given up, and
    only as many as bring the comparison close to the best. If none is thin, no word is counted.
    """
    corpus = comparison.corpus
    if not any(comparison.by_default) or not corpus.in_sequence:
        return
    whole = Comparison.throughout(corpus, comparison.options)
    pairs = _narrower_pairs(comparison, whole)
    if not pairs:
        return

    @cache
    def common_words(label: str) -> np.ndarray:
        return np.flatnonzero(whole.counts(label) >= LEAST_USES)

    def shared(start: str, end: str) -> int:
        return len(np.intersect1d(common_words(start), common_words(end), assume_unique=True))

    now = shared(*comparison.labels)
    best = shared(*pairs[-1])
    wanted = max(now * _FAR_MORE, best / _FAR_MORE, 1)
    if best < wanted:
        return
    start, end = next(pair for pair in pairs if shared(*pair) >= wanted)
    thin = [label for label in comparison.labels if label not in (start, end)]
    warn(
        f"There is little text in {' and '.join(thin)}, so this comparison rests on "
        f"{counted(now, 'word')} with {LEAST_USES} uses in both slices. "
        f"From {start} to {end} there are {shared(start, end):,}.",
        Message("Compare those with ", Option("start", start), " ", Option("end", end), "."),
    )


def _narrower_pairs(comparison: Comparison, whole: Comparison) -> list[Pair]:
    """The comparisons that remain as the thinner end is given up, until neither end is thin."""
    tokens = tokens_by_slice(whole.documents)
    least = _THIN * sorted(tokens.values())[-2]
    first, last = map(whole.labels.index, comparison.labels)
    span = whole.labels[first : last + 1]
    pairs = []
    while len(span) > 2:
        ends = zip((span[0], span[-1]), comparison.by_default, strict=True)
        thin = [label for label, by_default in ends if by_default and tokens[label] < least]
        if not thin:
            break
        span.remove(min(thin, key=tokens.__getitem__))
        pairs.append((span[0], span[-1]))
    return pairs
