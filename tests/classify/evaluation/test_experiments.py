import json

import pytest

from classify import EXPERIMENTS, Corpus, Experiment, Plot, Task, Variant, evaluate, run_experiment
from classify.evaluation.trials import Vectors
from classify.features.linguistic.bags import Tokens
from crawler import InputError
from tests.topical import documents, write_table

CORPUS = Corpus("c", documents(36, words=slice(7)), documents(15, 1, words=slice(5, None)))
TWO = Experiment(
    "Two", [Variant("SVM", "tokens"), Variant("Rocchio", "tokens", "rocchio")], options={"folds": 3}
)


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("ODPKIT_CACHE", str(tmp_path / "cache"))


def count_calls(monkeypatch, owner, name, stop_at=None):
    calls, real = [], getattr(owner, name)

    def counted(*arguments):
        if len(calls) == stop_at:
            raise KeyboardInterrupt
        calls.append(arguments)
        return real(*arguments)

    monkeypatch.setattr(owner, name, counted)
    return calls


@pytest.mark.usefixtures("linguistic_extra")
@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_experiment_runs_on_any_corpus(name, topical_index):
    options = {"under": "Business"} if name == "gm-table5" else {}
    findings = run_experiment(name, CORPUS, kb=topical_index, repeats=1, language="en", **options)
    tables = [each.table() if isinstance(each, Plot) else each for each in findings.exhibits]
    assert any(each.rows for each in tables)
    assert all(len(row) == len(each.columns) for each in tables for row in each.rows)
    variants = [each.name for each in EXPERIMENTS[name].variants]
    assert [result.name for each in findings.evaluations for result in each.results] == variants
    assert "NaN" not in json.dumps(findings.to_json())


def test_an_experiment_measures_what_evaluate_does(topical_index):
    (found,) = run_experiment("gm-table4", CORPUS, kb=topical_index).evaluations
    direct = evaluate(CORPUS, topical_index, features=["words", "paper"], classifier="svm-light")
    assert [each.measures for each in found.results] == [each.measures for each in direct.results]


def test_variants_share_their_blocks_and_vectors(monkeypatch):
    extracted, fitted = (
        count_calls(monkeypatch, Tokens, "__call__"),
        count_calls(monkeypatch, Vectors, "__init__"),
    )
    run_experiment(TWO, CORPUS)
    assert (len(extracted), len(fitted)) == (1, 3)


def test_a_stopped_run_resumes_to_the_same_findings(monkeypatch):
    with monkeypatch.context() as patch:
        count_calls(patch, Vectors, "trial", stop_at=4)
        with pytest.raises(KeyboardInterrupt):
            run_experiment(TWO, CORPUS)
    trials = count_calls(monkeypatch, Vectors, "trial")
    resumed = run_experiment(TWO, CORPUS)
    assert len(trials) == 2
    assert resumed == run_experiment(TWO, CORPUS, fresh=True) and len(trials) == 8


@pytest.mark.parametrize("change", ["text", "labels", "seed", "option"])
def test_nothing_kept_is_used_for_another_question(monkeypatch, change):
    run_experiment(TWO, CORPUS)
    first, *rest = CORPUS.train
    changed = {
        "text": type(first)("new", "", first.labels),
        "labels": type(first)(first.text, first.title, ("X",)),
    }
    corpus = Corpus("c", [changed.get(change, first), *rest], CORPUS.test)
    trials = count_calls(monkeypatch, Vectors, "trial")
    run_experiment(TWO, corpus, **{"seed": {"seed": 1}, "option": {"min_documents": 2}}.get(change, {}))
    assert len(trials) == 6


def test_a_known_corpus_gets_its_tasks_and_the_users_protocol_wins():
    tasks = [Task("c", {"folds": 2}), Task("c", {"folds": 4}), Task("other", {"folds": 5})]
    experiment = Experiment("T", TWO.variants[:1], tasks=tasks, options={"folds": 3})

    def protocols(corpus, **options):
        return [each.protocol for each in run_experiment(experiment, corpus, **options).evaluations]

    assert protocols(CORPUS) == ["2-fold cross-validation", "4-fold cross-validation"]
    assert protocols(Corpus("unknown", CORPUS.train)) == ["3-fold cross-validation"]
    assert protocols(CORPUS, repeats=2) == ["2 random splits, 70% to 30%"]


def test_italian_without_a_tagger_runs_tokens_and_says_so():
    findings = run_experiment("mb-table5", CORPUS, repeats=1)
    assert {each.features for each in findings.evaluations[0].results} == {"tokens"}
    assert "PRC +CN" in findings.notes[-1] and "--spacy-model" in findings.notes[-1]


def test_a_users_file_runs_through_the_command(odpkit, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from classify import Experiment, Gains, Variant\n"
        "variants = [Variant('A', 'words'), Variant('B', 'tokens'), Variant('C', 'words', 'knn')]\n"
        "EXPERIMENT = Experiment('Mine', variants, Gains(['accuracy']))\n"
    )
    table = write_table(tmp_path / "c.jsonl", documents(30))
    output = odpkit("experiment", tmp_path / "mine.py", table, "--variant", "a", "--variant", "B", "--json")
    (shown,) = json.loads(output.stdout)["exhibits"]
    assert shown["columns"] == ["corpus", "measure", "A", "B"] and shown["rows"][0][1] == "accuracy"


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (["table9"], {}, "no experiment 'table9'.*gm-table1"),
        (["gm-table4"], {}, "needs a corpus"),
        (["gm-table2"], {"kb": "none"}, "--kb"),
        (["gm-table5", CORPUS], {}, "needs --under"),
        ([TWO, CORPUS], {"variants": ["PRC"]}, "no variant 'PRC'; it has 'SVM', 'Rocchio'"),
    ],
)
def test_mistakes_get_a_message(arguments, options, message):
    with pytest.raises(InputError, match=message):
        run_experiment(*arguments, **options)
