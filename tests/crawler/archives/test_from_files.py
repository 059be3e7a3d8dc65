"""`crawl --from`. No name here resolves, and nothing is requested."""

import gzip
import io
import lzma
import subprocess
import sys
import zipfile
from urllib.request import ProxyHandler, build_opener

import pytest
from warcio import WARCWriter

import crawler
from crawler import InputError
from tests.web import Web, make_kb, outcomes, page, small_site


def stored(kb):
    return {url: [each.url for each in pages.infos] for url, pages in crawler.stored_sites(kb)}


def records_of(site, routes):
    return [(site + path[1:], body) for path, body in routes.items()]


def moved(location):
    return 301, {"Location": location}, ""


def test_an_archive_gives_what_a_crawl_of_the_same_site_gives(tmp_path, warc):
    routes = {
        "/club/": page("Club", "privacy.html", "a.html", "/other/", "secret.html", "copy.html", "b.html"),
        "/club/a.html": page("A", "deep.html"),
        "/club/copy.html": page("A", "deep.html"),
        **{f"/club/{name}.html": page(name) for name in ("b", "deep", "privacy", "secret", "orphan")},
        "/other/": page("Other"),
        "/robots.txt": "User-agent: *\nDisallow: /club/secret\n",
    }
    with Web() as web:
        site = web.site(routes).url + "/"
        live = make_kb(tmp_path, [site + "club/"])
        crawler.crawl(live, allow_private=True, delay=0, pages=4, workers=1)
    kb = make_kb(tmp_path / "again", [site + "club/"])
    crawler.crawl(kb, archives=warc(*reversed(records_of(site, routes))), pages=4)
    assert stored(kb) == stored(live)
    assert len(stored(kb)[site + "club/"]) == 4


def test_missing_links_cost_nothing_and_missing_sites_stay_due(tmp_path, warc):
    home = page("Home", *(f"{number}.html" for number in range(500)))
    archive = warc(
        ("http://a.test/", home), ("http://a.test/499.html", page("Last")), ("http://c.test/", (503, {}, ""))
    )
    kb = make_kb(tmp_path, ["http://a.test/", "http://b.test/", "http://c.test/"])
    assert crawler.crawl(kb, archives=[archive]).sites == {"done": 1}
    assert stored(kb) == {"http://a.test/": ["http://a.test/", "http://a.test/499.html"]}
    assert list(outcomes(kb).values()) == ["done", "pending", "pending"]
    assert crawler.crawl(kb, archives=[archive]).sites == {}
    assert crawler.crawl(kb, archives=warc(("http://b.test/", page("B")), name="b.warc")).sites == {"done": 1}


def test_a_site_is_followed_to_where_it_moved_whatever_the_order(tmp_path, warc):
    archive = warc(
        ("https://www.new.test/home/more.html", page("More")),
        ("https://www.new.test/home/", page("New", "more.html")),
        ("https://www.new.test/home", moved("/home/")),
        ("http://old.test/", moved("https://www.new.test/home")),
    )
    crawler.crawl(kb := make_kb(tmp_path, ["http://old.test/"]), archives=archive)
    assert stored(kb) == {
        "http://old.test/": ["https://www.new.test/home/", "https://www.new.test/home/more.html"]
    }


@pytest.mark.parametrize(("date", "year", "time"), [(None, 2020, 1577836800), ("2009", 2010, 1262304000)])
def test_the_nearest_capture_is_taken_with_its_place_and_time(tmp_path, warc, date, year, time):
    archive = warc(*(("http://a.test/", page(f"Year {each}"), each) for each in (2001, 2020, 2010)))
    crawler.crawl(kb := make_kb(tmp_path, ["http://a.test/"]), archives=archive, date=date)
    ((_, pages),) = crawler.stored_sites(kb)
    ((info, found),) = pages.unpack()
    assert (info.source, info.fetched_at, f"Year {year}".encode() in found.body) == (archive.name, time, True)


def test_dead_sites_are_filled_and_live_pages_stay(tmp_path, warc):
    with Web() as web:
        alive, dead = web.site(small_site("Alive", 1)).url + "/", web.site({}).url + "/"
        crawler.crawl(kb := make_kb(tmp_path, [alive, dead]), allow_private=True, delay=0, pages=1, workers=1)
    crawler.crawl(kb, archives=warc((alive, page("Old")), (dead, page("Once"))), pages=5)
    assert [pages.infos[0].source for _, pages in crawler.stored_sites(kb)] == [None, "pages.warc.gz"]


def test_bodies_are_decoded_as_a_browser_would(tmp_path, warc):
    body = page("Packed").encode()
    packed = gzip.compress(body)
    chunked = b"%x\r\n%b\r\n0\r\n\r\n" % (len(packed), packed)
    both = {"Content-Encoding": "gzip", "Transfer-Encoding": "chunked"}
    archive = warc(("http://a.test/", (200, both, chunked)), ("http://b.test/", (200, both, body)))
    assert [each.body for each in crawler.archived_pages(archive)] == [body, body]


def test_text_files_give_every_page_in_scope(tmp_path):
    with (tmp_path / "a.wet").open("wb") as file:
        writer = WARCWriter(file, gzip=False)
        for path in "club/x/y", "other", "club/", "club/x":
            text = f"Title of {path}\nWords <b>about</b> {path}".encode()
            record = writer.create_warc_record(
                f"http://a.test/{path}", "conversion", io.BytesIO(text), len(text)
            )
            writer.write_record(record)
    crawler.crawl(kb := make_kb(tmp_path, ["http://a.test/club/"]), archives=tmp_path / "a.wet")
    assert stored(kb)["http://a.test/club/"] == [f"http://a.test/club/{path}" for path in ("", "x", "x/y")]
    assert b"&lt;b&gt;about" in next(crawler.archived_pages(tmp_path / "a.wet")).body


