"""Two ways to give a browser an explorer. Each yields the address that carries the token."""

import os
import re
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager

import uvicorn

_ADVICE_WITH_A_FOLDER = "Leave this window open while you work. Ctrl-C stops it.\n"


@contextmanager
def serving(*arguments, port=0):
    """A real `wordtide serve`, which a test may kill, and its address. It must say nothing else.

    Polars has several threads there, as it has for a user.
    """
    command = ["-m", "wordtide", "serve", *arguments, "--port", str(port), "--no-browser"]
    with subprocess.Popen(
        [sys.executable, *command],
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"POLARS_MAX_THREADS": "2"},
    ) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/\?token=\S+", server.stderr.readline())
            yield server, address[0]
        finally:
            server.terminate()
        said = server.stderr.read().removeprefix(_ADVICE_WITH_A_FOLDER)
        assert not said, said


@contextmanager
def serving_in_a_thread(app):
    """This spares the seconds that a new process takes to load its libraries."""
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/?token={app.state.token}"
        finally:
            server.should_exit = True
            thread.join()
