"""How quickly the explorer answers, and whether it stands twenty readers at once.

    python benchmarks/explorer.py books.study

It starts its own server on a free loopback port and makes about 200 requests. A time is for the
whole page, with its figures' data; the browser's drawing is not in it.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
from measures import serving

CLIENTS, WORDS, STEPS = 20, 15, 10


@contextmanager
def explorer(study: str) -> Iterator[httpx.Client]:
    with (
        serving(study) as (site, _),
        httpx.Client(base_url=site, timeout=600, trust_env=False) as client,
    ):
        yield client


def seconds(client: httpx.Client, path: str, **query: object) -> float:
    start = time.perf_counter()
    client.get(path, params=query).raise_for_status()
    return time.perf_counter() - start


def show(label: str, times: list[float]) -> None:
    print(f"{label:<36} {len(times):>5} {statistics.median(times):>8.3f} {max(times):>8.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study")
    parser.add_argument("--seeds", nargs=3, default=["war", "money", "mother"])
    parser.add_argument("--by", default="author", help="the column that groups the documents")
    arguments = parser.parse_args()
    concepts = {"concept": arguments.seeds, "by": arguments.by}
    first = arguments.seeds[0]

    with explorer(arguments.study) as client:
        print(f"{'':<36} {'pages':>5} {'median s':>8} {'most s':>8}")
        show("cold: changes", [seconds(client, "/changes")])
        show("cold: word", [seconds(client, "/word", word=first)])
        show("cold: concepts", [seconds(client, "/concepts", **concepts)])

        ranked = client.get("/api/drift", params={"top": WORDS + CLIENTS}).json()
        words = [row["word"] for row in ranked]
        for label in ("a word not seen before", "the same word again"):
            show(label, [seconds(client, "/word", word=word) for word in words[:WORDS]])

        covered = client.get("/api/concepts", params={"concept": first}).json()
        steps = [f"{first}={covered[0]['threshold'] + 0.005 * n:.3f}" for n in range(STEPS)]
        struck = [f"{first}={row['word']}" for row in covered[1 : STEPS + 1]]
        for name, texts in {"threshold": steps, "exclude": struck}.items():
            times = [seconds(client, "/concepts", **concepts, **{name: text}) for text in texts]
            show(f"a concept change: {name}", times)

        def read(n: int) -> list[int]:
            word = {"word": words[(WORDS + n) % len(words)]}
            visits = [
                ("/", {}),
                ("/changes", {}),
                ("/word", word),
                ("/api/plot/neighbors.svg", word),
                ("/concepts", concepts | {"threshold": steps[n % STEPS]}),
                ("/api/neighbors.csv", word),
            ]
            return [client.get(path, params=query).status_code for path, query in visits]

        start = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            codes = [code for some in pool.map(read, range(CLIENTS)) for code in some]
        errors, took = sum(code != 200 for code in codes), time.perf_counter() - start
        print(f"{CLIENTS} clients at once: {len(codes)} requests, {errors} errors, {took:.1f} s")
        sys.exit(bool(errors))


if __name__ == "__main__":
    main()
