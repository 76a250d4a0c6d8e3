"""The limits that tell a corpus from a bomb, and the error for a file that cannot be read."""

import io
import os
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any, TypeVar

from wordtide.runtime.errors import WordtideError, reason
from wordtide.runtime.messages import FileName, Message, Text

MB = 1_000_000
BATCH = 16 * MB  # bytes of text that are handled at once

# The most that one file may have
DOCUMENT = 250 * MB  # bytes in a document
WORD = 1_000_000  # characters without a space
CELLS = 30_000_000
COLUMNS = 20_000
FIELDS = 100  # keys of a nested object that is still a part of its record
TAGS = 5_000_000
NESTING = 3  # archives within archives
SPLITS = 1_000_000  # documents from the user's pattern
PAGES = 50_000  # of a PDF
PARTS = 10_000  # of a mail message
CUE = 20_000  # characters in a subtitle
CUE_LINES = 1_000_000

# What is packed may unpack to an allowance, plus a multiple of its packed size.
EXPANSION = 100  # Prose compresses about fourfold, XML about twentyfold.
ARCHIVE_ALLOWANCE = 300 * MB
PACKAGE_ALLOWANCE = 20 * MB  # Less, as a tree of XML takes many times its size in memory.
RTF_ALLOWANCE = 2 * MB  # It is read a character at a time, about a million a second.
DRAWING = 30  # A PDF's content compresses about fivefold.
DRAWING_ALLOWANCE = 3 * MB
DENSITY = 5  # Real markup has about one tag or line to a packed byte.
DENSITY_ALLOWANCE = 300_000

# Each of these takes time however small it is, so it counts as so many unpacked bytes.
LINE_WEIGHT = 150
FILE_WEIGHT = 1000
DOCUMENT_WEIGHT = 3000
MESSAGE_WEIGHT = 10_000


class UnreadableError(WordtideError):
    """A file cannot be read. The message is the reason; the caller names the file."""

    @property
    def reason(self) -> Message:
        """The cause and the advice on one line, as the log of problems has them."""
        return Message(self.cause, " ", self.advice) if self.advice else self.cause


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Turn whatever a library raises on a damaged file, and it may be anything, into a reason."""
    try:
        yield
    except WordtideError:
        raise
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise  # A panic in a Rust library is no Exception, but nor is it Ctrl-C.
        if isinstance(error, OSError) and error.strerror:
            raise UnreadableError(reason(error)) from error
        detail = (str(error).strip() or type(error).__name__).splitlines()[0][:120]
        raise UnreadableError(
            f"It is damaged, or is not {what} ({detail}).", advice="Save or fetch it again."
        ) from error


@contextmanager
def naming(name: Text | os.PathLike[str]) -> Iterator[None]:
    """Put the name of what is being read in front of the reason why it cannot be."""
    try:
        yield
    except UnreadableError as error:
        mention = FileName(name) if isinstance(name, str | os.PathLike) else name
        cause = Message('Cannot read "', mention, '". ', error.cause)
        raise WordtideError(cause, advice=error.advice, about=error.about) from error


def read_whole(stream: IO[bytes], meter: "ExpansionMeter | None" = None) -> bytes:
    """All of a file that has to be held in memory."""
    pieces, size = [], 0
    with parsing("what its name says"):
        while piece := stream.read(MB):
            pieces.append(piece)
            size += len(piece)
            check_size(size, meter)
    return b"".join(pieces)


def check(amount: int, limit: int, what: Text, advice: str) -> None:
    """Refuse a file that has more of something than memory or patience allows."""
    if amount > limit:
        raise UnreadableError(
            Message(f"It passes the limit of {limit:,} ", what, "."), advice=advice
        )


def check_size(size: int, meter: "ExpansionMeter | None" = None) -> None:
    """Refuse a document, or a row, that is too large to hold, or for the archive that it is in."""
    check(size, DOCUMENT, "bytes for one document", "Split it into parts.")
    if meter:
        check_expansion(meter.packed, size, PACKAGE_ALLOWANCE)


def check_words(text: str) -> None:
    """Refuse a text that holds an endless word."""
    start = 0
    while len(text) - start > WORD:
        space = max(text.rfind(space, start, start + WORD + 1) for space in " \n\t")
        if space < 0:
            check(len(text) - start, WORD, "characters without a space", "Check that it is text.")
        start = space + 1


def check_copies(columns: int, texts: int) -> None:
    """Refuse a file whose documents' columns, all told, are out of all proportion to their text."""
    most = PACKAGE_ALLOWANCE + EXPANSION * texts
    check(columns, most, "characters of columns for so little text", "Shorten its headings.")


