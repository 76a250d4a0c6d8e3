"""What a user can say about their sources."""

from dataclasses import dataclass
from os import PathLike

from wordtide.dates.months import ORDERS
from wordtide.runtime.errors import choice
from wordtide.runtime.messages import Option
from wordtide.sources import parts


@dataclass(frozen=True)
class ReadOptions:
    """How to read sources. Whatever is left as None is worked out from the files."""

    metadata: object = None
    """A table with a row for each document: a path, or a Polars or pandas frame."""
    catalog: str | PathLike[str] | None = None
    """Project Gutenberg's RDF or CSV catalog."""
    text_column: str | None = None
    date_column: str | None = None
    author_column: str | None = None
    id_column: str | None = None
    encoding: str | None = None
    language: str | None = None
    """Leave out the documents known to be in another language."""
    date_order: str | None = None
    """Whether 01/02/2024 is "dmy" or "mdy"."""
    pattern: str | None = None
    """A regular expression whose named groups are columns, matched in each path."""
    split: str | None = None
    """A regular expression for what stands between the documents of a file."""
    join_pages: bool = False
    """Make one document of files whose paths differ only in their last number."""
    footnotes: bool = False
    skip: str | None = None
    """The parts of marked-up texts to leave out, with commas between them. See `parts`."""
    lemmas: bool = False
    """Count the lemmas that an annotated corpus gives."""
    keep_annotation: bool = True
    """False for a study that stores none: `lemmas` then puts them in the place of the words."""
    drop_repeated: bool = False
    """Leave out the lines that recur across many documents."""
    tokenized: bool = False
    sample: int | None = None
    """Stop after this many documents of each source."""

    def __post_init__(self) -> None:
        if self.date_order is not None:
            choice(Option("date_order"), self.date_order, ORDERS)
        if self.skip is not None:
            object.__setattr__(self, "skip", parts.checked(self.skip))
