"""From margins to scores between 0 and 1, which fall for text unlike any that the classifier learned from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crawler import InputError

from ..features.matrices import largest_in_rows
from ..features.space import Labels
from .scorers import Scores

USUAL_SLOPE = 4.0
SLOPES = np.geomspace(0.5, 32, 25)
PULL = 4.0  # towards the usual slope; it matters only with a few dozen documents
CENTROID_FEATURES = 2000
UNUSUAL_SHARE = 0.1  # of the held-out documents
STEEPNESS = 4


@dataclass(frozen=True)
class Centroids:
    """The direction of each label's documents, in the 2,000 features that weigh most in it."""

    directions: sparse.csr_array  # features × labels

    @classmethod
    def fit(cls, X: sparse.csr_array, Y: Labels, seed: int = 0) -> Centroids:
        sums = sparse.csr_array(Y.T, dtype=np.float32) @ X
        sums = sums.multiply(largest_in_rows(abs(sums), CENTROID_FEATURES).sign())
        lengths = np.sqrt(sums.multiply(sums).sum(axis=1)).clip(1e-12)
        return cls(sparse.csr_array(sums.T @ sparse.diags_array(1 / lengths), dtype=np.float32))

    def scores(self, X: sparse.csr_array) -> Scores:
        return np.asarray((X @ self.directions).toarray())


@dataclass(frozen=True)
class Calibration:
    """One slope for all margins, fitted on held-out documents (Platt, 1999).

    A linear classifier is sure of anything far from its boundaries, even text on no subject that it knows.
    So the slope is flattened for a document that is less like the nearest of the `centroids` than is
    `usual`, as nine in ten held-out documents are.
    """

    slope: float
    centroids: Centroids | None = None
    usual: float = 0.0

    @classmethod
    def fit(
        cls,
        margins: Scores,
        likeness: Scores,
        truth: Labels,
        thresholds: NDArray[np.float64],
        centroids: Centroids,
    ) -> Calibration:
        """Take the slope with the least log loss. The first three arguments are of held-out documents."""
        usual = float(np.quantile(likeness.max(axis=1), UNUSUAL_SHARE)) if len(truth) else 0.0
        familiarity = cls(USUAL_SLOPE, centroids, usual).familiarity(likeness)

        def loss(slope: float) -> float:
            scores = confidence(margins, thresholds, slope, familiarity)
            likelihoods = (
                scores[truth] if np.isposinf(thresholds).all() else np.where(truth, scores, 1 - scores)
            )
            return float(PULL * np.log(slope / USUAL_SLOPE) ** 2 - np.log(likelihoods.clip(1e-9)).sum())

        return cls(float(min(SLOPES, key=loss)), centroids, usual)

    def familiarity(self, likeness: Scores) -> Scores:
        """A column with 1 for each document of the usual kind, and less, down to 0, for the others."""
        nearest = likeness.max(axis=1, keepdims=True)
        return np.asarray(
            (nearest / self.usual).clip(0, 1) ** STEEPNESS if self.usual > 0 else np.ones_like(nearest)
        )

    def familiarity_of(self, X: sparse.csr_array) -> Scores:
        return self.familiarity(self.centroids.scores(X) if self.centroids else np.ones((X.shape[0], 1)))


def confidence(margins: Scores, thresholds: NDArray[np.float64], slope: float, familiarity: Scores) -> Scores:
    """With one label to a document, a softmax. Otherwise a sigmoid that is ½ at each label's threshold."""
    if np.isposinf(thresholds).all():
        odds = np.exp(slope * familiarity * (margins - margins.max(axis=1, keepdims=True)), dtype=np.float64)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))
    excess = (margins - thresholds) * np.where(margins > thresholds, familiarity.clip(1e-3), 1)
    return np.asarray((1 + np.tanh(slope * excess / 2)) / 2)


def cut_for_precision(scores: Scores, chosen: Labels, truth: Labels, precision: float) -> float:
    """The lowest score above which this share of the chosen labels are true, by a standard error or more."""
    values, group = np.unique(-scores[chosen], return_inverse=True)
    given = np.bincount(group).cumsum()
    reached = np.bincount(group, truth[chosen]).cumsum() / given
    enough = reached >= (precision + np.sqrt(precision * (1 - precision) / given)).clip(max=1)
    if not enough.any():
        raise InputError(
            f"No score gives a precision of {precision:g} on held-out documents, where the best is "
            f"{reached.max(initial=0):.2f}; lower --precision, or add training documents."
        )
    return -float(values[enough][-1])
