"""How well each drift method finds known change, and how often it cries wolf.

python benchmarks/change.py STUDY --slices 1890 1910 [--genres TABLE] [--ends 1800 1950]
    [--semeval FOLDER] [--trials NAME ...]

The books of those slices are dealt at random by author, so that no word really differs. Then,
on the later side, pairs of equally frequent words trade a share of their uses. The harder trials
deal the novels or the authors unevenly, or plant changes between the real `--ends`.
"""

import argparse
import logging
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from measures import average_precision
from planting import FIRST, Books, Change
from scipy.stats import spearmanr

import wordtide

SETTINGS = {
    "context": {"balance": "auto"},
    "none": {"balance": "none"},
    "cosine": {"method": "cosine"},
    "jaccard": {"method": "jaccard"},
}
TESTS = ("context", "none")
Figures = Iterator[tuple[str, str, float]]  # measure, method, value


def shares_of(books: Books, changes: list[Change]) -> dict[str, float]:
    """The planted words, and the share of their uses that changed."""
    shares = {books.words[int(c.word)]: c.share for c in changes}
    return shares | {books.words[int(c.other)]: c.share for c in changes if c.traded}


def ranked(
    books: Books, study: wordtide.Study, changes: list[Change], **options: str
) -> pl.DataFrame:
    """The words with 50 uses on each side, and the share of them that was planted."""
    shares = shares_of(books, changes)
    table = study.drift(all=True, **options)
    table = table.filter(pl.min_horizontal("count_from", "count_to") >= 50)
    return table.with_columns(share=np.array([shares.get(word, 0.0) for word in table["word"]]))


def judged(trial: str, name: str, table: pl.DataFrame) -> Figures:
    score, truth = table["score"].to_numpy(), table["share"].to_numpy() > 0
    counts = (table["count_from"] + table["count_to"]).to_numpy()
    yield f"{trial}: average precision", name, average_precision(score, truth)
    yield f"{trial}: Spearman with frequency", name, spearmanr(score[~truth], counts[~truth])[0]
    if "q" in table.columns:
        called = (table["q"] < 0.05).to_numpy()
        yield f"{trial}: called at q < 0.05", name, called.sum()
        yield f"{trial}: share of those wrong", name, (called & ~truth).sum() / max(called.sum(), 1)
        yield f"{trial}: stand out", name, table["stands_out"].sum()


def swaps(books: Books, rng: np.random.Generator) -> list[Change]:
    pairs = books.pairs(200, 5000, 60, rng)
    return [Change(a, b, (0.2, 0.35, 0.5)[n % 3]) for n, (a, b) in enumerate(pairs)]


def gains_and_trades(books: Books, rng: np.random.Generator) -> list[Change]:
    pairs = books.pairs(200, 5000, 90, rng, books.in_both(books.period, 100))
    shares = (0.2, 0.4, 0.6, 0.8, 1.0)
    return [Change(a, b, shares[n % 5], traded=n < 30) for n, (a, b) in enumerate(pairs)]


def planted(books: Books, scratch: Path, seed: int) -> Figures:
    rng = np.random.default_rng(seed)
    slices, changes = books.deal(np.array([0.5, 0.5]), rng), swaps(books, rng)
    study = books.study(scratch / "planted", slices, changes, seed)
    for name, options in SETTINGS.items():
        yield from judged("alike", name, ranked(books, study, changes, **options))


def confounded(books: Books, scratch: Path, seed: int) -> Figures:
    """Three quarters of the novelists write in the later slice."""
    rng = np.random.default_rng(seed)
    slices, changes = books.deal_unevenly(0.75, rng), swaps(books, rng)
    study = books.study(scratch / "confounded", slices, changes, seed)
    control = books.study(scratch / "control", slices, [], seed, models=False)
    for name, options in (SETTINGS | {"genre": {"balance": "genre"}}).items():
        yield from judged("genre", name, ranked(books, study, changes, **options))
        if "balance" in options:
            called = ranked(books, control, [], **options)["q"] < 0.05
            yield "genre: called when nothing changed", name, called.sum()


