"""Starting the explorer. FastAPI is imported late, so that a report does not wait for it."""

from __future__ import annotations

import os
import secrets
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wordtide import Study, WordtideError
from wordtide.runtime.messages import Message, Option

if TYPE_CHECKING:
    from fastapi import FastAPI

FOLDER = "~/wordtide-studies"


def create_app(study: Study | Path, encoder: str | None = None) -> FastAPI:
    """The explorer of a study, or of a folder of them, as an ASGI application.

    `encoder` is the model that finds senses. Changes need the token in `state.token`.
    """
    from wordtide.web.app import assemble

    return assemble(study, encoder, secrets.token_urlsafe(24))


def serve(
    study: Study | None = None,
    *,
    port: int = 8765,
    browser: bool = True,
    encoder: str | None = None,
    folder: str | os.PathLike[str] | None = None,
) -> None:
    """Run the explorer on this computer only, until Ctrl-C. Port 0 takes any free one.

    With no study it opens on a start page, and keeps its studies in `folder`.
    """
    import uvicorn

    if study is not None and folder is not None:
        raise WordtideError("Give a study or a folder of studies, but not both.")
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise WordtideError(
            f"Port {port} is in use, or is not open to you.",
            advice=Message(
                "Stop the explorer that is using it, or give ",
                Option("port", 0),
                " to take any free port.",
            ),
        ) from error
    with listener, suppress(KeyboardInterrupt):
        app = create_app(study or Path(folder or FOLDER).expanduser().resolve(), encoder)
        # Windows' usual loop prints a traceback whenever a browser drops a connection.
        quiet: dict[str, Any] = {"log_level": "warning", "loop": "asyncio:SelectorEventLoop"}
        config = uvicorn.Config(app, server_header=False, ws="none", **quiet)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        key = f"{address}?token={app.state.token}"
        said = f"wordtide is at {key}\nLeave this window open while you work. Ctrl-C stops it."
        if study is not None:
            said = f"Exploring {study.path} at {address} (Ctrl-C stops it). To make changes: {key}"
        print(said, file=sys.stderr, flush=True)
        if browser:  # opening one may not return until it is closed
            threading.Thread(target=webbrowser.open, args=[key], daemon=True).start()
        uvicorn.Server(config).run([listener])
