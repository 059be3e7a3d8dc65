"""Each kind of input to `categorize`, against real servers on loopback."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import pandas
import pytest
from warcio import StatusAndHeaders, WARCWriter

from classify import Categorizer, CategorySettings, categorize
from classify.categories.addresses import as_address
from classify.categories.inputs import read_inputs
from crawler import InputError, OdpkitError, crawl, import_catalog, stored_sites
from indexer import build_index

from ..topical import TOPICS
from ..web import Web, page, reply, stall

MINING, FINANCE, RIVERS = (f"Top/{topic}" for topic in TOPICS)
ORE = page("Welcome", text="Our copper and nickel ore goes from the shaft to the smelter.")
LOANS = page("Welcome", text="A mortgage or a loan from our bank, at low interest and with no fee.")


@pytest.fixture(scope="module")
def web():
    with Web() as web:
        yield web


@pytest.fixture
def local(web):
    return {"allow_private": True, "delay": 0, "dns": web.dns.address}


def topics(records):
    return [each["categories"][0]["topic"] if each["categories"] else None for each in records]


def lines(result):
    return [*map(json.loads, result.stdout.splitlines())]


@pytest.mark.parametrize(
    "text",
    [
        "https://a.test/x?y",
        " example.test ",
        "WWW.EXAMPLE.TEST/a",
        "münchen.test",
        "EXAMPLE.CO.UK",
        "127.0.0.1:80",
        "ftp://a.test",
    ],
)
def test_addresses(text):
    assert "://" in as_address(text)


@pytest.mark.parametrize(
    "text", ["golf", "ASP.NET", "node.js", "St.Louis", "3.14", "see a.test", "me@a.test", "e.g."]
)
def test_texts_that_are_no_addresses(text):
    assert as_address(text) is None


def test_every_input_gets_one_record_in_order(kb, web, local):
    mine = web.site({"/": page("Welcome", "/a"), "/a": ORE}, name="first.test")
    named = web.site({"/": page("Welcome")}, name="canoeshoreriver.test")
    closed = web.site(
        {"/robots.txt": reply("User-agent: *\nDisallow: /", content_type="text/plain"), "/": ORE}
    )
    gone = f"{mine.url}/gone"
    given = [
        mine.url,
        "a bank loan",
        gone,
        named.url.removeprefix("http://"),
        closed.url,
        "",
        "ftp://a.test/",
        mine.url,
    ]
    records = categorize(given, kb, **local)
    assert [each["id"] for each in records] == [*"12345678"]
    assert topics(records) == [MINING, FINANCE, None, RIVERS, None, None, None, MINING]
    outcomes = ["done", None, "not_found", "done", "robots_denied", None, "invalid_url", "done"]
    assert [each.get("outcome") for each in records] == outcomes
    assert mine.paths.count("/a") == 1 and closed.paths == ["/robots.txt"]
    assert not [*Path(os.environ["ODPKIT_CACHE"]).glob("sites/*/")]


def test_a_private_address_is_refused_by_default(kb, web):
    site = web.site({"/": ORE})
    (record,) = categorize([site.url], kb)
    assert (record["outcome"], record["categories"], site.paths) == ("private_address", [], [])
    assert Categorizer(kb).rank([site.url], min_score=0.99) == [[]] and not site.paths


def test_a_crawled_catalog_is_learned_listed_and_categorized(tmp_path, web, local):
    mine, bank = web.site({"/": ORE}, name="mine.test"), web.site({"/": LOANS})
    dead = f"{bank.url}/canoes/"
    table = tmp_path / "sites.csv"
    table.write_text(
        f"topic,url,description\nA/Ore,{mine.url}/,\nB/Loans,{bank.url}/,\nB/Boats,{dead},Canoe hire\n"
    )
    kb = tmp_path / "kb"
    import_catalog(kb, table)
    crawl(kb, workers=1, **local)
    build_index(kb, workers=1)
    requests = len(mine.log)
    records = sorted(categorize(kb, kb), key=lambda each: each["listed"])
    assert topics(records) == ["Top/A/Ore", "Top/B/Boats", "Top/B/Loans"] and len(mine.log) == requests
    assert [each["outcome"] for each in records] == ["done", "not_found", "done"]
    assert topics(categorize(["a nickel smelter"], kb)) == ["Top/A/Ore"]

    records = categorize([f"www.mine.test:{mine.port}", dead, f"{dead}other"], kb, **local)
    assert [each["listed"] for each in records] == [["Top/A/Ore"], ["Top/B/Boats"], []]
    assert topics(records) == ["Top/A/Ore", "Top/B/Boats", None]


def test_a_stopped_list_resumes(kb, web, tmp_path, odpkit):
    quick, slow = web.site({"/": ORE}), web.site({"/": stall})
    (urls := tmp_path / "urls.txt").write_text(f"{slow.url}\n{quick.url}\n")
    arguments = ["categorize", "--kb", kb, "--input", urls, "--json", "--allow-private", "--delay", "0"]
    with subprocess.Popen(
        [sys.executable, "-m", "odpkit", *map(str, arguments)], stderr=subprocess.DEVNULL
    ) as first:
        cache = Path(os.environ["ODPKIT_CACHE"])
        while first.poll() is None and not any(map(_has_pages, cache.glob("sites/*/crawl.db"))):
            time.sleep(0.1)
        first.send_signal(signal.SIGINT)
    slow.routes["/"] = LOANS
    assert topics(lines(odpkit(*arguments))) == [FINANCE, MINING]
    assert quick.paths.count("/") == 1


def _has_pages(db):
    with suppress(OdpkitError):
        return any(stored_sites(db.parent))


def test_a_web_archive_is_answered_by_host_or_by_page(kb, tmp_path):
    pages = {"http://a.test/about": ORE, "http://b.test/": LOANS, "http://a.test/": page("Welcome")}
    with (archive := tmp_path / "crawl.warc.gz").open("wb") as file:
        writer = WARCWriter(file)
        for url, html in pages.items():
            head = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
            writer.write_record(
                writer.create_warc_record(
                    url, "response", BytesIO(html.encode()), len(html), http_headers=head
                )
            )
    records = categorize(archive, kb)
    assert [each["id"] for each in records] == ["http://a.test/", "http://b.test/"]
    assert topics(records) == [MINING, FINANCE]
    assert topics(categorize(archive, kb, by_page=True))[:2] == [MINING, FINANCE]


def test_tables_and_frames_may_mix_texts_and_sites(kb, web, local, tmp_path):
    frame = pandas.DataFrame(
        {"id": ["x", "y"], "text": ["", "river flood"], "domain": [web.site({"/": ORE}).url, ""]}
    )
    frame.to_csv(tmp_path / "rows.csv", index=False)
    records = categorize(frame, kb, **local)
    assert topics(records) == [MINING, RIVERS] and [each["id"] for each in records] == ["x", "y"]
    assert categorize(tmp_path / "rows.csv", kb, **local) == records


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("1,a.test\r\n2,b.test\r\n", [("1", "", "http://a.test"), ("2", "", "http://b.test")]),
        ("origin,rank\nhttps://a.test,1000\n", [("1", "", "https://a.test")]),
        ("url,title,description\na.test,Heath,Golf\n", [("1", "Heath\n\nGolf", "http://a.test")]),
        ("title,description\nHeath,Golf\n", [("1", "Heath\nGolf", None)]),
        ("url,text\na.test,Golf\n", [("1", "Golf", None)]),
    ],
)
def test_tables_of_sites_as_they_are_published(table, expected, tmp_path):
    (path := tmp_path / "sites.csv").write_text(table)
    assert [each[:3] for group in read_inputs(path, CategorySettings()) for each in group] == expected


def test_markup_in_a_row_is_read_as_a_page(kb, web, local):
    site = web.site({"/": LOANS})
    html = ORE.replace("<title>", "<style>.bank .loan .mortgage .interest .fee {}</style><title>")
    records = categorize([{"url": site.url, "html": html}, {"text": html}], kb, explain=True, **local)
    assert topics(records) == [MINING, MINING] and not site.paths
    assert records[0]["categories"] == categorize([ORE], kb, explain=True)[0]["categories"]


@pytest.mark.parametrize(
    ("name", "hosts"),
    [
        ("aut-example.warc.gz", 3),
        ("aut-example.arc.gz", 3),
        ("whirlwind.warc.wet.gz", 1),
        ("replayweb-example.wacz", 1),
    ],
)
def test_real_archives(kb, shared_data, name, hosts):
    records = categorize(shared_data / "archives" / name, kb, min_score=0)
    assert len(records) == hosts and all(each["outcome"] == "done" and each["categories"] for each in records)


def test_the_command_takes_texts_files_and_standard_input(kb, tmp_path, odpkit):
    (tmp_path / "page.html").write_text(ORE)
    arguments = "categorize", "--kb", kb, "bank loan", "page.html", "-", "--explain"
    rows = odpkit(*arguments, cwd=tmp_path, input="river delta\n\n").stdout.splitlines()
    assert [row.split("\t")[1] for row in rows] == [FINANCE, MINING, RIVERS, "(no category)"]
    assert "loan" in rows[0].split("\t")[3]
    assert "--input" in odpkit("categorize", fails=True).stderr


def test_what_cannot_be_categorized_is_named(kb):
    with pytest.raises(InputError, match="lists no site"):
        categorize(kb, kb)
    with pytest.raises(InputError, match="directory"):
        categorize(["golf"], "none")
