"""Our own troubles never become a site's outcome."""

import os
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import crawler
from crawler.fetch.driver import circuit_breaker, worker_handle
from tests import faults
from tests.web import make_kb, outcomes, page, redirect, reply, small_site, stored, then_close, wait_until


def assert_whole(kb, sites):
    assert set(outcomes(kb).values()) == {"done"}
    for site in sites:
        assert [each.body.decode() for each in stored(kb)[site.url]] == list(site.pages.values())


def sites_with_a_switch(web, count):
    """Named sites, and a dict: while it has an "answer", they all give that."""
    switch, sites = {}, []
    for number in range(count):
        pages = small_site(number)

        def answer(request, pages=pages):
            return switch.get("answer") or pages.get(request.path, "User-agent: *")

        sites.append(web.site({"*": answer}, name=f"site{number}.test", latency=0.01))
        sites[-1].pages = pages
    return sites, switch


@pytest.mark.parametrize(
    "trouble", ["resolver", "silent resolver", "network", "portal", "redirecting portal"]
)
def test_an_outage_pauses_the_crawl_and_marks_nothing(web, crawl, caplog, monkeypatch, trouble):
    monkeypatch.setattr(circuit_breaker, "_PROBE_EVERY", 0.1)
    sites, switch = sites_with_a_switch(web, 40)
    portal = web.site({"*": page("Log in")})
    answers = {
        "network": then_close(b""),
        "portal": page("Log in"),
        "redirecting portal": redirect(portal.url),
    }

    def begin(request):
        web.dns.failing, switch["answer"] = trouble == "resolver", answers.get(trouble)
        web.dns.silent = trouble == "silent resolver"
        sites[12].routes.pop("/1.html")
        return sites[12].routes["*"]

    sites[12].routes["/1.html"], web.dns.ttl = begin, 300
    with ThreadPoolExecutor() as background:
        run = background.submit(crawl, *sites, concurrency=6, timeout=1 if "silent" in trouble else 20)
        wait_until(lambda: "Waiting" in caplog.text or run.done())
        web.dns.failing, web.dns.silent, switch["answer"] = False, False, None
        assert_whole(run.result(), sites)
    assert "Waiting" in caplog.text


def test_a_run_with_no_network_ends_and_leaves_its_sites_pending(web, crawl, tmp_path):
    sites, _ = sites_with_a_switch(web, 10)
    web.dns.failing = True
    with pytest.raises(crawler.OdpkitError, match="network has not come back"):
        crawl(*sites, patience=0)
    assert set(outcomes(tmp_path / "kb").values()) == {"pending"}


def test_many_dead_sites_are_not_an_outage(web, crawl):
    alive = web.site(small_site("alive"))
    dead = [web.dead_url() for _ in range(8)] + [f"http://gone{number}.test/" for number in range(8)]
    assert list(outcomes(crawl(alive, *dead)).values()) == ["done"] + 8 * ["unreachable"] + 8 * [
        "no_such_host"
    ]


def test_a_dead_proxy_is_not_the_sites_fault(web, crawl, tmp_path):
    with pytest.raises(crawler.OdpkitError, match="proxy cannot be reached"):
        crawl(web.site({}), proxy=web.dead_url(), patience=0.1)
    assert set(outcomes(tmp_path / "kb").values()) == {"pending"}


@pytest.mark.parametrize("count", [1, 6])
def test_a_proxy_that_refuses_everything_is_not_the_sites_fault(web, crawl, tmp_path, count):
    proxy = web.site({"*": lambda request: reply(f"Denied: {request.path}", 403)})
    with pytest.raises(crawler.OdpkitError, match="proxy refuses"):
        crawl(*[web.site({}) for _ in range(count)], proxy=proxy.url, patience=0)
    status = crawler.crawl_status(tmp_path / "kb")
    assert status["sites"] == {"pending": count, "done": 0}
    assert status["crawl"]["state"] == "stopped"
    assert "proxy refuses" in status["crawl"]["problem"]