def check_table(rows: int, columns: int) -> None:
    """Refuse a table that is held whole, and is small on disk only because it is nearly blank."""
    check(rows * columns, CELLS, "cells", "Remove stray cells, or save it as CSV.")
    check(columns, COLUMNS, "columns", "Check its separator.")


def check_tags(markup: bytes) -> None:
    """Refuse markup whose tree would not fit in memory."""
    tags = markup.count(b"<") + markup.count(b"=")
    check(tags, TAGS, "tags and attributes", "Split it, or save it as text.")


def check_expansion(packed: int, unpacked: int, allowance: int) -> None:
    """Refuse compressed data that grows as no real text does."""
    if unpacked > allowance + EXPANSION * packed:
        raise UnreadableError(
            f"It unpacks to more than the limit of {allowance // MB} MB plus {EXPANSION} times "
            "its size, as an archive bomb does.",
            advice="If you trust it, unpack it or save it as text.",
        )


def check_density(packed: int, parts: Iterable[bytes]) -> None:
    """Refuse compressed markup that is small enough to hold, but would take minutes to walk."""
    most, marks = DENSITY_ALLOWANCE + DENSITY * packed, 0
    for part in parts:
        marks += part.count(b"<") + part.count(b"\n")
        check(marks, most, "tags and lines for its packed size", "Unpack it, or save it as text.")


def check_lines(packed: int, lines: int) -> None:
    """Refuse a compressed table with more lines than bytes. A real row packs to several."""
    if lines > DENSITY_ALLOWANCE + packed:
        raise UnreadableError(
            f"It passes the limit of {DENSITY_ALLOWANCE:,} lines plus one for each packed byte, "
            "as an archive bomb does.",
            advice="If you trust it, unpack it.",
        )


def check_member(member: zipfile.ZipInfo) -> None:
    """Refuse the rare zip methods, which Python unpacks with no bound on memory."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableError(
            "It is zipped by a method other than Deflate.", advice="Unpack it first."
        )


def open_package(data: bytes) -> zipfile.ZipFile:
    """Open the zip archive that an EPUB, Word or Excel file is, unless it is a bomb."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    for member in archive.infolist():
        check_member(member)
        check_expansion(member.compress_size, member.file_size, PACKAGE_ALLOWANCE)
    check_expansion(len(data), sum(m.file_size for m in archive.infolist()), PACKAGE_ALLOWANCE)
    return archive


def open_markup_package(data: bytes) -> zipfile.ZipFile:
    """Open a package whose markup is walked tag by tag."""
    archive = open_package(data)
    parts = map(archive.read, archive.namelist())
    check_density(len(data), (part for part in parts if b"<" in part[:100]))
    return archive


class ExpansionMeter:
    """Compares the bytes taken from one file on disk with the bytes unpacked from them."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.packed = 0
        self.unpacked = 0

    def add(self, packed: int = 0, unpacked: int = 0) -> None:
        self.packed = min(self.packed + packed, self.size)
        self.unpacked += unpacked
        check_expansion(self.packed, self.unpacked, ARCHIVE_ALLOWANCE)

    def expect(self, unpacked: int) -> None:
        """Refuse at once, and for good, an archive that admits to being too large."""
        if self.unpacked + unpacked > ARCHIVE_ALLOWANCE + EXPANSION * self.size:
            self.add(unpacked=unpacked)

    def source(self, stream: IO[bytes]) -> IO[bytes]:
        """The file on disk, counted as it is read."""
        return io.BufferedReader(_Counted(stream, lambda n: self.add(packed=n), seeks=True))

    def output(self, stream: IO[bytes]) -> IO[bytes]:
        """What a decompressor gives, counted as it is read."""
        return io.BufferedReader(_Counted(stream, lambda n: self.add(unpacked=n), seeks=False))


class _Counted(io.RawIOBase):
    def __init__(self, stream: IO[bytes], count: Callable[[int], None], seeks: bool) -> None:
        self._stream = stream
        self._count = count
        self._seeks = seeks

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._seeks

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._stream.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(min(len(buffer), MB))
        self._count(len(data))
        buffer[: len(data)] = data
        return len(data)


_T = TypeVar("_T")


def batches(items: Iterable[_T], size: Callable[[_T], int]) -> Iterator[list[_T]]:
    """Items in runs of at most BATCH bytes, or alone if larger. No items give one empty run."""
    batch: list[_T] = []
    total = 0
    for item in items:
        weight = size(item)
        if batch and total + weight > BATCH:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += weight
    yield batch
