"""The contextual functions against DWUG EN's human judgements: change, senses, pinned concepts.

    python benchmarks/dwug.py dwug_en --cache vectors.npy

A lens and its threshold are fitted on SemCor. The layer, the square in the score and the rules
for whole vectors were chosen on the first, third, fifth... word in alphabetical order. The
others are held out.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from measures import adjusted_rand
from scipy.stats import spearmanr
from scipy.stats.contingency import crosstab

from wordtide.change.methods.encoder_test.distances import compare_uses
from wordtide.concepts.encoder_rule import fit_matcher
from wordtide.embed.encoder.lens import Lens, lens_of
from wordtide.embed.encoder.transformer import DEFAULT_ENCODER, Encoder
from wordtide.runtime.notes_and_progress import progress
from wordtide.senses.clusters import cluster

WIDTH = 200  # characters on each side of a use
SHUFFLES = 50
SMALLEST_SENSE = 10  # uses
DRAWS = 20  # of three examples, for each sense
HALVES = {"chosen on": slice(0, None, 2), "held out": slice(1, None, 2), "all": slice(None)}


def read(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, separator="\t", quote_char=None, infer_schema=False)


def read_uses(folder: Path) -> pl.DataFrame:
    """Every use, with its word, period, document and human sense (-1 where undecided)."""
    uses = pl.concat(
        read(path).join(
            read(folder / "clusters" / "opt" / f"{path.parent.name}.csv"),
            on="identifier",
            how="left",
            maintain_order="left",
        )
        for path in sorted(folder.glob("data/*/uses.csv"))
    )
    span = pl.col("indexes_target_token").str.split(":").cast(pl.List(pl.Int64))
    text, start, stop = pl.col("context"), span.list.first(), span.list.last()
    left, right = text.str.slice(0, start), text.str.slice(stop)
    return uses.select(
        word="lemma",
        later=pl.col("grouping") == "2",
        unit=pl.col("identifier").str.split("-").list.first().rank("dense"),
        sense=pl.col("cluster").cast(pl.Int64).fill_null(-1),
        left=pl.when(left.str.len_chars() > WIDTH)
        .then(left.str.tail(WIDTH).str.replace(r"^\S*\s", ""))
        .otherwise(left),
        match=text.str.slice(start, stop - start),
        right=pl.when(right.str.len_chars() > WIDTH)
        .then(right.str.head(WIDTH).str.replace(r"\s\S*$", ""))
        .otherwise(right),
    ).with_row_index("row")


def report(label: str, figures: list[float]) -> None:
    print(f"  {label:<46}" + "".join(f"{figure:>11.3f}" for figure in figures), flush=True)


def report_means(label: str, by_word: list[float]) -> None:
    report(label, [np.nanmean(by_word[half]) for half in HALVES.values()])


def measure_change(
    words: list[pl.DataFrame], vectors: np.ndarray, human: np.ndarray, lens: Lens | None
) -> None:
    rng = np.random.default_rng(0)
    results = np.empty((3, 1 + SHUFFLES, len(words)))  # the real periods come first
    for w, uses in enumerate(words):
        own, units, later = vectors[uses["row"]], uses["unit"].to_numpy(), uses["later"].to_numpy()
        for run in range(1 + SHUFFLES):
            change = compare_uses(
                own[~later], own[later], units[~later], units[later], run, lens is not None
            )
            results[:, run, w] = change.score, change.pairwise_distance, change.p
            periods = np.zeros(units.max() + 1, bool)
            periods[units] = later
            present = np.unique(units)
            periods[present] = rng.permutation(periods[present])
            later = periods[units]
    print("Spearman with human change scores")
    for label, runs in [("score", results[0]), ("average pairwise distance", results[1])]:
        rho = np.array([[spearmanr(r[h], human[h])[0] for h in HALVES.values()] for r in runs])
        report(label, rho[0])
        report(f"  periods shuffled, mean of {SHUFFLES}", rho[1:].mean(axis=0))
    print("Share of words with p < 0.05")
    report_means("real periods", results[2, 0] < 0.05)
    report_means("periods shuffled", (results[2, 1:] < 0.05).mean(axis=0))


def bag_of_words(uses: pl.DataFrame) -> np.ndarray:
    """TF-IDF of each use's context, reduced to 20 dimensions (latent semantic analysis)."""
    text = pl.concat_str("left", "right", separator=" ").str.to_lowercase()
    tokens = uses.select("row", token=text.str.extract_all(r"\w+|$")).explode("token")
    counts = crosstab(tokens["row"].to_numpy(), tokens["token"].rank("dense").to_numpy()).count
    weights = counts * np.log((1 + len(counts)) / (counts > 0).sum(axis=0))
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    strengths, axes = np.linalg.eigh(weights @ weights.T)
    return axes[:, -20:] * np.sqrt(strengths[-20:])


