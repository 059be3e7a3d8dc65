import pickle
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import LabelBinarizer
from sklearn.svm import LinearSVC

from classify import ConceptFeatures, FeatureSettings
from crawler import InputError, StorageError, import_catalog
from indexer import build_index
from tests.topical import documents, knowledge_base

TEXTS, LABELS = map(list, zip(*((each.text, each.labels[0]) for each in documents(30)), strict=True))


def test_it_has_every_setting_as_a_parameter():
    assert ConceptFeatures().get_params().keys() == {
        "kb",
        "features",
        "encoder",
        *(f.name for f in fields(FeatureSettings)),
    }


def test_grid_search_over_a_pipeline(kb):
    grid = {"conceptfeatures__features": ["words", "paper", "auto"], "conceptfeatures__top_concepts": [1, 3]}
    search = GridSearchCV(make_pipeline(ConceptFeatures(kb), LinearSVC()), grid, cv=2, error_score="raise")
    assert search.fit(TEXTS, LABELS).predict(["copper ore"]).tolist() == ["Mining"]


def test_every_container_gives_the_same_vectors(kb):
    expected = ConceptFeatures(kb).fit_transform([*TEXTS, ""], [*LABELS, "Mining"]).toarray()
    frame = pd.DataFrame({"text": [*TEXTS, None], "label": [*LABELS, "Mining"]}, index=range(90, 59, -1))
    for X, y in [
        (frame["text"], frame["label"]),
        (frame[["text"]], frame[["label"]]),
        (iter([*TEXTS, ""]), [[label] for label in frame["label"]]),
        (np.array([*TEXTS, ""]), LabelBinarizer().fit_transform(frame["label"])),
    ]:
        assert ConceptFeatures(kb).fit_transform(X, y).toarray() == pytest.approx(expected)
    columns = make_column_transformer((ConceptFeatures(kb), "text")).fit(frame, frame["label"])
    assert "conceptfeatures__concept:Top/Business/Mining" in columns.get_feature_names_out()


@pytest.mark.parametrize("features", ["auto", "paper"])
def test_it_fits_without_labels(kb, features):
    transformer = ConceptFeatures(kb, features).fit(TEXTS)
    assert transformer.transform(TEXTS).shape == (30, len(transformer.get_feature_names_out()))
    with pytest.raises(NotFittedError):
        clone(transformer).transform(TEXTS)


def test_bad_input_is_named(kb):
    for X, y, cause in [
        ("one text", None, "list of texts"),
        ([1], None, "string"),
        (TEXTS, ["a"], "30 texts"),
    ]:
        with pytest.raises(InputError, match=cause):
            ConceptFeatures(kb).fit(X, y)


def test_a_pickle_is_small_and_refuses_a_rebuilt_index(tmp_path):
    knowledge_base(tmp_path)
    transformer = ConceptFeatures(tmp_path / "kb", under="Business").fit(TEXTS, LABELS)
    stored = pickle.dumps(transformer)
    assert len(stored) < 25 * transformer.n_features_out_  # a name and a weight for each, and no index
    assert (pickle.loads(stored).transform(TEXTS) != transformer.transform(TEXTS)).nnz == 0
    (tmp_path / "more.csv").write_text("topic,text\nSports,golf tennis\n")
    import_catalog(tmp_path / "kb", tmp_path / "more.csv")
    build_index(tmp_path / "kb", workers=1)
    with pytest.raises(StorageError, match="fit them again"):
        pickle.loads(stored).transform(TEXTS)
