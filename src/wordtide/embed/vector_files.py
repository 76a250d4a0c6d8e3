"""Vectors in other tools' files: word2vec text and binary, GloVe, and fastText's .vec."""

import gzip
import itertools
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path

import numpy as np
import polars as pl

from wordtide.corpus.tokenizing.tokenizer import Tokenizer
from wordtide.embed.vectors import Vectors
from wordtide.runtime.errors import NotFoundError, WordtideError
from wordtide.runtime.messages import FileName, Message

_AT_ONCE = 20_000  # words

Record = tuple[bytes, bytes]  # a word, and its numbers as they stand in the file


def write_vectors(vectors: Vectors, path: Path) -> None:
    """word2vec's binary format if the name ends in .bin, else its text format."""
    if path.suffix.lower() == ".gz":
        raise WordtideError(
            "Vectors are written unpacked.",
            advice=Message("Name the file ", FileName(path.stem), "."),
        )
    with path.open("wb") as file:
        file.write(f"{len(vectors.words)} {vectors.values.shape[1]}\n".encode())
        if path.suffix.lower() == ".bin":
            for word, row in zip(vectors.words, vectors.values.astype("<f4"), strict=True):
                file.write(word.encode() + b" " + row.tobytes() + b"\n")
        else:
            table = pl.from_numpy(vectors.values, orient="row").insert_column(0, vectors.words)
            table.write_csv(file, separator=" ", include_header=False, quote_style="never")


def read_vectors(path: Path, tokenizer: Tokenizer, wanted: pl.Series) -> Vectors:
    """The vectors of the `wanted` words. Where the file has both, "bank" goes before "Bank"."""
    if not path.is_file():
        raise NotFoundError(
            Message("There is no file of vectors at ", FileName(path), "."),
            advice="Check the path.",
        )
    tables, rows = [], []
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            binary, records = _records(file)
            while batch := list(itertools.islice(records, _AT_ONCE)):
                spelt = pl.Series([word.decode(errors="replace") for word, _ in batch])
                words = tokenizer.normalize(spelt)
                keep = words.is_in(wanted.implode())
                tables.append(pl.DataFrame({"word": words, "changed": words != spelt}).filter(keep))
                numbers = (batch[i][1] for i in keep.arg_true())
                rows += [
                    np.frombuffer(n, "<f4") if binary else np.array(n.split(), "f4")
                    for n in numbers
                ]
        values = np.array(rows, np.float32)
        if not tables or not np.isfinite(values).all():
            raise ValueError("no usable numbers")
    except (ValueError, EOFError, OSError) as error:
        raise WordtideError(
            Message(FileName(path), " is not a whole file of word vectors."),
            advice="Give word2vec text or binary, GloVe, "
            "or fastText's .vec (not its .bin), plain or gzipped.",
        ) from error
    if not rows:
        raise WordtideError(
            Message(FileName(path), " has no word of this study."),
            advice="Give vectors of its language.",
        )
    table = pl.concat(tables).with_row_index("row").sort("changed", "row")
    table = table.unique("word", keep="first").sort("row")
    return Vectors(table["word"], values[table["row"]], np.zeros(len(table), int))


def _records(file: BufferedIOBase) -> tuple[bool, Iterator[Record]]:
    """Whether the file is binary, and its records."""
    first = file.readline(1 << 20).removeprefix(b"\xef\xbb\xbf")
    header = first.split()
    if len(header) != 2 or not all(field.isdigit() for field in header):  # GloVe has none
        return False, _lines(itertools.chain([first], file), len(header) - 1, None)
    count, dim = map(int, header)
    start = file.tell()
    fields = file.readline(1 << 20).split()
    file.seek(start)
    if len(fields) > dim and not b"".join(fields[-dim:]).strip(b"0123456789+-.eE"):
        return False, _lines(file, dim, count)
    return True, _packed(file, dim, count)


def _lines(lines: Iterator[bytes], dim: int, count: int | None) -> Iterator[Record]:
    read = 0
    for line in filter(bytes.strip, lines):
        word, *numbers = line.rsplit(None, dim)  # from the right: some words hold a space
        if len(numbers) != dim or dim < 2:
            raise ValueError("a short line")
        read += 1
        yield word, line[len(word) :]
    if count is not None and read < count:
        raise EOFError


def _packed(file: BufferedIOBase, dim: int, count: int) -> Iterator[Record]:
    buffer, at, longest = b"", 0, 4 * min(dim, 1 << 16) + 1024
    for _ in range(count):
        if len(buffer) - at < longest:
            buffer, at = buffer[at:] + file.read(1 << 20), 0
        space = buffer.index(b" ", at)
        word, at = buffer[at:space].lstrip(b"\n"), space + 1 + 4 * dim
        if at > len(buffer):
            raise EOFError
        yield word, buffer[space + 1 : at]
