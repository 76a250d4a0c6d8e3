"""Vega, which draws the charts. It runs in the JavaScript engine that vl-convert carries.

That takes a second to start, and holds Python's global lock while it works. So it has a process of
its own, and draws on one core while this process computes on another.
"""

import atexit
import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from wordtide.runtime.errors import CannotDrawError, reason
from wordtide.runtime.messages import Command, Message

Drawer = Callable[[dict[str, Any]], str]

# The engine reserves 64 GiB of addresses as it starts, and aborts its process if it cannot.
_ENGINE_GIB = 65
_starting, _calling = threading.Lock(), threading.Lock()
_drawer: ContextVar[Drawer] = ContextVar("drawer")


def start() -> None:
    """Have the engine get ready while other work goes on. If it cannot, drawing will say why."""
    with suppress(CannotDrawError), _starting:
        _process(os.getpid())


def to_svg(spec: dict[str, Any]) -> str:
    """Draw a Vega-Lite specification. It may load nothing from the network."""
    return _drawer.get(draw)(spec)


def draw(spec: dict[str, Any]) -> str:
    """`to_svg`, always afresh."""
    return _call("vegalite_to_svg", vl_spec=spec, allowed_base_urls=[])


@contextmanager
def drawing_by(drawer: Drawer) -> Iterator[None]:
    """Within this, `to_svg` asks the `drawer`, which may remember what `draw` gave before."""
    token = _drawer.set(drawer)
    try:
        yield
    finally:
        _drawer.reset(token)


def javascript() -> str:
    """Vega and Vega-Lite as one script, for a page that draws its own charts."""
    return _call("javascript_bundle")


def _call(name: str, **options: Any) -> str:
    request = json.dumps([name, options]).encode() + b"\n"
    with _calling:
        process = _running_process()
        assert process.stdin and process.stdout
        line = b""
        try:
            with suppress(OSError):
                process.stdin.write(request)
                process.stdin.flush()
                line = process.stdout.readline()
        finally:
            if not line.endswith(b"\n"):  # After Ctrl+C too, or the next call would get this reply.
                _process.cache_clear()
                _stop(process)
    if not line.endswith(b"\n"):
        raise CannotDrawError(
            f"The program that draws figures stopped, with the code {process.returncode}.",
            advice="If memory is short, close other programs. Then try again.",
        )
    reply = json.loads(line)
    if "error" in reply:
        raise ValueError(reply["error"])
    return reply["result"]


def _running_process() -> "subprocess.Popen[bytes]":
    """Another is started if the last one ended while it had nothing to draw."""
    with _starting:
        process = _process(os.getpid())
        if process.poll() is not None:
            _process.cache_clear()
            _stop(process)
        return _process(os.getpid())


@cache
def _process(owner: int) -> "subprocess.Popen[bytes]":
    """One for each `owner`, since a fork of this process must not share its pipes."""
    _check_address_space()
    program = Path(__file__).with_name("vega_process.py")
    # A notebook or a script may have added the folder in which vl-convert is installed.
    import_path = os.pathsep.join(str(Path(folder).resolve()) for folder in sys.path if folder)
    try:
        process = subprocess.Popen(
            [sys.executable, "-P", program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=program.parent,  # Windows would not let the user delete a folder that it was in
            env=os.environ | {"PYTHONPATH": import_path},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # only Windows would open one
        )
    except OSError as error:
        raise CannotDrawError(
            f"The program that draws figures could not be started. {reason(error)}",
            advice="It is run by the same Python as wordtide, which must be allowed to start it.",
        ) from error
    atexit.register(_stop, process)
    return process


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:  # which closes the pipes, and waits
        process.kill()


def _check_address_space() -> None:
    if sys.platform == "win32":
        return
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    if limit != resource.RLIM_INFINITY and limit < _ENGINE_GIB * 2**30:
        raise CannotDrawError(
            f"Figures cannot be drawn while virtual memory is limited to {limit / 2**30:,.0f} GiB: "
            f"drawing reserves {_ENGINE_GIB} GiB of it, though it uses little.",
            advice=Message(
                "Draw them on another computer, or lift the limit with: ",
                Command("ulimit -v unlimited"),
            ),
        )
