import pytest

import crawler
from tests.web import outcomes, page, redirect, reply, small_site, stored, then_close

PARKED = page("This domain is for sale", text="Buy this domain.")
CHALLENGE = page("Just a moment...", text="Checking your browser before accessing the site.")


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
