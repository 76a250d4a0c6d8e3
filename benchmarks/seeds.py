"""How much of a ranking stays when the models are trained with another random seed.

    python benchmarks/seeds.py demo.study

It trains a copy of the study, so the study itself keeps its models.
"""

import argparse
import itertools
import logging
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

import wordtide

TOP = 10


def agreement(one: pl.DataFrame, other: pl.DataFrame) -> Iterator[tuple[str, float]]:
    """The shares of one ranking's claims that the other makes too."""
    both = one.filter("stands_out").join(other, on="word", how="left", maintain_order="left")
    again = both["stands_out_right"].fill_null(False)
    yield "words that stand out again", again.mean()
    yield f"the same, of the top {TOP}", again.head(TOP).mean()
    dated = both.drop_nulls(["changed_in", "changed_in_right"])
    yield "the same likeliest slice", (dated["changed_in"] == dated["changed_in_right"]).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    arguments = parser.parse_args()
    logging.getLogger("wordtide").setLevel(logging.ERROR)

    rankings = []
    with tempfile.TemporaryDirectory() as folder:
        study = wordtide.Study.open(shutil.copytree(arguments.study, Path(folder, "copy.study")))
        for seed in arguments.seeds:
            study.train(seed=seed)
            rankings.append(study.drift(top=None))
    print("words that stand out:", *(ranking["stands_out"].sum() for ranking in rankings))
    pairs = [dict(agreement(*pair)) for pair in itertools.permutations(rankings, 2)]
    for name in pairs[0]:
        print(f"{name}: {statistics.mean(pair[name] for pair in pairs):.0%}")


if __name__ == "__main__":
    main()
