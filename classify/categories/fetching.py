"""Fetches lists of URLs by crawling them into a knowledge base of their own, so that a long list resumes."""

import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import orjson
from xxhash import xxh3_64_hexdigest

import crawler
from crawler import CrawlSettings, Outcome, Store

from .inputs import Input

KEPT_SECONDS = 7 * 86400  # for which an unfinished list can be resumed


class Fetcher:
    """Its knowledge base lies in the cache, named by a hash of the URLs, until a `with` block ends well."""

    def __init__(self, **options: Any) -> None:
        CrawlSettings.of(**options)
        self._options = options
        self._stack = ExitStack()
        self._kb: Path | None = None

    def fetched(self, inputs: Sequence[Input]) -> Iterator[Input]:
        """The same inputs, where each site has its outcome and pages."""
        urls = [each.url for each in inputs if each.url and not each.outcome]
        if not urls:
            yield from inputs
            return
        with Store(self._crawl(urls)) as store:
            for each in inputs:
                if not each.url or each.outcome:
                    yield each
                elif site := crawler.site_at(store, each.url):
                    yield each._replace(
                        outcome=site.outcome, bundle=crawler.read_pages(store, site.id).bundle
                    )
                else:
                    yield each._replace(outcome=Outcome.INVALID_URL.value)

    def _crawl(self, urls: list[str]) -> Path:
        valid = filter(crawler.host_of, urls)
        table = (
            b"\n".join(orjson.dumps({"topic": "Sites", "url": url}) for url in valid) or b'{"topic": "Sites"}'
        )
        name = xxh3_64_hexdigest(table)
        self._kb = self._kb or self._claim(name)
        with TemporaryDirectory() as scratch:
            (source := Path(scratch, "sites.jsonl")).write_bytes(table)
            crawler.import_catalog(self._kb, source, name=name)
        crawler.crawl(self._kb, **self._options)
        return self._kb

    def _claim(self, name: str) -> Path:
        """A second run on the same list waits for the first."""
        from filelock import FileLock, Timeout

        home = (crawler.cache_folder() or Path(self._stack.enter_context(TemporaryDirectory()))) / "sites"
        home.mkdir(0o700, exist_ok=True)
        for old in home.glob("*/"):
            with suppress(Timeout, FileNotFoundError):
                if time.time() - old.stat().st_mtime > KEPT_SECONDS:
                    with FileLock(old.with_suffix(".lock"), blocking=False):
                        shutil.rmtree(old)
        self._stack.enter_context(FileLock(home / f"{name}.lock"))
        return home / name

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        with self._stack:
            if self._kb and not error:
                shutil.rmtree(self._kb)
