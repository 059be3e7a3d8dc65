import time

import pytest

import crawler
from tests.web import outcomes, page, redirect, reply, small_site, stored, then_close

PARKED = page("This domain is for sale", text="Buy this domain.")
CHALLENGE = page("Just a moment...", text="Checking your browser before accessing the site.")


PROSE = "Our bees gather nectar from heather and lime, and we sell the honey at the market on Saturdays."


def revision(kb):
    with crawler.Store(kb) as store:
        return store.revision


def test_unchanged_pages_are_neither_sent_nor_indexed_again(web, crawl):
    pages, date = small_site("a"), "Mon, 01 Jan 2024 00:00:00 GMT"

    def answer(request):
        headers = request.headers.get("if-none-match"), request.headers.get("if-modified-since")
        tag = f'"{hash(pages[request.path])}"'
        sent.append(headers != (tag, date))
        return reply(pages[request.path], etag=tag, last_modified=date) if sent[-1] else reply(status=304)

    sent, site = [], web.site(dict.fromkeys(pages, answer))
    kb = crawl(site)
    before = stored(kb), revision(kb)
    crawl(refresh="1d")
    assert sent == 3 * [True]
    crawl(refresh="0s")
    assert sent[3:] == 3 * [False]
    assert (stored(kb), revision(kb)) == before
    pages["/2.html"] = page("news")
    crawl(refresh=0)
    assert sent[6:] == [False, False, True]
    assert b"news" in stored(kb)[site.url][2].body
    assert revision(kb) > before[1]


def test_a_revisit_never_erases_good_pages(web, crawl):
    lot = web.site({"/robots.txt": "User-agent: *\nDisallow: /"})
    changes = [
        ({"/": PARKED}, "parked"),
        ({"/": CHALLENGE}, "challenge"),
        ({"/": reply("", 404)}, "not_found"),
        ({"/": reply("")}, "server_error"),
        ({"/": reply("", 503, retry_after=9999)}, "rate_limited"),
        ({"/": redirect(lot.url)}, "robots_denied"),
        ({"/": then_close(reply(page("other"))[:-20])}, "done"),
        ({"/1.html": CHALLENGE, "/2.html": reply("", 403)}, "done"),
    ]
    sites = [web.site(small_site(number)) for number in range(len(changes))]
    kb = crawl(*sites)
    before = stored(kb), revision(kb)
    for site, (routes, _) in zip(sites, changes, strict=True):
        site.routes |= routes
    crawl(refresh=0)
    assert list(outcomes(kb).values()) == [outcome for _, outcome in changes]
    assert (stored(kb), revision(kb)) == before


@pytest.mark.parametrize(
    ("routes", "left"),
    [
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, []),
        ({"/robots.txt": "User-agent: *\nDisallow: /1"}, ["/", "/2.html"]),
        ({"/robots.txt": "User-agent: *\nDisallow: /1", "/": PARKED}, ["/", "/2.html"]),
        ({"/2.html": reply(page("two"), x_robots_tag="noindex")}, ["/", "/1.html"]),
    ],
)
def test_pages_that_are_now_forbidden_leave(web, crawl, routes, left):
    site = web.site(small_site("a"))
    before = revision(crawl(site))
    site.routes |= routes
    kb = crawl(refresh=0)
    assert [each.url.removeprefix(site.url) for each in stored(kb)[site.url]] == left
    assert crawler.crawl_status(kb)["pages"] == len(left)
    assert revision(kb) > before


def test_a_revisit_mends_a_damaged_bundle(web, crawl):
    before = stored(kb := crawl(web.site(small_site("a"))))
    with crawler.Store(kb) as store:
        store.connection.execute("UPDATE bundles SET data = substr(data, 1, 40)")
    with pytest.raises(crawler.StorageError, match="--refresh"):
        stored(kb)
    assert stored(crawl(refresh=0)) == before


def honey_site():
    texts = {"/a": "Wax candles are dipped by hand in winter.", "/b": "Courses for beginners start in May."}
    return {
        "/": page("Honey", *texts, text=PROSE),
        **{path: page(path, text=text) for path, text in texts.items()},
    }


def test_good_pages_outlast_a_stand_in_whatever_it_says(web, crawl):
    plain = page("Hinweis", text="Wir sind gleich wieder da.")
    themed = page("Honey", "/a", "/b", text="Onze winkel is even dicht, kom straks terug.")
    changes = [
        {"/": plain},
        {"/": "Warning: mysqli_connect(): Too many connections"},
        {"/": page("Honey", "/a", "/b", text="Down for maintenance.")},
        {"/": plain, "/a": reply("", 404), "/b": reply("", 404)},
        {"/": redirect("/closed"), "/closed": plain},
        {"/a": plain, "/b": plain},
        {"/a": "Too many connections"},
        {"/a": redirect("/")},
        dict.fromkeys(honey_site(), themed),
        dict.fromkeys(honey_site(), lambda request: themed.replace("terug", f"terug ({request.start})")),
    ]
    sites = [web.site(honey_site()) for _ in changes]
    before = stored(kb := crawl(*sites))
    for site, routes in zip(sites, changes, strict=True):
        site.routes |= routes
    assert stored(crawl(refresh=0)) == before
    for site in sites:
        site.routes = honey_site() | {"/b": page("/b", text="Courses for beginners start in June.")}
    after = stored(crawl())
    renewed = [b"June" in after[site.url][2].body for site in sites]
    assert renewed == 7 * [True] + [False] + 2 * [True]  # a redirect alone asks for no further visit
    assert crawler.crawl_status(kb)["incomplete"] == 0


def test_real_changes_are_taken(web, crawl):
    changes = [
        ({"/a": reply("", 410)}, "/ /b"),
        ({"/a": reply("", 301, location="/b")}, "/ /b"),
        ({"/": page("Honey", "/b", text=PROSE)}, "/ /b /a"),
        ({"/": page("Mead", "/c", text="We brew now."), "/c": page("c"), "/a": reply("", 404)}, "/ /c /b"),
    ]
    sites = [web.site(honey_site()) for _ in changes]
    crawl(*sites)
    for site, (routes, _) in zip(sites, changes, strict=True):
        site.routes |= routes
    for site, (_, paths), pages in zip(sites, changes, stored(crawl(refresh=0)).values(), strict=True):
        assert [(each.url, each.body.decode()) for each in pages] == [
            (site.url + path, site.routes[path]) for path in paths.split()
        ]


def test_options_are_remembered_and_more_pages_deepen(web, crawl):
    large, small = web.site(small_site("large", 40)), web.site(small_site("small"))

    def counts(**options):
        return [len(pages) for pages in stored(crawl(**options)).values()]

    kb = crawl(large, small, pages=5, contact="me@example.org")
    assert counts(pages=30) == [30, 3]
    assert len(small.log) == 4
    assert "me@example.org" in large.log[-1].headers["user-agent"]
    assert not crawler.crawl(kb).sites
    assert counts(refresh=0) == counts(refresh=0, pages=2) == [30, 3]
    large.routes = {"/robots.txt": reply(), "*": reply("", 503)}
    assert counts(refresh=0) == [30, 3]


def test_each_page_records_when_it_came(web, crawl):
    began, site = int(time.time()), web.site(small_site("a"))
    ((url, pages),) = crawler.stored_sites(crawl(site))
    assert url == site.url
    assert [(info.url, info.size) for info in pages.infos] == [
        (each.url, len(each.body)) for _, each in pages.unpack()
    ]
    assert all(info.source is None and info.fetched_at >= began for info in pages.infos)
