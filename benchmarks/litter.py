"""Whether menus, mastheads, reprints and mojibake in one slice hide known changes, or pass for any.

python benchmarks/litter.py STUDY --slices 1890 1910 [--seeds 2]

The books of those slices are dealt at random by author, changes are planted as in change.py, and
the books are cut into pages. Then the later slice is littered. Both are ranked with no option.
"""

import argparse
import logging
import re
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from change import shares_of, swaps
from planting import FIRST, Books

import wordtide

PAGE = 2000  # words
MENU_SIZES = (40, 150, 500)  # words; a page has one of these menus
ARTICLES, ARTICLE = 150, 400  # that are reprinted from 1 to 30 times, and their words
MISREAD = 0.05  # the share of words with an error, in each masthead and reprint
GARBLED = 0.3  # the share of authors whose pages are UTF-8 that was read as Windows-1252
SITE_WORDS = "Home News Search Archive Subscribe Contact About Help Privacy Terms Share Print Log"
MASTHEAD = (
    "THE EVENING COURIER. {day}, {month} 3. Published daily by the Courier Printing Company, "
    "Market Street. Price two cents. Entered at the post office as second class matter."
)
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
MONTHS = ("January", "February", "April", "June", "July", "October", "November", "December")


def pages_of(books: pl.DataFrame, rng: np.random.Generator) -> list[dict]:
    """With apostrophes and quotation marks put back, for mojibake to ruin."""
    pages = []
    for book in books.iter_rows(named=True):
        words = re.sub(r" (s|t|ll|ve|re|d|m)\b", r"’\1", book["text"]).split(" ")
        for start in rng.integers(0, len(words), len(words) // 100):
            end = min(start + 12, len(words) - 1)
            words[start], words[end] = f"“{words[start]}", f"{words[end]}”"
        for start in range(0, len(words), PAGE):
            text = " ".join(words[start : start + PAGE])
            page = {"id": f"{book['id']} {start}", "author": book["author"], "text": text}
            pages.append(page | {"year": int(book["period"])})
    return pages


def misread(text: str, rng: np.random.Generator) -> str:
    """As by OCR: a letter of some words becomes another, or a space."""
    words = text.split(" ")
    for i in np.flatnonzero(rng.random(len(words)) < MISREAD):
        at = rng.integers(max(1, len(words[i])))
        words[i] = words[i][:at] + rng.choice(list("ceilnu ")) + words[i][at + 1 :]
    return " ".join(words)


def littered(pages: list[dict], menus: list[str], rng: np.random.Generator) -> list[dict]:
    earlier = [page for page in pages if page["year"] == FIRST]
    later = [dict(page) for page in pages if page["year"] > FIRST]
    for n in rng.choice(len(pages), ARTICLES, replace=False):
        article = " ".join(pages[n]["text"].split(" ")[:ARTICLE])
        for host in rng.choice(len(later), rng.integers(1, 31), replace=False):
            later[host]["text"] += f"\n{misread(article, rng)}"
    authors = sorted({str(page["author"]) for page in later})
    garbling = set(rng.choice(authors, round(GARBLED * len(authors)), replace=False))
    for page in later:
        masthead = misread(MASTHEAD.format(day=rng.choice(DAYS), month=rng.choice(MONTHS)), rng)
        page["text"] = f"{masthead}\n{page['text']}\n{rng.choice(menus)}"
        if page["author"] in garbling:
            page["text"] = page["text"].encode().decode("cp1252", "replace")
    return earlier + later


def ranking(path: Path, pages: list[dict], **options: str) -> tuple[pl.Series, float]:
    """The ranked words, and the share of the text that did not count."""
    study = wordtide.Study.create(path)
    study.add(pages, **options)
    study.slice(every=1)
    study.train()
    facts = study.info().facts
    return study.drift()["word"], (facts["copied_tokens"] or 0) / facts["tokens"]


def trial(books: Books, scratch: Path, seed: int) -> None:
    rng = np.random.default_rng(seed)
    slices, changes = books.deal(np.array([0.5, 0.5]), rng), swaps(books, rng)
    changed = list(shares_of(books, changes))
    clean = pages_of(books.planted(slices, changes, seed), rng)
    # Menus hold words that are common enough to be ranked, and a few of those that changed.
    rankable = books.words.gather(books.pairs(200, 5000, 2000, rng).ravel()).to_list()
    menus = [
        " ".join([SITE_WORDS, *rng.choice(rankable, size - 15), *rng.choice(changed, 2)]).title()
        for size in MENU_SIZES
    ]
    dirty = littered(clean, menus, rng)
    added = set(re.findall(r"[a-z]+", " ".join([*menus, MASTHEAD, *DAYS, *MONTHS]).lower()))
    known = set(books.words)
    cases = {"clean": (clean, {}), "littered": (dirty, {}), "all": (dirty, {"copies": "all"})}
    for name, (pages, options) in cases.items():
        words, share = ranking(scratch / f"{name}-{seed}", pages, **options)
        is_changed = words.is_in(changed).to_numpy()
        # A planted word that is flagged, and so not ranked, counts as missed.
        precisions = is_changed.cumsum() / np.arange(1, len(words) + 1)
        wrong = words.head(100).filter(~is_changed[:100])
        if name == "clean":
            clean_ranks = {word: rank for rank, word in enumerate(words, 1)}
        # A menu's words are ordinary ones, and some are near the top by chance without it.
        litter = [
            f"{x} (clean rank {clean_ranks.get(x)})"
            for x in wrong
            if x in added or x.partition("'")[0] not in known
        ]
        print(
            f"seed {seed} {name:9} left out {share:5.1%}  average precision "
            f"{precisions[is_changed].sum() / len(changed):.3f}  precision of the top 100 "
            f"{is_changed[:100].mean():.2f}  added words there: {len(litter)} {litter[:8]}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    parser.add_argument("--slices", nargs="+", required=True, help="whose books are used")
    parser.add_argument("--seeds", type=int, default=2)
    args = parser.parse_args()
    logging.getLogger("wordtide").setLevel(logging.ERROR)
    books = Books(wordtide.Study.open(args.study), args.slices, None)
    print(f"{len(books.tokens):,} words")
    for seed in range(args.seeds):
        with tempfile.TemporaryDirectory() as scratch:
            trial(books, Path(scratch), seed)


if __name__ == "__main__":
    main()
