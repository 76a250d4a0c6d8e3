import shutil

import pytest
from browsers import Chromium, firefox
from playwright.sync_api import expect, sync_playwright
from servers import serving

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def site(key):
    return key.partition("/?")[0]


@pytest.fixture(scope="session")
def key(explored):
    with serving(explored.path) as (_, address):
        yield address


@pytest.fixture(scope="module")
def browser():
    flags = [
        "--disable-gpu",  # or it would emulate one
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    # The headless shell, which is also what Playwright fetches, draws a page in half the time.
    names = ("chromium-headless-shell", "chromium", "chromium-browser")
    system = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=system, args=flags)


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def tab(request, tmp_path_factory):
    if request.param == "firefox":
        with firefox(tmp_path_factory.mktemp("firefox")) as tab:
            yield tab
    else:
        with request.getfixturevalue("browser").new_context() as context:
            yield Chromium(context.new_page())


@pytest.fixture
def page(browser, site):
    """A tab that fails the test on any console error or warning, or outside request."""
    troubles = []
    with browser.new_context(base_url=site) as context:
        page = context.new_page()
        page.on(
            "console", lambda said: said.type in ("error", "warning") and troubles.append(said.text)
        )
        page.on("pageerror", troubles.append)
        own = (f"{site}/", "file:", "data:")
        page.on("request", lambda sent: sent.url.startswith(own) or troubles.append(sent.url))
        yield page
    assert troubles == []
