"""What the real web does to a crawler. All the sites are crawled in one run, as they would be."""

import asyncio
import gzip
import zlib
from dataclasses import dataclass

import brotli
import pytest
import zstandard

import crawler
from tests.web import Web, in_turn, make_kb, outcomes, page, redirect, reply, stall, stored, then_close

LIMIT = 100_000
TWO = {"/": page("home", "/secret", "/open"), "/secret": page("secret"), "/open": page("open")}
NO_SECRET = b"User-agent: *\nDisallow: /secret\n"
LONG = page("long", text=" ".join(map(str, range(5000)))).encode()
PROSE = "This page has a good deal to say for itself. " * 3
CZECH = "Příliš žluťoučký kůň úpěl ďábelské ódy"
FRENCH = "Le théâtre présente une comédie française, très appréciée des élèves à Noël. " * 5
JAPANESE = "これは日本語のページです。東京の天気と、季節の料理について紹介しています。" * 5


@dataclass
class Case:
    routes: dict
    kept: str = "/"  # the paths of the stored pages, in order
    outcome: str = "done"
    listed: str = "/"
    asked: str | None = None  # every path that was requested, robots.txt apart
    text: str = ""
    cut: bool = False


def robots(body, status=200, **headers):
    return {**TWO, "/robots.txt": reply(body, status, content_type="text/plain", **headers)}


def robots_after(redirects):
    paths = ["/robots.txt", *(f"/r{number}" for number in range(redirects))]
    return {**TWO, **dict(zip(paths, map(redirect, paths[1:]), strict=False)), paths[-1]: reply(NO_SECRET)}


def linking(*links, listed="/", head=""):
    return {listed: page("home", *links, head=head), "*": lambda request: page(request.path)}


def refresh(content):
    return f'<meta http-equiv="Refresh" content="{content}">'


def with_cookie(request):
    return (
        page("in")
        if request.headers.get("cookie") == "seen=1"
        else redirect("/", set_cookie="seen=1; Path=/")
    )


def echo_cookies(request):
    return page("cookies", text=f"Cookies: [{request.headers.get('cookie')}]")


def for_ever(piece, pause):
    async def send(request):
        request.writer.write(reply(page("endless"), content_length=None))
        while True:
            request.writer.write(piece)
            await request.writer.drain()
            await asyncio.sleep(pause)

    return send


def by_session(request):
    """Every page links to the others under a new session id, which has an unusual name."""
    name = request.path.partition("?")[0]
    return page(name, *(f"{path}?visitor={request.start}" for path in ("/", "/a", "/b")))


def raw_deflate(data):
    return zlib.compress(data, wbits=-15)


