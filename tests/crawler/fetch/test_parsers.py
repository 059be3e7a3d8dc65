"""The parsers that read what servers send: each against a reference, and against any input at all."""

import ast
import asyncio
import gzip
import json
import lzma
import re

import ada_url
from hypothesis import assume, given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from crawler import host_of, listed_url
from crawler.common.urls import host_key, web_url
from crawler.fetch.http.cookies import Cookies
from crawler.fetch.http.decompression import decompress
from crawler.fetch.http.response import Response
from crawler.fetch.site import links, robots
from crawler.fetch.site.scope import covers, place_of, scope_of


def made_of(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=25).map("".join)


def links_by_lexbor(html):
    nodes = (node.attributes for node in LexborHTMLParser(html).css("a, area"))
    found = (
        (each.get("href") or "").partition("#")[0].strip()
        for each in nodes
        if "nofollow" not in (each.get("rel") or "")
    )
    return list(dict.fromkeys(filter(None, found)))


TAGS = [
    *("<a href=/a>", '<A\nHREF = "/b?x=1&amp;y=2&copy=3">', "<a title='>' href='/c' href=/no>", "<a href>"),
    *("<area href=/d/>", "<abbr href=/no>", "<a data-href=/no>", "<a rel=nofollow href=/no>", "</a>", "<p>"),
    *("<!-- ", " -->", "<script>", "</script>", "<textarea>", "</TEXTAREA >", "text"),
]


@given(
    st.lists(st.sampled_from(TAGS)).map("".join).filter(lambda html: not re.search("<script>.*<!--", html))
)
def test_links_are_those_of_a_browser(html):
    assert list(dict(links.find_links(html))) == links_by_lexbor(html)


def test_links_of_real_pages_are_those_of_a_browser(shared_data):
    ours = theirs = both = 0
    with lzma.open(shared_data / "web" / "odp-html-2015.jsonl.xz") as lines:
        for html in (json.loads(line)["html"] for line in lines):
            found, expected = set(dict(links.find_links(html))), set(links_by_lexbor(html))
            ours, theirs, both = ours + len(found), theirs + len(expected), both + len(found & expected)
    assert both >= 0.99 * max(ours, theirs)


@given(
    made_of("<meta http-equiv=refresh content=", '"', "0", "9.", ";url=", "<frame src=", "<base href=", ">")
)
def test_any_markup_gives_valid_urls(html):
    _, forward, frames, _ = links.read_directives(html, "http://a.test/")
    assert all(web_url(url) == url for url in (*frames, forward or "http://a.test/"))


@given(
    made_of(
        "http://",
        "HTTPS://",
        "www.",
        "a",
        ".test",
        "1.2.3",
        ".04",
        ".256",
        ":80",
        "@",
        "/",
        "..",
        "?",
        "#",
        "%",
        "[::1]",
        "~",
    )
)
def test_any_url_is_invalid_or_within_its_own_scope(raw):
    listed = listed_url(raw)
    url = web_url(listed)
    assert host_of(listed) == (host_key(url) if url else "")
    if url:
        assert web_url(url) == url
        assert covers(scope_of(url), place_of(url))


@given(made_of("a", "b-c", "/", ".", "..", "html", "?"), st.sampled_from(["", "a", "a/b.html", "a/?x=/y"]))
def test_links_resolve_as_the_standard_says(reference, path):
    if url := web_url(reference, base := "http://a.test/" + path):
        assert url == web_url(ada_url.join_url(base, reference))


@given(st.from_regex(r"http://[0-9]{1,3}(\.[0-9]{1,3}){2,4}\.?(:[0-9]{2,5})?", fullmatch=True))
def test_addresses_and_ports_are_read_as_the_standard_says(url):
    assert host_of(url) == (host_key(valid) if (valid := web_url(url)) else "")


def test_urls_as_people_type_them():
    typed = [" example.org ", "//example.org/a", "WWW.Example.org:80", "https://me@www.example.org./#top"]
    assert {host_of(listed_url(each)) for each in typed} == {"example.org"}
    assert host_of(listed_url("bücher.test:8080/x")) == "xn--bcher-kva.test:8080"


@given(st.lists(st.binary(max_size=6000), min_size=1, max_size=3), st.integers(0, 200), st.integers(0, 99))
def test_inflating_gives_a_beginning_and_says_if_it_is_all(members, limit, lost):
    whole, packed = b"".join(members), b"".join(map(gzip.compress, members))
    assume(not whole.startswith((b"\x1f\x8b", b"\x28\xb5\x2f\xfd")))  # which is a second layer
    assert decompress(packed + b"\0junk", "gzip", limit) == (whole[:limit], len(whole) <= limit)
    assert whole.startswith(decompress(packed[: max(2, len(packed) - lost)], "gzip", 10**6)[0])


@given(made_of("1", "9" * 400, "Wed, ", "21 Oct ", "2015 ", "07:28:00 ", "GMT", "a=", ";", "domain=", "\n"))
def test_any_header_is_harmless(value):
    response = Response("http://a.test/", 503, {"retry-after": value, "date": value}, b"", False)
    assert (response.retry_after or 0) >= 0

    async def echo():
        (cookies := Cookies([])).keep(response.url, value)
        return cookies.header_for(response.url), cookies.header_for("http://b.test/")

    same_host, other_host = asyncio.run(echo())
    assert same_host.isprintable()
    assert not other_host


@given(made_of("User-agent:", "*", "odpkit", "\n", "\r", "Disallow:", "Crawl-delay:", "/", "$", "%", "nan"))
def test_any_robots_txt_gives_an_answer(text):
    rules = robots.read_rules(text.encode())
    assert robots.allows(rules, "http://a.test/robots.txt")
    assert robots.crawl_delay(rules) >= 0


def test_googles_robots_txt_specification(shared_data):
    strings = r'((?:"(?:[^"\\]|\\.)*"\s*)+)'
    differences, count = [], 0
    for path in sorted((shared_data / "web" / "robots-spec").glob("*.textproto")):
        field = {}
        for name, quoted, word in re.findall(rf"(\w+):\s*(?:{strings}|(\w+))", path.read_text("latin-1")):
            field[name] = word or ast.literal_eval(f"({quoted})").encode("latin-1")
            if name == "expected_outcome":
                agent, url = field["useragent"].decode(), field["testurl"].decode()
                allowed = robots.allows(robots.read_rules(field["robotstxt"], agent), url, agent)
                count += 1
                if allowed != (word == "ALLOWED"):
                    differences.append((url, word))
    assert count == 146
    # Google leaves escaping to its caller, and compares these as written; the RFC compares them unescaped.
    assert differences == [(f"http://foo.bar/foo/bar/{name}", "DISALLOWED") for name in ("ツ", "ツ", "baz")]
