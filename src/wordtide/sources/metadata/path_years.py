"""The year in a file's path."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from wordtide.dates.years import MONTH_DAY

_PATH_YEAR = re.compile(rf"(1\d{{3}}|20\d\d)(?:{MONTH_DAY}(?:\d{{4}}|\d{{6}})?)?")
_NUMBERED_DAY = re.compile(rf"(?:1\d{{3}}|20\d\d){MONTH_DAY}\d+")  # a day's second text: 200503102
_MONTH_FOLDERS = re.compile(r"(?<![^/])([12]\d{3}/)(?:\d\d?/){1,2}")  # 2020/03/15/
_DIGITS = re.compile(r"[0-9]+")


class _Place(NamedTuple):
    """Where a number stands in a name. The other numbers in the name are written as #."""

    in_folder: bool
    before: str
    after: str | None  # None stands for anything
    length: int | None = None  # of the number


def year_as_name(name: str) -> int | None:
    """The year of a file or folder that is called nothing else: 1850, 1850s, 1850-1859.csv."""
    match = re.fullmatch(r"(1[4-9]\d\d|20\d\d)(?:s|[-_]\d{2,4})?(?:\.[a-z][a-z0-9]*)*", name)
    return int(match[1]) if match else None


class PathYears:
    """Finds years in the paths of one source, and tells them from serial numbers.

    1091.txt is a year beside 1066.txt and 1215.txt, but not beside 999.txt. So a place in a name
    holds serial numbers if a tenth of the numbers found there, across the source, are no years.
    A whole date, 19960613, is seldom one by chance: only numbers as long speak against it, and
    only if half of them are no dates.
    """

    def __init__(self, paths: Callable[[], Iterable[str]]) -> None:
        self._paths = paths  # Called only on need: listing a tar archive means unpacking it.

    def candidates(self, path: str) -> Iterator[tuple[int, bool]]:
        """The years in a path, innermost name first, and whether each is only a serial number."""
        for digits, place in _numbers(path):
            if match := _PATH_YEAR.fullmatch(digits):
                places = {place, place._replace(after=None)}
                if len(digits) > len(match[1]):
                    places = {place._replace(length=len(digits))}
                yield int(match[1]), not places.isdisjoint(self._serial_places)

    @cached_property
    def _serial_places(self) -> set[_Place]:
        found: dict[_Place, set[str]] = defaultdict(set)
        for path in self._paths():
            for digits, place in _numbers(path):
                found[place].add(digits)
                found[place._replace(length=len(digits))].add(digits)
                if len(digits) > 2:  # 01_preface.txt says nothing against 1851_moby.txt.
                    found[place._replace(after=None)].add(digits)
        return {place for place, numbers in found.items() if _are_serial(numbers, place)}


def _are_serial(numbers: set[str], place: _Place) -> bool:
    others = [number for number in numbers if not _PATH_YEAR.fullmatch(number)]
    if place.length:
        return 2 * len(others) >= len(numbers)
    return 10 * sum(not _NUMBERED_DAY.fullmatch(number) for number in others) >= len(numbers)


def _numbers(path: str) -> Iterator[tuple[str, _Place]]:
    """Each number in a path with its place, the innermost name first."""
    path = _MONTH_FOLDERS.sub(r"\1", path)
    for depth, name in enumerate(reversed(path.split("/"))):
        name = name[:255]  # as on disk; an archive's names can be of any length
        for match in _DIGITS.finditer(name):
            before = _DIGITS.sub("#", name[: match.start()])
            after = _DIGITS.sub("#", name[match.end() :])
            yield match[0], _Place(depth > 0, before, after)
