"""Which words changed their meaning, and how much each text is about a concept."""

import importlib
from typing import TYPE_CHECKING, Any

from wordtide.runtime.errors import NotFoundError, StudyError, WordtideError

if TYPE_CHECKING:
    from wordtide.study import Study

__version__ = "0.3.0"
__all__ = ["NotFoundError", "Study", "StudyError", "WordtideError", "__version__"]


def __getattr__(name: str) -> Any:
    """`Study` brings in Polars, which `wordtide --help` should not wait for."""
    if name in ("Study", "web"):
        module = importlib.import_module(f"wordtide.{name.lower()}")
        return getattr(module, "Study", module)
    raise AttributeError(f"module 'wordtide' has no attribute {name!r}")
