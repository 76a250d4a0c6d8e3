"""Counts of forms, lemmas and tagged phrases in a treebank, against a script that shares no code.

    python benchmarks/treebank.py UD_French-Sequoia/*.conllu

A word is a token with a letter. A multiword token is one form, and has its words' lemmas and tags.
Phrases pass over punctuation, as terms do, and their uses do not overlap.
"""

import argparse
import random
import re
import sys
import tempfile
import unicodedata
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import wordtide
from wordtide.runtime.notes_and_progress import watching


class Word(NamedTuple):
    form: str  # of the whole token
    lemma: str
    pos: str
    is_first: bool  # of its token's words
    is_last: bool


def plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text.replace("\xad", "")).replace("’", "'")
    text = re.sub("[“”]", '"', text)
    text = re.sub(r"^(?:[^\W\d]\.)+[^\W\d]$", r"\g<0>.", text)  # U.S.A is U.S.A.
    return "_".join(text.lower().split())


def documents(path: Path) -> list[list[Word]]:
    found: list[list[Word]] = [[]]
    form, first, last = "", 0, 0
    for line in path.read_text("utf-8").splitlines():
        cells = line.split("\t")
        if line.startswith("# newdoc"):
            found.append([])
        elif not line:
            last = 0
        elif re.fullmatch(r"\d+-\d+", cells[0]):
            first, last = map(int, cells[0].split("-"))
            form = cells[1]
        elif cells[0].isdecimal():
            number = int(cells[0])
            if number > last:
                form, first, last = cells[1], number, number
            lemma = cells[1] if cells[2] == "_" else cells[2]
            if any(character.isalpha() for character in form):
                word = Word(plain(form), plain(lemma), cells[3], number == first, number == last)
                found[-1].append(word)
    return found


def term_counts(texts: list[list[Word]]) -> dict[str, Counter[str]]:
    """For each kind of term, the count of every such term."""
    counts: dict[str, Counter[str]] = {}
    ends: dict[tuple[str, int], int] = {}

    def count(kind: str, term: str, text: int, start: int, end: int) -> None:
        if start >= ends.get((term, text), 0):
            counts.setdefault(kind, Counter())[term] += 1
            ends[term, text] = end

    for n, words in enumerate(texts):
        for i, word in enumerate(words):
            count("lemma:go", f"lemma:{word.lemma}", n, i, i + 1)
            count("lemma:go/VERB", f"lemma:{word.lemma}/{word.pos}", n, i, i + 1)
            count("*/ADJ", f"*/{word.pos}", n, i, i + 1)
            if not word.is_first:
                continue
            end = next(k for k in range(i, len(words)) if words[k].is_last) + 1
            form = f"form:{word.form}"
            count("bank/NOUN", f"{form}/{word.pos}", n, i, end)
            if i:
                count("*/ADJ energy", f"*/{words[i - 1].pos} {form}", n, i - 1, end)
            if end < len(words):
                count("the */NOUN", f"{form} */{words[end].pos}", n, i, end + 1)
                if words[end].is_last:
                    count("of the", f"{form} form:{words[end].form}", n, i, end + 1)
        for i, (a, b, c) in enumerate(zip(words, words[1:], words[2:], strict=False)):
            term = f"lemma:{a.lemma} */{b.pos} */{c.pos}"
            count("lemma:go */ADP */DET", term, n, i, i + 3)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--terms", type=int, default=40, help="of each kind; half the commonest")
    arguments = parser.parse_args()
    texts = [text for path in arguments.files for text in documents(path)]
    words = [word for text in texts for word in text]
    vocabularies = {
        "form": Counter(word.form for word in words if word.is_first),
        "lemma": Counter(word.lemma for word in words),
        "lemma+pos": Counter(f"{word.lemma}/{word.pos}" for word in words),
    }
    print(f"{len(words):,} words, of which {sum(not w.is_first for w in words):,} later parts")

    terms, rng = {}, random.Random(1)
    for counts in term_counts(texts).values():
        typable = [term for term, _ in counts.most_common() if not re.search(r"[|#]|\*[^/]", term)]
        half = arguments.terms // 2
        for term in typable[:half] + rng.sample(typable, min(half, len(typable))):
            terms[term] = counts[term]

    wrong = 0
    with tempfile.TemporaryDirectory() as folder, watching():
        study = wordtide.Study.create(Path(folder, "treebank.study"))
        study.add(*arguments.files)
        for count_by, expected in vocabularies.items():
            study.train(count_by=count_by, dim=8, epochs=1, window=2)
            found = dict(study.words().select("word", "count").iter_rows())
            entries = [x for x in found.keys() | expected.keys() if found.get(x) != expected.get(x)]
            differing = [x for x, n in terms.items() if study.words(x)["count"].sum() != n]
            print(
                f"By {count_by}: {len(entries)} of {len(expected):,} entries differ, and "
                f"{len(differing)} of {len(terms)} terms. {' | '.join(entries[:9] + differing[:9])}"
            )
            wrong += len(entries) + len(differing)
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
