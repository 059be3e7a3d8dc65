"""Whether a difference between two classifiers is more than chance. Every test is two-sided."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

LEVEL = 0.05


@dataclass(frozen=True)
class SignTest:
    wins: int
    losses: int
    ties: int
    p: float
    sidedness: str = "two-sided"


def macro_sign_test(ours: ArrayLike, theirs: ArrayLike) -> SignTest:
    """Yang and Liu's S-test: an exact binomial test of the labels won, among those that differ.

    NaN, a label that was never tested, is left out.
    """
    differences = np.subtract(ours, theirs).round(12)
    wins, losses, ties = (int(each.sum()) for each in (differences > 0, differences < 0, differences == 0))
    tail = special.bdtr(min(wins, losses), wins + losses, 0.5)
    return SignTest(wins, losses, ties, min(1.0, 2 * float(tail)))


def paired_t_test(ours: ArrayLike, theirs: ArrayLike) -> float:
    """The p-value of Student's t for the mean difference over splits."""
    differences = np.subtract(ours, theirs).round(12)
    error = differences.std(ddof=1) / np.sqrt(len(differences))
    if not error:
        return float(not differences.any())
    return float(2 * special.stdtr(len(differences) - 1, -abs(differences.mean()) / error))


def f1_standard_error(ours: NDArray[np.int64], theirs: NDArray[np.int64]) -> float:
    """The standard error of a difference in micro-F1, paired by test document (the delta method).

    Each argument has a row for each document: its labels rightly predicted, and its labels predicted
    plus those that it has. With one label to a document, micro-F1 is accuracy.
    """

    def influence(counts: NDArray[np.int64]) -> NDArray[np.float64]:
        right, total = counts.T
        return np.asarray(2 * (right - total * right.sum() / total.sum()) / total.sum())

    return float(np.linalg.norm(influence(ours) - influence(theirs)))


def normal_test(difference: float, error: float) -> tuple[float, tuple[float, float]]:
    """The p-value of a difference with this standard error, and its 95% interval."""
    margin = float(special.ndtri(1 - LEVEL / 2)) * error
    p = 2 * special.ndtr(-abs(difference) / error) if error else float(not difference)
    return float(p), (difference - margin, difference + margin)