def test_a_bug_of_ours_is_shown_and_its_site_stays_due(web, crawl, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(worker_handle, "exchange", faults.buggy)
    good, unlucky = web.site(small_site("a")), web.site(small_site("BUG"))
    with pytest.raises(crawler.OdpkitError, match="bug"):
        crawl(good, unlucky, executor=None)
    assert "KeyError: 'oops'" in caplog.text
    assert outcomes(tmp_path / "kb") == {good.url: "done", unlucky.url: "pending"}


def test_pages_that_wait_on_disk_come_back_whole(web, crawl, monkeypatch):
    monkeypatch.setattr(worker_handle, "exchange", faults.little_memory)
    monkeypatch.setattr("crawler.fetch.spool.MEMORY_BYTES", 0)
    site = web.site({path: html + os.urandom(600_000).hex() for path, html in small_site("a").items()})
    site.pages = site.routes
    assert_whole(crawl(site, executor=None), [site])
    assert_whole(crawl(refresh=0, executor=None), [site])


def test_a_dead_name_is_not_looked_for_in_the_search_list(web, crawl, monkeypatch):
    monkeypatch.setenv("LOCALDOMAIN", "corp.test")
    inside = web.site(small_site("a"), name="dead.test.corp.test")
    web.dns.names["wiki.corp.test"] = web.dns.names["dead.test.corp.test"]
    kb = crawl(f"http://dead.test:{inside.port}/", f"http://wiki:{inside.port}/", executor=None)
    assert list(outcomes(kb).values()) == ["no_such_host", "done"]


def test_a_low_descriptor_limit_only_slows_the_crawl(web, tmp_path, odpkit):
    sites, _ = sites_with_a_switch(web, 120)
    kb = make_kb(tmp_path, sites)
    options = "--allow-private", "--delay", 0, "--dns", web.dns.address, "--workers", 1
    odpkit("crawl", kb, *options, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
    assert_whole(kb, sites)


def test_a_sleep_is_no_timeout(web, tmp_path):
    """Twice the whole crawl is suspended in mid-request, past the timeout; a site has but two tries."""

    def suspend(request):
        family = [process, *process.children()]
        for signal_number in (signal.SIGSTOP, signal.SIGCONT):
            for each in family:
                each.send_signal(signal_number)
            time.sleep(2.2 if signal_number == signal.SIGSTOP else 0)

    turns = iter([suspend, suspend])
    site = web.site({"/": lambda request: next(turns, page("awake"))})
    command = ["crawl", make_kb(tmp_path, [site]), "--allow-private", "--delay", "0", "--timeout", "1"]
    process = psutil.Popen([sys.executable, "-m", "odpkit", *command], stdout=subprocess.DEVNULL)
    assert process.wait() == 0
    assert outcomes(tmp_path / "kb") == {site.url: "done"}


@pytest.mark.parametrize("poison", ["CRASH", "HANG"])
def test_a_page_that_kills_its_worker_is_lost_alone(web, crawl, monkeypatch, poison):
    monkeypatch.setattr(worker_handle, "exchange", faults.fragile_parser)
    monkeypatch.setattr(worker_handle, "HANG", 1.5 if poison == "HANG" else worker_handle.HANG)
    sites, _ = sites_with_a_switch(web, 5)
    bad = web.site({**small_site("bad"), "/1.html": page(poison)})
    kb = crawl(*sites, bad, executor=None)
    assert_whole(kb, sites)
    assert [each.url for each in stored(kb)[bad.url]] == [bad.url + "/", bad.url + "/2.html"]
    assert "/1.html" in {site["url"]: site["detail"] for site in crawler.export_sites(kb)}[bad.url]
    assert not crawler.crawl(kb, allow_private=True, dns=web.dns.address).sites


def test_a_task_that_runs_twice_changes_nothing(web, crawl, monkeypatch):
    monkeypatch.setattr(worker_handle, "exchange", faults.delivered_twice)
    sites, _ = sites_with_a_switch(web, 5)
    assert_whole(crawl(*sites), sites)
    assert all(len(site.log) == 4 for site in sites)