NUMBERED = [f"/p{number}" for number in range(12)]
CASES = {
    "robots with a byte-order mark": Case(robots(b"\xef\xbb\xbf" + NO_SECRET), "/ /open", asked="/ /open"),
    "robots with Latin-1": Case(robots(b"# caf\xe9\n" + NO_SECRET), "/ /open", asked="/ /open"),
    "robots forbids us": Case(robots("User-agent: odpkit/1.0\nDisallow: /"), "", "robots_denied", asked=""),
    "robots forbids another": Case(robots("User-agent: odp\nDisallow: /"), "/ /secret /open"),
    "robots is forbidden": Case(robots("", 403), "/ /secret /open"),
    "robots fails": Case(robots("", 500), "", "robots_unavailable", asked=""),
    "robots stalls": Case({**TWO, "/robots.txt": stall}, "", "timeout", asked=""),
    "robots breaks off": Case(
        {**TWO, "/robots.txt": then_close(reply(NO_SECRET)[:-9])}, "", "robots_unavailable", asked=""
    ),
    "robots redirects five times": Case(robots_after(5), "/ /open"),
    "robots redirects six times": Case(robots_after(6), "/ /secret /open"),
    "robots in brotli": Case(robots(brotli.compress(NO_SECRET), content_encoding="br"), "/ /open"),
    "robots in UTF-16": Case(robots(NO_SECRET.decode().encode("utf-16")), "/ /open"),
    "robots in UTF-16 with no mark": Case(robots(NO_SECRET.decode().encode("utf-16-be")), "/ /open"),
    "robots damaged": Case(robots(b"\xff" * 9, content_encoding="br"), "", "robots_unavailable", asked=""),
    "robots unreadable": Case(robots(zlib.compress(LONG)), "", "robots_unavailable", asked=""),
    "robots forbids queries": Case(
        {**linking("/a?b", "/c"), "/robots.txt": "User-agent: *\nDisallow: /*?"}, "/ /c"
    ),
    "challenge by header": Case({"/": reply("", 403, cf_mitigated="challenge")}, "", "challenge"),
    "challenge at 202": Case({"/": reply(page("a"), 202, x_amzn_waf_action="challenge")}, "", "challenge"),
    "challenge by vendor": Case({"/": reply("", 403, x_datadome="protected")}, "", "challenge"),
    "challenge by body": Case({"/": reply(page("Just a moment..."), 403)}, "", "challenge"),
    "guarded but served": Case({"/": reply(page("a"), x_datadome="protected")}),
    "retry-after on a 404": Case({**TWO, "/secret": reply("", 404, retry_after=9999)}, "/ /open"),
    "retry-after on a 410": Case({"/": reply("", 410, retry_after=5)}, "", "not_found", asked="/"),
    "brotli": Case({"/": reply(brotli.compress(LONG), content_encoding="br")}, text="4999"),
    "zstd": Case({"/": reply(zstandard.compress(LONG), content_encoding="zstd")}, text="4999"),
    "gzipped twice": Case(
        {"/": reply(gzip.compress(gzip.compress(LONG)), content_encoding="gzip")}, text="4999"
    ),
    "brotli bomb": Case(
        {"/": reply(brotli.compress(LONG + b" " * 10**7, quality=1), content_encoding="br")}, cut=True
    ),
    "two spaces in the status line": Case({"/": reply(page("a")).replace(b" 200 ", b"  200  ")}),
    "two lengths": Case({"/": reply(LONG, Content_Length=len(LONG))}, text="4999"),
    "folded header": Case({"/": reply(page("a"), x_note="one\r\n two")}),
    "status with no reason": Case({"/": reply(page("a")).replace(b" 200 X", b" 200")}),
    # aiohttp has no option to accept these three, as docs/crawling.md says.
    "space before a colon": Case({"/": reply(page("a"), **{"Cache-Control ": "x"})}, "", "server_error"),
    "space in a name": Case({"/": reply(page("a"), **{"X Note": "x"})}, "", "server_error"),
    "length with chunks": Case({"/": reply("0\r\n\r\n", transfer_encoding="chunked")}, "", "server_error"),
    "refresh as a header": Case({**TWO, "/": reply("", refresh="0; url=/open")}, "/open"),
    "only a script": Case({**TWO, "/": '<script>window.location.href="/open"</script>'}, "/open"),
    "only an onload": Case({**TWO, "/": "<body onload=\"location.replace('open')\">Redirecting..."}, "/open"),
    "script on a real page": Case(
        {**TWO, "/": page("a", head='<script>if (phone) location.href="/open"</script>', text=PROSE)},
        asked="/",
    ),
    "query in the page's encoding": Case(
        {
            **linking(),
            "/": reply(page("a", "/é?x=é").encode("latin-1"), content_type="text/html; charset=latin1"),
        },
        "/ /%C3%A9?x=%E9",
    ),
    "backslashes and line breaks": Case(linking("\\a\\b", " /c\nd "), "/ /a/b /cd"),
    "cookie attributes": Case(
        {
            "/": redirect(
                "/in",
                set_cookie="a=1; Path=/other",
                Set_cookie="b=2; Secure",
                SET_cookie="c=3",
                SET_Cookie="d=4",
            ),
            "/in": redirect("/show", set_cookie="c=; Max-Age=0", Set_cookie="e=5; Domain=co.uk"),
            "/show": echo_cookies,
        },
        "/show",
        text="[d=4]",
    ),
    "links of little value": Case(
        linking(
            "/privacy-policy", "/wp-login.php", "/cart/", "/?s=a", "/a?print=1", "/legal-aid", *NUMBERED[:7]
        ),
        " ".join(["/", "/legal-aid", *NUMBERED[:7], "/privacy-policy"]),
    ),
    "little value by its text": Case(
        {**linking(), "/": "<a href=/7>Terms of Use</a><a href=/research>Search for life</a>"},
        "/ /research /7",
    ),
    "crawl-delay of a day": Case(robots("User-agent: *\nCrawl-delay: 86400"), "", "crawl_delay", asked=""),
    "retry-after of a day": Case({"/": reply("", 429, retry_after=86400)}, "", "rate_limited", asked="/"),
    "mark against header": Case(
        {"/": reply("\ufeff" + page(CZECH), content_type="text/html; charset=koi8-r")}, text=CZECH
    ),
    "undeclared Latin-1": Case({"/": reply(page("a", text=FRENCH).encode("latin-1"))}, text=FRENCH),
    "undeclared Shift_JIS": Case({"/": reply(page("a", text=JAPANESE).encode("shift_jis"))}, text=JAPANESE),
    "UTF-16": Case({**TWO, "/": reply(page("home", "/open").encode("utf-16"))}, "/ /open"),
    "escape in a redirect": Case({"/a&b": redirect("/a%26b"), "/a%26b": page("a")}, "/a%26b", listed="/a&b"),
    "raw bytes in a redirect": Case({"/": redirect("/caf\xe9 x"), "/caf%E9%20x": page("a")}, "/caf%E9%20x"),
    "user in a redirect": Case(
        {"/": lambda request: redirect(f"http://me:pw@{request.headers['host']}/in"), "/in": page("in")},
        "/in",
    ),
    "redirect loop": Case({"/": redirect("/a"), "/a": redirect("/")}, "", "redirect_loop"),
    "endless redirects": Case(
        {"/robots.txt": reply(), "*": lambda r: redirect(r.path + "x")}, "", "redirect_loop"
    ),
    "redirect to a file": Case({"/": redirect("file:///etc/passwd")}, "", "http_error"),
    "redirect until a cookie": Case({"/": with_cookie}),
    "only a refresh": Case({**TWO, "/": page("", head=refresh("3; URL='open'"), text="Moved.")}, "/open"),
    "refresh loop": Case({"/": refresh("0;url=/a"), "/a": refresh("0;url=/")}, "", "redirect_loop"),
    "refresh to itself": Case({"/": page("a", head=refresh("0; url=/"))}, asked="/"),
    "late refresh": Case({**TWO, "/": page("a", head=refresh("600; url=/open"))}, asked="/"),
    "refresh in noscript": Case(
        {**TWO, "/": page("a", head=f"<noscript>{refresh('0;url=/open')}</noscript>", text=PROSE)}, asked="/"
    ),
    "only a noscript refresh": Case({**TWO, "/": f"<noscript>{refresh('0;url=/open')}</noscript>"}, "/open"),
    "only a frameset": Case({**TWO, "/": "<frameset><FRAME SRC=open></frameset>"}, "/ /open"),
    "frameset as a deep link": Case(
        {**TWO, "/f.html": "<frameset><frame src=open></frameset>"}, "/f.html /open", listed="/f.html"
    ),
    "base": Case(linking("a", head='<base href="/docs/">'), "/ /docs/a"),
    "bad links": Case(
        linking("http://[x", '" href><a href="', "javascript:go()", "mailto:a@b", "/a"), "/ /a"
    ),
    "links in comments and scripts": Case(
        linking("/a", head="<!-- <a href=/b> --><script>'<a href=/c>'</script>"), "/ /a"
    ),
    "files among links": Case(linking("/a.pdf", "/b.JPG", "/c.zip?x=1", "/d"), "/ /d", asked="/ /d"),
    "listed file": Case({}, "", "not_html", listed="/paper.pdf", asked=""),
    "not HTML": Case({"/": reply("%PDF", content_type="application/pdf")}, "", "not_html"),
    "no content type": Case({"/": reply(page("a"), content_type=None)}),
    "bytes after gzip": Case(
        {"/": reply(gzip.compress(LONG) + b"junk", content_encoding="gzip")}, text="4999"
    ),
    "bytes after the body": Case({"/": reply(LONG) + b"<!-- an advertisement -->"}, text="4999"),
    "early hints": Case({"/": b"HTTP/1.1 103 Early Hints\r\n\r\n" + reply(page("a"))}),
    "ends at the close": Case({"/": then_close(reply(LONG, content_length=None))}, text="4999"),
    "bare line feeds": Case({"/": reply(page("a")).replace(b"\r", b"")}),
    "false gzip": Case({"/": reply(LONG, content_encoding="gzip")}, text="4999"),
    "raw deflate": Case({"/": reply(raw_deflate(LONG), content_encoding="deflate")}, text="4999"),
    "closed mid-body": Case({"/": then_close(reply(LONG)[:9000])}, text="1000", cut=True),
    "closed mid-gzip": Case(
        {"/": then_close(reply(gzip.compress(LONG), content_encoding="gzip")[:5000])}, text="1000", cut=True
    ),
    "closed mid-chunk": Case(
        {"/": then_close(reply(b"ffff\r\n" + LONG, content_length=None, transfer_encoding="chunked"))},
        text="4999",
        cut=True,
    ),
    "closes without saying so": Case(
        {path: then_close(reply(html)) for path, html in TWO.items()}, "/ /secret /open"
    ),
    "endless body": Case({"/": for_ever(b"x" * 4096, 0)}, text="endless", cut=True),
    "trickle": Case({"/": for_ever(b"x", 0.1)}, text="endless", cut=True),
    "bomb": Case({"/": reply(gzip.compress(LONG + b" " * 20_000_000), content_encoding="gzip")}, cut=True),
    "long header": Case({"/": reply(page("a"), content_security_policy="x" * 9000)}),
    "not HTTP": Case({"/": then_close(b"SSH-2.0-OpenSSH\r\n\r\n")}, "", "server_error"),
    "missing": Case({}, "", "not_found", asked="/"),
    "forbidden": Case({"/": reply("", 403)}, "", "http_error", asked="/"),
    "always failing": Case({"/": reply("", 500)}, "", "server_error", asked="/ / /"),
    "failing once": Case({**TWO, "/open": in_turn(reply("", 502), page("open"))}, "/ /secret /open"),
    "one page stalls": Case({**TWO, "/secret": stall}, "/ /open"),
    "deep nesting": Case({**TWO, "/secret": page("a", text="<div>" * 19_000)}, "/ /secret /open"),
    "breadth first": Case(
        {**linking("/b", "/a"), "/b": page("b", "/d", "/"), "/a": page("a", "/c", "/d")}, "/ /b /a /d /c"
    ),
    "ten pages": Case(
        linking(*NUMBERED), " ".join(["/", *NUMBERED[:9]]), asked=" ".join(["/", *NUMBERED[:9]])
    ),
    "many outside links first": Case(linking(*[f"//x{n}.test/" for n in range(500)], "/a"), "/ /a"),
    "one page by many names": Case(
        linking("/#top", "/index.html", "/a?PHPSESSID=1", "/a?PHPSESSID=2", "/a;jsessionid=3", "/a#b"),
        "/ /a?PHPSESSID=1",
    ),
    "copies": Case({**linking("/a", "/b", "/c"), "/a": page("same"), "/b": page("same")}, "/ /a /c"),
    "calendar": Case(
        linking(*[f"/events?month={n}" for n in range(12)], *NUMBERED[:8]),
        " ".join(["/", *NUMBERED[:8], "/events?month=0"]),
    ),
    "nofollow link": Case({**TWO, "/": "<a rel='me NoFollow' href=/secret></a><a href=/open>"}, "/ /open"),
    "nofollow page": Case(linking("/a", head="<meta content=nofollow name=robots>"), asked="/"),
    "noindex page": Case(linking("/a", head='<META NAME="ROBOTS" CONTENT="NOINDEX">'), "/a"),
    "none in a header": Case({"/": reply(page("a", "/b"), x_robots_tag="none")}, "", "noindex", asked="/"),
    "header for another robot": Case({"/": reply(page("a"), x_robots_tag="googlebot: noindex")}),
    "member's folder": Case(
        linking("/", "../~bo/", "/~anna/", "cv.html", listed="/~ann/me.html"),
        "/~ann/me.html /~ann/cv.html",
        listed="/~ann/me.html",
    ),
    "folder": Case(linking("/", "/m/bo/", "cv", listed="/m/ann/"), "/m/ann/ /m/ann/cv", listed="/m/ann/"),
    "article": Case(linking("Tennis", "Golfer", listed="/wiki/Golf"), "/wiki/Golf", listed="/wiki/Golf"),
    "article by query": Case(linking("?p=2", "/", listed="/?p=1"), "/?p=1", listed="/?p=1"),
    "link that leaves the folder": Case(
        {**linking("out", listed="/m/"), "/m/out": redirect("/other")},
        "/m/",
        listed="/m/",
        asked="/m/ /m/out",
    ),
    "folder that is gone": Case({**TWO, "/m/": redirect("/")}, "", "soft_404", listed="/m/"),
    "home that moved inward": Case({**linking("/b", listed="/en/a"), "/": redirect("/en/a")}, "/en/a /b"),
}


