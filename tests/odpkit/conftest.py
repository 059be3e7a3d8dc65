import asyncio
import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
from aiohttp import web as server
from playwright.sync_api import expect, sync_playwright

import crawler
from classify import Corpus, Model
from indexer import build_index
from odpkit.explorer.server import make_app
from odpkit.explorer.settings import ServeSettings
from tests import topical
from tests.web import Web, page

MARKUP = "<img src=x onerror=alert(1)>"
MORE_TOPICS = {
    "Arts/Jazz": "jazz saxophone guitar",
    "Arts/Cafés": "pizza espresso",
    "Arts/TCP∕IP": "packet socket",
    "Arts/Tokyo": "東京大学",
    "Sports/Football": "football goalkeeper",
    "Sports/Golf": "birdie putter",
    "Sports/Golf/Golf_Courses": "fairway",
    **{f"Films/Film_{n:03}": f"reel{'abcdefghijklm'[n // 10]}{'abcdefghij'[n % 10]}" for n in range(130)},
}


@pytest.fixture(scope="session")
def explorer(tmp_path_factory):
    """`odpkit serve` with a model, on a knowledge base with one site that is crawled and one that is not."""
    folder = tmp_path_factory.mktemp("explorer")
    kb, model, table = folder / "kb", folder / "model", folder / "sites.csv"
    Model.train(Corpus("topical", topical.documents(30)), topical.knowledge_base(folder)).save(model)
    with Web() as web:
        urls = [web.site({"/": page("Otters")}).url for _ in range(2)]
        rows = [f"Nature/Rivers,{url},{MARKUP}" for url in urls]
        rows += [f"{topic},,{words}" for topic, words in MORE_TOPICS.items()]
        table.write_text("\n".join(["topic,url,title", *rows]), "utf-8")
        crawler.import_catalog(kb, table)
        crawler.crawl(kb, allow_private=True, delay=0, limit=1)
    build_index(kb, workers=1)
    command = [sys.executable, "-m", "odpkit", "serve", kb, "--port", "0", "--model", model]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", process.stderr.readline())[0]
            yield SimpleNamespace(url=url, kb=kb, model=model, markup=MARKUP)
        finally:
            process.terminate()


@contextmanager
def _serving(kb=None, model=None, port=0):
    runner = server.AppRunner(make_app(kb, ServeSettings(model=model and str(model))), shutdown_timeout=1)
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()

    def run(coroutine):
        asyncio.run_coroutine_threadsafe(coroutine, loop).result()

    run(runner.setup())
    run(server.TCPSite(runner, "127.0.0.1", port).start())
    try:
        yield runner.addresses[0][1]
    finally:
        run(runner.cleanup())
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@pytest.fixture
def serve():
    """Start a server of the test's own, in a thread. It has a `url`, a `port` and a way to `stop`."""
    with ExitStack() as servers:

        def start(*arguments, **options):
            own = servers.enter_context(ExitStack())
            port = own.enter_context(_serving(*arguments, **options))
            return SimpleNamespace(url=f"http://127.0.0.1:{port}", port=port, stop=own.close)

        yield start


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        offline = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=chromium, args=offline)


@pytest.fixture
def visit(browser):
    """Open an address in a new profile. No script may fail, no markup run, nothing load from outside."""
    pages, faults = [], []

    def open_page(url, phone=False):
        screen = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}
        pages.append(page := browser.new_page(**screen if phone else {}))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on(
            "request", lambda sent: re.match(r"file:|http://127\.0\.0\.1:", sent.url) or faults.append(sent)
        )
        page.goto(url)
        return page

    yield open_page
    for each in pages:
        faults += each.locator("main img").all()
        each.close()
    assert not faults