def test_the_command_takes_several_files_in_any_wrapping(tmp_path, warc, odpkit):
    a, b, c = (warc((f"http://{name}.test/", page(name)), name=f"{name}.warc") for name in "abc")
    (tmp_path / "b.bin").write_bytes(lzma.compress(b.read_bytes()))
    with zipfile.ZipFile(tmp_path / "c.wacz", "w") as wacz:
        wacz.writestr("datapackage.json", "{}")
        wacz.writestr("archive/c.warc.gz", gzip.compress(c.read_bytes()))
    kb = make_kb(tmp_path, [f"http://{name}.test/" for name in "abc"])
    assert "3 done" in odpkit("crawl", kb, "--from", a, tmp_path / "b.bin", tmp_path / "c.wacz").stdout


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
def test_a_cut_file_is_refused_and_changes_nothing(tmp_path, warc, name):
    first = len(warc(("http://a.test/", page("A")), name=name).read_bytes())
    archive = warc(("http://a.test/", page("A")), ("http://b.test/", page("B")), name=name)
    kb, whole = make_kb(tmp_path, ["http://a.test/"]), archive.read_bytes()
    for end in [*range(0, first - 8, 13), *range(first + 8, len(whole) - 4, 13)]:
        archive.write_bytes(whole[:end])
        with pytest.raises(InputError, match=name):
            crawler.crawl(kb, archives=archive)
    assert outcomes(kb) == {"http://a.test/": "pending"}


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
def test_a_damaged_file_gives_an_error_or_pages(warc, name):
    archive = warc(("http://a.test/", page("A")), ("http://b.test/", page("B")), name=name)
    whole, refused = archive.read_bytes(), 0
    for place in range(0, len(whole), 3):
        archive.write_bytes(whole[:place] + bytes([whole[place] ^ 0x88]) + whole[place + 1 :])
        try:
            bodies = [each.body.decode(errors="replace") for each in crawler.archived_pages(archive)]
        except InputError:
            refused += 1
        else:
            assert name == "a.warc" or bodies == [page("A"), page("B")]  # only gzip has a checksum
    assert refused


@pytest.mark.parametrize(
    ("name", "site", "pages"),
    [
        ("aut-example.warc.gz", "http://www.archive.org/", 10),
        ("aut-example.arc.gz", "http://www.archive.org/", 10),
        ("whirlwind.warc.gz", "https://an.wikipedia.org/wiki/Escopete", 1),
        ("whirlwind.warc.wet.gz", "https://an.wikipedia.org/wiki/Escopete", 1),
        ("20130729-heritrix-*", "http://www.bl.uk/", 1),
        ("pywb-*", "http://example.com", 1),
        ("warcio-chunked.warc", "http://www.iana.org/", 1),
    ],
)
def test_real_archives(tmp_path, shared_data, monkeypatch, name, site, pages):
    monkeypatch.setattr("socket.socket", None)
    files = sorted((shared_data / "archives").glob(name))
    report = crawler.crawl(make_kb(tmp_path, [site]), archives=files)
    assert (report.sites, report.pages) == ({"done": 1}, pages)


def test_real_archives_hold_the_pages_that_warcio_counts(shared_data, tmp_path):
    counts = {"aut-example.warc.gz": 94, "aut-example.arc.gz": 94, "replayweb-example.wacz": 1}
    for name, count in counts.items():
        assert len(list(crawler.archived_pages(shared_data / "archives" / name))) == count
    (tmp_path / "cut.arc").write_bytes(
        gzip.decompress((shared_data / "archives/aut-example.arc.gz").read_bytes())[:99_999]
    )
    with pytest.raises(InputError, match="truncated"):
        list(crawler.archived_pages(tmp_path / "cut.arc"))


def test_an_export_passes_warcio_replays_in_pywb_and_reads_back(tmp_path, warc, pywb):
    archive = warc(
        ("http://a.test/", moved("/start/")),
        ("http://a.test/start/", page("Café", "old", "b.html")),
        ("http://a.test/start/old", moved("new")),
        (
            "http://a.test/start/new",
            (200, {"Content-Type": "text/html; charset=latin-1"}, page("Neué").encode("latin-1")),
        ),
        ("http://a.test/start/b.html", page("B")),
    )
    crawler.crawl(kb := make_kb(tmp_path, ["http://a.test/"]), archives=archive)
    with (exported := tmp_path / "out.warc.gz").open("wb") as file:
        subprocess.run([sys.executable, "-m", "odpkit", "export", kb, "warc"], stdout=file, check=True)
    subprocess.run([sys.executable, "-m", "warcio.cli", "check", exported], check=True)

    def contents(kb):
        return [
            (info.fetched_at, each) for _, pages in crawler.stored_sites(kb) for info, each in pages.unpack()
        ]

    crawler.crawl(again := make_kb(tmp_path / "again", ["http://a.test/"]), archives=exported)
    assert contents(again) == contents(kb)
    assert len(contents(kb)) == 3
    server = pywb(exported)
    for _, each in contents(kb):
        assert build_opener(ProxyHandler({})).open(f"{server}2015id_/{each.url}").read() == each.body
