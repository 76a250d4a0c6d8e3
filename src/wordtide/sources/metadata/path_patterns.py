"""Columns from the named groups of a regular expression, matched in documents' paths."""

import re
import unicodedata
from collections.abc import Iterable

import polars as pl

from wordtide.runtime.errors import WordtideError
from wordtide.runtime.wording import bare
from wordtide.sources.problems import Account
from wordtide.sources.tables import column_roles

_EXAMPLE = '"(?P<country>[A-Z]{3})_"'


class Pattern:
    """The user's --pattern."""

    def __init__(self, typed: str) -> None:
        try:  # Other languages write (?<name>...).
            self._regex = re.compile(re.sub(r"(?<!\\)\(\?<(?=\w)", "(?P<", _composed(typed)))
        except (re.error, RecursionError, OverflowError) as error:
            raise WordtideError(
                f'--pattern "{typed}" is not a regular expression: {error}.\n'
                f"Write it in quotes, such as {_EXAMPLE}."
            ) from error
        if not self._regex.groupindex:
            raise WordtideError(
                f'--pattern "{typed}" has no named group, so it makes no column.\n'
                f"Name one, as in {_EXAMPLE}."
            )
        if "id" in map(bare, self._regex.groupindex):
            raise WordtideError('--pattern cannot change ids.\nGive the group "id" another name.')
        self._renamed: set[str] = set()

    def facts(self, paths: Iterable[str], account: Account) -> pl.DataFrame:
        """A row for each path, under our names. One that does not match is recorded."""
        rows = []
        for path in paths:
            if not (found := self._regex.search(_composed(path))):
                account.record("no match", path, "no part of its path fits")
            rows.append(found.groupdict() if found else {})
        groups = {name: [row.get(name) for row in rows] for name in self._regex.groupindex}
        table = pl.DataFrame(groups, dict.fromkeys(groups, pl.String))
        table = column_roles.standardise(
            table, column_roles.exact_roles(table.columns), self._renamed, account
        )
        if "year" not in table.columns:
            return table
        return table.with_columns(pl.col("date_source").replace("metadata", "pattern"))


def _composed(text: str) -> str:
    """A Mac stores é in a file's name as e and an accent, which is no letter to a pattern."""
    return unicodedata.normalize("NFC", text)
