import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_svmlight_file

from classify import Corpus, Document, write_features
from crawler import StorageError
from indexer import Index, build_index
from tests.topical import documents, knowledge_base, write_table

CORPUS = Corpus("c", documents(24, several=True), [*documents(6, 1), Document("", labels=("Aardvark",))])


def test_both_formats_hold_the_same_vectors_and_labels(kb, tmp_path):
    write_features(CORPUS, tmp_path / "f.npz", kb)
    write_features(CORPUS, tmp_path / "f.svm", kb)
    names, labels = ((tmp_path / f"f.svm.{each}").read_text().splitlines() for each in ("names", "labels"))
    assert labels == ["Finance", "Mining", "Rivers", "Aardvark"]
    for stem, rows in (("f", CORPUS.train), ("f.test", CORPUS.test)):
        X, y = load_svmlight_file(
            tmp_path / f"{stem}.svm", n_features=len(names), multilabel=True, zero_based=False
        )
        assert X.toarray() == pytest.approx(sparse.load_npz(tmp_path / f"{stem}.npz").toarray())
        assert [{labels[int(j) - 1] for j in each} for each in y] == [set(each.labels) for each in rows]
        with np.load(tmp_path / f"{stem}.npz") as stored:
            assert stored["feature_names"].tolist() == names
            assert [set(stored["label_names"][row]) for row in stored["labels"]] == [
                set(d.labels) for d in rows
            ]


def test_like_applies_a_training_space_but_only_with_its_index(odpkit, tmp_path):
    knowledge_base(tmp_path)
    kb, train = tmp_path / "kb", tmp_path / "train.svm"
    write_features(CORPUS, train, kb, "paper")
    table = write_table(tmp_path / "new.jsonl", CORPUS.test)
    odpkit("features", table, "--kb", kb, "--like", train, "-o", tmp_path / "new.svm")
    assert (tmp_path / "new.svm").read_text() == (tmp_path / "train.test.svm").read_text()
    build_index(kb, workers=1, attributes=3)
    with pytest.raises(StorageError, match="fitted with index build"):
        write_features(CORPUS, tmp_path / "new.svm", kb, like=train)


@pytest.mark.parametrize("features", ["auto", "paper"])
def test_a_space_outlives_the_built_in_directory_that_made_it(tmp_path, monkeypatch, features):
    write_features(CORPUS, tmp_path / "train.svm", features=features)
    monkeypatch.delattr(Index, "open")
    for like, output in (("train.svm", "new.svm"), ("new.svm", "newer.svm")):
        write_features(CORPUS, tmp_path / output, like=tmp_path / like)
        assert (tmp_path / output).read_text() == (tmp_path / "train.svm").read_text()
