"""How often a planted leader is named, and how often an association's interval holds.

python benchmarks/evidence.py STUDY --slices 1890 1910 [--keep FOLDER]

The authors of those slices are dealt at random into four papers and six periods.
"""

import argparse
import logging
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from planting import FIRST, Books

import wordtide

PAPERS, PERIODS, WORDS = 4, 6, 240
POLES = {"toward": "rich,money,wealth", "against": "poor,hunger,poverty"}


def plant_leaders(
    books: Books,
    period: np.ndarray,
    paper: np.ndarray,
    words: int,
    folder: Path,
    rng: np.random.Generator,
) -> None:
    """Write a study, and its truth, given each book's period and paper.

    Each word takes over a donor's uses in the last two periods, and in its leader 0, 1 or 2 periods
    sooner. Half of the words keep their own uses too, and the other half lose them.
    """
    pairs = rng.permuted(books.pairs(600, 5000, words, rng).T, axis=1).T
    leaders = rng.integers(PAPERS, size=len(pairs))
    ahead = np.arange(len(pairs)) % 3
    loses = np.arange(len(pairs)) % 2 == 1
    general = period.max() - 1  # the period from which all papers have the new use
    at = np.flatnonzero(np.isin(books.tokens, pairs))
    book = np.searchsorted(books.lengths.cumsum(), at, "right")
    original, tokens = books.tokens[at], books.tokens.copy()
    for (word, donor), leader, sooner, lost in zip(pairs, leaders, ahead, loses, strict=True):
        begun = (period >= np.where(paper == leader, general - sooner, general))[book]
        tokens[at[begun & (original == donor)]] = word
        if lost:
            tokens[at[begun & (original == word)]] = donor
    parts = np.split(tokens, books.lengths.cumsum()[:-1])
    texts = pl.Series([books.words.gather(part).str.join(" ").item() for part in parts])
    study = wordtide.Study.create(folder / "study")
    study.add(books.table.with_columns(year=FIRST + period, paper=paper.astype(str), text=texts))
    study.train(seed=int(rng.integers(1000)))
    study.slice(every=1)
    truth = {
        "word": books.words.gather(pairs[:, 0]),
        "donor": books.words.gather(pairs[:, 1]),
        "leader": leaders.astype(str),
        "ahead": ahead,
        "loses": loses,
        "general": FIRST + int(general),
    }
    pl.DataFrame(truth).write_parquet(folder / "truth.parquet")


def has_planted(folder: Path) -> bool:
    return (folder / "truth.parquet").exists()


def open_planted(folder: Path) -> tuple[wordtide.Study, pl.DataFrame]:
    return wordtide.Study.open(folder / "study"), pl.read_parquet(folder / "truth.parquet")


def followed(study: wordtide.Study, truth: pl.DataFrame) -> pl.DataFrame:
    """The truth, with whom `spread` named, and the share of papers whose adoption it dated."""
    rows = []
    for word, leader, ahead, general in truth.select("word", "leader", "ahead", "general").rows():
        try:
            papers = study.spread(word, by="paper").unique("paper")
        except wordtide.WordtideError:  # it has too few uses
            rows.append({"named": "", "adopted": 0.0, "on_time": 0.0})
            continue
        due = pl.when(paper=leader).then(general - ahead).otherwise(general).cast(pl.String)
        rows.append(
            {
                "named": ",".join(papers.filter(role="led")["paper"]),
                "adopted": papers["adopted_in"].count() / PAPERS,
                "on_time": len(papers.filter(pl.col("adopted_in") == due)) / PAPERS,
            }
        )
    return truth.hstack(pl.DataFrame(rows))


def coverage(study: wordtide.Study, truth: pl.DataFrame) -> float:
    """Of unchanged words, in each paper and period, against the mean over all the authors."""
    changed = [*truth["word"], *truth["donor"]]
    words = study.words().filter(~pl.col("word").is_in(changed))["word"][300:1500:20]
    table = study.associate(*words, **POLES, by="paper", unit="author").drop_nulls("score")
    mean = pl.col("score").mean().over("word")
    return table.select(mean.is_between("low", "high").mean()).item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path, help="a study of books by many authors")
    parser.add_argument("--slices", nargs="+", required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder for the planted study, to use again")
    args = parser.parse_args()
    logging.getLogger("wordtide").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        if not has_planted(folder):
            books = Books(wordtide.Study.open(args.study), args.slices, None)
            rng = np.random.default_rng(args.seed)
            cells = books.deal(np.full(PAPERS * PERIODS, 1 / (PAPERS * PERIODS)), rng)
            plant_leaders(books, cells // PAPERS, cells % PAPERS, WORDS, folder, rng)
        study, truth = open_planted(folder)
        rightly = pl.col("named") == pl.col("leader")
        anyone = pl.col("named") != ""
        found = followed(study, truth).group_by("loses", "ahead")
        summary = found.agg(
            pl.col("adopted", "on_time").mean(), rightly=rightly.mean(), anyone=anyone.mean()
        )
        print(summary.sort("loses", "ahead"))
        print(f"Intervals that cover the mean: {coverage(study, truth):.1%}")


if __name__ == "__main__":
    main()
