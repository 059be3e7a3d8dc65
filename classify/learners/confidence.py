"""From an SVM's margins to scores between 0 and 1, by one slope fitted on held-out margins (Platt, 1999)."""

import numpy as np
from numpy.typing import NDArray

from ..features.space import Labels
from .scorers import Scores

USUAL_SLOPE = 4.0
SLOPES = np.geomspace(0.5, 32, 25)
PULL = 4.0  # towards the usual slope; it matters only with a few dozen documents


def confidence(margins: Scores, thresholds: NDArray[np.float64], slope: float) -> Scores:
    """With one label to a document, a softmax. Otherwise a sigmoid that is ½ at each label's threshold."""
    if np.isposinf(thresholds).all():
        odds = np.exp(slope * (margins - margins.max(axis=1, keepdims=True)), dtype=np.float64)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))
    return np.asarray((1 + np.tanh(slope * (margins - thresholds) / 2)) / 2)


def fit_slope(held_out: Scores, thresholds: NDArray[np.float64], truth: Labels) -> float:
    """The slope with the least log loss. A label's only example says nothing, as it was never learned."""
    telling = ~truth[:, truth.sum(axis=0) < 2].any(axis=1)
    margins, truth = held_out[telling], truth[telling]

    def loss(slope: float) -> float:
        scores = confidence(margins, thresholds, slope)
        likelihoods = scores[truth] if np.isposinf(thresholds).all() else np.where(truth, scores, 1 - scores)
        return float(PULL * np.log(slope / USUAL_SLOPE) ** 2 - np.log(likelihoods.clip(1e-9)).sum())

    return float(min(SLOPES, key=loss))
