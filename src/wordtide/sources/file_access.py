"""What every reader is given, and the ways to take a file: whole, by lines or by sections."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from wordtide.runtime.messages import Message, Option, Text
from wordtide.sources.archives import limits
from wordtide.sources.archives.limits import UnreadableError
from wordtide.sources.archives.walking import File
from wordtide.sources.decoding import NAME_THE_ENCODING, Decoded, text_and_encoding
from wordtide.sources.options import ReadOptions
from wordtide.sources.tables import column_roles

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19]")


@dataclass(frozen=True)
class ReaderContext:
    """What a reader needs besides its file. It lasts for one source."""

    options: ReadOptions
    record: Callable[[str, Text, Text], None]
    """Logs a problem: its kind, the item and the reason."""
    walk_again: Callable[[], Iterator[File]] = lambda: iter(())
    """Walks the source again, for a format that keeps its facts in another file."""
    remembered: dict[str, Any] = field(default_factory=dict)
    """What a reader wants to remember from file to file."""

    @cached_property
    def expected_columns(self) -> set[str]:
        """The names, without case and punctuation, by which a table's header is recognised."""
        return column_roles.likely_names(self.options)

    def text(self, file: File, data: bytes | None = None, declared: str | None = None) -> str:
        """All of a file as text. Give `data` if it is read already, and its format's encoding."""
        return self._decode(file, file.whole() if data is None else data, declared).text

    def lines(self, file: File) -> tuple[list[str], Iterator[str]]:
        """The first lines of a text file, and all its lines as a stream."""
        sample, stream = self._stream(file, 0)
        if file.meter:
            limits.check_lines(file.meter.packed, sample.count("\n"))

        def counted() -> Iterator[str]:
            for number, line in enumerate(stream):
                if file.meter and not number % 64:
                    file.meter.add(unpacked=64 * limits.LINE_WEIGHT)
                    limits.check_lines(file.meter.packed, number)
                yield line

        return io.StringIO(sample).readlines(limits.BATCH // 8), counted()

    def sections(
        self, file: File, start: re.Pattern[str], encoding: str | None = None
    ) -> Iterator[tuple[re.Match[str] | None, str]]:
        """Each match of `start` with the text up to the next, as a stream. The first has none.

        An `encoding` is used whatever the file holds.
        """
        mark = None
        size = 0
        held: list[str] = []
        _, chunks = self._stream(file, limits.MB, encoding)
        for chunk in chunks:
            position = 0
            for match in start.finditer(chunk):
                yield mark, "".join([*held, chunk[position : match.start()]])
                mark, position = match, match.end()
                held, size = [], 0
                if file.meter:
                    file.meter.add(unpacked=limits.FILE_WEIGHT)
            held.append(chunk[position:])
            size += len(held[-1])
            limits.check_size(size, file.meter)
        yield mark, "".join(held)

    def _decode(self, file: File, data: bytes, declared: str | None = None) -> Decoded:
        decoded = text_and_encoding(data, self.options.encoding, declared)
        # Binary files are full of control characters, and so is UTF-16 with no byte order mark.
        start = decoded.text[:4000].rstrip("\0")
        if len(_CONTROL_CHARACTER.findall(start)) > 2 + len(start) // 20:
            advice = Message("If it is UTF-32 or the like, give ", Option("encoding"), ".")
            raise UnreadableError("It is not text.", advice=advice)
        if decoded.encoding == "cp1252" and not self.options.encoding:
            self.record("cp1252", file.id, "not UTF-8")
        return decoded

    def _stream(
        self, file: File, size: int, encoding: str | None = None
    ) -> tuple[str, Iterator[str]]:
        """A file's start, and all of it in runs of whole lines, each longer than `size`."""
        buffered = io.BufferedReader(file.stream, limits.BATCH)  # type: ignore[type-var]
        sample = ""
        if encoding is None:
            sample, encoding = self._decode(file, _whole_lines(buffered.peek()))
            if self.options.encoding and encoding == "utf-8" and sample.isascii():
                encoding = self.options.encoding  # Its first accent may come after the sample.

        def pieces() -> Iterator[str]:
            text = io.TextIOWrapper(buffered, encoding)
            byte_order_mark = "\ufeff"
            try:
                while piece := text.read(size) + text.readline(limits.DOCUMENT + 1):
                    if len(piece) > limits.MB:
                        limits.check_size(len(piece), file.meter)
                    yield piece.removeprefix(byte_order_mark)
                    byte_order_mark = ""
            except UnicodeError as error:
                cause = f"Only its start is in {encoding}."
                raise UnreadableError(cause, advice=NAME_THE_ENCODING) from error

        return sample, pieces()


def _whole_lines(head: bytes) -> bytes:
    """The start of a file, cut between words if more follows, so that no character is divided."""
    end = head.rfind(b"\n") if b"\n" in head else head.rfind(b" ")
    if len(head) < limits.BATCH or end <= 0:
        return head
    return head[: end + end % 2]  # An even length keeps UTF-16 whole.
