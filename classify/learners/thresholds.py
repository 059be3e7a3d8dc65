"""From scores to labels. The rule is learned from training documents alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crawler import InputError

from ..corpora.corpus import Document, label_names
from ..features.space import Labels
from .sampling import Numbers, deal, duplicate_rows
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
    check_label_count(len(names), len(documents), corpus)
    return names


def check_label_count(labels: int, documents: int, corpus: str) -> None:
    if labels > (most := min(MAX_LABELS, MAX_SCORES // documents)):
        raise InputError(
            f"{corpus} has {labels:,} labels, over the {most:,} for {documents:,} documents; "
            "check --label-column, or merge rare labels."
        )


def learn_decision(
    fit: Learner,
    X: sparse.csr_array,
    Y: Labels,
    seed: int = 0,
    held_out: tuple[Numbers, Scores] | None = None,
) -> Decision:
    """The best label where each training document has one; otherwise a threshold for each label.

    `held_out` saves the work of `held_out_folds`, for a caller that has its rows and their scores.
    """
    if is_single_label(Y):
        return Decision(np.full(Y.shape[1], np.inf), at_least_one=True)
    rows, scores = held_out or (np.arange(len(Y)), held_out_scores(fit, X, Y, seed))
    return Decision(learn_thresholds(scores, Y[rows]), at_least_one=bool(Y.any(axis=1).all()))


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
    scores: Scores = held_out_folds([fit], X, Y, seed)[1]
    return scores


def held_out_folds(
    fits: Sequence[Learner],
    X: sparse.csr_array,
    Y: Labels,
    seed: int = 0,
    enough: int | None = None,
    most: int | None = None,
) -> list[Any]:
    """Held-out rows, and then their scores by each learner.

    Folds are held out only until they have `enough` rows, and are made from a sample of at `most` so many.
    """
    place = deal(Y, duplicate_rows(X), np.random.default_rng(seed))
    fold, used = place % FOLDS, place // FOLDS % math.ceil(len(Y) / (most or len(Y))) == 0
    rows, scores = np.zeros(0, np.int64), []
    for held in (used & (fold == each) for each in np.unique(fold)):
        rest = used & ~held if fold.any() else held
        training, tested = X[rest], X[held]
        scores.append([fit(training, Y[rest], seed).scores(tested).astype(np.float32) for fit in fits])
        rows = np.append(rows, np.flatnonzero(held))
        if enough and len(rows) >= enough:
            break
    return [np.sort(rows), *(np.vstack(each)[rows.argsort()] for each in zip(*scores, strict=True))]


def _best_cut(scores: Scores, truth: Labels, weights: NDArray[np.float64] | float = 1.0) -> float:
    """The threshold with the highest F1, halfway between two neighbouring scores."""
    values, group = np.unique(-scores, return_inverse=True)
    correct = np.bincount(group, weights * truth).cumsum()
    predicted = np.bincount(group, weights * np.ones(len(truth))).cumsum()
    best = int(np.argmax(correct / (predicted + correct[-1])))
    return -float(values[best : best + 2].mean())
