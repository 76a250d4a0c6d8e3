"""A timeline of 20 groups over 24 months, and `spread`, on posts, beside an earlier wordtide.

git archive COMMIT src | tar -x -C EARLIER
python benchmarks/groups.py BOOKS.study FOLDER EARLIER/src [--posts 200000]

The posts are cut from the books' text and dealt out to authors, each of whom belongs to a group.
Month by month "time" takes over the uses of "little", and the first group is half a year ahead.
Each version builds its own study in FOLDER, once, and is asked each question twice. The first
asking fills the cache, unless an earlier run has.
"""

import argparse
import re
from pathlib import Path

import numpy as np
import polars as pl
from measures import machine, run

from wordtide import Study

GROUPS = 20
MONTHS = 24
POSTS_OF_AN_AUTHOR = 40
WORDS_OF_A_POST = 40
POSTS_OF_A_BOOK = 400
CHANGING = "time"
REPLACED = "little"


def texts_of_posts(books: Study, posts: int) -> list[str]:
    texts: list[str] = []
    for id_ in books.documents()["id"]:
        words = books.text(id_).split()
        starts = range(0, len(words) - WORDS_OF_A_POST, WORDS_OF_A_POST)
        texts += [" ".join(words[i : i + WORDS_OF_A_POST]) for i in starts[:POSTS_OF_A_BOOK]]
        if len(texts) >= posts:
            return texts[:posts]
    raise SystemExit(f"These books give only {len(texts):,} posts.")


def write_posts(books: Study, posts: int, path: Path) -> None:
    rng = np.random.default_rng(1)
    texts = texts_of_posts(books, posts)
    author = rng.integers(posts // POSTS_OF_AN_AUTHOR, size=posts)
    group = author % GROUPS
    month = rng.integers(MONTHS, size=posts)
    lead = np.where(group == 0, 6, 0)
    has_changed = rng.random(posts) < (month + lead - 6) / 12
    for i in np.flatnonzero(has_changed):
        texts[i] = re.sub(rf"\b{REPLACED}\b", CHANGING, texts[i])
    table = {
        "id": range(posts),
        "author": [f"user{n}" for n in author],
        "forum": [f"forum{n}" for n in group],
        "date": [f"{2020 + n // 12}-{1 + n % 12:02}-15" for n in month],
        "text": texts,
    }
    pl.DataFrame(table).write_parquet(path)


def seconds(source: Path, *arguments: object) -> float:
    """That a command takes with the wordtide in this folder."""
    return run("-m", "wordtide", *arguments, source=source).seconds


def build(source: Path, posts: Path, study: Path) -> None:
    seconds(source, "add", study, posts)
    seconds(source, "slice", study, "--every", "month")
    seconds(source, "train", study)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("books", type=Path, help="a study of books in English")
    parser.add_argument("folder", type=Path, help="where the posts and their studies are kept")
    parser.add_argument("earlier", type=Path, help="the src folder of another version")
    parser.add_argument("--posts", type=int, default=200_000)
    args = parser.parse_args()
    print(machine())
    args.folder.mkdir(parents=True, exist_ok=True)
    posts = args.folder / "posts.parquet"
    if not posts.exists():
        write_posts(Study.open(args.books), args.posts, posts)
    for name, source in {
        "earlier": args.earlier,
        "this": Path(__file__).parents[1] / "src",
    }.items():
        study = args.folder / f"{name}.study"
        if not study.exists():
            build(source, posts, study)
        for command in ("timeline", "spread"):
            line = [command, study, CHANGING, "--by", "forum"]
            first = seconds(source, *line)
            again = seconds(source, *line)
            print(f"{name:8} {command:9} first {first:5.1f} s, again {again:5.1f} s", flush=True)


if __name__ == "__main__":
    main()
