"""A page that a source holds in two formats, such as ocr.txt beside ocr.xml."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from wordtide.private_columns import FILE, IS_SCAN
from wordtide.sources.archives.walking import suffix
from wordtide.sources.problems import ProblemLog

# Libraries also keep each format in a folder of its own, or add its name to the file's.
_FORMAT = re.compile(r"(?<![^/_.-])(?:alto|hocr|html?|ocr|page(?:xml)?|pdf|te?xt|xml)(?![^/_.-])")
_SAMPLES = 12
_SAMPLE_LENGTH = 32  # characters


class _Page(NamedTuple):
    id: str
    is_scan: bool
    length: int
    samples: str  # with NUL between them, which takes far less memory than a list


class TwinPages:
    """Remembers a little of each page of one source, to know it again in another format."""

    def __init__(self, are_all_pages: bool, problems: ProblemLog) -> None:
        self._problems = problems
        self._are_all_pages = are_all_pages  # Otherwise one of two twins must be OCR.
        self._by_name: dict[str, list[_Page]] = {}

    def once(self, rows: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        """The documents, without those that repeat a page."""
        for row in rows:
            is_scan = row.pop(IS_SCAN, False)
            is_file = row["id"] == row[FILE]
            twin = self._earlier(row["id"], row["text"], is_scan) if is_file else None
            if twin:
                self._problems.record("twin page", row["id"], f"{twin.rpartition('/')[2]} is read")
                self._problems.supersede(row["id"])
            else:
                yield row

    def _earlier(self, id_: str, text: str, is_scan: bool) -> str | None:
        """The id of this page in the format that came first, if one did."""
        path = id_.lower()
        stem = path[: path.rfind(suffix(path))]
        name = "/".join(re.findall(r"[^/_.-]+", _FORMAT.sub("", stem)))
        namesakes = self._by_name.setdefault(name, [])
        for page in namesakes:
            if (is_scan or page.is_scan or self._are_all_pages) and _is_same(page, text):
                return page.id
        starts = range(0, len(text), max(_SAMPLE_LENGTH // 2, len(text) // _SAMPLES))
        samples = "\0".join(text[start : start + _SAMPLE_LENGTH] for start in starts)
        namesakes.append(_Page(id_, is_scan, len(text), samples))
        return None


def _is_same(page: _Page, text: str) -> bool:
    """Whether a text has most of a page and little more, however its lines are laid out."""
    letters = _letters(text)
    samples = list(filter(None, map(_letters, page.samples.split("\0"))))
    found = sum(sample in letters for sample in samples)
    return 3 * found > 2 * len(samples) and len(text) < 1.5 * page.length


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())
