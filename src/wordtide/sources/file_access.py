"""What every reader is given, and the ways to take a file: whole, by lines or by sections."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from wordtide.sources.archives import limits
from wordtide.sources.archives.limits import UnreadableError
from wordtide.sources.archives.walking import File
from wordtide.sources.decoding import ADVICE, decoded
from wordtide.sources.options import ReadOptions
from wordtide.sources.tables import column_roles


@dataclass(frozen=True)
class Reading:
    """What a reader needs besides its file. It lasts for one source."""

    options: ReadOptions
    record: Callable[[str, str, str], None]
    source: Callable[[], Iterator[File]] = lambda: iter(())
    """Walks the source again, for a format that keeps its facts in another file."""
    kept: dict[str, Any] = field(default_factory=dict)
    """What a reader wants to remember from file to file."""

    @cached_property
    def names(self) -> set[str]:
        """The keys of the column names to expect."""
        return column_roles.likely_names(self.options)

    def text(self, file: File, data: bytes | None = None) -> str:
        """All of a file as text. Give `data` if it is read already."""
        return self._decoded(file, file.whole() if data is None else data)[0]

    def lines(self, file: File) -> tuple[list[str], Iterator[str]]:
        """The first lines of a text file, and all its lines as a stream."""
        sample, stream = self._pieces(file, 0)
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
        self, file: File, start: re.Pattern[str]
    ) -> Iterator[tuple[re.Match[str] | None, str]]:
        """Each match of `start` with the text up to the next, as a stream. The first has none."""
        mark, size = None, 0
        held: list[str] = []
        for chunk in self._pieces(file, limits.MB)[1]:
            position = 0
            for match in start.finditer(chunk):
                yield mark, "".join([*held, chunk[position : match.start()]])
                mark, held, size, position = match, [], 0, match.end()
                if file.meter:
                    file.meter.add(unpacked=limits.FILE_WEIGHT)
            held.append(chunk[position:])
            size += len(held[-1])
            limits.check_size(size, file.meter)
        yield mark, "".join(held)

    def _decoded(self, file: File, data: bytes) -> tuple[str, str]:
        text, encoding = decoded(data, self.options.encoding)
        if encoding == "cp1252" and not self.options.encoding:
            self.record("cp1252", file.id, "not UTF-8")
        return text, encoding

    def _pieces(self, file: File, size: int) -> tuple[str, Iterator[str]]:
        """A file's start, and all of it in runs of whole lines, each longer than `size`."""
        buffered = io.BufferedReader(file.stream, limits.BATCH)  # type: ignore[type-var]
        head = buffered.peek()
        end = head.rfind(b"\n") if len(head) == limits.BATCH else -1
        # An even length keeps UTF-16 whole.
        sample, encoding = self._decoded(file, head[: end + end % 2] if end > 0 else head)

        def stream() -> Iterator[str]:
            text, mark = io.TextIOWrapper(buffered, encoding), "\ufeff"
            try:
                while piece := text.read(size) + text.readline(limits.DOCUMENT + 1):
                    if len(piece) > limits.MB:
                        limits.check_size(len(piece), file.meter)
                    yield piece.removeprefix(mark)
                    mark = ""
            except UnicodeError as error:
                raise UnreadableError(f"Only its start is in {encoding}. {ADVICE}") from error

        return sample, stream()
