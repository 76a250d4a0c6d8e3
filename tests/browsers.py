"""One small way to drive both browsers. Playwright cannot drive a stock Firefox, but BiDi can."""

import itertools
import json
import re
import shutil
import subprocess
import time
from contextlib import contextmanager

from playwright.sync_api import Error
from websockets.sync.client import connect

_SETTLED = """document.getElementById('main') && document.readyState == 'complete'
    && !document.querySelector('[data-pending], .undrawn')"""


class Tab:
    """What a test does. A subclass gives `run`, `open`, `press`, `choose_files` and `saved`."""

    def until(self, expression):
        """The value of a JavaScript expression, once the page has settled and it is true."""
        for _ in range(1200):
            if value := self.run(f"{_SETTLED} && !window.left && ({expression})"):
                return value
            time.sleep(0.05)
        raise AssertionError(f"Never {expression}, in:\n{self.run('document.body.innerText')}")

    def says(self, text):
        self.until(f"document.body.innerText.includes({json.dumps(text)})")

    def set(self, name, value):
        self.until(f"document.querySelector('main [name={name}]:not([type=hidden])') && true")
        control = f"document.querySelector('main [name={name}]:not([type=hidden])')"
        self.run(f"{control}.{'checked' if value is True else 'value'} = {json.dumps(value)}")

    def click(self, name):
        """Click the first link or button with this text or label, with the pointer."""
        found = f"""[...document.querySelectorAll('a, button')].find(
            (e) => [e.textContent.trim(), e.ariaLabel].includes({json.dumps(name)}))"""
        middle = """(e) => { e?.scrollIntoView({block: 'center'});
            const box = e?.getClientRects()[0];
            return box && [box.x + box.width / 2, box.y + box.height / 2].map(Math.round) }"""
        self.press(*self.until(f"({middle})({found})"))

    def follow(self, name):
        """Click, and wait for the next page."""
        self.until(_LEFT_BY_CLICK)
        self.click(name)
        self.until("true")

    def follow_at(self, x, y):
        self.until(_LEFT_BY_CLICK)
        self.press(x, y)
        self.until("true")

    def leave(self, script):
        self.until(_RESET)
        self.run(f"(window.left = true, setTimeout(() => {script}))")
        self.until("true")

    def back(self):
        self.leave("history.back()")

    def reload(self):
        self.leave("location.reload()")


# A page that comes back from the browser's cache still has its variables.
_RESET = "(addEventListener('pageshow', () => setTimeout(() => window.left = false)), true)"
_LEFT_BY_CLICK = f"(addEventListener('click', () => window.left = true, {{once: true}}), {_RESET})"


class Chromium(Tab):
    def __init__(self, page):
        self.page = page

    def run(self, expression):
        try:
            return self.page.evaluate(expression)
        except Error as error:
            if "navigat" not in error.message:
                raise

    def open(self, address):
        self.page.goto(address)

    def press(self, x, y):
        self.page.mouse.click(x, y)

    def choose_files(self, paths):
        self.page.set_input_files(".drop input >> nth=0", paths)

    def saved(self, name):
        with self.page.expect_download() as download:
            self.click(name)
        return download.value.path().read_bytes()


class Firefox(Tab):
    def __init__(self, socket, downloads):
        self._socket, self._downloads, self._ids = socket, downloads, itertools.count()
        self._send("session.new", capabilities={})
        self._context = self._send("browsingContext.getTree")["result"]["contexts"][0]["context"]

    def _send(self, method, **parameters):
        id_ = next(self._ids)
        self._socket.send(json.dumps({"id": id_, "method": method, "params": parameters}))
        return next(reply for reply in map(json.loads, self._socket) if reply.get("id") == id_)

    def _do(self, method, **parameters):
        reply = self._send(method, context=self._context, **parameters)
        assert reply["type"] == "success", reply

    def _evaluate(self, expression):
        target = {"context": self._context}
        reply = self._send(
            "script.evaluate", expression=expression, target=target, awaitPromise=False
        )
        assert "exceptionDetails" not in reply.get("result", {}), reply
        return reply.get("result", {}).get("result", {})  # nothing, between two pages

    def run(self, expression):
        return json.loads(self._evaluate(f"JSON.stringify({expression})").get("value", "null"))

    def open(self, address):
        self._do("browsingContext.navigate", url=address, wait="interactive")

    def press(self, x, y):
        moves = [{"type": "pointerMove", "x": x, "y": y}]
        moves += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._do("input.performActions", actions=[{"type": "pointer", "id": "m", "actions": moves}])

    def choose_files(self, paths):
        element = {"sharedId": self._evaluate("document.querySelector('.drop input')")["sharedId"]}
        self._do("input.setFiles", element=element, files=[*map(str, paths)])

    def saved(self, name):
        before = set(self._downloads.iterdir())
        self.click(name)
        for _ in range(2000):
            new = set(self._downloads.iterdir()) - before
            if len(new) == 1 and (path := new.pop()).suffix != ".part" and path.stat().st_size:
                return path.read_bytes()
            time.sleep(0.05)
        raise AssertionError(f"{name} saved nothing.")


@contextmanager
def firefox(folder):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "These tests need Firefox. On Debian, scripts/test installs it."
    (downloads := folder / "downloads").mkdir()
    settings = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "pdfjs.disabled": True,
        "network.dns.disabled": True,  # so that it reaches nothing but this computer
        "network.proxy.type": 0,
    }
    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in settings.items())
    (folder / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--remote-debugging-port", "0", "--profile", folder]
    with (
        (log := folder / "log").open("w") as said,
        subprocess.Popen(command, stderr=said) as process,
    ):
        try:
            while not (found := re.search(r"ws://\S+(?=\n)", log.read_text())):
                assert process.poll() is None, log.read_text()
                time.sleep(0.05)
            with connect(
                f"{found[0]}/session", proxy=None, max_size=None, ping_interval=None
            ) as socket:
                yield Firefox(socket, downloads)
        finally:
            process.terminate()
