"""How time and memory grow with the corpus, from a study's books to ten times as many.

python benchmarks/scale.py STUDY [--times 10]

Each copy of a book gets another author, and respells the words that end in one pair of letters,
so that no copy is a duplicate and the vocabulary grows. All the copies count.
"""

import argparse
import csv
import tempfile
from pathlib import Path

from measures import Cost, machine, wordtide
from polars import Series

from wordtide import Study

ENDINGS = ["ck", "ly", "nt", "ss", "al", "ty", "ce", "ts", "rs", "te", "le"]


def write_copies(study: Study, times: int, folder: Path) -> None:
    with (folder / "books.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["file", "author", "year"])
        for n, book in enumerate(study.documents().iter_rows(named=True)):
            text = Series([study.text(book["id"])])
            for copy in range(times):
                pattern = rf"(\w{{4}}{ENDINGS[copy % len(ENDINGS)]})\b"
                varied = text.str.replace_all(pattern, f"${{1}}x{copy}") if copy else text
                (folder / f"book-{n}-{copy}.txt").write_text(varied.item(), "utf-8")
                table.writerow([f"book-{n}-{copy}.txt", f"{book['author']} {copy}", book["year"]])


def measure(source: Study, times: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as scratch:
        books, study = Path(scratch, "books"), Path(scratch, "study")
        books.mkdir()
        write_copies(source, times, books)
        steps = {
            "add": wordtide(
                "add", study, books, "--metadata", books / "books.csv", "--copies", "all"
            ),
            "slice": wordtide("slice", study, "--preset", "paper"),
            "train the slices": wordtide("train", study, "--no-pooled"),
            "jaccard ranking": wordtide("drift", study),
            "train the pooled model": wordtide("train", study),
            "context ranking": wordtide("drift", study, "--method", "context"),
            "cfidf": wordtide("cfidf", study, "-c", "war", "-c", "money", "--by", "slice"),
            "passages": wordtide("passages", study, "car"),
        }
        words = Study.open(study).words()
        size = sum(path.stat().st_size for path in study.rglob("*")) / 1e9
        print(f"{words['count'].sum():,} words, {len(words):,} distinct, {size:.1f} GB on disk")
    return steps | {
        "all": Cost(
            sum(c.seconds for c in steps.values()), max(c.gigabytes for c in steps.values())
        )
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path, help="with books of the paper's periods")
    parser.add_argument("--times", type=int, default=10)
    args = parser.parse_args()
    print(machine())
    small, large = (measure(Study.open(args.study), times) for times in (1, args.times))
    for step, (a, b) in zip(small, zip(small.values(), large.values(), strict=True), strict=True):
        times = f"{a.seconds:6.1f} s {b.seconds:7.1f} s {b.seconds / a.seconds:5.1f} times"
        print(f"{step:24} {times} {a.gigabytes:5.2f} GB {b.gigabytes:5.2f} GB")


if __name__ == "__main__":
    main()
