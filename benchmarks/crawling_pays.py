"""Listings alone, against their crawl with and without noise filters: `python -m benchmarks.crawling_pays`.

Each reference article is a site of four pages on loopback, listed with its first sentence. The pages have a
menu, a cookie banner, teasers for other articles and a footer, and one site in ten is a parked domain. The
boilerplate is model-written.
"""

import asyncio
import random
import threading
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import web

from classify import evaluate, sentence_spans
from crawler import crawl, import_catalog
from indexer import build_index

from .classification import HARD, corpus
from .harness import records, report, write_lines
from .loopback import address, loopback_socket

PAGES = 4
MENU = "Home About News Shop Gallery Events Careers Support Login Newsletter Sitemap Contact"
PAGE = """<!doctype html><meta charset="utf-8"><title>{title}</title>
<div id="cookie-notice">We use cookies to personalise content and adverts, and to analyse traffic.</div>
<nav>{menu}</nav><div id="content"><h1>{title}</h1>{text}</div><div class="sidebar">{teasers}</div>
<footer>Copyright {title} Ltd. All rights reserved. Privacy policy.
Terms of service. Web design and hosting.</footer>"""
PARKED = """<!doctype html><meta charset="utf-8"><title>This domain is for sale</title>
<h1>Buy this domain</h1>
<p>The domain owner offers it for sale. Secure payment and fast transfer.</p><h2>Related searches</h2>
<p>Cheap flights, car insurance, online casino, mortgage rates, weight loss, credit cards, dating</p>"""


def first_sentence(article: dict) -> str:
    start, end = sentence_spans(article["text"][:1000])[0]
    return article["text"][start:end]


def page_of(articles: list[dict], number: int, page: int) -> str:
    if number % 10 == 9:
        return PARKED
    paragraphs = articles[number]["text"].split("\n\n")
    own = paragraphs[len(paragraphs) * page // PAGES : len(paragraphs) * (page + 1) // PAGES]
    others = random.Random(number).sample(articles, 5)
    return PAGE.format(
        title=escape(articles[number]["title"]),
        menu=" ".join(f'<a href="/{n % PAGES or ""}">{label}</a>' for n, label in enumerate(MENU.split())),
        text="".join(f"<p>{escape(each)}</p>" for each in own),
        teasers="".join(f"<p>{escape(first_sentence(each))}</p>" for each in others),
    )


def serve(articles: list[dict]) -> int:
    """Serve until this process ends, and return the port."""
    numbers, listener = {address(number): number for number in range(len(articles))}, loopback_socket()

    async def answer(request: web.Request) -> web.Response:
        html = page_of(articles, numbers[request.url.host], int(request.match_info["page"] or 0))
        return web.Response(text=html, content_type="text/html")

    app = web.Application()
    app.router.add_get(r"/{page:\d?}", answer)
    options = {"sock": listener, "backlog": 4096, "handle_signals": False, "print": None, "access_log": None}
    listener.listen(4096)
    run = lambda: web.run_app(app, loop=asyncio.new_event_loop(), **options)  # noqa: E731
    threading.Thread(target=run, daemon=True).start()
    return listener.getsockname()[1]


def main(folder: Path) -> None:
    articles = [each for each in records("knowledge/wikipedia-*") if each["text"].strip()]
    port, kb, rows = serve(articles), folder / "kb", []
    listings = (
        {"topic": each["topic"], "title": each["title"], "description": first_sentence(each)}
        | {"url": f"http://{address(number)}:{port}/"}
        for number, each in enumerate(articles)
    )
    import_catalog(kb, write_lines(folder / "sites.jsonl", listings))
    tasks = [task for task in HARD if task[2] == "accuracy"]

    def measure(name: str, **options) -> None:
        print(build_index(kb, **options))
        found = [evaluate(corpus(data), kb, features=["paper", "auto"], **how) for _, data, _, how in tasks]
        rows.append((name, *(", ".join(f"{r.accuracy:.3f}" for r in each.results) for each in found)))

    measure("Listings only")
    print(crawl(kb, allow_private=True, delay=0, concurrency=200))
    measure("With the crawl")
    measure("With the crawl, `--no-noise-filter`", noise_filter=False)
    report(rows, ("Accuracy of `paper`, `auto`", *(title for title, *_ in tasks)))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
