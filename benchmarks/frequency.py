"""Whether frequency's intervals hold, how often keywords are false or missed, and their speed.

    python benchmarks/frequency.py books.study speed
    python benchmarks/frequency.py books.study coverage false power

All but `speed` work on a copy of the study, or on texts of their own.
"""

import argparse
import logging
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from measures import machine
from planting import Books
from scipy.stats import chi2, false_discovery_control

import wordtide

UNITS = (2, 3, 4, 8, 30)  # authors in a period
SHAPES = {"mild": 2.0, "bursty": 0.5, "very bursty": 0.1}  # of the gamma of authors' own rates
RATE, PERIODS, WORDS = 0.004, 100, 10  # of each simulated word; and how many of each shape
SEEDS = range(10)
PLANTED = 400


def speed(study: wordtide.Study, _: Path) -> None:
    """Each is asked once to fill the cache, and then five times of the study opened anew."""
    questions: dict[str, Callable[[wordtide.Study], object]] = {
        "frequency engine": lambda s: s.frequency("engine"),
        "frequency the --every 1": lambda s: s.frequency("the", every=1),
        "frequency 'steam engine' 'rail*' --every 1 --smooth 11": lambda s: s.frequency(
            "steam engine", "rail*", every=1, smooth=11
        ),
        "keywords": lambda s: s.keywords(),
        "keywords --from ..1880 --to 1880..": lambda s: s.keywords("..1880", "1880.."),
    }
    print(machine(), "\nfirst, s  warm, s  warm, s of CPU")
    for name, ask in questions.items():
        clock, cpu = [], []
        for _turn in range(6):
            began, used = time.perf_counter(), time.process_time()
            ask(wordtide.Study.open(study.path))
            clock.append(time.perf_counter() - began)
            cpu.append(time.process_time() - used)
        warm, warm_cpu = statistics.median(clock[1:]), statistics.median(cpu[1:])
        print(f"{clock[0]:8.2f} {warm:8.2f} {warm_cpu:15.2f}  {name}")


def coverage(study: wordtide.Study, folder: Path) -> None:
    """Simulated authors, whose true rate is known; then the real ones, dealt into periods."""
    rng = np.random.default_rng(0)
    words = {kind: [f"w{'abc'[i]}{'x' * n}" for n in range(WORDS)] for i, kind in enumerate(SHAPES)}
    vocabulary = np.array([word for own in words.values() for word in own] + ["and"])
    shapes = np.repeat(list(SHAPES.values()), WORDS)
    rows = []
    for year, units in enumerate(np.repeat(UNITS, PERIODS).tolist(), 1000):
        for n in range(units):
            rates = RATE * rng.gamma(shapes, 1 / shapes)
            length = 100 + int(rng.lognormal(7, 1))
            counts = rng.multinomial(length, [*rates, 1 - rates.sum()])
            text = " ".join(rng.permutation(vocabulary.repeat(counts)))
            rows.append({"year": year, "author": f"{year} {n}", "text": text})
    simulated = wordtide.Study.create(folder / "simulated.study")
    simulated.add(rows)
    print("Coverage of 95% intervals, by the authors in a period:", *UNITS)
    for kind, own in words.items():
        table = simulated.frequency(*own, every=1, unit="author")
        held = table.group_by("units").agg(_holds(pl.lit(1e6 * RATE))).sort("units")
        print(f"  simulated, {kind}:", *(f"{share:.1%}" for share in held["holds"]))

    real = _copy(study, folder)
    documents = real.documents().drop_nulls("author")
    author = documents["author"].rank("dense").to_numpy() - 1
    counts = real.words()
    for least, most in ((500, 2_000), (10_000, 100_000)):
        chosen = counts.filter(pl.col("count").is_between(least, most))["word"].sample(30, seed=0)
        shares = []
        for units in UNITS:
            year = 1000 + rng.permutation(author.max() + 1)[author] // units
            real.annotate(documents.select("id", year=year))
            table = real.frequency(*chosen, every=1, unit="author", where="year=1000..1500")
            truth = (1e6 * pl.col("count").sum() / pl.col("tokens").sum()).over("word")
            table = table.with_columns(truth=truth).filter(units=units)
            shares.append(table.select(_holds(pl.col("truth"))).item())
        print(f"  real, {least:,} to {most:,} uses:", *(f"{share:.1%}" for share in shares))


