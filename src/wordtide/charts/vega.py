"""Vega, which draws the charts. It runs in the JavaScript engine that vl-convert carries."""

import mmap
import sys
import threading
from functools import cache
from typing import Any

import vl_convert

from wordtide.runtime.errors import CannotDrawError
from wordtide.runtime.messages import Command, Message

# The engine reserves 64 GiB of addresses as it starts, and aborts the process if it cannot.
_ENGINE_GIB = 65
_checking = threading.Lock()


def to_svg(spec: dict[str, Any]) -> str:
    """Draw a Vega-Lite specification. It may load nothing from the network."""
    _require_engine()
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])


def javascript() -> str:
    """Vega and Vega-Lite as one script, for a page that draws its own charts."""
    _require_engine()
    return vl_convert.javascript_bundle()  # type: ignore[call-arg]  # its argument is optional


def _require_engine() -> None:
    with _checking:  # two checks at once would need twice the room
        _check_address_space()


@cache  # once the engine has started, it holds the room that was found
def _check_address_space() -> None:
    if sys.platform == "win32":
        return
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    if limit == resource.RLIM_INFINITY:
        return
    try:
        mmap.mmap(-1, _ENGINE_GIB * 2**30, flags=mmap.MAP_PRIVATE, prot=0).close()
    except OSError:
        raise CannotDrawError(
            f"Figures cannot be drawn while virtual memory is limited to {limit / 2**30:,.0f} GiB: "
            f"drawing reserves {_ENGINE_GIB} GiB more of it, though it uses little.",
            advice=Message(
                "Draw them on another computer, or lift the limit with: ",
                Command("ulimit -v unlimited"),
            ),
        ) from None
