import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import MultiLabelBinarizer

from classify import Model, TextClassifier
from crawler import InputError
from tests.topical import documents, knowledge_base

TEXTS, LABELS = map(list, zip(*((each.text, each.labels[0]) for each in documents(30)), strict=True))


def test_with_no_option_it_knows_words_that_no_example_has():
    texts = ["A late goal wins the match", "He served an ace", "Bake the bread", "Fry the onions"]
    classifier = TextClassifier().fit(texts, [0, 0, 1, 1])
    assert classifier.predict(["Goalkeeper sent off by referee", "Simmer garlic soup"]).tolist() == [0, 1]


def test_it_is_the_model_of_train():
    classifier, rows = TextClassifier().fit(pd.Series(TEXTS), pd.Categorical(LABELS)), documents(9, 1)
    expected = [[*each.scores.values()] for each in Model.train(TEXTS, LABELS).classify(rows)]
    assert classifier.predict_proba(rows) == pytest.approx(np.array(expected), abs=1e-5)
    assert classifier.classes_.tolist() == ["Finance", "Mining", "Rivers"]


def test_every_text_gets_a_class_and_a_distribution():
    classifier, texts = TextClassifier().fit(TEXTS, LABELS), ["copper ore", "", "xqzvt", None]
    scores = classifier.predict_proba(texts)
    assert scores.sum(axis=1) == pytest.approx(1) and scores[1:].max() < 0.4
    assert (classifier.predict(texts) == classifier.classes_[scores.argmax(axis=1)]).all()
    assert classifier.predict_proba([]).shape == (0, 3)


def test_scikit_learn_can_clone_score_and_wrap_it():
    classifier, mining = TextClassifier(kb="none"), np.array(LABELS) == "Mining"
    assert is_classifier(classifier)
    assert cross_val_score(classifier, TEXTS, mining, cv=2, scoring="roc_auc").min() > 0.9
    assert CalibratedClassifierCV(classifier, cv=2).fit(TEXTS, LABELS).score(TEXTS, LABELS) > 0.9
    with pytest.raises(NotFittedError):
        clone(classifier.fit(TEXTS, LABELS)).predict(TEXTS)


def test_several_labels_come_back_in_the_form_that_they_were_given():
    rows = documents(60, several=True)
    texts, sets = [each.text for each in rows], [sorted(each.labels) for each in rows]
    matrix = MultiLabelBinarizer().fit_transform(sets)
    assert TextClassifier().fit(texts, sets).predict(texts) == sets
    classifier = TextClassifier().fit(texts, matrix)
    assert (classifier.predict(texts) == matrix).all()
    assert ((classifier.predict_proba(texts) > 0.5) == matrix).all()


def test_a_pickle_outlives_its_knowledge_base(tmp_path):
    classifier = TextClassifier(kb=knowledge_base(tmp_path)).fit(TEXTS, LABELS)
    stored, expected = pickle.dumps(classifier), classifier.predict_proba(TEXTS)
    shutil.rmtree(tmp_path)
    assert len(stored) < 25e6 and (pickle.loads(stored).predict_proba(TEXTS) == expected).all()


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (["a"] * 30, "one class"),
        (LABELS[:5], "30 texts and 5 labels"),
        ([None, *LABELS[1:]], "no class"),
        (np.linspace(0, 1, 30), "no class"),
        ([1, *LABELS[1:]], "strings and numbers"),
    ],
)
def test_bad_labels_are_named(y, cause):
    with pytest.raises(InputError, match=cause):
        TextClassifier().fit(TEXTS, y)
