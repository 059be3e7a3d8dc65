"""What every classifier gives: a score for each document and label."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..features.space import Labels

Scores = NDArray[np.floating[Any]]  # documents × labels


class Scorer(Protocol):
    def scores(self, X: sparse.csr_array) -> Scores: ...


Learner = Callable[[sparse.csr_array, Labels, int], Scorer]  # (X, Y, seed)


@dataclass(frozen=True)
class LinearScorer:
    """X · weights + bias, where `weights` is features × labels."""

    weights: NDArray[np.float32]
    bias: NDArray[np.float32]

    def scores(self, X: sparse.csr_array) -> Scores:
        return np.asarray(X.astype(np.float32, copy=False) @ self.weights + self.bias)