def unequal(books: Books, scratch: Path, seed: int) -> Figures:
    """The later slice has a fifth as many authors. Words are wholly replaced, or gain a sense."""
    rng = np.random.default_rng(seed)
    slices = books.deal(np.array([5 / 6, 1 / 6]), rng)
    pairs = books.pairs(600, 15_000, 60, rng, books.in_both(slices, 100))
    changes = [Change(a, b, 1.0) for a, b in pairs[:20]]
    changes += [Change(a, b, 0.5, traded=False) for a, b in pairs[20:]]
    study = books.study(scratch / "unequal", slices, changes, seed, models=False)
    for name in TESTS:
        table = ranked(books, study, changes, **SETTINGS[name])
        yield from judged("a fifth", name, table)
        for kind, share in (("replaced words", 1.0), ("gained senses", 0.5)):
            yield f"a fifth: {kind} called", name, (table.filter(share=share)["q"] < 0.05).mean()


def drifting(books: Books, scratch: Path, seed: int) -> Figures:
    """Between two real periods every word drifts, and true changes count against the ranking."""
    changes = gains_and_trades(books, np.random.default_rng(seed))
    study = books.study(scratch / "drifting", books.period, changes, seed)
    for name, options in SETTINGS.items():
        table = ranked(books, study, changes, **options)
        yield from judged("real periods", name, table)
        sizes = table.filter(pl.col("share") > 0).select("score", "share")
        yield "real periods: Spearman with the share", name, spearmanr(*sizes)[0]


def unchanged(books: Books, scratch: Path, seed: int) -> Figures:
    """One study serves both controls: the second compares a quarter of the later side."""
    slices = books.deal(np.array([0.5, 0.125, 0.375]), np.random.default_rng(seed))
    books.table = books.table.with_columns(half=(slices > 0).astype(str))
    study = books.study(scratch / "unchanged", slices, [], seed, models=False)
    for trial, pair, by in (
        ("no change, a quarter of one side", (FIRST, FIRST + 1), "period"),
        ("no change", (), "half"),
    ):
        study.slice(by=by)
        for name in TESTS:
            table = study.drift(*pair, all=True, **SETTINGS[name])
            yield f"{trial}: called", name, (table["q"] < 0.05).sum()


def semeval_study(folder: Path, path: Path, seed: int) -> wordtide.Study:
    study = wordtide.Study.create(path)
    study.add(folder / "sentences.csv.gz")
    study.slice(by="period")
    study.train(seed=seed)
    return study


def semeval(folder: Path, scratch: Path, seed: int) -> Figures:
    gold = pl.read_csv(folder / "gold.csv")
    study = semeval_study(folder, scratch / "semeval", seed)
    for method, options in SETTINGS.items():
        table = gold.join(study.drift(words=gold["word"].to_list(), **options), on="word")
        yield (
            "SemEval: Spearman",
            method,
            spearmanr(table["score"].fill_null(-1), table["graded"])[0],
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("study", type=Path, help="a study of books by many authors")
    parser.add_argument("--slices", nargs="+", required=True)
    parser.add_argument(
        "--semeval",
        type=Path,
        help="holds sentences.csv.gz (period, text) and gold.csv (word, graded)",
    )
    parser.add_argument("--genres", type=Path, help='a table of file and genre, such as "fiction"')
    parser.add_argument("--ends", nargs=2, help="two slices far apart in time")
    parser.add_argument("--trials", nargs="+", help="only these, by their functions' names")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    args = parser.parse_args()
    logging.getLogger("wordtide").setLevel(logging.ERROR)
    study = wordtide.Study.open(args.study)
    books = Books(study, args.slices, args.genres)
    trials = {confounded: args.genres and books, planted: books, unequal: books}
    trials |= {drifting: args.ends and Books(study, args.ends, None), semeval: args.semeval}
    trials |= {unchanged: books}
    for trial, data in trials.items():
        if not data or (args.trials and trial.__name__ not in args.trials):
            continue
        results = defaultdict(list)
        for seed in args.seeds:
            with tempfile.TemporaryDirectory() as scratch:
                for measure, method, value in trial(data, Path(scratch), seed):
                    results[measure, method].append(value)
        for (measure, method), values in sorted(results.items()):
            each = " ".join(f"{value:.3g}" for value in values)
            print(f"{measure:42} {method:8} {np.mean(values):7.3f}   ({each})", flush=True)


if __name__ == "__main__":
    main()