@pytest.fixture(scope="module")
def crawled(pool, tmp_path_factory):
    with Web() as web:
        sites = {name: web.site(case.routes) for name, case in CASES.items()}
        kb = make_kb(
            tmp_path_factory.mktemp("cases"), [sites[n].url + case.listed for n, case in CASES.items()]
        )
        options = {"delay": 0, "timeout": 2, "page_bytes": LIMIT, "dns": web.dns.address}
        crawler.crawl(kb, executor=pool, allow_private=True, **options)
    with crawler.Store(kb) as store:
        cut = {url for (url,) in store.connection.execute("SELECT url FROM pages WHERE cut")}
    return sites, outcomes(kb), stored(kb), cut


@pytest.mark.parametrize("name", CASES)
def test_case(crawled, name):
    sites, ended, bundles, cut = crawled
    case, site = CASES[name], sites[name]
    pages = bundles[site.url + case.listed]
    assert ended[site.url + case.listed] == case.outcome
    assert [each.url.removeprefix(site.url) for each in pages] == case.kept.split()
    assert case.asked is None or [path for path in site.paths if path != "/robots.txt"] == case.asked.split()
    assert not any("authorization" in request.headers for request in site.log)
    for url, content_type, body in pages[:1]:
        assert case.text in crawler.decode_html(body, content_type)
        assert len(body) <= LIMIT
        assert (url in cut) == case.cut


def test_unknown_session_ids_do_not_make_new_pages(web, crawl):
    site = web.site({"*": by_session})
    pages = stored(crawl(site))[site.url]
    assert [each.url.removeprefix(site.url).partition("?")[0] for each in pages] == ["/", "/a", "/b"]
