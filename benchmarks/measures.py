"""What the benchmarks share: scoring a ranking, timing, serving, and naming the machine."""

import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np


def adjusted_rand(a: np.ndarray, b: np.ndarray) -> float:
    """How far two groupings of the same items agree: 1 if wholly, and 0 if as by chance."""
    from scipy.stats.contingency import crosstab

    table = crosstab(a, b).count
    both, rows, columns, pairs = (
        np.sum(n * (n - 1) / 2) for n in (table, table.sum(1), table.sum(0), table.sum())
    )
    chance, best = rows * columns / pairs, (rows + columns) / 2
    return 1.0 if best == chance else (both - chance) / (best - chance)


def average_precision(scores: np.ndarray, relevant: np.ndarray) -> float:
    """The mean precision at each relevant item. Ties fall in a fixed random order."""
    shuffle = np.random.default_rng(0).permutation(len(scores))
    found = relevant[shuffle][np.argsort(-scores[shuffle], kind="stable")]
    return float((found.cumsum() / np.arange(1, len(found) + 1))[found].mean())


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float  # peak memory, apart from mapped files


def run(*arguments: object, source: Path | None = None) -> Cost:
    """Run Python with these arguments, and with the packages in `source` before the installed.

    Memory is sampled from /proc, so it needs Linux.
    """
    start, peak = time.perf_counter(), 0
    command = [sys.executable, *map(str, arguments)]
    env = os.environ | {"PYTHONPATH": str(source)} if source else None
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdout=quiet, stderr=quiet, env=env) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max(peak, int((status.partition("RssAnon:")[2] or "0").split()[0]))
            time.sleep(0.02)
    if process.returncode:
        raise SystemExit(f"Failed: {' '.join(command)}")
    return Cost(time.perf_counter() - start, peak * 1024 / 1e9)


def wordtide(*arguments: object) -> Cost:
    return run("-m", "wordtide", *arguments)


def gigabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e9


def machine() -> str:
    from wordtide.embed.word2vec.simd import LANES

    return f"{platform.machine()}, {os.cpu_count()} cores, vectors of {LANES} floats"


@contextmanager
def serving(study: str | Path) -> Iterator[tuple[str, str]]:
    """An explorer on a free loopback port: its address, and the one that has its token."""
    command = [sys.executable, "-m", "wordtide", "serve", study, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            said = server.stderr.readline()
            key = re.search(r"(http://127\.0\.0\.1:\d+)/\?token=\S+", said)
            if not key:
                sys.exit(said + server.stderr.read())
            yield key[1], key[0]
        finally:
            server.terminate()
