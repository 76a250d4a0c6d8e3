"""From raw books to the paper's ranking, beside a plain gensim script; then single commands.

python benchmarks/pipeline.py BOOKS_FOLDER CATALOG

With `--against SRC`, only `add` is measured, beside the version of wordtide in that folder.
"""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

import polars as pl
from measures import machine, run, wordtide
from scipy.stats import spearmanr

from wordtide import Study

SEEDS = ["money", "war", "mother", "church", "ship", "law", "music", "disease", "horse", "school"]


def compare_adding(books: Path, catalog: Path, other: Path, rounds: int) -> None:
    """Time, processor time and disk. The versions take turns, and each one's best run counts."""
    rows = []
    for _ in range(rounds):
        for name, source in {"other": other, "this": None}.items():
            with tempfile.TemporaryDirectory() as folder:
                study = Path(folder, "s")
                line = ["add", study, books, "--catalog", catalog, "--language", "en"]
                if not source:  # so that no copies are looked for
                    line += ["--copies", "all"]
                before = os.times()
                seconds = run("-m", "wordtide", *line, source=source).seconds
                after = os.times()
                busy = after.children_user + after.children_system
                busy -= before.children_user + before.children_system
                size = sum(path.stat().st_size for path in study.rglob("*") if path.is_file())
            rows.append({"version": name, "seconds": seconds, "cpu": busy, "MB": size / 1e6})
    best = pl.DataFrame(rows).group_by("version", maintain_order=True).min()
    for measure in ("seconds", "cpu", "MB"):
        theirs, ours = best[measure]
        print(f"{measure:8} {ours:7.1f} against {theirs:7.1f}: {ours / theirs - 1:+.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books", type=Path, help="Project Gutenberg's files, unpacked")
    parser.add_argument("catalog", type=Path)
    parser.add_argument("--against", type=Path, metavar="SRC")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    print(machine())
    if args.against:
        compare_adding(args.books, args.catalog, args.against, args.rounds)
        return
    with tempfile.TemporaryDirectory() as folder:
        study, ours, theirs, years = (Path(folder, n) for n in ("s", "a.csv", "b.csv", "y.csv"))
        steps = {
            "add": wordtide(
                "add", study, args.books, "--catalog", args.catalog, "--language", "en"
            ),
            "slice": wordtide("slice", study, "--preset", "paper"),
            "train": wordtide("train", study, "--no-pooled"),
            "drift": wordtide("drift", study, "-o", ours),
        }
        documents = Study.open(study).documents()
        documents.select("id", "year").write_csv(years)
        plain = run(Path(__file__).with_name("plain.py"), args.books, years, theirs)
        for name, cost in (steps | {"plain script": plain}).items():
            print(f"{name:14} {cost.seconds:7.1f} s {cost.gigabytes:5.2f} GB")
        total, words = sum(cost.seconds for cost in steps.values()), documents["tokens"].sum()
        both = pl.read_csv(ours).join(pl.read_csv(theirs), on="word")
        agreement = spearmanr(both["jaccard"], both["jaccard_right"])[0]
        print(f"{words:,} words in {total:.1f} s: {plain.seconds / total:.1f} times as fast")
        print(f"add read {words / steps['add'].seconds / 1e6:.1f}M words/s")
        print(f"The two rankings agree at a Spearman of {agreement:.2f}")

        wordtide("train", study)
        concepts = [part for seed in SEEDS for part in ("-c", seed)]
        commands = {
            "--help": ["--help"],
            "neighbors": ["neighbors", study, "car"],
            "context ranking": ["drift", study, "--method", "context", "--top", "50"],
            "ten concepts": ["cfidf", study, *concepts, "--by", "author"],
            "passages": ["passages", study, "car"],
            "phrase timeline": ["timeline", study, "of course"],
            "collocates": ["collocates", study, "car"],
            "associate": ["associate", study, "car", "--with", "motor,drove"],
            "spread": ["spread", study, "car", "--by", "author"],
        }
        for name, line in commands.items():
            first, *later = (wordtide(*line).seconds for _ in range(6))
            print(f"{name:16} first {first:5.2f} s, then {statistics.median(later):5.2f} s")


if __name__ == "__main__":
    main()
