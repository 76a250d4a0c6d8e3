"""How much of a writer's text a web page keeps, and how much of its site.

python benchmarks/web_pages.py ARTICLES [FOLDER ...] [--trafilatura]

ARTICLES is a copy of scrapinghub/article-extraction-benchmark: saved news pages, and the text of
each article. A FOLDER holds pages that have no site around them, so that all their words should
stay. Words are compared as bags. --trafilatura needs that library, and measures it too.
"""

import argparse
import gzip
import json
import re
from collections import Counter
from pathlib import Path

from wordtide import sources

Bag = Counter[str]


def bag(text: str) -> Bag:
    return Counter(re.findall(r"[^\W\d_]+", text.lower()))


def ours(page: Path, skip: str | None = None) -> Bag:
    batches = sources.read([page], sources.ReadOptions(skip=skip), sources.ProblemLog())
    return bag(" ".join(text for batch in batches for text in batch["text"]))


def whole_page(page: Path) -> Bag:
    return ours(page, skip="pagenum")


def by_trafilatura(page: Path) -> Bag:
    import trafilatura

    data = gzip.decompress(page.read_bytes()) if page.suffix == ".gz" else page.read_bytes()
    return bag(trafilatura.extract(data, favor_recall=True, include_comments=False) or "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--trafilatura", action="store_true")
    given = parser.parse_args()
    readers = [ours, whole_page, by_trafilatura] if given.trafilatura else [ours, whole_page]

    truth = json.loads((given.articles / "ground-truth.json").read_text("utf-8"))
    news = {
        given.articles / "html" / f"{k}.html.gz": bag(v["articleBody"]) for k, v in truth.items()
    }
    trials = {"news": {page: words & whole_page(page) for page, words in news.items()}}
    for folder in given.folders:
        trials[folder.name] = {page: whole_page(page) for page in sorted(folder.rglob("*.*htm*"))}

    print("pages\tcount\twords\treader\tlost\tprecision")
    for name, pages in trials.items():
        words = sum(own.total() for own in pages.values())
        for reader in readers:
            read = {page: reader(page) for page in pages}
            kept = sum((own & read[page]).total() for page, own in pages.items())
            precision = kept / sum(found.total() for found in read.values())
            print(
                f"{name}\t{len(pages)}\t{words}\t{reader.__name__}\t{words - kept}\t{precision:.3f}"
            )


if __name__ == "__main__":
    main()
