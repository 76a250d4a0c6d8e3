"""The options of a comparison, as the arithmetic receives them."""

from typing import TypedDict

from wordtide.argument_types import Where


class Comparing(TypedDict, total=False):
    """Which documents are compared, and how they count."""

    where: Where
    unit: str | None
    balance: str | None


class Measuring(Comparing, total=False):
    """Those of `Comparing`, and how change is scored."""

    method: str | None
    k: int
