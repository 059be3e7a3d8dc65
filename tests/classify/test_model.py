import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from classify import Corpus, Document, Model, read_labels, train_from_labels
from classify.features.registry import FEATURE_SETS
from classify.model.explanation import Explainer
from crawler import InputError, StorageError, current_build, import_catalog
from indexer import build_index
from tests.topical import documents, knowledge_base, write_table

LABELS = {"Mining": "mines and metal ore", "Finance": "banks and money", "Rivers": ""}


@pytest.fixture(scope="module")
def model(kb):
    return Model.train(Corpus("c", documents(60, words=slice(6))), kb)


def accuracy(model, rows):
    return np.mean(
        [set(found) == set(each.labels) for found, each in zip(model.predict(rows), rows, strict=True)]
    )


def test_knowledge_carries_labels_to_unseen_words(model):
    assert accuracy(model, documents(30, 1, words=slice(6, None))) == 1


def test_scores_are_a_distribution_and_min_score_abstains(model):
    sure, unsure = model.classify(["copper gold ore", "copper loan river"], min_score=0.8)
    assert (sure.id, sure.labels, unsure.id, unsure.labels) == ("1", ["Mining"], "2", [])
    assert sum(unsure.scores.values()) == pytest.approx(1, abs=1e-4)


def test_nothing_known_gives_no_label(model):
    assert model.predict(["", "qqqq zzzz", None, "\ud800"]) == [[], [], [], []]
    assert model.predict([]) == []
    with pytest.raises(InputError, match="list of texts"):
        model.predict("copper")


def test_several_labels_and_a_rare_one(kb):
    rare = [replace(each, text=f"{each.text} E404", labels=(*each.labels, "Bug")) for each in documents(6, 2)]
    model = Model.train(Corpus("c", documents(200, several=True) + rare[:4]), kb)
    assert accuracy(model, documents(40, 1, several=True)) > 0.9
    assert all("Bug" in labels for labels in model.predict(rare[4:]))


def test_one_example_of_each_label_is_enough():
    model = Model.train(
        Corpus("c", [Document("refund please", labels=("a",)), Document("crash", labels=("b",))])
    )
    assert model.predict(["a crash", "refunds"]) == [["b"], ["a"]]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "no training documents"),
        ([Document("copper", labels=("a",))] * 2, "single class"),
        ([Document("", labels=("a",)), Document("...", labels=("b",))], "usable word"),
    ],
)
def test_hopeless_corpora_are_refused(kb, rows, cause):
    with pytest.raises(InputError, match=cause):
        Model.train(Corpus("c", rows), kb)


def test_an_explanation_adds_up_to_the_margin(model):
    document = Document("The smelters melt copper and more copper by the river.", "Nickel")
    vector, pair = model.featurizer.transform([document]), (np.array([0]), np.array([1]))
    parts = Explainer(model.featurizer, model.scorer.weights).parts([document], vector, *pair)
    assert parts.keys() == {"word", "concept"}
    total = sum(each.counts.sum() for each in parts.values())
    assert total == pytest.approx((vector @ model.scorer.weights)[0, 1], abs=1e-5)
    (prediction,) = model.classify([document], explain=True)
    names = [each.name for each in prediction.reasons["Mining"]]
    assert {"copper", "smelters", "Top/Business/Mining"} <= set(names) and "river" not in names


@pytest.mark.parametrize("features", ["auto", "paper", "words", "tokens", "ngrams"])
def test_a_saved_model_outlives_its_knowledge_base(tmp_path, features):
    knowledge_base(tmp_path)
    model, rows = (
        Model.train(Corpus("c", documents(40, several=True)), tmp_path / "kb", features),
        documents(9, 1),
    )
    model.save(tmp_path / "model")
    (tmp_path / "more.csv").write_text("topic,text\nSports,copper golf river tennis\n")
    import_catalog(tmp_path / "kb", tmp_path / "more.csv")
    build_index(tmp_path / "kb", workers=1)
    shutil.rmtree(tmp_path / "kb")
    moved = (tmp_path / "model").rename(tmp_path / "moved")
    assert list(Model.load(moved).classify(rows, explain=True)) == list(model.classify(rows, explain=True))
    assert {path.suffix for path in moved.rglob("*")} <= {"", ".json", ".npy", ".lock"}


