import numba
import numpy as np
import pytest
from scipy import sparse
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
from sklearn.svm import SVC, LinearSVC

from classify.evaluation.metrics import Tally, break_even_hits
from classify.learners import rocchio
from classify.learners.registry import CLASSIFIERS, fit_knn, train_classifier
from classify.learners.svm import fit_svm, fit_svm_light
from classify.learners.thresholds import Decision, held_out_scores, learn_decision


def problem(documents=300, shares=(0.4, 0.2, 0.05), seed=0, single=False, signal=1.0):
    """Sparse rows with a few dense columns, where each label makes ten columns likelier."""
    random = np.random.default_rng(seed)
    Y = random.random((documents, len(shares))) < shares
    if single:
        Y = np.eye(len(shares), dtype=bool)[random.integers(len(shares), size=documents)]
    chance = np.full((documents, 200), 0.04)
    chance[:, : 10 * len(shares)] += 0.4 * signal * np.repeat(Y, 10, axis=1)
    chance[:, -5:] = 1
    values = (random.random(chance.shape) < chance) * random.random(chance.shape)
    values[:, -5:] /= 5  # as IDF would have it
    return sparse.csr_array(normalize(values)), Y


def test_svm_is_linear_svc():
    X, Y = problem()
    expected = np.column_stack([LinearSVC(tol=1e-6).fit(X, y).decision_function(X) for y in Y.T])
    np.testing.assert_allclose(fit_svm(X, Y).scores(X), expected, atol=0.01)


def test_svm_light_has_hinge_loss_a_free_bias_and_its_own_c():
    X, Y = problem()
    X = X * 3
    expected = np.column_stack([SVC(kernel="linear", C=1 / 9).fit(X, y).decision_function(X) for y in Y.T])
    np.testing.assert_allclose(fit_svm_light(X, Y).scores(X), expected, atol=0.03)


def test_svm_ignores_the_order_of_a_rows_entries_and_leaves_them_alone():
    X, Y = problem()
    backwards = X[:, ::-1]
    shuffled = sparse.csr_array((backwards.data, 199 - backwards.indices, backwards.indptr), X.shape)
    shuffled.sort_indices()
    for start, end in zip(shuffled.indptr, shuffled.indptr[1:], strict=False):
        for array in (shuffled.data, shuffled.indices):
            array[start:end] = array[start:end][::-1].copy()
    shuffled.has_sorted_indices = shuffled.has_canonical_format = False
    np.testing.assert_allclose(fit_svm(shuffled, Y).weights, fit_svm(X, Y).weights, atol=0.01)
    np.testing.assert_array_equal(shuffled.toarray(), X.toarray())


def test_svm_is_the_same_with_any_number_of_threads(monkeypatch):
    X, Y = problem(shares=[0.2] * 12)
    fit_svm(X, Y)  # numba refuses a changed thread count while it compiles
    weights = []
    for threads in (1, 4):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        weights.append(fit_svm(X, Y).weights)
    np.testing.assert_array_equal(*weights)


def test_rocchio_follows_its_formula():
    X, Y = problem()
    rows = X.toarray()
    profile = np.maximum(0, 16 * rows[Y[:, 1]].mean(axis=0) - 4 * rows[~Y[:, 1]].mean(axis=0))
    cosines = rows @ profile / np.linalg.norm(profile)
    np.testing.assert_allclose(rocchio.fit_rocchio(X, Y).scores(X)[:, 1], cosines, atol=1e-5)


def test_prc_finds_the_rho_that_trying_each_finds(monkeypatch):
    X, Y = problem(signal=0.4)
    held = np.arange(len(Y)) % 3 == 0
    monkeypatch.setattr(rocchio, "hold_out", lambda *_: held)
    scorers = [rocchio.fit_rocchio(X[~held], Y[~held], rho=rho) for rho in range(31)]
    hits = np.array([break_even_hits(each.scores(X[held]), Y[held]) for each in scorers])
    expected = [np.flatnonzero(column == column.max()).mean() for column in hits.T]
    np.testing.assert_allclose(rocchio.estimate_rho(X, Y), expected, rtol=1e-5)


def test_knn_weighs_its_neighbours_by_cosine():
    (X, Y), (probes, _) = problem(), problem(20, seed=1)
    distances, nearest = NearestNeighbors(n_neighbors=30, metric="cosine").fit(X).kneighbors(probes)
    expected = ((1 - distances)[..., None] * Y[nearest]).sum(axis=1) / (1 - distances).sum(axis=1)[:, None]
    np.testing.assert_allclose(fit_knn(X, Y).scores(probes), expected, atol=1e-6)


@pytest.mark.parametrize("single", [True, False])
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_each_classifier_learns(name, single):
    (X, Y), (test, truth) = problem(single=single), problem(seed=1, single=single)
    scorer, decision = train_classifier(name, X, Y)
    predicted = decision.decide(scorer.scores(test))
    assert Tally.of(scorer.scores(test), predicted, truth).averages()["micro_f1"] > 0.7
    assert not single or (predicted.sum(axis=1) == 1).all()


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_each_classifier_takes_empty_rows_lone_examples_and_a_label_on_everything(name):
    X = sparse.csr_array(np.array([[1, 0], [0, 1], [0, 0]], dtype=np.float32))
    Y = np.array([[1, 0, 1], [0, 1, 1], [0, 0, 1]], dtype=bool)
    scorer, decision = train_classifier(name, X, Y)
    assert np.isfinite(scorer.scores(X)).all()
    assert decision.decide(scorer.scores(X))[:, 2].all()


def test_learned_thresholds_find_rare_labels_that_the_sign_misses():
    shares = [0.3] + [0.012] * 10
    (X, Y), (test, truth) = problem(500, shares), problem(2000, shares, seed=1)
    scores = fit_svm(X, Y).scores(test)
    learned = Tally.of(scores, learn_decision(fit_svm, X, Y).decide(scores), truth)
    by_sign = Tally.of(scores, scores > 0, truth)
    assert learned.f1[1:].mean() > 3 * by_sign.f1[1:].mean() > 0


def test_a_document_gets_no_label_only_if_some_training_document_has_none():
    X, Y = problem()
    assert not learn_decision(fit_svm, X, Y).at_least_one
    assert learn_decision(fit_svm, X[Y.any(axis=1)], Y[Y.any(axis=1)]).at_least_one
    low = np.array([[-0.9, -0.2]])
    assert Decision(np.zeros(2), at_least_one=True).decide(low).tolist() == [[False, True]]
    assert Decision(np.zeros(2), at_least_one=False).decide(low).tolist() == [[False, False]]


def test_held_out_scores_learn_nothing_from_a_duplicate():
    X, Y = problem(200, [0.5], signal=0)
    X, Y = sparse.vstack([X] * 3).tocsr(), np.vstack([Y] * 3)
    assert ((held_out_scores(fit_svm, X, Y) > 0) == Y).mean() < 0.62
