"""An open page while crawls, rebuilds and training go on, and while its server comes and goes."""

import asyncio
import os
import re
import signal
import subprocess
import sys
import threading

from playwright.sync_api import expect

import crawler
from classify import Corpus, Document, Model
from indexer import build_index
from tests import topical
from tests.web import Web, make_kb, page

CRAWL = {"allow_private": True, "delay": 0, "workers": 1}


def test_limited_refreshed_and_killed_crawls(visit, serve, tmp_path):
    answering = threading.Event()

    async def home(request):
        while not answering.is_set():
            await asyncio.sleep(0.02)
        return page("Otters")

    with Web() as web:
        kb = make_kb(tmp_path, [web.site({"/": home}) for _ in range(3)])
        view = visit(f"{serve(kb).url}/#crawl").locator("#crawl")
        expect(view).to_contain_text("No crawl is running.")

        answering.set()
        crawler.crawl(kb, limit=1, **CRAWL)
        expect(view).to_contain_text(
            re.compile(r"ended at its limit.*1 of 1 site, at [\d,]+ sites? a minute\.")
        )
        expect(view).to_contain_text(f"To visit the 2 sites now due, run odpkit crawl {kb}")
        expect(view).to_contain_text("1 of 3 sites settled")

        answering.clear()
        options = ["--allow-private", "--delay", "0", "--workers", "1", "--refresh", "0"]
        with subprocess.Popen(
            [sys.executable, "-m", "odpkit", "crawl", kb, *options], process_group=0
        ) as run:
            try:
                expect(view).to_contain_text("A refresh is running.")
                expect(view).not_to_contain_text("odpkit crawl")
            finally:
                os.killpg(run.pid, signal.SIGKILL)
        expect(view).to_contain_text(re.compile("was killed.*To go on, run odpkit crawl .*--refresh"))


def test_an_open_concept_and_a_search_follow_a_crawl_and_a_rebuild(visit, serve, tmp_path):
    kb, table = tmp_path / "kb", tmp_path / "sites.csv"

    def rebuild(*rows):
        table.write_text("\n".join(["topic,url,title", "Mining,,copper ore", *rows]))
        crawler.import_catalog(kb, table, replace=kb.exists())
        build_index(kb, workers=1)

    with Web() as web:
        rebuild(f"Nature/Rivers,{web.site({'/': page('Otters')}).url},canoe")
        tab = visit(f"{serve(kb).url}/#browse/Top%2FNature%2FRivers?query=sky")
        expect(tab.locator("#listed .chips")).to_have_text("1 pending")
        expect(tab.locator("#found")).to_contain_text("0 concepts")
        crawler.crawl(kb, **CRAWL)
    expect(tab.locator("#listed .chips")).to_have_text("1 done")
    rebuild("Nature/Sky,,comet")
    expect(tab.locator("#found a")).to_have_text("Sky")
    expect(tab.locator("#concept")).to_contain_text("The current index has no such concept")
    expect(tab.locator("#listed")).to_be_empty()
    expect(tab.locator("#error")).to_be_hidden()


def test_a_stopped_server_is_reported_and_its_return_noticed(visit, serve, kb):
    server = serve(kb)
    tab = visit(f"{server.url}/#read?text=copper")
    expect(tab.locator("#concepts")).to_contain_text("Mining")
    server.stop()
    tab.fill("#text", "canoe")
    expect(tab.locator("#error")).to_contain_text("The server does not answer")
    expect(tab.locator("#read .card:visible")).to_have_count(0)
    serve(kb, port=server.port)
    expect(tab.locator("#concepts")).to_contain_text("Rivers")
    expect(tab.locator("#error")).to_be_hidden()


def test_a_model_alone_is_served_and_trained_again(visit, serve, topical_index, tmp_path):
    documents = topical.documents(30)
    Model.train(Corpus("first", documents), topical_index).save(tmp_path / "model")
    tab = visit(f"{serve(model=tmp_path / 'model').url}/#browse")
    tab.fill("#text", "copper ore")
    expect(tab.locator("#labels b")).to_have_text("Mining")
    expect(tab.locator("#views")).to_be_hidden()
    renamed = [Document(each.text, labels=[each.labels[0].upper()]) for each in documents]
    Model.train(Corpus("second", renamed), topical_index).save(tmp_path / "model")
    expect(tab.locator("#labels b")).to_have_text("MINING")
    expect(tab.locator("#summary")).to_contain_text(Model.load(tmp_path / "model").id[:8])
    expect(tab.locator("#error")).to_be_hidden()