def test_a_model_is_small_and_shares_no_file(model, tmp_path):
    model.save(tmp_path)
    files = [path.lstat() for path in tmp_path.rglob("*") if not path.is_dir()]
    assert sum(each.st_size for each in files) < 25e6 and {each.st_nlink for each in files} == {1}


def test_a_saved_model_does_not_change_with_auto(model, tmp_path, monkeypatch):
    model.save(tmp_path)
    monkeypatch.delitem(FEATURE_SETS, "auto")
    assert list(Model.load(tmp_path).classify(documents(9, 1))) == list(model.classify(documents(9, 1)))


def test_saving_replaces_a_model_and_nothing_else(model, kb, tmp_path):
    model.save(tmp_path / "model")
    Model.load(tmp_path / "model").save(tmp_path / "model")
    assert Model.load(tmp_path / "model").predict(["copper"]) == [["Mining"]]
    for taken in (tmp_path, kb, kb / "index", kb / "crawl.db"):
        with pytest.raises(InputError, match=r"not a model|part of the knowledge base"):
            model.save(taken)


@pytest.mark.parametrize("name", ["weights.npy", "features.json", "manifest.json"])
def test_a_damaged_model_is_refused(model, tmp_path, name):
    model.save(tmp_path)
    path = current_build(tmp_path) / name
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(StorageError, match="train it again"):
        Model.load(tmp_path)


def test_labels_alone_make_a_model(kb, tmp_path):
    train_from_labels(LABELS, kb).save(tmp_path / "model")
    assert accuracy(Model.load(tmp_path / "model"), documents(30)) == 1


def test_unlabelled_text_teaches_words_that_the_knowledge_base_lacks(kb):
    texts = [f"{each.text} {'quxxal' * ('Mining' in each.labels)}" for each in documents(90)]
    assert train_from_labels(LABELS, kb).predict(["quxxal"]) == [[]]
    assert train_from_labels(LABELS, kb, texts).predict(["quxxal"]) == [["Mining"]]


@pytest.mark.parametrize("base", ["builtin", None])
def test_a_label_of_unknown_words_is_taken_literally(base):
    model = train_from_labels(["databases", "zorbite", "C01"], base)
    assert model.predict(["Query a database table with zorbite", "c01", "my database"])[1:] == [
        ["C01"],
        ["databases"],
    ]
    assert model.predict(["How do I sort a list in Zorbite?"]) == [["zorbite"]]
    with pytest.raises(InputError, match="'the' has only stop words"):
        train_from_labels(["Rivers", "the"], base)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Label;Description\nMining;ore, metal\n\nRivers;\n"),
        ("a.csv", "Mining,ore, metal\nRivers\n"),
        ("a.txt", "Mining: ore, metal\n\nRivers\n"),
        ("a.tsv", "Mining\tore, metal\nRivers\n"),
        ("a.jsonl", '{"label": "Mining", "description": "ore, metal"}\n{"label": "Rivers"}'),
    ],
)
def test_label_files(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert read_labels(tmp_path / name) == {"Mining": "ore, metal", "Rivers": ""}


def test_train_and_predict_commands(odpkit, kb, tmp_path):
    odpkit("train", write_table(tmp_path / "train.jsonl", documents(30)), "--kb", kb, "-o", tmp_path / "m")
    lines = odpkit(
        "predict", tmp_path / "m", "-", "--json", input="gold ore\n\nriver mud\n"
    ).stdout.splitlines()
    found = [json.loads(line) for line in lines]
    assert [(each["id"], each["labels"]) for each in found] == [
        ("1", ["Mining"]),
        ("2", []),
        ("3", ["Rivers"]),
    ]
    assert found[0].keys() == {"id", "labels", "scores"}
    (tmp_path / "labels.txt").write_text("Mining\nRivers\n")
    odpkit("train", "--labels", tmp_path / "labels.txt", "--kb", kb, "-o", tmp_path / "m")
    assert "Rivers: canoe +" in odpkit("predict", tmp_path / "m", "-", "--explain", input="A canoe").stdout
