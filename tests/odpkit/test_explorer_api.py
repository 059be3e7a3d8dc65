import json
import select
import socket
from dataclasses import replace
from http.client import HTTPConnection
from urllib.request import urlopen

import pytest

from classify import Model, categorize
from crawler import import_catalog
from indexer import build_index


@pytest.fixture
def call(explorer):
    def send(name, body=None, status=200, **headers):
        connection = HTTPConnection(explorer.url.removeprefix("http://"))
        data = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", f"/api/{name}", data, headers)
        response = connection.getresponse()
        assert response.status == status
        return json.load(response)

    return send


def test_batches_give_one_result_for_each_input(call):
    copper, empty = call("concepts", {"texts": ["copper ore", ""], "k": 1, "explain": True})["results"]
    assert [(each["concept"], set(each["words"])) for each in copper["concepts"]] == [
        ("Top/Business/Mining", {"copper", "ore"})
    ]
    assert empty == {"id": "2", "concepts": []}
    near, far = call("relate", {"pairs": [["copper", "ore"], ["copper", "canoe"]]})["results"]
    assert near["score"] > far["score"]
    predictions = call("predict", {"texts": ["a loan", "a canoe"]})["results"]
    assert [each["labels"] for each in predictions] == [["Finance"], ["Rivers"]]


def test_predictions_give_the_top_k_and_the_models_id(call, explorer):
    answer = call("predict", {"texts": ["a loan for a canoe"], "k": 2})
    assert sorted(answer["results"][0]["labels"]) == ["Finance", "Rivers"]
    assert answer["model_id"] == call("status")["model_id"] == Model.load(explorer.model).id


def test_a_models_own_cut_is_the_default(explorer, serve, tmp_path):
    replace(Model.load(explorer.model), min_score=1.0).save(tmp_path / "model")
    url = serve(model=tmp_path / "model").url
    cut, uncut = (
        json.load(urlopen(f"{url}/api/predict", json.dumps({"texts": ["a loan"], **more}).encode()))
        for more in ({}, {"min_score": 0})
    )
    assert (cut["results"][0]["abstained"], uncut["results"][0]["labels"]) == ("unsure", ["Finance"])


def test_categories_are_those_of_categorize_and_no_url_is_fetched(call, explorer):
    texts, options = ["copper ore", "xqzvt"], {"k": 2, "depth": 1, "min_score": 0.1, "explain": True}
    found = call("categorize", {"texts": texts, **options})["results"]
    assert found == categorize(texts, explorer.kb, **options)
    assert found[0]["categories"][0]["topic"] == "Top/Business"
    with socket.create_server(("127.0.0.1", 0)) as site:
        url = f"http://127.0.0.1:{site.getsockname()[1]}/"
        (answer,) = call("categorize", {"texts": [url], "allow_private": True})["results"]
        assert "outcome" not in answer and not select.select([site], [], [], 0)[0]


def test_marks_lie_on_the_words_of_each_sentence(call):
    text = "🙂 They mine Copper. The river floods."
    sentences = call("annotate", {"text": text})["sentences"]
    marked = [[text[mark["start"] : mark["end"]] for mark in each["marks"]] for each in sentences]
    assert marked == [["mine", "Copper"], ["river", "floods"]]


def test_browsing(call):
    assert [each["concept"] for each in call("tree?offset=1&limit=2")["children"]] == [
        "Top/Business",
        "Top/Films",
    ]
    mining = call("tree?concept=business/mining")
    assert mining["ancestors"] == ["Top/Business"] and "copper" in mining["attributes"]
    assert call("search?q=RIV")["concepts"] == [{"concept": "Top/Nature/Rivers", "children": 0}]
    listed = call("listings?concept=Nature")
    assert (listed["total"], listed["outcomes"]) == (3, {"done": 1, "pending": 1})
    assert call("status")["labels"] == ["Finance", "Mining", "Rivers"]


@pytest.mark.parametrize(
    ("name", "body", "status", "cause"),
    [
        ("concepts", "{", 400, "not a JSON object"),
        ("concepts", {"texts": "one"}, 400, '"texts"'),
        ("concepts", {"texts": [""] * 1001}, 400, "at most 1,000"),
        ("concepts", {"texts": [], "k": 0}, 400, '"k"'),
        ("concepts", {"texts": [], "under": ["Nowhere"]}, 400, "Nowhere"),
        ("categorize", {"texts": [], "depth": 0}, 400, '"depth"'),
        ("predict", {"texts": [], "min_score": "high"}, 400, '"min_score"'),
        ("relate", {"pairs": [["one"]]}, 400, "pairs"),
        ("annotate", {"text": "x" * 1_100_000}, 413, "1,048,576 bytes"),
        ("tree?concept=Nowhere", None, 400, "Nowhere"),
        ("nothing", None, 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_is_told_why(call, name, body, status, cause):
    assert cause in call(name, body, status)["error"]


@pytest.mark.parametrize(
    "headers", [{"Host": "evil.test"}, {"Host": "localhost.evil.test:80"}, {"Origin": "http://evil.test"}]
)
def test_other_sites_are_refused(call, headers):
    assert list(call("status", status=403, **headers)) == ["error"]


def test_a_rebuilt_index_is_picked_up(call, explorer, tmp_path):
    assert not call("concepts", {"texts": ["telescope"]})["results"][0]["concepts"]
    (tmp_path / "more.csv").write_text("topic,text\nNature/Sky,telescope comet\n")
    import_catalog(explorer.kb, tmp_path / "more.csv")
    build_index(explorer.kb, workers=1)
    assert (
        call("concepts", {"texts": ["telescope"]})["results"][0]["concepts"][0]["concept"] == "Top/Nature/Sky"
    )
    (found,) = call("categorize", {"texts": ["telescope comet"], "min_score": 0})["results"]
    assert found["categories"][0]["topic"] == "Top/Nature/Sky"


def test_a_port_in_use_is_named(odpkit, explorer):
    port = explorer.url.rpartition(":")[2]
    assert f"port {port}" in odpkit("serve", explorer.kb, "--port", port, fails=True).stderr
