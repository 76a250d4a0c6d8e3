"""How well text without spaces is divided into words, beside a segmenter made for its language.

python benchmarks/dividing.py zh_gsdsimp-ud-test.conllu ja_gsd-ud-test.conllu th_pud-ud-test.conllu

The others are run if they are installed: rjieba; fugashi with unidic-lite; nlpo3 with pythainlp.
"""

import argparse
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import polars as pl

from wordtide.corpus.tokenizing.tokenizer import Tokenizer

Spans = set[tuple[int, int]]


def treebank(path: Path) -> tuple[str, Spans]:
    """Its text, a sentence to a line, and where its words stand."""
    text, spans = "", set()
    for line in path.read_text(encoding="utf-8").splitlines():
        cells = line.split("\t")
        if cells[0].isdecimal():
            spans.add((len(text), len(text) + len(cells[1])))
            text += cells[1] if "SpaceAfter=No" in cells[9] else cells[1] + " "
        elif not line:
            text += "\n"
    return text, spans


def ours(text: str) -> Spans:
    starts, ends = Tokenizer().spans(pl.Series(text.splitlines(keepends=True)))
    return set(zip(starts.tolist(), ends.tolist(), strict=True))


def dedicated(language: str) -> tuple[str, Callable[[str], Iterable[str]]]:
    if language == "zh":
        import rjieba

        return "jieba", rjieba.cut
    if language == "ja":
        import fugashi

        tagger = fugashi.Tagger()
        return "MeCab", lambda line: [word.surface for word in tagger(line)]
    import nlpo3

    nlpo3.load_dict(str(files("pythainlp") / "corpus/words_th.txt"), "thai")
    return "newmm", lambda line: nlpo3.segment(line, "thai")


def spans_by(divide: Callable[[str], Iterable[str]]) -> Callable[[str], Spans]:
    def spans(text: str) -> Spans:
        found, end = set(), 0
        for line in text.splitlines():
            for word in filter(str.strip, divide(line)):
                start = text.index(word, end)
                end = start + len(word)
                found.add((start, end))
        return found

    return spans


def with_letters(text: str, spans: Spans) -> Spans:
    """Punctuation and numbers are easy, and are no words here."""
    return {(start, end) for start, end in spans if any(map(str.isalpha, text[start:end]))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path, nargs="+", help="named from zh, ja or th")
    for path in parser.parse_args().treebanks:
        text, gold = treebank(path)
        gold = with_letters(text, gold)
        segmenters = {"wordtide": ours}
        with suppress(ImportError):
            name, divide = dedicated(path.name[:2])
            segmenters[name] = spans_by(divide)
        for name, segment in segmenters.items():
            segment(text[:500])  # which loads its dictionary
            start = time.process_time()
            found = segment(text)
            speed = len(text) / (time.process_time() - start) / 1e6
            found = with_letters(text, found)
            f1 = 2 * len(found & gold) / (len(found) + len(gold))
            print(f"{path.name:28} {name:9} F1 {f1:.2f}  {speed:.1f}M characters/s")


if __name__ == "__main__":
    main()
