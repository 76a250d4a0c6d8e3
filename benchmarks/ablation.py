"""What each part of the context test is worth, found by leaving it out.

python benchmarks/ablation.py FOLDER [--books STUDY --slices 1890 1910 --genres TABLE]
    [--books STUDY --ends 1800 1950] [--gradual STUDY] [--semeval FOLDER] [--seeds 1 2 3]

The trials are those of change.py and balancing.py. Their studies are kept in FOLDER, and are made
only once. The test is put together here from its own functions, so the product needs no switches.
"""

import argparse
import inspect
import json
import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import change
import numba
import numpy as np
import polars as pl
from measures import average_precision
from planting import Books
from scipy.stats import spearmanr

import wordtide
from wordtide.change.methods.context_test import verdicts
from wordtide.change.methods.context_test.scoring import ContextTest, signs_for
from wordtide.change.methods.context_test.statistics import FOLDS
from wordtide.compare.comparison import Comparison
from wordtide.compare.thresholds import LEAST_USES, SIGNIFICANT
from wordtide.compare.units import in_order
from wordtide.corpus.corpus import Corpus
from wordtide.embed.contexts import kernel
from wordtide.embed.contexts.vocabulary_sums import WeightedSums
from wordtide.embed.contexts.word_features import features_of
from wordtide.embed.models import Models
from wordtide.private_columns import UNIT, WEIGHT
from wordtide.store import Store

Array = np.ndarray
Truth = dict[str, float]  # the words that changed, and by how much
WORDS_AT_ONCE = 400


def genre(books: Callable[[], Books], path: Path, seed: int) -> Truth:
    rng = np.random.default_rng(seed)
    slices, changes = books().deal_unevenly(0.75, rng), change.swaps(books(), rng)
    books().study(path, slices, changes, seed, models=False)
    return change.shares_of(books(), changes)


def drifting(books: Callable[[], Books], path: Path, seed: int) -> Truth:
    changes = change.gains_and_trades(books(), np.random.default_rng(seed))
    books().study(path, books().period, changes, seed)
    return change.shares_of(books(), changes)


def gradual(source: Path, path: Path, seed: int) -> Truth:
    """From 1900 to 1980, the share that 20 pairs of words trade grows from none to all."""
    demo, slices = wordtide.Study.open(source), ["1900-1945", "1946-1980"]
    books, years = Books(demo, slices, None), demo.documents(where={"slice": slices})["year"]
    rng = np.random.default_rng(seed)
    pairs = books.pairs(100, 500, 20, rng, books.in_both(books.period, 40))
    partner = np.arange(len(books.words))
    partner[pairs] = pairs[:, ::-1]
    share = np.repeat((years.to_numpy() - 1900) / 80, books.lengths)
    books.tokens = np.where(rng.random(len(share)) < share, partner[books.tokens], books.tokens)
    books.table = books.table.with_columns(years)
    books.study(path, books.period, [], seed)
    return dict.fromkeys(books.words.gather(pairs.ravel()), 1.0)


def semeval(folder: Path, path: Path, seed: int) -> Truth:
    change.semeval_study(folder, path, seed)
    return dict(pl.read_csv(folder / "gold.csv").select("word", "graded").iter_rows())


@cache
def kernel_without(part: str) -> Callable[..., None]:
    """The loop that sums contexts, compiled from its source with one expression taken out."""
    source = inspect.getsource(kernel.add_units.py_func).removeprefix("@compiled")
    assert source.count(part) == 1, part
    names = dict(vars(kernel))
    exec(source.replace(part, ""), names)
    return numba.njit(names["add_units"], error_model="numpy")


def without(part: str) -> AbstractContextManager[object]:
    return patch.object(kernel, "add_units", kernel_without(part))


@dataclass(frozen=True)
class Trial:
    """The test on one study, in stages that a variant can change."""

    test: ContextTest

    @property
    def dim(self) -> int:
        return self.test.folds.features.dim

    def sums(
        self, topic: Array | None = None, balanced: bool = True, less_style: bool = True
    ) -> tuple[Array, Array]:
        """Fold sums [word, slice, fold, dimension] and their masses, read from the text."""
        features, comparison = replace(features_of(self.test.models)), self.test.comparison
        if topic is not None:
            vars(features)["topic"] = topic.astype(np.float32)
        all_sums, all_mass = [], []
        summing, tested = WeightedSums(features), self.test.folds.shared(0, 1)
        for label in comparison.labels:
            units = in_order(comparison.units(label))
            if not balanced:
                units = units.with_columns(pl.lit(1.0).alias(WEIGHT))
            frequent = np.flatnonzero(comparison.counts(label)[features.ids] >= LEAST_USES)
            for fold in range(FOLDS):
                sums, mass = summing.of(
                    units.filter(pl.col(UNIT) % FOLDS == fold), tested, frequent
                )
                style = sums.sum(axis=0) / max(mass.sum(), 1) if less_style else 0
                all_sums.append((sums[:-1] - mass[tested, None] * style).astype(np.float32))
                all_mass.append(mass[tested].astype(np.float32))
        shape = -1, 2, FOLDS
        sums = np.stack(all_sums, axis=1)
        return sums.reshape(*shape, sums.shape[-1]), np.stack(all_mass, axis=1).reshape(shape)

    def baseline(self, sums: Array, mass: Array, dim: int | None = None) -> verdicts.Baseline:
        signs = signs_for(len(sums), self.test.models.settings.seed)
        blocks = (slice(i, i + WORDS_AT_ONCE) for i in range(0, len(sums), WORDS_AT_ONCE))
        parts = [verdicts.measure(sums[b], mass[b], dim or self.dim, signs) for b in blocks]
        measures, flipped = map(np.concatenate, zip(*parts, strict=True))
        return verdicts.Baseline(verdicts.summarized(measures, flipped))


