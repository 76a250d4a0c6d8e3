"""How quickly the labelling page shows the next passage, and saves a label.

    python benchmarks/labelling.py books.study --word train

It labels a copy of the study, in Chromium, through its own server on a free loopback port. Times
are taken in the page, from the key's press to the first frame after the change.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode

from measures import serving
from playwright.sync_api import Page, sync_playwright

BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser")
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# For the next key: the milliseconds until the passage has changed, and until the tally has.
TIMING = """() => {
    const changed = (id) => new Promise((resolve) => {
        const element = document.getElementById(id), before = element.textContent;
        const observer = new MutationObserver(() => {
            if (element.textContent === before) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
        });
        observer.observe(element, {childList: true});
    });
    const pressed = new Promise((resolve) => addEventListener(
        'keydown', (event) => resolve(event.timeStamp), {once: true, capture: true}));
    window.timing = Promise.all([pressed, changed('passage'), changed('tally')])
        .then(([start, ...ends]) => ends.map((end) => end - start));
}"""


def measure(page: Page, address: str, labels: int) -> None:
    page.goto(address, timeout=600_000)
    page.get_by_label("How many").fill(str(labels + 3))
    start = time.perf_counter()
    page.keyboard.press("Enter")
    page.locator("#passage mark").wait_for(timeout=120_000)
    print(f"drawing the sample and showing its first use: {time.perf_counter() - start:.2f} s")

    page.keyboard.type("first\nnsecond\n")
    page.get_by_text("2 saved").wait_for()
    times = []
    for n in range(labels):
        page.evaluate(TIMING)
        page.keyboard.press("12"[n % 2])
        times.append(page.evaluate("window.timing"))
    for name, some in zip(
        ("next passage", "shown as saved"), zip(*times, strict=True), strict=True
    ):
        print(f"{name}: median {statistics.median(some):.0f} ms, most {max(some):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study", type=Path)
    parser.add_argument("--word", default="train")
    parser.add_argument("--labels", type=int, default=60)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        copy = Path(folder, "copy.study")
        shutil.copytree(arguments.study, copy, ignore=shutil.ignore_patterns("labels"))
        with serving(copy) as (site, key):
            system = next(filter(None, map(shutil.which, BROWSERS)), None)
            page = playwright.chromium.launch(executable_path=system, args=QUIET).new_page()
            page.request.get(key, max_redirects=0)
            measure(page, f"{site}/label?{urlencode({'word': arguments.word})}", arguments.labels)


if __name__ == "__main__":
    main()
