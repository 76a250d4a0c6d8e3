"""Whether balancing takes out genre and leaves time alone.

python benchmarks/balancing.py [--gradual STUDY --between 1900-1945 1946-1980]
    [--genre STUDY --slices 1890 1910 --genres TABLE]

Gradual: in two real periods, pairs of words trade a share of their uses that grows with the year.
Genre: authors are dealt into two slices that differ in genre alone, words are planted, and the
books are given invented years, which genre follows more and more closely.

Balancing knows of time only through the dates, so each trial is run first with none.
"""

import argparse
import logging
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from planting import FIRST, Books, Change

import wordtide

GRADUAL_PAIRS = 20
GENRE_PAIRS = 60
Figures = Iterator[tuple[str, float]]


def called(study: wordtide.Study, balance: str) -> set[str]:
    return set(study.drift(all=True, only_significant=True, balance=balance)["word"])


def gradual(books: Books, years: np.ndarray, scratch: Path, seed: int) -> Figures:
    """The share that is traded runs from none in the first year to all in the last."""
    rng = np.random.default_rng(seed)
    pairs = books.pairs(100, 500, GRADUAL_PAIRS, rng, books.in_both(books.period, 40))
    partner = np.arange(len(books.words))
    partner[pairs] = pairs[:, ::-1]
    share = np.repeat((years - years.min()) / np.ptp(years), books.lengths)
    tokens = np.where(rng.random(len(share)) < share, partner[books.tokens], books.tokens)
    parts = np.split(tokens, books.lengths.cumsum()[:-1])
    texts = pl.Series([books.words.gather(part).str.join(" ").item() for part in parts])

    study = wordtide.Study.create(scratch / "gradual")
    study.add(books.table.with_columns(half=(FIRST + books.period).astype(str), text=texts))
    study.train(seed=seed)
    study.slice(by="half")
    planted = set(books.words.gather(pairs.ravel()))
    yield "none: planted words called", len(called(study, "none") & planted)
    yield "auto, no dates: planted words called", len(called(study, "auto") & planted)
    study.annotate(books.table.select("id", year=years))
    yield "auto: planted words called", len(called(study, "auto") & planted)


def genre(books: Books, scratch: Path, seed: int) -> Figures:
    """Three quarters of the novelists write in the later slice."""
    rng = np.random.default_rng(seed)
    slices = books.deal_unevenly(0.75, rng)
    pairs = books.pairs(200, 5000, GENRE_PAIRS, rng)
    changes = [Change(a, b, (0.2, 0.35, 0.5)[n % 3]) for n, (a, b) in enumerate(pairs)]
    study = books.study(scratch / "genre", slices, changes, seed, models=False)
    planted = set(books.words.gather(pairs.ravel()))

    def judged(name: str, balance: str) -> Figures:
        found = called(study, balance)
        yield f"{name}: planted words called", len(found & planted)
        yield f"{name}: other words called", len(found - planted)

    yield from judged("none", "none")
    yield from judged("auto, no dates", "auto")
    for name, times in invented_times(books, slices, rng).items():
        study.annotate(books.table.select("id", year=(1900 + 80 * times).astype(int)))
        yield from judged(f"auto, {name}", "auto")


def invented_times(
    books: Books, slices: np.ndarray, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """Ways to date each book, from 0 to 1. The later slice begins at a half."""
    is_novel = (books.table["genre"] == "fiction").fill_null(False).to_numpy()
    draw = rng.random(books.author.max() + 1)[books.author]
    # If a share t of the books at time t are novels, a share t² of all novels come before t.
    novel_time = np.sqrt(np.where(slices, 0.25 + 0.75 * draw, 0.25 * draw))
    other_time = 1 - np.sqrt(np.where(slices, 0.25 - 0.25 * draw, 1 - 0.75 * draw))
    return {
        "novels jump between the slices": (slices + draw) / 2,
        "novels grow steadily": np.where(is_novel, novel_time, other_time),
        "novels come last in each slice": (slices + (is_novel + draw) / 2) / 2,
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--gradual", type=Path, help="a study of dated texts")
    parser.add_argument("--between", nargs=2, default=["1900-1945", "1946-1980"])
    parser.add_argument("--genre", type=Path, help="a study of books by many authors")
    parser.add_argument("--slices", nargs="+", default=["1890", "1910"])
    parser.add_argument("--genres", type=Path, help='a table of file and genre, such as "fiction"')
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    args = parser.parse_args()
    if not args.gradual and not args.genre:
        parser.error("give --gradual, --genre or both")
    if args.genre and not args.genres:
        parser.error("--genre needs --genres")
    logging.getLogger("wordtide").setLevel(logging.ERROR)

    trials = {}
    if args.gradual:
        study = wordtide.Study.open(args.gradual)
        years = study.documents(where={"slice": args.between})["year"].to_numpy()
        trials["gradual"] = partial(gradual, Books(study, args.between, None), years)
    if args.genre:
        books = Books(wordtide.Study.open(args.genre), args.slices, args.genres)
        trials["genre"] = partial(genre, books)
    for name, trial in trials.items():
        results = defaultdict(list)
        for seed in args.seeds:
            with tempfile.TemporaryDirectory() as scratch:
                for measure, value in trial(Path(scratch), seed):
                    results[measure].append(value)
        for measure, values in results.items():
            each = " ".join(map(str, values))
            print(f"{name:8} {measure:62} {np.mean(values):7.1f}   ({each})", flush=True)


if __name__ == "__main__":
    main()
