"""format-1.tar.xz holds what odpkit 0.1 made from tests/topical.py, and the answers that it gave."""

import json
import shutil
from pathlib import Path

import pytest
from sklearn.datasets import load_svmlight_file

from classify import Corpus, Document, Model, write_features

MODELS = (
    *("auto", "auto-several", "auto-no-kb", "auto-under", "auto-german", "paper", "paper-windows"),
    *("words", "concepts", "tokens", "labels", "labels-self-trained"),
)


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-1")
    shutil.unpack_archive(Path(__file__).with_name("format-1.tar.xz"), folder, filter="data")
    expected = json.loads((folder / "expected.json").read_text())
    return folder, [Document(*each) for each in expected["documents"]], expected["predictions"]


@pytest.mark.parametrize("name", MODELS)
def test_a_model_predicts_as_it_did_also_when_saved_anew(old, name, tmp_path):
    folder, documents, expected = old
    Model.load(folder / name).save(tmp_path)
    for model in map(Model.load, (folder / name, tmp_path)):
        for found, (labels, scores) in zip(
            model.classify(documents, explain=True), expected[name], strict=True
        ):
            assert (found.labels, [*found.scores.values()]) == (labels, pytest.approx(scores, abs=2e-6))


def test_a_space_gives_the_vectors_that_it_did(old, tmp_path):
    folder, documents, _ = old
    write_features(Corpus("c", documents), tmp_path / "new.svm", folder / "kb", like=folder / "old.svm")
    new, expected = (load_svmlight_file(each)[0] for each in (tmp_path / "new.svm", folder / "old.test.svm"))
    assert new.toarray() == pytest.approx(expected.toarray(), abs=1e-6)
