"""The table that a question returns."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Self

import polars as pl


class Result(pl.DataFrame):
    """A table with the `facts` of how it was made. In a notebook its text is not cut short."""

    facts: Mapping[str, Any] = MappingProxyType({})

    @classmethod
    def of(cls, table: pl.DataFrame, **facts: Any) -> Self:
        result = cls(table)
        result.facts = facts
        return result

    def _repr_html_(self, *, _from_series: bool = False) -> str:
        with pl.Config(tbl_rows=60, fmt_str_lengths=300):
            return super()._repr_html_(_from_series=_from_series)
