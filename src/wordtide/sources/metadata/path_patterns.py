"""Columns from the named groups of a regular expression, matched in documents' paths."""

import unicodedata
from collections.abc import Iterable

import polars as pl

from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option
from wordtide.runtime.wording import bare
from wordtide.sources.problems import ProblemLog
from wordtide.sources.tables import column_roles
from wordtide.sources.user_patterns import UserPattern

_EXAMPLE = '"(?P<country>[A-Z]{3})_"'


class Pattern:
    """The user's pattern for paths, whose named groups become columns."""

    def __init__(self, typed: str) -> None:
        advice = f"Write it in quotes, such as {_EXAMPLE}."
        self._pattern = UserPattern("pattern", _composed(typed), advice)
        if not self._pattern.group_names:
            advice = f"Name one, as in {_EXAMPLE}."
            raise self._pattern.error("has no named group, so it makes no column.", advice)
        if "id" in map(bare, self._pattern.group_names):
            cause = Message(Option("pattern"), " cannot change ids.")
            raise WordtideError(cause, advice='Give the group "id" another name.')
        self._renamed: set[str] = set()

    def facts(self, paths: Iterable[str], problems: ProblemLog) -> pl.DataFrame:
        """A row for each path, under our names. One that does not match is recorded."""
        rows = []
        for path in paths:
            found = self._pattern.search(_composed(path))
            if not found:
                problems.record("no match", path, "no part of its path fits")
            rows.append(found.groupdict() if found else {})
        groups = {name: [row.get(name) for row in rows] for name in self._pattern.group_names}
        table = pl.DataFrame(groups, dict.fromkeys(groups, pl.String))
        table = column_roles.standardise(
            table, column_roles.exact_roles(table.columns), self._renamed, problems
        )
        if "year" not in table.columns:
            return table
        return table.with_columns(pl.col("date_source").replace("metadata", "pattern"))


def _composed(text: str) -> str:
    """A Mac stores é in a file's name as e and an accent, which is no letter to a pattern."""
    return unicodedata.normalize("NFC", text)
