import json
import re
from dataclasses import replace
from itertools import combinations

import pytest
from playwright.sync_api import expect

from classify import Corpus, evaluate, run_experiment
from odpkit import write_report
from odpkit.report.verdict import opening
from tests import topical

HOSTILE = "</td><script>alert(1)</script><img src=x> $\\frac{$ 分類"
RIGHTMOST = "all => Math.max(...all.map((each) => each.getBoundingClientRect().right))"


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


@pytest.fixture(scope="module")
def evaluation(index, corpus):
    return evaluate(corpus, index, features=["words", "paper", "tokens"], share=1)


@pytest.fixture
def show(visit, tmp_path):
    def open_report(subject, phone=False):
        write_report(subject, tmp_path / "report.html", command=f"odpkit evaluate '{HOSTILE}'")
        return visit((tmp_path / "report.html").as_uri(), phone)

    return open_report


def test_it_opens_with_the_winner_whose_figures_alone_are_bold(show, evaluation):
    page = show(evaluation)
    lead = 100 * (1 - evaluation["words"].accuracy)
    expect(page.locator("header .verdict")).to_have_text(
        re.compile(rf"^“paper” wins with accuracy 1\.000, .*{lead:.1f} points above “words”; .*unlikely")
    )
    expect(page.locator("table").first.locator("tr:has(.best) td:first-child")).to_have_text(["paper"])
    expect(page.locator("dt:visible")).to_contain_text(["accuracy", "BEP", "F1", "micro", "macro"])


def test_several_evaluations_are_summed_up(evaluation):
    summary = opening([evaluation, evaluation])
    assert summary.startswith("“paper” wins 2 of the 2") and "none of these wins could be chance" in summary


def test_a_baseline_that_wins_a_tie_and_a_lone_result_are_called_so(index, corpus):
    def verdict(*features):
        return opening([evaluate(corpus, index, features=features, share=1)])

    assert verdict("paper", "words").startswith("“paper” wins")
    assert verdict("paper") == "“paper” has accuracy 1.000, and nothing was compared with it."
    easy = Corpus("easy", topical.documents(60), topical.documents(30, 1))
    tie = evaluate(easy, features=["words", "tokens"])
    assert opening([tie]) == "Nobody wins: “words” and “tokens” tie at accuracy 1.000."
    assert opening([tie, tie]) == "None of the 2 evaluations has a winner."


def test_labels_are_in_the_order_of_their_gains(show, evaluation):
    before, after = evaluation["words"].labels, evaluation["paper"].labels
    gains = sorted((100 * (after[name].bep - before[name].bep) for name in after), reverse=True)
    expect(show(evaluation).locator(".gain")).to_have_text([f"{each:+.1f}" for each in gains])


def test_confusions_have_examples_and_the_corpus_stays_text(show, corpus):
    evaluation = evaluate(corpus, features=["words", "tokens"])
    commonest = max(evaluation.results, key=lambda each: each.accuracy).confusions[0]
    page = show(evaluation)
    expect(page.locator(".confusion summary").first).to_have_text(
        f"{commonest.label} taken for {commonest.predicted}: {commonest.count}"
    )
    expect(page.locator("blockquote:visible").first).to_contain_text(commonest.examples[0].text)
    expect(page.locator("pre")).to_contain_text(HOSTILE)
    expect(page.locator("script, link, img, [href], [src]")).to_have_count(0)


def test_the_details_are_there(show, evaluation, index):
    page = show(evaluation)
    for part in ("Documents fixed", "Business/Mining", "Each label", "seed", index.build_id, "95% interval"):
        expect(page.locator("body")).to_contain_text(part)
    expect(page.locator("figcaption span")).to_have_text(["words", "paper", "tokens"])
    expect(page.locator("svg")).to_have_attribute("aria-label", "precision against coverage")


def test_a_figure_is_a_plot_with_its_numbers_and_fits_a_phone(show, index, corpus):
    page = show(run_experiment("gm-figure4", corpus, kb=index), phone=True)
    expect(page.locator("figcaption").first).to_have_text("Baseline FG/doc FG/multi FG/words")
    expect(page.locator("tbody").first.locator("tr")).to_have_count(6)
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    assert page.locator("td, svg text").evaluate_all(RIGHTMOST) <= 390
    for chart in page.locator("svg").all():
        boxes = chart.locator("text").evaluate_all("all => all.map((each) => each.getBoundingClientRect())")
        assert min(each["height"] for each in boxes) >= 12
        assert not any(overlap(*pair) for pair in combinations(boxes, 2))


def overlap(a, b):
    return (
        a["left"] < b["right"]
        and b["left"] < a["right"]
        and a["top"] < b["bottom"]
        and b["top"] < a["bottom"]
    )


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
    assert "\n-----" in odpkit("evaluate", table, *options).stdout  # the table's rule is no formula
    refused = odpkit("evaluate", table, "--report", tmp_path / "no" / "r.html", fails=True)
    assert "there is no folder" in refused.stderr and not refused.stdout
