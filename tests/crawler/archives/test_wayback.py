import pytest

import crawler
from crawler import InputError, OdpkitError
from crawler.archives.memento import replay_address
from tests.web import Web, gaps, in_turn, make_kb, page, redirect, reply, small_site

PARKED = page("gone.test", text="This domain is for sale. Buy this domain. The domain name may be for sale.")
CAPTURED = {"memento_datetime": "Fri, 01 Jan 2010 00:00:00 GMT"}


@pytest.fixture
def web():
    with Web() as web:
        yield web


def crawl(kb, web, **options):
    return crawler.crawl(
        kb, **{"allow_private": True, "delay": 0, "dns": web.dns.address, "workers": 1} | options
    )


def titles(kb):
    return {
        url: [each.body.partition(b"<title>")[2].partition(b"<")[0].decode() for _, each in pages.unpack()]
        for url, pages in crawler.stored_sites(kb)
    }


def test_dead_and_parked_sites_come_from_a_real_pywb(tmp_path, web, warc, pywb):
    alive, gone, parked, unknown = (
        web.site(each).url + "/" for each in (small_site("Live", 1), {}, {"/": PARKED}, {})
    )
    server = pywb(
        warc(
            (alive, page("Archived")),
            (gone, page("Early"), 2003),
            (gone, (302, {"Location": "/home/"}, ""), 2012),
            (f"{gone}home/", page("Late", "missing.html", "more.html"), 2012),
            (f"{gone}home/more.html", page("More"), 2012),
            (parked, page("Before"), 2010),
            (parked, PARKED, 2014),
        )
    )
    kb = make_kb(tmp_path, [alive, gone, parked, unknown])
    assert crawl(kb, web).sites == {"not_found": 2, "done": 1, "parked": 1}
    crawl(kb, web, wayback=server)
    assert titles(kb) == {alive: ["Live"], gone: ["Late", "More"], parked: ["Before"]}
    info = dict(crawler.stored_sites(kb))[parked].infos[0]
    assert (info.url, info.source, info.fetched_at) == (parked, server, 1262304000)

    dated = make_kb(tmp_path / "dated", [gone, unknown])
    assert crawl(dated, web, wayback=f"{server}cdx", date="2004-05").sites == {"done": 1, "not_found": 1}
    assert titles(dated) == {gone: ["Early"]}


def test_a_plain_timegate_is_asked_politely_and_only_once(tmp_path, web):
    gone, unknown = web.site({}).url + "/", web.site({}).url + "/"
    archive = web.site(
        {
            f"/gate/{gone}": in_turn(reply("", 429, retry_after=1), redirect("/memento/1")),
            "/memento/1": reply(page("Kept"), **CAPTURED),
        }
    )
    kb = make_kb(tmp_path, [gone, unknown])
    crawl(kb, web, wayback=f"{archive.url}/gate", date="2010-03-04", delay=0.05)
    assert titles(kb) == {gone: ["Kept"]}
    assert archive.log[0].headers["accept-datetime"] == "Thu, 04 Mar 2010 12:00:00 GMT"
    assert min(gaps(archive.log)) >= 0.05 and max(gaps(archive.log)) >= 1
    crawl(kb, web, wayback=f"{archive.url}/gate", date="2010-03-04")
    asked = len(archive.log)
    crawl(kb, web, wayback=f"{archive.url}/gate", date="2010-03-04")
    assert len(archive.log) == asked


def test_a_server_that_refuses_stops_the_run(tmp_path, web):
    archive, kb = (
        web.site({"*": reply("", 429, retry_after=9999)}),
        make_kb(tmp_path, [web.site({}).url + "/"]),
    )
    with pytest.raises(OdpkitError, match="asks to wait"):
        crawl(kb, web, wayback=archive.url)
    assert len(archive.log) == 1


def test_the_internet_archive_is_known_by_any_of_its_addresses():
    for path in "", "/web", "/web/*/", "/cdx/search/cdx?url=":
        assert replay_address(f"https://web.archive.org{path}") == "https://web.archive.org/web/"


@pytest.mark.parametrize(
    "options", [{"date": "2010"}, {"wayback": "archive"}, {"wayback": "http://127.0.0.1/", "date": "2010-13"}]
)
def test_bad_options_are_refused_before_any_request(tmp_path, web, options):
    site = web.site({})
    with pytest.raises(InputError):
        crawl(make_kb(tmp_path, [site.url]), web, **options)
    assert not site.log
