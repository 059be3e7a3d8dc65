import re
import subprocess
import sys
from types import SimpleNamespace

import pytest

import crawler
from classify import Corpus, Model
from indexer import build_index
from tests import topical
from tests.web import Web, page

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def explorer(tmp_path_factory):
    """`odpkit serve` with a model, on a knowledge base with one site that is crawled and one that is not."""
    folder = tmp_path_factory.mktemp("explorer")
    kb, model, table = folder / "kb", folder / "model", folder / "sites.csv"
    Model.train(Corpus("topical", topical.documents(30)), topical.knowledge_base(folder)).save(model)
    with Web() as web:
        urls = [web.site({"/": page("Otters")}).url for _ in range(2)]
        table.write_text("topic,url,title\n" + "".join(f"Nature/Rivers,{url},{MARKUP}\n" for url in urls))
        crawler.import_catalog(kb, table)
        crawler.crawl(kb, allow_private=True, delay=0, limit=1)
        build_index(kb, workers=1)
        command = [sys.executable, "-m", "odpkit", "serve", kb, "--port", "0", "--model", model]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                url = re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
                yield SimpleNamespace(url=url, kb=kb, markup=MARKUP)
            finally:
                server.terminate()