def judged(baseline: verdicts.Baseline, **changed: Array) -> pl.DataFrame:
    """The vocabulary's verdicts, perhaps with some of its measures replaced."""
    record = baseline.record.copy()
    for name, values in changed.items():
        record["measures"][name] = values
    return verdicts.Baseline(record).judge(record["measures"][0])


def variants(trial: Trial) -> Iterator[tuple[str, pl.DataFrame]]:
    test, dim = trial.test, trial.dim
    sums, mass = test.folds.of_words(test.folds.shared(0, 1))
    whole = trial.baseline(sums, mass)
    measures, table = whole.vocabulary, judged(whole)
    sizes = verdicts.size(measures)
    yield "the whole test", table

    def read_again(context: AbstractContextManager[object] | None = None, **how) -> pl.DataFrame:
        with context or nullcontext():
            return judged(trial.baseline(*trial.sums(**how)))

    pooled = test.models.get(None)
    topic, weights = features_of(test.models).topic, pooled.weights[:, None]
    centred = pooled.values - pooled.values.mean(axis=0)
    yield "- whitening", read_again(topic=centred * weights)
    yield "- weights against frequent words", read_again(topic=topic / weights)
    yield "- one length for every window", read_again(without(" / length"), topic=topic / 2)
    yield "- adjacent words", judged(trial.baseline(sums[..., :dim], mass))
    yield "- square root of uses", read_again(without(" / np.sqrt(np.float32(uses[rows[i]]))"))
    yield "- balancing", read_again(balanced=False)
    yield "- taking out style", read_again(less_style=False)
    yield "- size from the window alone", judged(trial.baseline(sums, mass, sums.shape[-1]))
    yield "- noise in the divisor", judged(whole, noise=1e-6)
    yield "- shrinking and marking down", table.with_columns(score=sizes)


def least_uses(test: ContextTest) -> Array:
    ids = test.models.corpus.ids(test.tested)
    return np.minimum(*(test.comparison.counts(label)[ids] for label in test.labels))


def figures(name: str, path: Path, truth: Truth) -> Iterator[tuple[str, str, float]]:
    corpus = Corpus(Store(path))
    test = ContextTest("context", Models(corpus), Comparison.between(corpus, None, None, {"k": 1}))
    listed = test.tested.is_in(list(truth)).to_numpy()
    amounts = [truth[word] for word in test.tested.filter(listed)]
    common = least_uses(test) >= (0 if name == "gradual" else 50)
    for variant, table in variants(Trial(test)):
        score, called = table["score"].to_numpy(), table["q"].to_numpy() < SIGNIFICANT
        if name in ("semeval", "drifting"):
            yield variant, f"{name}: Spearman", spearmanr(score[listed], amounts)[0]
        if name != "semeval":
            yield variant, f"{name}: precision", average_precision(score[common], listed[common])
            yield variant, f"{name}: called", called[listed].sum()
            yield variant, f"{name}: stand out", table["stands_out"].to_numpy()[listed].sum()
        if name == "genre":
            yield variant, f"{name}: wrongly called", called[common & ~listed].sum()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="where the trials' studies are kept")
    parser.add_argument("--books", type=Path, help="a study of books by many authors")
    parser.add_argument("--slices", nargs="+", default=["1890", "1910"])
    parser.add_argument("--genres", type=Path, help='a table of file and genre, such as "fiction"')
    parser.add_argument("--ends", nargs=2, help="two slices far apart in time")
    parser.add_argument("--gradual", type=Path, help="the demo's study")
    parser.add_argument("--semeval", type=Path, help="holds sentences.csv.gz and gold.csv")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    args = parser.parse_args()
    if (args.genres or args.ends) and not args.books:
        parser.error("--genres and --ends need --books")
    logging.getLogger("wordtide").setLevel(logging.ERROR)

    def books(slices: list[str], genres: Path | None) -> Callable[[], Books]:
        """They are read only if a study has still to be made."""
        return cache(lambda: Books(wordtide.Study.open(args.books), slices, genres))

    makers = {}
    if args.genres:
        makers["genre"] = partial(genre, books(args.slices, args.genres))
    if args.ends:
        makers["drifting"] = partial(drifting, books(args.ends, None))
    if args.gradual:
        makers["gradual"] = partial(gradual, args.gradual)
    if args.semeval:
        makers["semeval"] = partial(semeval, args.semeval)
    if not makers:
        parser.error("give --genres, --ends, --gradual or --semeval")

    args.folder.mkdir(parents=True, exist_ok=True)
    for name, make in makers.items():
        results = defaultdict(list)
        for seed in args.seeds:
            path, answers = (args.folder / f"{name}{seed}.{end}" for end in ("study", "json"))
            if not answers.exists():
                answers.write_text(json.dumps(make(path, seed)))
            for variant, measure, value in figures(name, path, json.loads(answers.read_text())):
                results[measure, variant].append(value)
        for (measure, variant), values in sorted(results.items(), key=lambda item: item[0][0]):
            each = " ".join(f"{value:.3g}" for value in values)
            print(f"{measure:24} {variant:34} {np.mean(values):8.3f}   ({each})", flush=True)


if __name__ == "__main__":
    main()
