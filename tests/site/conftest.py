"""Chromium, and the built site served on localhost."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

SITE = Path(__file__).parents[2] / "_build/html"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def browser():
    names = ["chromium", "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("browser tests need chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="session")
def site():
    if not (SITE / "index.html").exists():
        pytest.skip("the site is not built: run make book")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=SITE)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def visit(browser, site):
    """Open a page of the site. `page.faults` collects outside requests, failures and errors."""
    contexts = []

    def visit(name, width=1280, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": 850}, **options))
        page = contexts[-1].new_page()
        page.faults = faults = []

        def refuse(route):
            faults.append(f"outside request: {route.request.url}")
            route.abort()

        page.route(lambda url: not url.startswith(site), refuse)
        page.on("requestfailed", lambda request: faults.append(f"failed: {request.url}"))
        page.on("response", lambda reply: reply.status < 400 or faults.append(reply.url))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: line.type != "error" or faults.append(line.text))
        page.goto(f"{site}/{name}")
        page.evaluate("async () => { await window.MathJax?.startup?.promise }")
        page.evaluate("async () => { await document.fonts.ready }")
        return page

    yield visit
    for context in contexts:
        context.close()
