"""How well CF-IDF finds the topics of the BBC news articles (Greene and Cunningham 2006).

It also measures how many of a concept's words stay from one training seed to another.

python benchmarks/topics.py BBC_FOLDER [--demo] [--contextual ENCODER --sample N]
"""

import argparse
import tempfile
from itertools import permutations
from pathlib import Path

import numpy as np
import polars as pl
from measures import average_precision

import wordtide
from wordtide.pipeline import demo

SEEDS = {
    "business": "economy",
    "entertainment": "film",
    "politics": "election",
    "sport": "match",
    "tech": "software",
}
DEMO_SEEDS = ["war,army", "treasury,debt", "health,schools", "money", "energy", "family", "freedom"]
SIZES = (40, None)


def judge(table: pl.DataFrame) -> tuple[float, float]:
    """Mean average precision, and the share of articles whose best concept is their folder."""
    table = table.with_columns(right=pl.col("id").str.split("/").list.get(-2) == pl.col("concept"))
    precisions = [
        average_precision(part["cfidf"].to_numpy(), part["right"].to_numpy())
        for part in table.partition_by("concept")
    ]
    best = table.sort("cfidf", "concept").group_by("id").last()
    return float(np.mean(precisions)), (best["right"] & (best["cfidf"] > 0)).sum() / len(best)


def word_lists(study: wordtide.Study, concepts: dict | list) -> dict[str, pl.DataFrame]:
    """By size, and by the thresholds that take as many words."""
    found = {}
    for size in SIZES:
        table = found[f"size {size or 'default'}"] = study.concepts(concepts, size=size)
        cosines = dict(table.select("concept", "threshold").iter_rows())
        found[f"threshold, size {size or 'default'}"] = study.concepts(concepts, threshold=cosines)
    return found


def show_stability(corpus: str, trainings: list[dict[str, pl.DataFrame]]) -> None:
    for name in trainings[0]:
        words = pl.concat(
            one.with_columns(kept=pl.struct("concept", "word").is_in(keys.implode()))
            for one, other in permutations([training[name] for training in trainings], 2)
            for keys in [other.select(pl.struct("concept", "word")).to_series()]
        )
        shares = words.group_by("concept").agg(pl.mean("kept"))["kept"]
        found = words.filter(reason="similar")
        sure, unsure = (found.filter((pl.col("sure") >= 0.5) == x)["kept"].mean() for x in (1, 0))
        print(
            f"{corpus:5} {name:24} kept {shares.mean():.3f}  worst concept {shares.min():.3f}  "
            f"of words with sure >= 0.5: {sure:.3f}, of the rest: {unsure:.3f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with a subfolder for each topic")
    parser.add_argument("--demo", action="store_true", help="also measure stability on the demo")
    parser.add_argument("--contextual", metavar="ENCODER", help="also score with this encoder")
    parser.add_argument("--sample", type=int, default=0, help="uses to encode for each concept")
    args = parser.parse_args()
    results: dict[str, list[tuple[float, float]]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        study = wordtide.Study.create(Path(scratch, "bbc"))
        study.add(args.folder, copies="all")  # every article is to be scored, reprints too
        trainings = []
        for seed in (1, 2, 3):
            study.train(seed=seed)
            trainings.append(word_lists(study, SEEDS))
            variants = {"seeds alone": {"size": 1}, "defaults": {}}
            if args.contextual and seed == 1:
                variants["defaults, seed 1"] = {}
                chosen = {"contextual": True, "encoder": args.contextual, "sample": args.sample}
                variants["contextual, seed 1"] = chosen
            for name, options in variants.items():
                results.setdefault(name, []).append(judge(study.cfidf(SEEDS, **options)))
        show_stability("BBC", trainings)
        if args.demo:
            study, trainings = wordtide.Study.create(Path(scratch, "demo")), []
            study.add(*demo().sources)
            for seed in (1, 2, 3):
                study.train(seed=seed)
                trainings.append(word_lists(study, DEMO_SEEDS))
            show_stability("demo", trainings)
    for name, runs in results.items():
        precision, accuracy = np.mean(runs, axis=0)
        print(f"{name:20} mean average precision {precision:.3f}  accuracy {accuracy:.3f}")


if __name__ == "__main__":
    main()
