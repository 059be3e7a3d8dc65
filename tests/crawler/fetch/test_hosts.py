"""Politeness, moves between hosts, the address guard, and TLS."""

import asyncio
import ssl
import sys
from datetime import UTC, datetime
from email.utils import formatdate
from unittest.mock import patch

import pytest
import trustme

import crawler
from crawler.fetch.driver import hosts
from crawler.fetch.http.dns import Resolver, is_public
from crawler.fetch.http.tls import tls_context
from tests.faults import one_public_address
from tests.web import gaps, in_turn, most_at_once, outcomes, page, redirect, reply, small_site, stored


def any_page(request):
    return page(request.path)


def test_one_request_at_a_time_with_a_gap_however_a_host_is_reached(web, crawl):
    shared = web.site({"*": any_page}, name="shared.test", latency=0.01)
    www = shared.url.replace("//", "//www.")
    movers = [web.site({"/": redirect(f"{shared.url}/moved{number}")}) for number in range(18)]
    kb = crawl(shared.url + "/a", www + "/b", *movers, delay=0.05)
    assert set(outcomes(kb).values()) == {"done"}
    assert min(gaps(shared.log)) >= 0.05
    assert shared.paths.count("/robots.txt") == 2  # one for each origin


def test_at_most_eight_requests_at_a_time_to_an_address(web, crawl):
    sites = [web.site(small_site(n, 2), address="127.78.0.1", latency=0.1) for n in range(15)]
    sites += [
        web.site(small_site(n, 2), address="127.78.0.1", latency=0.1, name=f"h{n}.test") for n in range(15)
    ]
    assert set(outcomes(crawl(*sites)).values()) == {"done"}
    assert 1 < most_at_once([request for site in sites for request in site.log]) <= 8


def test_waiting_for_a_slot_is_no_timeout(web, crawl):
    sites = [web.site(small_site(number, 1), latency=0.15) for number in range(12)]
    assert set(outcomes(crawl(*sites, concurrency=2, timeout=1.5)).values()) == {"done"}
    assert most_at_once([request for site in sites for request in site.log]) <= 2


def test_crawl_delay_and_retry_after_make_that_host_wait_without_a_slot(web, crawl):
    def busy_until_a_date(request):
        return reply("", 503, date=formatdate(1000, usegmt=True), retry_after=formatdate(1002, usegmt=True))

    slow = web.site({**small_site("slow", 1), "/robots.txt": "User-agent: *\nCrawl-delay: 2.5"})
    seconds = web.site({"/": in_turn(reply("", 429, retry_after=2), page("seconds"))})
    date = web.site({"/": in_turn(busy_until_a_date, page("date"))})
    other = web.site(small_site("other"))
    assert set(outcomes(crawl(slow, seconds, date, other, concurrency=1)).values()) == {"done"}
    assert gaps(slow.log)[0] >= 2.5
    assert min(gaps(seconds.log)[1], gaps(date.log)[1]) >= 2
    assert other.log[0].start < seconds.log[-1].start


def test_a_long_wait_binds_the_whole_host_and_later_runs(web, crawl):
    site = web.site({"/a": reply("", 429, retry_after=3600), "/b": page("b")})
    crawl(site.url + "/a", site.url + "/b")
    assert set(outcomes(crawl()).values()) == {"rate_limited"}
    assert site.paths == ["/robots.txt", "/a"]


def test_the_gap_holds_between_runs(web, crawl):
    site = web.site(small_site("a", 1))
    crawl(site, delay=0.3)
    crawl(delay=0.3, refresh=0)
    assert len(site.log) == 4
    assert min(gaps(site.log)) >= 0.3


def test_robots_txt_is_read_again_when_old(web, crawl, monkeypatch):
    monkeypatch.setattr(hosts, "CACHE_SECONDS", -1)
    site = web.site({"/robots.txt": in_turn(reply(), "User-agent: *\nDisallow: /"), "*": any_page})
    assert list(outcomes(crawl(site.url + "/a", site.url + "/b")).values()) == ["done", "robots_denied"]


def test_large_hosts_start_first_and_starve_no_one(web, crawl):
    small, large = [web.site(small_site(n, 1)) for n in range(3)], web.site({"*": any_page})
    crawl(*small, *[f"{large.url}/{number}" for number in range(20)], concurrency=1)
    assert large.log[0].start < small[0].log[0].start
    assert small[-1].log[-1].start < large.log[10].start


def test_a_dead_host_with_many_listings_costs_few_requests(web, crawl):
    site = web.site({"*": reply("", 503, retry_after=0)})
    assert set(outcomes(crawl(*[f"{site.url}/{n}" for n in range(200)])).values()) == {"rate_limited"}
    assert len(site.log) <= 12


def test_a_site_is_followed_to_its_new_host_and_stays_there(web, crawl):
    stranger = web.site(small_site("stranger"))
    rules = web.site({"/rules": "User-agent: *\nDisallow: /b"})
    home = page("new", stranger.url, "/a", "/b")
    new = web.site({"/": home, "/robots.txt": redirect(rules.url + "/rules"), "*": any_page})
    old, framing = web.site({"/": redirect(new.url)}), web.site({"/": f"<frameset><frame src={new.url}>"})
    for pages in stored(crawl(old, framing)).values():
        assert [each.url for each in pages] == [new.url + "/", new.url + "/a"]
    assert not stranger.log


def test_the_user_agent_is_honest(web, crawl):
    site = web.site(small_site("a", 1))
    crawl(site, contact="me@example.org")
    (agent,) = {request.headers["user-agent"] for request in site.log}
    assert agent.startswith("odpkit/")
    assert "me@example.org" in agent


