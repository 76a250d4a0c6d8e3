"""The default `run` beside an earlier wordtide's, and the size of what it leaves.

git archive COMMIT src | tar -x -C EARLIER
python benchmarks/release.py BOOKS_FOLDER CATALOG EARLIER/src [--turns 2]

Both versions run in this environment, in turns, after a small run that compiles their kernels.
"""

import argparse
import shutil
import statistics
import tempfile
from pathlib import Path

from measures import gigabytes, machine, run


def version(source: Path, *arguments: object) -> float:
    """Seconds that a command takes with the wordtide in this folder."""
    start = f"import sys; sys.path.insert(0, {str(source)!r}); import wordtide.cli as c; c.main()"
    return run("-c", start, *arguments).seconds


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("books", type=Path, help="Project Gutenberg's files, unpacked")
    parser.add_argument("catalog", type=Path)
    parser.add_argument("earlier", type=Path, help="the src folder of another version")
    parser.add_argument("--turns", type=int, default=2)
    args = parser.parse_args()
    print(machine())
    sources = {"earlier": args.earlier, "this": Path(__file__).parents[1] / "src"}
    seconds: dict[str, list[float]] = {name: [] for name in sources}
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder, "study")
        for source in sources.values():
            version(source, "demo", "-o", study)
            shutil.rmtree(study)
        for _ in range(args.turns):
            for name, source in sources.items():
                shutil.rmtree(study, ignore_errors=True)
                line = ["run", args.books, "--catalog", args.catalog, "-o", study]
                seconds[name].append(version(source, *line))
        for name, taken in seconds.items():
            print(f"{name:8}", *(f"{s:6.1f} s" for s in taken))
        earlier, this = map(statistics.mean, seconds.values())
        print(f"This version takes {this / earlier:.0%} of the time")
        for part in ("corpus", "models", "cache"):
            print(f"Its {part}: {1000 * gigabytes(study / part):.0f} MB")


if __name__ == "__main__":
    main()