def measure_senses(words: list[pl.DataFrame], vectors: np.ndarray, lens: Lens | None) -> None:
    senses = [uses["sense"].to_numpy() for uses in words]
    found = [cluster(vectors[uses["row"]], seed=0, lens=lens) for uses in words]
    main = np.array([np.bincount(s[s >= 0]).max() / (s >= 0).sum() for s in senses])
    print("Adjusted Rand index with human senses")
    for label, labels in {
        "encoder": found,
        "bag of words": [cluster(bag_of_words(uses), seed=0) for uses in words],
        "always one cluster": [np.zeros_like(s) for s in senses],
    }.items():
        rand = [adjusted_rand(s[s >= 0], x[s >= 0]) for s, x in zip(senses, labels, strict=True)]
        report_means(label, rand)
        report_means("  words whose main sense has under 80%", np.where(main < 0.8, rand, np.nan))
    single = [labels.max() == 0 for labels in found]
    print("Share of words given one cluster")
    report_means("main sense has 95% or more", np.where(main >= 0.95, single, np.nan))
    report_means("main sense has under 80%", np.where(main < 0.8, single, np.nan))


def measure_pinning(words: list[pl.DataFrame], vectors: np.ndarray) -> None:
    """The other words' uses stand in for the rest of a concept's candidates."""
    rng = np.random.default_rng(0)
    results = []
    for w, uses in enumerate(words):
        judged = uses.filter(pl.col("sense") >= 0)
        own, senses = vectors[judged["row"]], judged["sense"].to_numpy()
        others = vectors[rng.choice(np.setdiff1d(np.arange(len(vectors)), uses["row"]), 500)]
        common = np.flatnonzero(np.bincount(senses) >= SMALLEST_SENSE)
        for sense in np.repeat(common, DRAWS):
            examples = rng.choice(np.flatnonzero(senses == sense), 3, replace=False)
            rest, wanted = np.delete(own, examples, 0), np.delete(senses, examples) == sense
            counted = fit_matcher(own[examples], others, pinned=rest).counts(rest, pinned=True)
            f1 = 2 * (counted & wanted).sum() / (counted.sum() + wanted.sum())
            every = 2 * wanted.sum() / (len(wanted) + wanted.sum())
            results.append((w, len(common) > 1, wanted.mean() < 0.5, f1, every))
    word, several, minor, f1, every = map(np.array, zip(*results, strict=True))
    halves = [np.isin(word, np.arange(len(words))[half]) for half in HALVES.values()]
    print(f"F1 of a concept pinned by three examples; senses of {SMALLEST_SENSE} uses or more")
    groups = {"all senses": word >= 0, "words with several": several, "minority senses": minor}
    for label, kept in groups.items():
        report(f"{label} ({kept.sum() // DRAWS})", [f1[kept & half].mean() for half in halves])
        report("  counting every use", [every[kept & half].mean() for half in halves])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="DWUG EN, unpacked")
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    parser.add_argument("--cache", type=Path, help="a file that keeps one encoder's vectors")
    parser.add_argument("--no-lens", action="store_true", help="compare the whole vectors")
    options = parser.parse_args()

    uses = read_uses(options.folder)
    if options.cache and options.cache.exists():
        vectors = np.load(options.cache)
    else:
        with progress("Encoding", len(uses)) as advance:
            vectors = Encoder(options.encoder).encode(uses, advance)
        if options.cache:
            with options.cache.open("wb") as file:
                np.save(file, vectors)
    words = uses.partition_by("word")
    stats = read(options.folder / "stats" / "opt" / "stats_groupings.csv")
    human = dict(stats.select("lemma", pl.col("change_graded").cast(float)).rows())

    print(f"{options.encoder}: {len(uses):,} uses of {len(words)} words")
    print(" " * 48 + "".join(f"{half:>11}" for half in HALVES))
    lens = None if options.no_lens else lens_of(options.encoder)
    points = lens.project(vectors) if lens else vectors
    measure_change(words, points, np.array([human[word["word"][0]] for word in words]), lens)
    measure_senses(words, points, lens)
    measure_pinning(words, vectors)


if __name__ == "__main__":
    main()