def test_bad_and_dead_listings_get_outcomes_and_a_later_run_tries_again(web, crawl):
    site = web.site({"/": reply("", 500)})
    expected = {
        "http://www..a.test/": "invalid_url",
        "ftp://a.test/": "invalid_url",
        "http://a.test:99999/": "invalid_url",
        "http://nowhere.test/": "no_such_host",
        web.dead_url(): "unreachable",
        site.url: "server_error",
    }
    assert outcomes(kb := crawl(*expected)) == expected
    site.routes = small_site("well again")
    assert outcomes(crawl()) == expected | {site.url: "done"}
    assert not crawler.crawl(kb, allow_private=True, dns=web.dns.address).sites  # the next try is in an hour


@pytest.mark.parametrize("proxied", [False, True])
def test_private_addresses_are_refused_until_allowed(web, crawl, caplog, proxied):
    site = web.site(small_site("a"), address="127.0.0.1", name="inside.test")
    proxy = web.site({"*": any_page})
    names = ["127.0.0.1", "inside.test", "0x7f.1", "2130706433"]
    listed = [f"http://{name}:{site.port}/" for name in names]
    options = {"proxy": proxy.url} if proxied else {}
    assert set(outcomes(crawl(*listed, allow_private=False, **options)).values()) == {"private_address"}
    assert not site.log + proxy.log
    assert "--allow-private" in caplog.text
    assert set(outcomes(crawl(**options)).values()) == {"done"}
    assert (bool(proxy.log), bool(site.log)) == (proxied, not proxied)


def test_the_guard_holds_on_every_hop(web, crawl, monkeypatch):
    monkeypatch.setattr("crawler.fetch.driver.worker_handle.exchange", one_public_address)
    inside = web.site(small_site("inside"), name="inside.test")
    ways = [
        {"/": redirect(inside.url)},
        {"/robots.txt": redirect(inside.url)},
        {"/": f"<frame src={inside.url}>"},
    ]
    sites = [web.site(routes, address="127.79.0.1") for routes in ways]
    assert set(outcomes(crawl(*sites, allow_private=False, executor=None)).values()) == {"private_address"}
    assert all(site.log for site in sites)
    assert not inside.log


def test_which_addresses_are_public():
    private = (
        "0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.16.0.1 192.168.0.1 224.0.0.1 :: ::1 fe80::1"
    )
    disguised = "fd00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::7f00:1 2002:c0a8:1::"
    assert not [each for each in f"{private} {disguised}".split() if is_public(each)]
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]))
    with pytest.raises(Exception, match="not a public address"):
        Resolver(crawler.CrawlSettings()).guard("both.test", ["93.184.216.34", "10.0.0.1"])


def test_a_name_keeps_addresses_of_both_families():
    addresses = ["127.0.0.1", "127.0.0.2", "127.0.0.3", "127.0.0.4", "::1"]
    resolver = Resolver(crawler.CrawlSettings(allow_private=True))
    with patch("crawler.fetch.http.dns._has_route", lambda address: True):
        assert resolver.guard("a.test", addresses)[:2] == ("127.0.0.1", "::1")
    with patch("crawler.fetch.http.dns._has_route", lambda address: ":" in address):
        assert resolver.guard("a.test", addresses) == ("::1",)


@pytest.mark.skipif(sys.platform != "linux", reason="macOS keeps its roots in the keychain")
def test_a_python_with_no_roots_uses_the_systems(monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing"))
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    assert tls_context.__wrapped__().cert_store_stats()["x509_ca"] > 0


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_certificates_are_verified_also_through_a_proxy(web, crawl, tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))

    def secure(name, certified=None, newest=ssl.TLSVersion.TLSv1_3, ciphers="ALL", curve=None, **options):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.set_ciphers(f"{ciphers}:@SECLEVEL=0")
        context.minimum_version, context.maximum_version = ssl.TLSVersion.TLSv1, newest
        if curve:
            context.set_ecdh_curve(curve)
        authority.issue_cert(certified or name, **options).configure_cert(context)
        return web.site(small_site(name), name=name, tls=context)

    good, expired = secure("good.test"), secure("old.test", not_after=datetime(2020, 1, 1, tzinfo=UTC))
    bad = [expired, secure("wrong.test", "other.test"), secure("ancient.test", newest=ssl.TLSVersion.TLSv1)]
    expected = {good.url: "done"} | {site.url: "tls_error" for site in bad}
    rsa = {"newest": ssl.TLSVersion.TLSv1_2, "key_type": trustme.KeyType.RSA}
    dated = [
        secure(f"{each.lower()}.test", ciphers=each, **rsa)
        for each in ("ECDHE-RSA-AES128-SHA", "AES128-GCM-SHA256")
    ]
    dated += [
        secure("p384.test", curve="secp384r1"),
        secure("x25519.test", curve="X25519"),
        secure("p384-tls12.test", curve="secp384r1", ciphers="ECDHE", **rsa),
    ]
    expected |= {site.url: "done" for site in dated}
    assert outcomes(crawl(good, *bad, *dated, executor=None)) == expected
    assert not any(site.log for site in bad)

    async def tunnel(request):
        async def copy(reader, writer):
            while data := await reader.read(4096):
                writer.write(data)
            writer.close()

        reader, writer = await asyncio.open_connection(*request.path.split(":"))
        request.writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(copy(request.reader, writer), copy(reader, request.writer))

    proxy = web.site({"*": tunnel})
    kb = crawl(refresh=0, proxy=proxy.url.replace("//", "//me:secret@"), executor=None)
    assert outcomes(kb) == expected
    assert {request.headers["proxy-authorization"] for request in proxy.log} == {"Basic bWU6c2VjcmV0"}
    assert len(good.log) == 8
    assert f"{web.dns.names['good.test']}:{good.port}" in proxy.paths
    assert not any("proxy-authorization" in request.headers for request in good.log)
