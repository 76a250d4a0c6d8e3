"""The time and memory of a very large corpus, from `add` to a ranking.

python benchmarks/scale.py STUDY FOLDER [--times 44]

The texts are made from the study's books (see `enlarging.py`) and stay in FOLDER, where a second
run finds them. Every step has its default options.
"""

import argparse
import shutil
from pathlib import Path

from enlarging import enlarge
from measures import Cost, gigabytes, machine, wordtide

from wordtide import Study


def show(step: str, cost: Cost) -> None:
    print(f"{step:18} {cost.seconds:7.1f} s {cost.gigabytes:5.2f} GB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("study", type=Path, help="of dated books")
    parser.add_argument("folder", type=Path, help="with room for 20 bytes a word")
    parser.add_argument("--times", type=int, default=44)
    args = parser.parse_args()
    texts, table, study = (args.folder / name for name in ("texts", "texts.csv", "study"))
    if not table.exists():
        enlarge(Study.open(args.study), args.times, texts).write_csv(table)
    shutil.rmtree(study, ignore_errors=True)

    print(machine())
    steps = {
        "add": ["add", study, texts, "--metadata", table],
        "slice": ["slice", study],
        "train": ["train", study],
        "ranking": ["drift", study, "-o", args.folder / "ranking.csv"],
    }
    costs = []
    for step, command in steps.items():
        costs.append(wordtide(*command))
        show(step, costs[-1])
    show("all", Cost(sum(c.seconds for c in costs), max(c.gigabytes for c in costs)))
    show("jaccard ranking", wordtide("drift", study, "--method", "jaccard"))
    show("passages", wordtide("passages", study, "car"))

    words = Study.open(study).words()
    print(f"{words['count'].sum():,} words, {len(words):,} distinct")
    print(f"The texts take {gigabytes(texts):.1f} GB, and the study {gigabytes(study):.1f} GB")


if __name__ == "__main__":
    main()