def _holds(truth: pl.Expr) -> pl.Expr:
    return ((pl.col("low") <= truth) & (pl.col("high") >= truth)).mean().alias("holds")


def false(study: wordtide.Study, folder: Path) -> None:
    """Authors are dealt at random, so every keyword is false. Names and flagged words count too."""
    copy = _copy(study, folder)
    documents = copy.documents()
    author = documents.select(pl.coalesce("author", "id").rank("dense") - 1).to_series().to_numpy()
    authors = author.max() + 1
    print(f"Words called between random sets of {authors} authors, in {len(SEEDS)} deals:")
    for name, size in (("two halves", authors // 2), ("ten and the rest", 10)):
        called, by_counts, below = [], [], []
        for seed in SEEDS:
            side = np.where(np.random.default_rng(seed).permutation(authors) < size, "a", "b")
            copy.annotate(documents.select("id", side=side[author]))
            table = copy.keywords("a", "b", by="side", all=True)
            called.append(int(table["is_keyword"].sum()))
            below.append((table["p"] < 0.05).mean())
            plain = false_discovery_control(chi2.sf(table["log_likelihood"], 1))
            by_counts.append((plain < 0.05).mean())
        print(
            f"  {name}: {called} of about {len(table):,}; p < 0.05 for {np.mean(below):.1%}, and "
            f"at most {max(below):.1%}; log-likelihood alone calls {np.mean(by_counts):.0%}"
        )


def power(study: wordtide.Study, folder: Path) -> None:
    """On one side, some words lose a half or three quarters of their uses."""
    rng = np.random.default_rng(0)
    books = Books(study, study.slices()["slice"].to_list()[-4:-2], None)
    side = books.deal(np.array([0.5, 0.5]), rng)
    per_million = 1e6 * books.counts / books.counts.sum()
    bands = {"10 to 30": (10, 30), "100 to 1,000": (100, 1000)}
    kept = np.ones(len(books.words))
    planted = []
    for band, (least, most) in bands.items():
        fit = np.flatnonzero((per_million >= least) & (per_million < most))
        ids = rng.choice(fit, PLANTED // len(bands), replace=False)
        kept[ids] = np.resize([0.5, 0.25], len(ids))
        planted.append(
            pl.DataFrame({"word": books.words.gather(ids), "band": band, "kept": kept[ids]})
        )
    truth = pl.concat(planted)
    is_lost = np.repeat(side == 0, books.lengths) & (
        rng.random(len(books.tokens)) > kept[books.tokens]
    )
    ends = books.lengths.cumsum()[:-1]
    texts = [
        books.words.gather(tokens[~lost]).str.join(" ").item()
        for tokens, lost in zip(np.split(books.tokens, ends), np.split(is_lost, ends), strict=True)
    ]
    thinned = wordtide.Study.create(folder / "thinned.study")
    table = books.table.with_columns(side=side.astype(str), text=pl.Series(texts))
    thinned.add(table, copies="all")
    dealt = table.select("side", place=rng.permutation(books.author.max() + 1)[books.author])
    order = dealt.select(pl.col("place").rank("dense").over("side")).to_series()
    print("Planted words found, by uses per million words and the ratio:")
    for authors in (10, 30, 100):
        thinned.annotate(table.select("id", taken=np.where(order <= authors, "yes", "no")))
        found = thinned.keywords("0", "1", by="side", where="taken=yes", all=True)
        called = found.filter("is_keyword")["word"]
        shares = truth.group_by("band", "kept").agg(pl.col("word").is_in(called.implode()).mean())
        cells = [
            f"{b} ×{1 / k:.0f}: {x:.0%}" for b, k, x in shares.sort("band", -pl.col("kept")).rows()
        ]
        others = (~called.is_in(truth["word"].implode())).sum()
        print(f"  {found.facts['units']} authors: {'; '.join(cells)}; {others} others called")


def _copy(study: wordtide.Study, folder: Path) -> wordtide.Study:
    path = Path(tempfile.mkdtemp(dir=folder), "copy.study")
    shutil.copytree(study.path, path, ignore=shutil.ignore_patterns("cache"))
    return wordtide.Study.open(path)


def main() -> None:
    parts = {part.__name__: part for part in (speed, coverage, false, power)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study")
    parser.add_argument("parts", nargs="+", choices=list(parts))
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    for name in given.parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](wordtide.Study.open(given.study), Path(folder))


if __name__ == "__main__":
    main()
