import base64
import json
import sys
from dataclasses import replace

import pytest
from lxml import etree
from selectolax.lexbor import LexborHTMLParser

from classify import Corpus, evaluate, run_experiment
from odpkit import write_report
from tests import topical

HOSTILE = "</td><script>alert(1)</script><img src=x> $\\frac{$ 分類"


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return topical.knowledge_base(tmp_path_factory.mktemp("topical"))


@pytest.fixture(scope="module")
def corpus():
    train, test = (
        [
            replace(each, text=f"{each.text} {HOSTILE}", labels=(each.labels[0] + HOSTILE,), id=HOSTILE)
            for each in topical.documents(30, seed, words)
        ]
        for seed, words in enumerate([slice(6), slice(6, None)])
    )
    return Corpus(HOSTILE, train, test)


def page_of(subject, folder):
    write_report(subject, folder / "report.html", command=f"odpkit evaluate '{HOSTILE}'")
    return LexborHTMLParser((folder / "report.html").read_text("utf-8"))


def test_the_report_has_every_part_and_the_corpus_stays_text(index, corpus, tmp_path):
    page = page_of(evaluate(corpus, index, features=["words", "paper"], share=1), tmp_path)
    text = page.body.text()
    for part in ("Documents fixed", "Business/Mining", "Each label", "seed", index.build_id, "95% interval"):
        assert part in text
    assert "1.000*" in [each.text() for each in page.css("td.marked")]
    assert HOSTILE in page.css_first("blockquote").text() and HOSTILE in page.css_first("pre").text()
    assert not page.css("script, link, [href]")
    assert [each.attributes["src"][:18] for each in page.css("[src]")] == ["data:image/svg+xml"]


def test_a_figure_is_a_plot_with_its_numbers(index, corpus, tmp_path):
    page = page_of(run_experiment("gm-figure4", corpus, kb=index), tmp_path)
    image = etree.fromstring(base64.b64decode(page.css_first("img").attributes["src"].partition(",")[2]))
    assert {"Baseline", "FG/doc", "FG/multi", "FG/words", "words in a context"} <= set(image.itertext())
    assert len(page.css_first("tbody").css("tr")) == 6


def test_without_matplotlib_only_the_plots_are_lost(monkeypatch, caplog, corpus, tmp_path):
    monkeypatch.setitem(sys.modules, "odpkit.report.plots", None)
    page = page_of(evaluate(corpus, features=["words", "tokens"]), tmp_path)
    assert page.css("table") and not page.css("img") and "odpkit[plot]" in caplog.text


def test_the_command_prints_json_and_writes_the_report(odpkit, tmp_path):
    table = topical.write_table(tmp_path / "c.jsonl", topical.documents(90))
    options = ["--features", "words", "--classifier", "svm", "--classifier", "rocchio", "--folds", 3]
    output = odpkit("evaluate", table, *options, "--json", "--report", tmp_path / "r.html")
    results = json.loads(output.stdout)["results"]
    assert [(each["features"], each["classifier"]) for each in results] == [
        ("words", "svm"),
        ("words", "rocchio"),
    ]
    assert all(
        0.7 < results[0][key] <= 1 for key in ("micro_bep", "macro_bep", "micro_f1", "macro_f1", "accuracy")
    )
    assert "--classifier rocchio --folds 3" in (tmp_path / "r.html").read_text("utf-8")
    refused = odpkit("evaluate", table, "--report", tmp_path / "no" / "r.html", fails=True)
    assert "there is no folder" in refused.stderr and not refused.stdout
