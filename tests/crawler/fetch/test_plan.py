"""Which sites a run visits, and the options that say so."""

import re
from collections import Counter
from pathlib import Path

import pytest

import crawler
from tests.web import make_kb, outcomes, page


@pytest.fixture
def host(web):
    return web.site({"*": lambda request: page(request.path)})


def test_a_limit_is_a_total_spread_over_the_topics(crawl, host):
    topics = [f"{branch}/{leaf}" for branch in "ABCD" for leaf in "vwxyz"]
    kb = crawl(*[(topic, f"{host.url}/{topic}/{number}") for topic in topics for number in range(3)], limit=8)

    def sample(depth):
        paths = (url.split("/")[3:] for url, outcome in outcomes(kb).items() if outcome == "done")
        return Counter(tuple(path[:depth]) for path in paths)

    assert (sample(1).total(), len(sample(1)), len(sample(2))) == (8, 4, 8)
    crawl(limit=8)
    assert sample(1).total() == 8
    crawl(limit=40)
    assert list(sample(2).values()) == 20 * [2]
    assert len(host.log) == 2 + 40
    forecast = crawler.crawl_status(kb)["forecast"]
    assert forecast.keys() == {"seconds", "bytes"}


def test_under_takes_a_branch_as_typed(crawl, host):
    kb = crawl(("Sports/Golf", host.url + "/a"), ("Sportswear", host.url + "/b"), under="sports")
    assert list(outcomes(kb).values()) == ["done", "pending"]
    with pytest.raises(crawler.InputError, match="no topic"):
        crawl(under="Sprots")


def test_dropped_branches_are_crawled_only_when_asked_for(crawl, host, tmp_path):
    pages = [("Arts", "a"), ("Adult", "b"), ("World/Dansk", "c"), ("News", "a")]
    records = (
        f'<ExternalPage about="{host.url}/{path}"><topic>Top/{topic}</topic></ExternalPage>'
        for topic, path in pages
    )
    (tmp_path / "content.rdf.u8").write_text(f'<RDF xmlns="http://dmoz.org/rdf/">{"".join(records)}</RDF>')
    crawler.import_catalog(tmp_path / "kb", tmp_path / "content.rdf.u8")
    assert list(outcomes(crawl(under="Top")).values()) == ["done", "excluded", "excluded"]
    assert list(outcomes(crawl(include="World")).values()) == ["done", "excluded", "done"]
    assert list(outcomes(crawl(under="Adult")).values()) == ["done", "done", "done"]


def test_a_site_that_lost_its_listing_keeps_its_pages_but_does_not_count(crawl, host, tmp_path):
    kb = crawl(host.url + "/old", ("Adult", host.url + "/own"))
    (tmp_path / "sites.tsv").write_text(f"topic\turl\nAdult\t{host.url}/own\n")
    crawler.import_catalog(kb, tmp_path / "sites.tsv", replace=True)
    crawl(refresh=0)
    assert host.paths.count("/old") == 1
    assert outcomes(kb) == {host.url + "/own": "done"}
    assert crawler.crawl_status(kb)["pages"] == 1
    with crawler.Store(kb) as store:
        assert store.db["bundles"].count == 2


def test_listings_are_exported_whole(tmp_path):
    kb = make_kb(tmp_path, [("A", f"a{number}.test") for number in range(4500)])
    listings = list(crawler.export_listings(kb))
    assert len({each["url"] for each in listings}) == 4500
    assert listings[0] == {
        "topic": "Top/A",
        "url": "http://a0.test",
        "title": "",
        "description": "",
        "priority": 0,
    }


@pytest.mark.parametrize(
    "options",
    [
        {"pages": 0},
        {"delay": -1},
        {"delay": float("nan")},
        {"refresh": "soon"},
        {"contact": "a\r\nX: y"},
        {"proxy": "socks5://127.0.0.1"},
        {"dns": "resolver.test"},
        {"dns": "127.0.0.1:x"},
        {"pgaes": 1},
    ],
)
def test_bad_options_are_named(tmp_path, options):
    with pytest.raises(crawler.InputError, match=next(iter(options))):
        crawler.crawl(tmp_path, **options)


def test_every_outcome_is_documented():
    manual = (Path(__file__).parents[3] / "docs" / "crawling.md").read_text()
    table = manual.partition("## Outcomes")[2].partition("\n## ")[0]
    assert set(re.findall(r"^\| `(\w+)`", table, re.MULTILINE)) == set(crawler.Outcome)
