"""From margins to scores between 0 and 1, which fall for text unlike any that the classifier learned from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crawler import InputError

from ..features.auto import GENERAL
from ..features.matrices import largest_in_rows
from ..features.space import FeatureSpace, Labels
from .scorers import Scores

USUAL_SLOPE = 4.0
SLOPES = np.geomspace(0.5, 32, 25)
PULL = 4.0  # towards the usual slope; it matters only with a few dozen documents
CENTROID_FEATURES = 1000
UNUSUAL_SHARE = 0.2  # of the held-out documents
STANDARD_ERRORS = 1.645  # by which a held-out precision must pass the one asked for: a one-sided 95% bound
LEAST_FAMILIARITY = 1e-3  # above 0, so that scores keep the margins' order

#: Each kind's weight in a text's likeness to a label, if not 1. These say less of its source than words do.
LIKENESS = {"shape": 0.5, "opening": 0.5, "concept": 0.0, "latent": 0.5, "encoder": 0.5}


@dataclass(frozen=True)
class Centroids:
    """For each kind of feature, the direction of each label's documents in its 1,000 heaviest features."""

    directions: sparse.csr_array  # features × labels

    @classmethod
    def fit(cls, space: FeatureSpace, X: sparse.csr_array, Y: Labels, seed: int = 0) -> Centroids:
        sums, parts = sparse.csr_array(Y.T, dtype=np.float32) @ X, []
        for kind, span in space.spans.items():
            own, weight = sums[:, span], LIKENESS.get(kind.removeprefix(GENERAL), 1.0)
            own = own.multiply(largest_in_rows(abs(own), CENTROID_FEATURES).sign())
            lengths = np.sqrt(own.multiply(own).sum(axis=1)).clip(1e-12)
            parts.append(sparse.diags_array(weight / lengths) @ own)
        return cls(sparse.csr_array(sparse.hstack(parts).T, dtype=np.float32))

    def scores(self, X: sparse.csr_array) -> Scores:
        used = np.flatnonzero(np.diff(self.directions.indptr))
        return np.asarray(X[:, used] @ self.directions[used].toarray())


@dataclass(frozen=True)
class Calibration:
    """One slope for all margins, fitted on held-out documents (Platt, 1999).

    A linear classifier is sure of anything far from its boundaries, even text on no subject that it knows.
    So scores are drawn towards chance for a document that is less like the nearest of the `centroids` than
    is `usual`, as four in five held-out documents are.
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
        """A column with 1 for each document of the usual kind, and less, down to almost 0, for the others."""
        nearest = likeness.max(axis=1, keepdims=True)
        ratio = nearest / self.usual if self.usual > 0 else np.ones_like(nearest)
        return np.asarray(ratio.clip(LEAST_FAMILIARITY, 1))

    def familiarity_of(self, X: sparse.csr_array) -> Scores:
        return self.familiarity(self.centroids.scores(X) if self.centroids else np.ones((X.shape[0], 1)))


def confidence(margins: Scores, thresholds: NDArray[np.float64], slope: float, familiarity: Scores) -> Scores:
    """With one label to a document, a softmax. Otherwise a sigmoid that is ½ at each label's threshold.

    For an unfamiliar document the softmax is mixed with chance, and a sigmoid above ½ with ½.
    """
    if np.isposinf(thresholds).all():
        odds = np.exp(slope * (margins - margins.max(axis=1, keepdims=True)), dtype=np.float64)
        chance = 1 / margins.shape[1]
        return np.asarray(chance + familiarity * (odds / odds.sum(axis=1, keepdims=True) - chance))
    excess = np.tanh(slope * (margins - thresholds) / 2)
    return np.asarray((1 + excess * np.where(excess > 0, familiarity, 1)) / 2)


def cut_for_precision(scores: Scores, chosen: Labels, truth: Labels, precision: float) -> float:
    """The lowest score above which this share of the chosen labels are true, with a margin for chance."""
    values, group = np.unique(-scores[chosen], return_inverse=True)
    given = np.bincount(group).cumsum()
    reached = np.bincount(group, truth[chosen]).cumsum() / given
    enough = reached >= (precision + STANDARD_ERRORS * np.sqrt(precision * (1 - precision) / given)).clip(
        max=1
    )
    if not enough.any():
        raise InputError(
            f"No score gives a precision of {precision:g} on held-out documents, where the best is "
            f"{reached.max(initial=0):.2f}; lower --precision, or add training documents."
        )
    return -float(values[enough][-1])
