import pytest

import crawler
from tests.web import Web, make_kb


@pytest.fixture(scope="session")
def pool():
    with crawler.local_executor(2) as executor:
        yield executor


@pytest.fixture
def web():
    with Web() as web:
        yield web


@pytest.fixture
def crawl(web, pool, tmp_path):
    """Crawl the given listings, or with none the same ones again; return the knowledge base."""

    def run(*listings, **options):
        kb = make_kb(tmp_path, listings) if listings else tmp_path / "kb"
        usual = {"executor": pool, "allow_private": True, "delay": 0, "dns": web.dns.address}
        crawler.crawl(kb, **usual | options)
        return kb

    return run
