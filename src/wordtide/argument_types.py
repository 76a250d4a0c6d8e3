"""The forms in which Python callers may give the commonest arguments. It imports nothing heavy."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

PathLike = str | os.PathLike[str]
Label = str | int | None  # a slice's name
Words = str | Iterable[str] | None  # terms, or one text with commas between them
Where = str | Iterable[str] | Mapping[str, object] | None  # conditions on the documents
Events = Any  # a table's path, a data frame, dicts, or one dict from dates to labels
Concepts = Mapping[str, Any] | Sequence[PathLike] | PathLike
Threshold = float | Mapping[str, float] | None
