"""The table of classifiers. Each learns one label against the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from ..features.space import Labels
from .rocchio import estimate_rho, fit_rocchio
from .scorers import Learner, Scorer, Scores
from .svm import fit_svm, fit_svm_light
from .thresholds import Decision, held_out_scores, learn_decision, learn_thresholds

NEIGHBOURS = 30
SIMILARITIES_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class NearestNeighbours:
    """A label's share of the summed cosines of the 30 nearest training documents (Yang, 1999)."""

    columns: sparse.csr_array  # features × training documents, each of unit length
    Y: Labels

    def scores(self, X: sparse.csr_array) -> Scores:
        step = max(1, SIMILARITIES_AT_ONCE // len(self.Y))
        return np.vstack([self._votes(X[start : start + step]) for start in range(0, X.shape[0], step)])

    def _votes(self, X: sparse.csr_array) -> Scores:
        similarity, k = (X @ self.columns).toarray().clip(0), min(NEIGHBOURS, len(self.Y))
        nearest = np.argpartition(-similarity, k - 1, axis=1)[:, :k]
        cosines = np.take_along_axis(similarity, nearest, axis=1)
        shares = cosines / cosines.sum(axis=1, keepdims=True).clip(1e-12)
        return np.asarray(np.einsum("dk,dkl->dl", shares, self.Y[nearest]))


def fit_knn(X: sparse.csr_array, Y: Labels, seed: int = 0) -> NearestNeighbours:
    from sklearn.preprocessing import normalize

    return NearestNeighbours(normalize(X).T.tocsr(), Y)


@dataclass(frozen=True)
class DecisionTrees:
    """A tree for each label. A leaf with p positives among n scores (p + 1) / (n + 2), which ranks leaves."""

    trees: list[tuple[Any, Scores]]  # a tree, and the score of each of its nodes

    def scores(self, X: sparse.csr_array) -> Scores:
        return np.column_stack([leaves[tree.apply(X)] for tree, leaves in self.trees])


def fit_trees(X: sparse.csr_array, Y: Labels, seed: int = 0) -> DecisionTrees:
    """Split by information gain, as C4.5 does, down to leaves of two documents."""
    from sklearn.tree import DecisionTreeClassifier

    columns, trees = X.astype(np.float32).tocsc(), []
    for truth in Y.T:
        tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=seed % 2**32)
        positives = np.bincount(tree.fit(columns, truth).apply(X), truth, tree.tree_.node_count)
        trees.append((tree, (positives + 1) / (tree.tree_.n_node_samples + 2)))
    return DecisionTrees(trees)


@dataclass(frozen=True)
class Classifier:
    """`tune` gives the options of `fit` that are chosen once, on all the training documents.

    A classifier is `signed` if a score above 0 means that the document has the label.
    """

    fit: Callable[..., Scorer]
    signed: bool = False
    tune: Callable[[sparse.csr_array, Labels, int], dict[str, Any]] = lambda *_: {}


CLASSIFIERS = {
    "svm": Classifier(fit_svm, signed=True),
    "svm-light": Classifier(fit_svm_light, signed=True),
    "rocchio": Classifier(fit_rocchio),
    "rocchio-1": Classifier(partial(fit_rocchio, rho=1.0)),
    "prc": Classifier(fit_rocchio, tune=lambda X, Y, seed: {"rho": estimate_rho(X, Y, seed)}),
    "knn": Classifier(fit_knn),
    "tree": Classifier(fit_trees),
}


def train_classifier(
    name: str,
    X: sparse.csr_array,
    Y: Labels,
    seed: int = 0,
    *,
    binary: bool = False,
    guide: Callable[[Learner], Learner] = lambda fit: fit,
) -> tuple[Scorer, Decision]:
    """Fit a classifier and its decision rule.

    With `binary`, each label is decided alone, as by Moschitti and Basili: by an SVM's sign, or by
    any other classifier's learned threshold.
    """
    classifier = CLASSIFIERS[name]
    fit = guide(partial(classifier.fit, **classifier.tune(X, Y, seed)))
    if not binary:
        decision = learn_decision(fit, X, Y, seed)
    elif classifier.signed:
        decision = Decision(np.zeros(Y.shape[1]), at_least_one=False)
    else:
        decision = Decision(learn_thresholds(held_out_scores(fit, X, Y, seed), Y), at_least_one=False)
    return fit(X, Y, seed), decision
