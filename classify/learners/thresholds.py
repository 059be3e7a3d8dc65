"""From scores to labels. The rule is learned from training documents alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crawler import InputError

from ..corpora.corpus import Document, label_names
from ..features.space import Labels
from .sampling import deal, duplicate_rows
from .scorers import Learner, Scores

MAX_LABELS = 5000
MAX_SCORES = 200_000_000  # documents × labels
FOLDS = 3
TRUST = 10  # a label with this many examples trusts its own threshold as much as the shared one


@dataclass(frozen=True)
class Decision:
    """A document gets every label that scores above its threshold and, if `at_least_one`, its best label.

    With one label to a document the thresholds are infinite, which leaves just the best label.
    """

    thresholds: NDArray[np.float64]
    at_least_one: bool

    def decide(self, scores: Scores) -> Labels:
        chosen = scores > self.thresholds
        if self.at_least_one:
            chosen[np.arange(len(scores)), scores.argmax(axis=1)] = True
        return chosen


def is_single_label(Y: Labels) -> bool:
    return bool((Y.sum(axis=1) == 1).all())


def checked_labels(documents: Sequence[Document], corpus: str) -> list[str]:
    """The labels of training documents, if there is anything to tell apart."""
    classes = {frozenset(each.labels) for each in documents}
    if not classes:
        raise InputError(f"{corpus} has no training documents; give a corpus with text and labels.")
    if len(classes) == 1:
        only = ", ".join(map(repr, sorted(classes.pop())))
        problem = f"has a single class, {only}" if only else "has no labels"
        raise InputError(f"{corpus} {problem}; a classifier needs examples of at least two classes.")
    names = label_names(documents)
    if len(names) > (most := min(MAX_LABELS, MAX_SCORES // len(documents))):
        raise InputError(
            f"{corpus} has {len(names):,} labels, over the {most:,} for {len(documents):,} documents; "
            "check --label-column, or merge rare labels."
        )
    return names


def learn_decision(
    fit: Learner, X: sparse.csr_array, Y: Labels, seed: int = 0, held_out: Scores | None = None
) -> Decision:
    """The best label where each training document has one; otherwise a threshold for each label.

    `held_out` saves the work of `held_out_scores`, for a caller that has them.
    """
    if is_single_label(Y):
        return Decision(np.full(Y.shape[1], np.inf), at_least_one=True)
    scores = held_out_scores(fit, X, Y, seed) if held_out is None else held_out
    return Decision(learn_thresholds(scores, Y), at_least_one=bool(Y.any(axis=1).all()))


def learn_thresholds(scores: Scores, Y: Labels) -> NDArray[np.float64]:
    """For each label, the cut with the best F1 on cross-validated scores (SCut; Yang, 2001).

    A few examples give an erratic cut, so each is drawn towards one cut for all labels. Rare labels
    weigh most in that one, since it is they that lean on it, and their scores seldom reach zero.
    """
    examples = Y.sum(axis=0)
    own = np.array([_best_cut(scores[:, j], Y[:, j]) for j in range(Y.shape[1])])
    shared = _best_cut(scores.ravel(), Y.ravel(), np.tile(1 / np.maximum(examples, TRUST) ** 2, len(Y)))
    trust = (examples - 1).clip(0) / (examples - 1 + TRUST)  # a lone example is never both learned and scored
    return np.where(examples == len(Y), -np.inf, trust * own + (1 - trust) * shared)


def held_out_scores(fit: Learner, X: sparse.csr_array, Y: Labels, seed: int = 0) -> Scores:
    """Score each training document with a classifier that was fitted without it or its duplicates."""
    fold = deal(Y, duplicate_rows(X), np.random.default_rng(seed)) % FOLDS
    if not fold.any():
        return fit(X, Y, seed).scores(X)
    scores = np.empty(Y.shape, dtype=np.float32)
    for held in (fold == each for each in np.unique(fold)):
        scores[held] = fit(X[~held], Y[~held], seed).scores(X[held])
    return scores


def _best_cut(scores: Scores, truth: Labels, weights: NDArray[np.float64] | float = 1.0) -> float:
    """The threshold with the highest F1, halfway between two neighbouring scores."""
    values, group = np.unique(-scores, return_inverse=True)
    correct = np.bincount(group, weights * truth).cumsum()
    predicted = np.bincount(group, weights * np.ones(len(truth))).cumsum()
    best = int(np.argmax(correct / (predicted + correct[-1])))
    return -float(values[best : best + 2].mean())
