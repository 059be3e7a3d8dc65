import json
import random
from dataclasses import replace

import numpy as np
import pytest

from classify import Model, evaluate
from classify.learners.confidence import cut_for_precision
from crawler import InputError
from tests.topical import documents, write_table

UNRELATED = ["Play some jazz in the kitchen", "How do I reset my password?", "Set an alarm for seven"]


def noisy(count, seed):
    """A third of the documents are on two topics, and have the label of either."""
    chance = random.Random(seed)
    rows = documents(count, seed)
    mixed = [replace(a, title="", text=f"{a.text} {chance.choice(rows).text}") for a in rows[: count // 3]]
    return mixed + rows[count // 3 :]


def test_unrelated_text_gets_a_low_score_and_familiar_text_a_high_one():
    model = Model.train(documents(90))
    assert max(max(each.scores.values()) for each in model.classify(UNRELATED)) < 0.5
    assert np.median([max(each.scores.values()) for each in model.classify(documents(30, 1))]) > 0.9


@pytest.mark.parametrize("text", ["xqzvt blorfk", "?!"])
def test_a_text_with_nothing_known_gets_no_label(text):
    (prediction,) = Model.train(documents(30)).classify([text])
    assert (prediction.labels, prediction.abstained) == ([], "unknown")


def test_the_precision_asked_for_holds_on_new_documents(odpkit, tmp_path):
    table, test = write_table(tmp_path / "train.jsonl", noisy(600, 0)), noisy(600, 1)
    printed = odpkit("train", table, "--precision", "0.97", "-o", tmp_path / "m").stdout
    model = Model.load(tmp_path / "m")
    assert f"coverage is then {model.coverage:.0%}" in printed

    def right(min_score):
        found = zip(model.classify(test, min_score), test, strict=True)
        return [ours.labels == list(given.labels) for ours, given in found if ours.labels]

    assert np.mean(right(0)) < 0.94 and np.mean(right(None)) > 0.96
    assert len(right(None)) / len(test) == pytest.approx(model.coverage, abs=0.1)
    assert {each.abstained for each in model.classify(test)} == {None, "unsure"}


def test_the_cut_is_the_lowest_that_is_precise_enough_and_may_not_exist():
    scores, chosen = np.linspace(1, 0, 201)[:, None], np.ones((201, 1), bool)
    assert cut_for_precision(scores, chosen, scores >= 0.5, 1) == 0.5
    assert 0.45 < cut_for_precision(scores, chosen, scores >= 0.5, 0.9) < 0.5
    with pytest.raises(InputError, match=r"the best is 0\.50"):
        cut_for_precision(scores, chosen, scores < 0.5, 0.9)


def test_evaluate_scores_a_saved_model(odpkit, tmp_path):
    model, test = Model.train(noisy(90, 0)), noisy(90, 1)
    model.save(tmp_path / "m")
    table = write_table(tmp_path / "test.jsonl", test)
    (result,) = json.loads(odpkit("evaluate", table, "--model", tmp_path / "m", "--json").stdout)["results"]
    right = [found == list(each.labels) for found, each in zip(model.predict(test), test, strict=True)]
    assert result["accuracy"] == pytest.approx(np.mean(right), abs=1e-4) and not all(right)
    assert result["coverage"][-1][1:] == pytest.approx([1, np.mean(right)], abs=1e-3)
    with pytest.raises(InputError, match="--folds has no effect"):
        evaluate(test, model=model, folds=3)
    with pytest.raises(InputError, match="no label of the model"):
        evaluate([replace(each, labels=("other",)) for each in test], model=model)
