"""Scrapy and Crawlee, set to do odpkit's work: `python crawl_peers.py scrapy|crawlee URL_FILE DATABASE`.

Each obeys robots.txt, takes ten pages of a site breadth first, parses for links only while the site needs
some, and commits compressed pages to SQLite four times a second. Neither keeps a queue on disk.
"""

import asyncio
import sqlite3
import sys
import time
from collections import defaultdict
from pathlib import Path
from urllib.parse import urljoin

import zstandard

PAGES = 10


class Work:
    def __init__(self, database: str) -> None:
        self.connection = sqlite3.connect(database)
        self.connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE pages (url TEXT, body BLOB);"
        )
        self.compressor, self.committed = zstandard.ZstdCompressor(), time.time()
        self.seen: dict[str, set[str]] = defaultdict(set)

    def take(self, url: str, body: bytes, references) -> list[str]:
        """Store a page, and return the links to follow; `references()` parses it."""
        self.connection.execute("INSERT INTO pages VALUES (?, ?)", (url, self.compressor.compress(body)))
        if time.time() > self.committed + 0.25:
            self.connection.commit()
            self.committed = time.time()
        site = url[: url.index("/", 8) + 1]
        seen, new = self.seen[site], []
        seen.add(url)
        for reference in references() if len(seen) < PAGES else ():
            link = urljoin(url, reference).partition("#")[0]
            if link.startswith(site) and link not in seen:
                seen.add(link)
                new.append(link)
            if len(seen) == PAGES:
                break
        return new


def with_scrapy(urls: list[str], work: Work) -> None:
    import scrapy
    from scrapy.crawler import CrawlerProcess

    class Spider(scrapy.Spider):
        name, start_urls = "sites", urls

        def parse(self, response):
            links = work.take(response.url, response.body, lambda: response.xpath("//a/@href").getall())
            yield from map(scrapy.Request, links)

    settings = {
        "ROBOTSTXT_OBEY": True,
        "DOWNLOAD_VERIFY_CERTIFICATES": True,
        "REACTOR_THREADPOOL_MAXSIZE": 20,
        "CONCURRENT_REQUESTS": 100,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
        "DOWNLOAD_DELAY": 0,
        "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "HTTPPROXY_ENABLED": False,
        "LOG_LEVEL": "ERROR",
    }
    process = CrawlerProcess(settings)
    process.crawl(Spider)
    process.start()


def with_crawlee(urls: list[str], work: Work) -> None:
    from crawlee import ConcurrencySettings
    from crawlee.configuration import Configuration
    from crawlee.crawlers import HttpCrawler
    from crawlee.storage_clients import MemoryStorageClient
    from parsel import Selector

    async def handle(context) -> None:
        body = await context.http_response.read()
        links = work.take(
            context.request.loaded_url,
            body,
            lambda: Selector(body=body, type="html").xpath("//a/@href").getall(),
        )
        if links:
            await context.add_requests(links, strategy="all")

    async def run() -> None:
        crawler = HttpCrawler(
            request_handler=handle,
            respect_robots_txt_file=True,
            use_session_pool=False,
            storage_client=MemoryStorageClient(),
            configuration=Configuration(log_level="ERROR"),
            concurrency_settings=ConcurrencySettings(min_concurrency=50, desired_concurrency=50),
        )
        await crawler.run(urls)

    asyncio.run(run())


if __name__ == "__main__":
    peer, url_file, database = sys.argv[1:]
    work = Work(database)
    {"scrapy": with_scrapy, "crawlee": with_crawlee}[peer](Path(url_file).read_text().split(), work)
    work.connection.commit()
    print(work.connection.execute("SELECT count(*) FROM pages").fetchone()[0])
