"""Single commands on a study whose cache is warm, beside the time to import Polars and NumPy.

python benchmarks/warm.py STUDY

Each command is run once untimed. Then all take turns, and each one's median counts. "New word"
asks for another word in every round, so it finds in the cache only what all words share.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from measures import machine

from wordtide import Study

OF_A_WORD = ("neighbors", "passages", "timeline", "frequency")
IMPORT = "import polars, numpy"


def seconds(*arguments: object) -> float:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True)
    if done.returncode:
        raise SystemExit(done.stderr.decode())
    return time.perf_counter() - start


def new_words(study: Path, word: str, count: int) -> list[str]:
    """Words about as frequent as `word`. They differ in each run, whose cache outlasts it."""
    words = Study.open(study).words()["word"]
    rank = words.index_of(word)
    alike = words[max(0, rank - 300) : rank + 300].to_list()
    alike.remove(word)
    return np.random.default_rng().choice(alike, count, replace=False).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    parser.add_argument("--word", default="car")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        lines = {IMPORT: ["-c", IMPORT]}
        for name in OF_A_WORD:
            lines[name] = ["-m", "wordtide", name, args.study, args.word]
        lines["drift"] = ["-m", "wordtide", "drift", args.study]
        lines["report"] = ["-m", "wordtide", "report", args.study, "-o", Path(folder, "a.html")]
        for line in lines.values():
            seconds(*line)
        times: dict[str, list[float]] = {name: [] for name in lines}
        of_new_words: dict[str, list[float]] = {name: [] for name in OF_A_WORD}
        for word in new_words(args.study, args.word, args.rounds):
            for name, line in lines.items():
                times[name].append(seconds(*line))
                if name in OF_A_WORD:
                    of_new_words[name].append(seconds(*line[:-1], word))
    floor = statistics.median(times.pop(IMPORT))
    print(f"{IMPORT}: {floor:.2f} s\n{'':10} {'seconds':>8} {'more':>6} {'new word':>9}")
    for name, own in times.items():
        median = statistics.median(own)
        new = f"{statistics.median(of_new_words[name]) - floor:+9.2f}" if name in OF_A_WORD else ""
        print(f"{name:10} {median:8.2f} {median - floor:+6.2f} {new}")


if __name__ == "__main__":
    main()
