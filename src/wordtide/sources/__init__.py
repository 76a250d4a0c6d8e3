"""Files in, documents out: folders, archives, tables, Project Gutenberg and dates."""

from importlib import import_module
from typing import TYPE_CHECKING

from wordtide.dates.years import parse_year
from wordtide.sources.decoding import decode
from wordtide.sources.options import ReadOptions
from wordtide.sources.problems import ProblemLog, digest

if TYPE_CHECKING:
    from wordtide.sources.read_sources import read
    from wordtide.sources.tables.frames import Layout, layout, read_table

__all__ = [
    "Layout",
    "ProblemLog",
    "ReadOptions",
    "decode",
    "digest",
    "layout",
    "parse_year",
    "read",
    "read_table",
]


def __getattr__(name: str) -> object:
    """The readers load on first use, so that a question does not wait for them."""
    if name not in __all__:
        raise AttributeError(name)
    module = "read_sources" if name == "read" else "tables.frames"
    return getattr(import_module(f"{__name__}.{module}"), name)
