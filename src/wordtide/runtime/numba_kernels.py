"""Numba's compiler, as every loop over tokens uses it. Import this late: Numba is slow to load."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any]) -> Any:
    """Compile on first use, and keep the machine code if there is anywhere to keep it."""
    kernel = njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # neither the package nor the home folder is writable
        kernel.enable_caching()
    return kernel
