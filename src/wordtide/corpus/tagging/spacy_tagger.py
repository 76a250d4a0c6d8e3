"""Annotation from a spaCy pipeline. It is fitted to our own words, so tagging changes none."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from wordtide.argument_types import PathLike
from wordtide.corpus.tagging.annotated_tokens import cut_out
from wordtide.corpus.tokenizing.tokenizer import Tokenizer
from wordtide.runtime.errors import NotFoundError, WordtideError, closest, require
from wordtide.runtime.messages import FileName, Message, Option
from wordtide.sources import annotation
from wordtide.sources.annotation import CELLS, NEXT_PART

_PIECE = 5_000  # characters that the pipeline reads at once, so that a book needs little memory
_PIECES_AT_ONCE = 16
_BEST_CUTS_FIRST = ("\n\n", ". ", "。", "\n", " ")
_UNSPACED_LANGUAGES = ("ja", "th", "zh")
# What a pipeline has not learnt to read: a word broken at a line's end, and runs of spaces.
_LAYOUT = re.compile(r"(?<=\w)[-‐¬⸗=\xad][ \t]*\n[ \t]*(?=[a-zß-ÿſ])|\xad|(?<=[\s_])[\s_]+")
_PLAIN = str.maketrans("\n\t\f_ſ", "    s")


def installed() -> list[str]:
    """The names of the pipelines that are installed as packages."""
    return sorted({entry.name for entry in entry_points(group="spacy_models")})


class Tagger:
    """A pipeline, by its name or its folder."""

    def __init__(self, model: PathLike, tokenizer: Tokenizer) -> None:
        self._nlp = _load(model)
        self._tokenizer = replace(tokenizer, lemmatize=None)
        meta = self._nlp.meta
        self.name = f"{meta['lang']}_{meta['name']} {meta['version']}"
        if not self._nlp.pipe_names and meta["lang"] != "ja":  # whose tokenizer also tags
            raise WordtideError(
                Message("The pipeline ", FileName(model), " only divides text into tokens."),
                advice="Give one that has a tagger or a lemmatiser, such as en_core_web_sm.",
            )

    def annotate(self, texts: list[str], advance: Callable[[float], None]) -> list[str]:
        """The annotation of each text. `advance` is told of the characters that have been read."""
        offsets = np.append(0, np.cumsum([len(text) for text in texts]))
        theirs = self._tokens(texts, offsets, advance)
        if self._nlp.lang not in _UNSPACED_LANGUAGES:
            words = [block for text in texts for block in self._tokenizer.blocks(text)]
            ours = self._tokenizer.encode(pl.Series(words, dtype=pl.String))
            theirs = theirs.filter(cut_out("".join(texts), theirs).str.contains(r"\p{L}"))
            theirs = _fitted(theirs, ours.starts, ours.ends)
        bounds = np.searchsorted(theirs["start"].to_numpy(), offsets)
        return [
            annotation.written(theirs[first:end].with_columns(pl.col("start", "end") - offset))
            for first, end, offset in np.column_stack([bounds[:-1], bounds[1:], offsets[:-1]])
        ]

    def _tokens(
        self, texts: list[str], offsets: np.ndarray, advance: Callable[[float], None]
    ) -> pl.DataFrame:
        """The pipeline's tokens: CELLS, and `start` and `end` in the texts end to end."""
        pieces = (
            _as_read(text[start:end], offset + start)
            for text, offset in zip(texts, offsets.tolist(), strict=False)
            for start, end in _pieces(text)
        )
        found = [np.zeros((0, 5), np.uint64)]
        for doc, places in self._nlp.pipe(pieces, as_tuples=True, batch_size=_PIECES_AT_ONCE):
            rows = doc.to_array(["IDX", "LENGTH", "LEMMA", "POS", "TAG"])
            rows[:, 1] = places[rows[:, 0] + rows[:, 1] - 1] + 1
            rows[:, 0] = places[rows[:, 0]]
            found.append(rows)
            advance(len(doc.text))
        table = pl.DataFrame(np.concatenate(found), ["start", "end", *CELLS], orient="row")
        hashes = np.unique(table.select(CELLS).to_numpy())
        names = pl.Series(
            [self._nlp.vocab.strings[key] for key in hashes.tolist()], dtype=pl.String
        )
        return table.with_columns(
            pl.col("start", "end").cast(pl.Int64),
            *(names.gather(np.searchsorted(hashes, table[c].to_numpy())).alias(c) for c in CELLS),
        )


def _load(model: PathLike) -> Any:
    spacy = require("spacy", "tag", Option("tag"))
    folder = Path(model).expanduser()
    if not folder.is_dir() and str(model) not in installed():
        raise NotFoundError(
            Message(
                "There is no spaCy pipeline or folder called ",
                FileName(model),
                f".{closest(str(model), installed())}",
            ),
            advice="Choose one at https://spacy.io/models, and install it with: "
            "python -m spacy download NAME",
            about="extra",
        )
    try:
        return spacy.load(str(model) if str(model) in installed() else folder, disable=["ner"])
    except (OSError, ValueError, ImportError) as error:
        raise WordtideError(
            Message("spaCy could not load ", FileName(model), f": {str(error).strip()}"),
            advice="Give a pipeline's name, or the folder that holds its config.cfg.",
        ) from error


def _pieces(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each piece, which ends with a paragraph or a sentence if it can."""
    start = 0
    while start < len(text):
        end = start + _PIECE
        if end < len(text):
            cuts = (text.rfind(cut, start + _PIECE // 2, end) + 1 for cut in _BEST_CUTS_FIRST)
            end = next(filter(None, cuts), end)
        yield start, end
        start = end


def _as_read(piece: str, offset: int) -> tuple[str, np.ndarray]:
    """A piece as the pipeline gets it, and for each of its characters the place that it had."""
    is_kept = np.ones(len(piece), bool)
    for layout in _LAYOUT.finditer(piece):
        is_kept[layout.start() : layout.end()] = False
    return _LAYOUT.sub("", piece).translate(_PLAIN), np.flatnonzero(is_kept) + offset


def _fitted(theirs: pl.DataFrame, starts: np.ndarray, ends: np.ndarray) -> pl.DataFrame:
    """Our words, with the annotation of the pipeline's tokens that they overlap.

    Several tokens in one word are the parts of a contraction, as in "do" and "n't". The words in
    one token, as in "a.m", each get its part of speech, and no lemma.
    """
    first = np.searchsorted(ends, theirs["start"].to_numpy(), "right")
    end = np.searchsorted(starts, theirs["end"].to_numpy(), "left")
    pairs = theirs.with_columns(first=first, last=end - 1).filter(end > first)
    pairs = pairs.with_columns(word=pl.int_ranges("first", pl.col("last") + 1))
    pairs = pairs.explode("word", empty_as_null=False)
    pairs = pairs.with_columns(word_start=starts[pairs["word"]], word_end=ends[pairs["word"]])
    # The dot of "Mr." is no part of our word, and so none of its lemma.
    lemma = pl.col("lemma")
    sticks_out = (pl.col("start") < pl.col("word_start")) | (pl.col("end") > pl.col("word_end"))
    lemma = pl.when(sticks_out).then(lemma.str.extract(r"(\p{L}(?:.*\p{L})?)")).otherwise(lemma)
    pairs = pairs.with_columns(lemma=pl.when(pl.col("first") == pl.col("last")).then(lemma))
    return pairs.group_by("word", maintain_order=True).agg(
        pl.col("word_start").first().alias("start"),
        pl.col("word_end").first().alias("end"),
        pl.col(CELLS).fill_null("").str.join(NEXT_PART),
    )
