"""One word2vec model from an array of tokens: the schedule around the kernel."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from wordtide.embed.word2vec import kernel, simd
from wordtide.embed.word2vec.settings import FIRST_RATE, LAST_RATE, SAMPLE, Settings

_SEGMENT = 1000  # tokens; segments are shuffled, and no window leaves one
_BLOCK = 192  # positions that are learnt from together, unless the window is wide
_BATCH = 500_000  # tokens between two reports of progress
_NOISE_PER_WORD, _LEAST_NOISE = 32, 2**17  # places in the table of negative samples


def segments(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Rows of start and end that cut each document into nearly equal parts."""
    parts = -(-lengths // _SEGMENT)
    part = np.arange(parts.sum()) - (parts.cumsum() - parts).repeat(parts)
    start, length, parts = (x.repeat(parts)[:, None] for x in (starts, lengths, parts))
    return start + length * np.c_[part, part + 1] // parts


def chances_to_keep(counts: np.ndarray) -> np.ndarray:
    """Each word's chance of staying, out of 2³², up to the first word from which all stay."""
    share = counts / (SAMPLE * counts.sum())
    chances = np.minimum(1, (np.sqrt(share) + 1) / share)
    needed = np.flatnonzero(chances < 1).max(initial=0) + 2
    return (chances[:needed] * (2**32 - 1)).astype(np.uint32)


def noise_table(weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The words in random order, each as often as its weight deserves."""
    size = max(_NOISE_PER_WORD * len(weights), _LEAST_NOISE)
    ends = np.rint(weights.cumsum() * (size / weights.sum())).astype(np.int64)
    table = np.arange(len(weights), dtype=np.uint32).repeat(np.diff(ends, prepend=0))
    rng.shuffle(table)
    return table


class Word2Vec:
    """A model in training. An epoch's randomness depends only on the seed and its number."""

    def __init__(self, counts: np.ndarray, settings: Settings, rate: float = FIRST_RATE) -> None:
        self.settings, self.rate = settings, rate
        self._inputs = simd.matrix(len(counts), settings.dim)
        self._outputs = simd.matrix(len(counts), settings.dim)
        self.inputs, self.outputs = self._inputs["values"], self._outputs["values"]
        rng = np.random.default_rng(settings.seed)
        self.inputs[:] = rng.random(self.inputs.shape, np.float32)
        self.inputs -= 0.5
        self.inputs *= 2 / settings.dim
        self._keep = chances_to_keep(counts)
        self._noise = noise_table(counts**0.75, rng)

    def freeze_outputs(self) -> None:
        self._outputs.flags.writeable = False

    def run_epoch(
        self,
        tokens: np.ndarray,
        spans: np.ndarray,
        epoch: int,
        epochs: int,
        advance: Callable[[float], None] = lambda _: None,
    ) -> None:
        """One pass over the `segments` of `tokens`, which are uint32 indexes into the counts."""
        rng = np.random.default_rng([self.settings.seed, epoch + 1])
        spans = spans[rng.permutation(len(spans))]
        seeds = rng.integers(0, 2**63, len(spans), np.uint64)
        done = np.append(0, np.diff(spans).cumsum())
        elapsed = (epoch + done[:-1] / done[-1]) / epochs
        rates = (self.rate + (LAST_RATE - self.rate) * elapsed).astype(np.float32)
        tokens = tokens.view()
        tokens.flags.writeable = False  # one compiled kernel then serves mapped files and memory

        def learn(start: int, end: int) -> None:
            hidden = simd.matrix(max(_BLOCK, simd.GROUP * window), self.settings.dim)
            part = slice(start, end)
            kernel.learn(
                tokens,
                spans[part],
                rates[part],
                seeds[part],
                self._keep,
                self._noise,
                window,
                use_cbow,
                self._inputs,
                self._outputs,
                hidden,
            )
            advance(int(done[end] - done[start]))

        window, use_cbow = self.settings.window, self.settings.model == "cbow"
        step = _BATCH if use_cbow else _BATCH // window
        cuts = np.unique(np.append(np.searchsorted(done, np.arange(0, done[-1], step)), len(spans)))
        if self.settings.threads == 1:
            list(map(learn, cuts[:-1], cuts[1:]))
        else:  # the threads update shared rows without locks, so no two runs are alike
            with ThreadPoolExecutor(self.settings.threads) as threads:
                list(threads.map(learn, cuts[:-1], cuts[1:]))
