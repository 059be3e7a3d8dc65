"""Turns the evidence on a shortlist into probabilities, with a conditional logit model (McFadden 1974)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .evidence import Evidence, Shortlist, Values

PULL = 2.0  # the precision of the prior on each coefficient, where its signal has unit variance


class Trial(NamedTuple):
    """The evidence on some held-out texts, and the truth about them."""

    evidence: Evidence
    right: NDArray[np.bool_]  # for each entry of the shortlist; a text has at least one
    weights: Values  # for each text


def probabilities(evidence: Evidence, coefficients: Mapping[str, float]) -> Values:
    logits = sum(coefficients.get(name, 0) * values for name, values in evidence.signals.items())
    return _softmax(np.where(evidence.possible, logits, -np.inf), evidence.shortlist)[0]


def fit_coefficients(
    trials: Sequence[Trial], prior: Mapping[str, float], pull: float = PULL
) -> dict[str, float]:
    """The coefficients under which a right entry is likeliest, with a Gaussian prior around `prior`."""
    from scipy.optimize import minimize

    names = [*trials[0].evidence.signals]
    tables = [np.column_stack([*trial.evidence.signals.values()]) for trial in trials]
    scale = np.vstack(tables).std(axis=0).clip(1e-2)
    start = np.array([prior.get(name, 0) for name in names])

    def loss(change: Values) -> tuple[float, Values]:
        value, gradient = pull * change @ change / 2, pull * change
        for table, (evidence, right, weights) in zip(tables, trials, strict=True):
            logits, shortlist = table @ (start + change / scale), evidence.shortlist
            chances, of_all = _softmax(np.where(evidence.possible | right, logits, -np.inf), shortlist)
            wanted, of_right = _softmax(np.where(right, logits, -np.inf), shortlist)
            value += weights @ (of_all - of_right)
            gradient += (weights[shortlist.texts] * (chances - wanted)) @ table / scale
        return float(value), gradient

    change = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"ftol": 1e-5}).x
    return dict(zip(names, (start + change / scale).tolist(), strict=True))


def _softmax(logits: Values, shortlist: Shortlist) -> tuple[Values, Values]:
    """Probabilities that add up to 1 for each text, and the logarithm of each text's sum of odds."""
    highest = np.maximum.reduceat(logits, shortlist.starts)
    odds = np.exp(logits - highest[shortlist.texts])
    sums = np.add.reduceat(odds, shortlist.starts)
    return odds / sums[shortlist.texts], highest + np.log(sums)
