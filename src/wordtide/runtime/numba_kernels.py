"""Numba's compiler, as every loop over tokens uses it. Import this late: Numba is slow to load."""

import functools
import hashlib
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any]) -> Any:
    """Compile on first use, and keep the machine code if there is anywhere to keep it.

    Numba notices a change only in a kernel's own file, though its machine code also holds the
    functions and constants that it imports. The code is kept under the kernel's name, so the name
    gets a digest of those files.
    """
    function.__qualname__ += f"_{_source_digest(function.__module__)}"
    kernel = njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # neither the package nor the home folder is writable
        kernel.enable_caching()
    return kernel


@functools.cache
def _source_digest(module: str) -> str:
    """Of a module and all that it imports from its own package, directly or not."""
    package = module.partition(".")[0]
    sources: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name in sources or not name.startswith(f"{package}."):
            continue
        members = vars(sys.modules[name])
        sources[name] = Path(members["__file__"]).read_bytes()
        waiting += [x.decode() for x in re.findall(rb"(?m)^from ([\w.]+) import", sources[name])]
        waiting += [x.__name__ for x in members.values() if isinstance(x, ModuleType)]
    return hashlib.sha256(b"".join(sources[name] for name in sorted(sources))).hexdigest()[:8]
