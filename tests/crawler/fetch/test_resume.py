"""Stopping and resuming, through the real command."""

import json
import os
import random
import resource
import signal
import subprocess
import sys

import psutil
import pytest

import crawler
from tests.web import (
    gaps,
    in_turn,
    make_kb,
    outcomes,
    page,
    reply,
    small_site,
    stall,
    stored,
    then_close,
    wait_until,
)

QUICKLY = "--allow-private", "--delay", "0", "--workers", "1"


def start(kb, *options):
    command = [sys.executable, "-m", "odpkit", "crawl", kb, *QUICKLY, *options]
    return psutil.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True)


def done(kb):
    return {url for url, outcome in outcomes(kb).items() if outcome == "done"}


def test_kills_lose_nothing_and_repeat_no_finished_site(web, crawl, tmp_path):
    sites = [web.site(small_site(number), latency=0.05) for number in range(60)]
    unbroken = crawl(*sites)
    kb, chance = make_kb(tmp_path / "broken", sites), random.Random(1)
    requests_when_done = {}
    for signal_number in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL):
        process = start(kb, "--concurrency", "2")
        wait_until(lambda before=requests_when_done: len(done(kb)) > len(before))
        moment = sum(len(site.log) for site in sites) + chance.randrange(1, 10)
        wait_until(lambda moment=moment: sum(len(site.log) for site in sites) >= moment)
        process.send_signal(signal_number)
        assert "Traceback" not in process.communicate()[1]  # which also waits for the workers to die
        assert process.returncode != 0
        run = crawler.crawl_status(kb)["crawl"]
        assert run["state"] == ("stopped" if signal_number == signal.SIGINT else "killed")
        assert run["next"] == f"odpkit crawl {kb} --allow-private"
        finished = done(kb)
        assert finished >= requests_when_done.keys()
        requests_when_done = {s.url: len(s.log) for s in sites if s.url in finished} | requests_when_done
    assert start(kb).wait() == 0
    assert requests_when_done
    assert all(requests_when_done.get(site.url, len(site.log)) == len(site.log) for site in sites)
    assert list(crawler.export_sites(kb)) == list(crawler.export_sites(unbroken))
    assert stored(kb) == stored(unbroken)
    with crawler.Store(kb) as store:
        assert store.scalar("PRAGMA integrity_check") == "ok"


def test_a_wait_survives_a_kill(web, crawl, tmp_path):
    site = web.site({"/": in_turn(reply("", 429, retry_after=3), page("later"))})
    process = start(kb := make_kb(tmp_path, [site]))
    with crawler.Store(kb) as store:
        wait_until(lambda: store.scalar("SELECT count(*) FROM waits"))
    process.kill()
    process.communicate()
    assert done(crawl()) == {site.url}
    assert gaps(site.log)[1] >= 3


def test_while_a_crawl_runs_a_second_is_refused_and_all_else_works(web, crawl, tmp_path, odpkit):
    golf, stuck = web.site(small_site("golf")), web.site({"/": stall})
    process = start(kb := make_kb(tmp_path, [("Golf", golf.url), ("Glue", stuck.url)]), "--timeout", "300")
    try:
        wait_until(lambda: done(kb))
        with pytest.raises(crawler.StorageError, match="Another crawl"):
            crawl()
        odpkit("index", kb, "--latent", 0, "--workers", 1)
        status = json.loads(odpkit("status", kb, "--json").stdout)
        assert (status["sites"], status["pages"], status["listings"]) == ({"pending": 1, "done": 1}, 3, 2)
        assert (status["crawl"]["state"], status["crawl"]["next"]) == ("running", None)
        assert status["index"]["stale"] is False
        assert "1 pending, 1 done" in odpkit("status", kb).stdout
        assert len(odpkit("export", kb, "pages").stdout.splitlines()) == 3
    finally:
        process.kill()
        process.communicate()


def test_a_full_disk_stops_the_crawl_cleanly(web, crawl, tmp_path, odpkit):
    sites = [web.site({"/": page(number, text=os.urandom(30_000).hex())}) for number in range(20)]
    kb = make_kb(tmp_path, sites)
    with pytest.raises(crawler.StorageError, match="MB free"):
        crawl(reserve=10**9)
    assert not any(site.log for site in sites)

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    assert "disk" in odpkit("crawl", kb, *QUICKLY, fails=True, preexec_fn=small_disk).stderr
    assert set(outcomes(kb).values()) <= {"pending", "done"}
    assert len(done(crawl())) == 20


def test_a_later_run_completes_what_was_partly_fetched(web, crawl):
    whole = small_site("a")
    head = len(reply(whole["/"])) - len(whole["/"])
    troubles = [
        {"/": then_close(reply(whole["/"])[: head + 30])},
        {"/": then_close(reply(whole["/"])[:-40])},
        {"/": reply("")},
        {"/1.html": reply("", 503), "/2.html": reply("", 403, cf_mitigated="challenge")},
    ]
    sites = [web.site(whole | each) for each in troubles]
    status = crawler.crawl_status(kb := crawl(*sites))
    assert (status["incomplete"], status["crawl"]["due"]) == (2, 4)
    for site in sites:
        site.routes = whole
    assert all(
        [each.body.decode() for each in pages] == [*whole.values()] for pages in stored(crawl()).values()
    )
    assert crawler.crawl_status(kb)["crawl"]["next"] is None


def test_status_names_a_suspicious_outcome_and_retry_undoes_it(web, crawl):
    sites = [web.site({}) for _ in range(12)]
    run = crawler.crawl_status(kb := crawl(*sites, limit=11))["crawl"]
    assert (run["state"], run["visited"], run["due"]) == ("limited", 11, 1)
    assert "--retry not_found" in run["warning"]
    for site in sites:
        site.routes = small_site("a", 1)
    assert len(done(crawl(retry="not_found"))) == 12
    run = crawler.crawl_status(kb)["crawl"]
    assert (run["state"], run["warning"]) == ("ended", None)
