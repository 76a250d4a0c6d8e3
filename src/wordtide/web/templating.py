"""The Jinja environment, and how numbers and small timelines are written in it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

import polars as pl

import wordtide
from wordtide.change.methods.catalog import METHODS, SIGNIFICANT
from wordtide.options import Comparing, declared
from wordtide.runtime.wording import counted, days_name, number, plural, year_name
from wordtide.web import uploads
from wordtide.web.parameters import written

if TYPE_CHECKING:
    from jinja2 import Environment

STATIC = Path(__file__).with_name("static")
_SPARK_WIDTH, _SPARK_HEIGHT = 96, 26
_CONTROLS = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f]")  # which HTML forbids
READING = {
    "metadata": "Table about the texts",
    "text_column": "Column of texts",
    "id_column": "Column of ids",
    "date_column": "Column of dates",
    "author_column": "Column of authors",
    "language": "Only this language",
    "encoding": "Encoding",
    "split": "Divide files at this pattern",
    "pattern": "Columns from file names",
    "date_order": "01/02/2024 is in",
    "join_pages": "Numbered files are pages of one document",
    "footnotes": "Read footnotes",
    "drop_repeated": "Leave out lines that many documents repeat",
    "drop_duplicates": "Keep only one of identical texts",
}
"""The options of `add` that have controls, and their labels."""


def render(template: str, **values: Any) -> str:
    return _CONTROLS.sub(" ", _environment().get_template(template).render(values))


def address(path: str, given: Mapping[str, Any] | None = None, /, **changes: Any) -> str:
    """A link within a study. It is relative, since a study may be served below a prefix.

    Values that are blank, None or False are left out, and a list repeats its name.
    """
    query = urlencode(written({**(given or {}), **changes}), doseq=True, safe=",")
    return f"{path.removeprefix('/') or './'}?{query}".removesuffix("?")


def condition(column: str, value: object) -> str:
    """COLUMN=VALUE. A column is found without its punctuation, which might read as an operator."""
    return f"{re.sub('[=!<>]', ' ', column).strip()}={'' if value is None else value}"


def by_controls(text: str) -> str:
    """A message, with each option of `add` called what its control is."""

    def label(option: re.Match[str]) -> str:
        known = READING.get(option[1].replace("-", "_"))
        return f"“{known}”" if known else option[0]

    return re.sub(r"(?<![\w-])--([a-z]+(?:-[a-z]+)?)", label, str(text))


def needs_years(slices: pl.DataFrame) -> bool:
    """Whether a table of slices must give their years, or their names already do."""
    for name, start, end in slices.select("slice", "start", "end").drop_nulls().iter_rows():
        years = re.fullmatch(r"(\d+)-(\d+)", name)
        if not years or not start <= int(years[1]) <= int(years[2]) < end:
            return True
    return "first_day" in slices.columns


def column_name(name: str) -> str:
    return {"tokens": "Words", "iso_date": "ISO date"}.get(name) or name.replace(
        "_", " "
    ).capitalize()


def sparklines(timeline: pl.DataFrame | None, column: str) -> dict[str, dict[str, str]]:
    """Each word's line and dots as SVG paths, on one scale from 0. Only time joins dots."""
    if timeline is None:
        return {}
    top, lines = max([1e-9, *timeline[column].drop_nulls()]), {}
    for (word,), rows in timeline.group_by("word"):
        step, line, dots, pen = _SPARK_WIDTH / max(len(rows) - 1, 1), "", "", "M"
        for i, value in enumerate(rows[column]):
            if value is not None:
                point = f"{i * step:.1f} {_SPARK_HEIGHT * (1 - max(value, 0) / top):.1f}"
                line, dots = f"{line}{pen}{point}", f"{dots}M{point}h0"
            pen = "L" if value is not None and timeline["score"].count() else "M"
        said = (
            f"{label}: {number(value, column) or 'none'}"
            for label, value in rows.select("slice", column).iter_rows()
        )
        lines[word] = {"line": line, "dots": dots, "label": "; ".join(said)}
    return lines


@cache
def _environment() -> Environment:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wordtide.web"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "number": number,
        "year": year_name,
        "days": days_name,
        "zip": zip,
        "by_controls": by_controls,
        "column_name": column_name,
        "plural": plural,
        "counted": lambda n, noun: counted(int(n), noun),
    }
    environment.globals |= {
        "address": address,
        "condition": condition,
        "needs_years": needs_years,
        "reading": READING,
        "uploads": uploads,
        "version": wordtide.__version__,
        "significant": SIGNIFICANT,
        "methods": METHODS,
        "comparing": declared(Comparing),
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
