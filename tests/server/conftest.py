import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright

import foretype
from foretype.server import accounts
from foretype.server.app import create_app
from foretype.server.settings import Settings

# After "the garden": gate three times, path twice, wall once.
GARDEN = (
    ["We walked to the garden gate."] * 3
    + ["They swept the garden path at noon.", "She found the garden path by night."]
    + ["He climbed the garden wall.", "A gardener planted garlic and grapes.", "我们喜欢花园"]
    + ["Thank you very much indeed."] * 30
    + ["The café will receive the flowers tomorrow, I think."] * 2
)


@pytest.fixture(scope="session")
def garden_models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "garden.txt").write_text("\n".join(GARDEN), encoding="utf-8")
    foretype.train([folder / "garden.txt"], folder / "garden.foretype")
    foretype.train([folder / "garden.txt"], folder / "classic.foretype", recipe="quadgram-backoff")
    return folder / "garden.foretype", folder / "classic.foretype"


@pytest.fixture
def make_client(garden_models, tmp_path, monkeypatch):
    """The app in this process, listening nowhere."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr(accounts, "is_ours", lambda scope: True)  # there is no socket to ask about
    (tmp_path / "jobs").mkdir()
    with ExitStack() as stack:

        def make(**settings):
            app = create_app(Settings(tmp_path / "jobs", **{"models": garden_models} | settings))
            return stack.enter_context(TestClient(app, base_url="http://127.0.0.1:8000"))

        yield make


@pytest.fixture
def client(make_client):
    return make_client()


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    """Runs the real command on a free port, with a data folder of its own."""

    @contextmanager
    def run(*arguments, **environment):
        home = tmp_path_factory.mktemp("server")
        (home / "tmp").mkdir()
        folders = {"XDG_DATA_HOME": str(home / "data"), "TMPDIR": str(home / "tmp")}
        command = [sys.executable, "-m", "foretype", "serve", "--port", "0", "--no-browser"]
        with (
            (home / "log").open("w") as log,
            subprocess.Popen(
                [*command, *map(str, arguments)],
                env=os.environ | folders | environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            ) as process,
        ):
            try:
                address = re.search(r"http://\S+", process.stdout.readline())
                assert address, (home / "log").read_text()
                yield SimpleNamespace(url=address[0], process=process, home=home)
            finally:
                process.send_signal(signal.SIGINT)
                process.wait(30)

    return run


@pytest.fixture(scope="session")
def site(serving, garden_models):
    with serving(*garden_models) as server:
        yield server


# Not for the whole session: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        pytest.skip("needs Chromium on PATH")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


class Writer:
    """Someone at the page."""

    def __init__(self, page):
        self.page = page
        self.box = page.locator("textarea")
        self.options = page.locator("foretype-bar").get_by_role("option")
        self.grey = page.locator("foretype-ghost span")
        self.rows = page.locator("#next li:visible")

    def type(self, text, best=None):
        """Type, and wait until `best` is the first suggestion."""
        self.page.keyboard.type(text)
        if best:
            expect(self.options.first).to_have_text(best)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def has(self, text):
        expect(self.box).to_have_value(text)

    def set(self, label, value):
        self.page.get_by_role("button", name="Settings").click()
        control = self.page.locator("#settings").get_by_label(label)
        if isinstance(value, bool):
            control.set_checked(value)
        else:
            control.select_option(label=value)
        self.page.get_by_role("button", name="Done").click()
        self.box.focus()


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if a script throws, or a request goes to another host."""
    contexts, faults = [], []

    def open_page(url, context=None, ready="#next li", **options):
        if not context:
            contexts.append(context := browser.new_context(**options))
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda one: "//127.0.0.1:" in one.url or faults.append(one.url))
        page.goto(url)
        page.locator(ready).first.wait_for()
        return Writer(page)

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def writer(visit, site):
    return visit(site.url)
