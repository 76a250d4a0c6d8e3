"""What finding copies adds to the time of `add`, and how it grows with the corpus.

python benchmarks/copies.py BOOKS_FOLDER [--times 10] [--rounds 3]

The books are added with `--copies all`, which looks for none, and without. Then copies are sought
in corpora so many times as large: one where each set of the books has its letters shifted along
the alphabet, and so is new text with new words, and one of the same books again and again.
"""

import argparse
import logging
import resource
import shutil
import string
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from measures import machine, wordtide

from wordtide import Study


class Timing(NamedTuple):
    seconds: float
    processor_seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return (
            f"{self.seconds:.1f} s, {self.processor_seconds:.1f} s of CPU, {self.gigabytes:.2f} GB"
        )


def timed(*arguments: object) -> Timing:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    cost = wordtide(*arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Timing(cost.seconds, used, cost.gigabytes)


def share_of_add(books: Path, path: Path, rounds: int) -> None:
    """The quickest of some rounds, so that compiling is in neither."""
    timings: dict[str, list[Timing]] = {"all": [], "once": []}
    for _ in range(rounds):
        for setting, found in timings.items():
            shutil.rmtree(path, ignore_errors=True)
            found.append(timed("add", path, books, "--copies", setting))
    without, with_search = min(timings["all"]), min(timings["once"])
    print(f"add --copies all: {without}\nadd: {with_search}")
    more = with_search.seconds / without.seconds - 1
    more_work = with_search.processor_seconds / without.processor_seconds - 1
    print(f"Finding copies adds {more:.0%} to the time, and {more_work:.0%} to the CPU's.")


def multiplied(study: Study, times: int, shifted: bool) -> Iterator[dict[str, str]]:
    letters = string.ascii_lowercase
    for id_ in study.documents()["id"]:
        text = study.text(id_).lower().encode()
        for n in range(times):
            shift = n % len(letters) if shifted else 0
            table = bytes.maketrans(letters.encode(), (letters[shift:] + letters[:shift]).encode())
            yield {"id": f"{n} {id_}", "text": text.translate(table).decode()}


def search_alone(books: Study, scratch: Path, times: int, shifted: bool) -> None:
    """Adding one word with `--copies once` has the whole study searched."""
    study = Study.create(scratch / "large.study")
    study.add(multiplied(books, times, shifted), copies="all")
    (scratch / "word.txt").write_text("word", "utf-8")
    timing = timed("add", study.path, scratch / "word.txt", "--copies", "once")
    facts = study.info().facts
    share = facts["copied_tokens"] / facts["tokens"]
    print(f"{facts['tokens']:,} words, {share:.1%} copies: {timing}", flush=True)
    shutil.rmtree(study.path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books", type=Path)
    parser.add_argument("--times", type=int, default=10, help="at most 26; 1 for no larger corpus")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    logging.getLogger("wordtide").setLevel(logging.ERROR)
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "books.study")
        share_of_add(args.books, path, args.rounds)
        if args.times > 1:
            for times, shifted in ((1, True), (args.times, True), (args.times, False)):
                search_alone(Study.open(path), Path(scratch), times, shifted)


if __name__ == "__main__":
    main()
