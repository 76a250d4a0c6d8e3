"""Read SemCor: passages of the Brown corpus, with a WordNet sense on each content word."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl

PASSAGE_LENGTH = 400  # characters, which is what the encoder reads around a study's use

_SENTENCE = re.compile(r"<s .*?</s>", re.DOTALL)
_TOKEN = re.compile(r"<(?:wf|punc)([^>]*)>([^<]*)<")
_ATTRIBUTE = re.compile(r"(\w+)=(\S+)")
_NO_SPACE_BEFORE = re.compile(r"[,.;:?!)\]%]$|'|n't$")
_NO_SPACE_AFTER = {"``", "`", "(", "[", "$"}
_QUOTES = {"``": '"', "''": '"', "`": "'"}


class Token(NamedTuple):
    text: str
    lemma: str | None  # None for a word that is not used
    sense: str | None


def text_files(folder: Path) -> list[Path]:
    """The texts in which every content word is tagged."""
    return sorted(folder.glob("brown[12]/tagfiles/br-*"))


def read_text(path: Path) -> pl.DataFrame:
    """A row for each tagged word: its passage, its place there, its lemma and its sense."""
    rows = []
    for tokens in _passages(path):
        passage, spans = _join(tokens)
        for token, (start, stop) in zip(tokens, spans, strict=True):
            if token.sense:
                rows.append((path.name, passage, start, stop, token.lemma, token.sense))
    return pl.DataFrame(rows, ["text", "passage", "start", "stop", "lemma", "sense"], orient="row")


def _passages(path: Path) -> Iterator[list[Token]]:
    """Runs of whole sentences, each ending as soon as it is long enough."""
    tokens: list[Token] = []
    for sentence in _SENTENCE.findall(path.read_text("utf-8")):
        tokens += [_token(attributes, text) for attributes, text in _TOKEN.findall(sentence)]
        if sum(len(token.text) + 1 for token in tokens) >= 0.75 * PASSAGE_LENGTH:
            yield tokens
            tokens = []
    if tokens:
        yield tokens


def _token(attributes: str, text: str) -> Token:
    """Names, phrases and words that were given two senses are left untagged."""
    tags = dict(_ATTRIBUTE.findall(attributes))
    sense = tags.get("lexsn")
    if sense is None or ";" in sense or "pn" in tags or not text.isalpha():
        return Token(text.replace("_", " "), None, None)
    return Token(text, tags["lemma"], sense)


def _join(tokens: list[Token]) -> tuple[str, list[tuple[int, int]]]:
    """The tokens spaced as in print, and where each one starts and stops."""
    passage, spans, previous = "", [], None
    for token in tokens:
        if passage and previous not in _NO_SPACE_AFTER and not _NO_SPACE_BEFORE.match(token.text):
            passage += " "
        start = len(passage)
        passage += _QUOTES.get(token.text, token.text)
        spans.append((start, len(passage)))
        previous = token.text
    return passage, spans
