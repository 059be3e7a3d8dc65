from dataclasses import replace

import numpy as np
import pytest

from classify import Corpus, Document, evaluate, results_table
from classify.evaluation import trials
from classify.evaluation.metrics import Tally
from classify.learners.registry import CLASSIFIERS
from crawler import InputError
from tests.topical import documents, write_table

UNSEEN_WORDS = Corpus("c", documents(60, words=slice(6)), documents(60, 1, words=slice(6, None)))


def test_concepts_carry_a_label_to_words_never_seen_in_training(topical_index):
    evaluation = evaluate(UNSEEN_WORDS, topical_index, features=["words", "paper"], share=1)
    words, paper = evaluation.results
    assert words.accuracy < 0.5 and paper.accuracy == 1
    against = paper.comparison
    assert against.baseline == "words" and against.differences["accuracy"].significant
    assert 0 < against.interval[0] < paper.accuracy - words.accuracy < against.interval[1]
    assert (against.fixed, against.broken) == (round(60 * (1 - words.accuracy)), 0)
    assert all(each.before != each.labels == each.after for each in against.fixed_examples)
    assert paper.useful_features["Mining"][0].endswith("Business/Mining")
    assert results_table(evaluation).rows[1][:3] == ["paper", "svm", "1.000*"]


def test_the_default_sets_ngrams_beside_auto_and_repeats_exactly(topical_index):
    corpus = Corpus("c", documents(45))
    first, again = (evaluate(corpus, topical_index).to_json() for _ in range(2))
    assert [(each["name"], each["features"]) for each in first["results"]] == [
        ("ngrams", "ngrams"),
        ("auto without knowledge", "auto"),
        ("auto", "auto"),
    ]
    assert first["protocol"] == "5-fold cross-validation" and first == again


def test_accuracy_is_given_only_where_each_document_has_one_label():
    (result,) = evaluate(Corpus("c", documents(60, several=True)), features="words").to_json()["results"]
    assert "accuracy" not in result and result["micro_f1"] > 0.8


def test_titles_only_ignores_the_text():
    corpus = Corpus(
        "c", [replace(each, text=each.labels[0], title=f"note {n}") for n, each in enumerate(documents(60))]
    )
    assert evaluate(corpus, features="words").results[0].accuracy == 1
    assert evaluate(corpus, features="words", titles_only=True).results[0].accuracy < 0.5


def test_a_label_never_seen_in_training_is_missed_and_named(caplog):
    stranger = Document("copper gold ore", labels=("Zinc",))
    (result,) = evaluate(Corpus("c", documents(60), [*documents(9, 1), stranger]), features="words").results
    assert result.accuracy == 0.9 and result.labels["Zinc"].f1 == result.labels["Zinc"].bep == 0
    assert "no training example" in caplog.text and "Zinc" in caplog.text


def test_a_label_with_one_example_costs_just_that_document():
    corpus = Corpus("c", [*documents(59), Document("a lone violin sonata", labels=("Music",))])
    assert evaluate(corpus, features="words").results[0].accuracy == pytest.approx(59 / 60)


def test_a_label_that_is_never_tested_is_left_out_and_counted():
    corpus = Corpus("c", documents(60), [each for each in documents(30, 1) if each.labels != ("Rivers",)])
    evaluation = evaluate(corpus, features="words")
    assert evaluation.untested_labels == ["Rivers"] and evaluation.results[0].macro_f1 == 1


@pytest.mark.parametrize(
    ("train", "options", "message"),
    [
        ([], {}, "no training documents"),
        ([Document("one", labels=("a",)), Document("two", labels=("a",))], {}, "a single class, 'a'"),
        ([Document("one"), Document("two")], {}, "has no labels"),
        ([Document(text, labels=(text[0],)) for text in ("the", "this", "a", "an")], {}, "no feature"),
        ([replace(each, title="") for each in documents(9)], {"titles_only": True}, "has no titles"),
        ([Document("row", labels=(str(n),)) for n in range(5001)], {}, "5,001 labels.*--label-column"),
        (documents(9), {"features": "wrods"}, "no feature set 'wrods'"),
        (documents(9), {"features": "paper", "kb": "none"}, "--kb"),
        (documents(9), {"classifier": "forest"}, "choose from svm"),
        (documents(9), {"fold": 3}, "no option 'fold'"),
    ],
)
def test_what_cannot_be_evaluated_gets_a_message(train, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(Corpus("c", train), **{"features": "words"} | options)


def test_a_test_file_is_never_trained_on(tmp_path):
    train, test = (write_table(tmp_path / f"{n}.jsonl", documents(30, n)) for n in range(2))
    assert evaluate(train, test=test, features="words", repeats=3).protocol == "the fixed split"
    with pytest.raises(InputError, match="--test already splits"):
        evaluate(train, test=test, folds=3)


def verdict_on_a_probe(monkeypatch, index, others, **options):
    """The scores and labels of one test document that shares the test set with `others`."""
    seen, tally = [], Tally.of
    monkeypatch.setattr(Tally, "of", lambda *given: seen.append(given) or tally(*given))
    probe = Document("Copper Hill bank loan, river mud and a quagga", labels=("Mining",))
    evaluate(Corpus("c", documents(60, several=True), [probe, *others]), index, **options)
    scores, predicted, _ = seen[-1]
    return [*scores[0, :3], *predicted[0, :3]]


def leaks(monkeypatch, index, **options):
    """Whether the other test documents, by their text or their labels, change the probe's scores."""
    honest = documents(30, 1)
    hostile = [
        Document(f"Quagga Herd {each.text} copper quagga", labels=("Rivers", "Zebra")) for each in honest
    ]
    verdicts = [verdict_on_a_probe(monkeypatch, index, each, **options) for each in (honest, hostile * 2)]
    return not np.allclose(*verdicts, atol=1e-6)


@pytest.mark.parametrize(
    "options",
    [{"features": each} for each in ("words", "paper", "concepts", "auto", "ngrams", "tokens")]
    + [{"features": "words", "classifier": each} for each in [*CLASSIFIERS][1:]],
    ids=str,
)
def test_no_test_document_reaches_a_fitted_step(monkeypatch, topical_index, options):
    assert not leaks(monkeypatch, topical_index, **options)


@pytest.mark.usefixtures("linguistic_extra")
@pytest.mark.parametrize("features", ["tokens+pos+cn", "tokens+senses-concept", "words+synsets"])
def test_no_test_document_reaches_a_linguistic_set(monkeypatch, topical_index, features):
    assert not leaks(monkeypatch, topical_index, features=features)


def test_the_leak_test_sees_a_leak(monkeypatch, topical_index):
    honest = trials.Vectors.__init__

    def fitted_on_everything(self, features, blocks, Y, split, guided):
        everything = features.fit(blocks, Y)
        cheat = type("Cheat", (), {"fit": lambda *_: everything})()
        honest(self, cheat, blocks, Y, split, guided)

    monkeypatch.setattr(trials.Vectors, "__init__", fitted_on_everything)
    assert leaks(monkeypatch, topical_index, features="words")


def test_modapte_baseline(shared_data):
    corpus = shared_data / "corpora" / "reuters21578.tar.xz"
    assert evaluate(corpus, features="words", binary=True).results[0].micro_bep >= 0.87
