"""The key of a cached result: a digest of the function and of every value that it is given."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from types import FunctionType
from typing import Any

import numpy as np
import polars as pl

from wordtide.store.checksums import fingerprint


def key_of_call(function: Callable[..., Any], *arguments: object) -> str:
    """A name for the result of a call. Only a module's own function sees nothing but arguments."""
    if not isinstance(function, FunctionType) or not function.__qualname__.isidentifier():
        raise TypeError(f"{function!r} can read values that are not in its key.")
    return digest(function.__module__, function.__name__, *arguments)


def digest(*values: object) -> str:
    """A name that changes whenever one of the values does.

    Tables and arrays count by their contents, and a dataclass by its fields, except those with
    `compare=False`. Something that is too large to read, and is stored under a checksum already,
    stands for itself with an attribute `cache_key`. Any other object is refused.
    """
    return fingerprint(*map(_described, values))


def _described(value: object) -> object:
    """The value in terms that JSON can hold."""
    if value is None or isinstance(value, str | int | float):
        return value
    if hasattr(value, "cache_key"):
        return [type(value).__name__, _described(value.cache_key)]
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
    if isinstance(value, pl.Series):
        return ["column", _described(value.to_frame())]
    if isinstance(value, pl.DataFrame):
        # Polars' hashes are the same in every process, but not in every version.
        return [pl.__version__, str(value.schema), _described(value.hash_rows(seed=0).to_numpy())]
    if isinstance(value, list | tuple):
        return ["list", *map(_described, value)]
    if isinstance(value, Mapping):
        return ["mapping", *map(_described, value.items())]
    if is_dataclass(value):
        compared = [getattr(value, field.name) for field in fields(value) if field.compare]
        return [type(value).__name__, *map(_described, compared)]
    raise TypeError(f"No cache key can be derived from a {type(value).__name__}.")
