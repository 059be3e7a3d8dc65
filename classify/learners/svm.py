"""Linear SVMs, one label against the rest, by liblinear's dual coordinate descent (Hsieh et al., 2008).

scikit-learn's binding of liblinear draws from one global random generator, so threads change its
result, and it copies the data for each label. This loop shares the data and is the same on every run.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer import kernel

from ..features.space import Labels
from .scorers import LinearScorer

TOLERANCE = 0.01  # on the spread of the projected gradient; liblinear's own default is 0.1
MAX_PASSES = 1000
DENSE_SHARE = 0.2  # a column that more documents than this have is quicker kept dense


def fit_svm(X: sparse.csr_array, Y: Labels, seed: int = 0, *, C: float = 1.0) -> LinearScorer:
    """`LinearSVC`'s problem: minimise ½(|w|² + b²) + C Σ max(0, 1 − y(w·x + b))²."""
    return _one_against_rest(X, Y, seed, ridge=0.5 / C, ceiling=np.inf, free_bias=False)


def fit_svm_light(X: sparse.csr_array, Y: Labels, seed: int = 0) -> LinearScorer:
    """SVM-light's defaults: minimise ½|w|² + C Σ max(0, 1 − y(w·x + b)), with C = 1 / (mean |x|)²."""
    mean_norm = float(np.sqrt(X.multiply(X).sum(axis=1)).mean()) or 1.0
    return _one_against_rest(X, Y, seed, ridge=0.0, ceiling=mean_norm**-2, free_bias=True)


def _one_against_rest(
    X: sparse.csr_array, Y: Labels, seed: int, *, ridge: float, ceiling: float, free_bias: bool
) -> LinearScorer:
    X = sparse.csr_array(X, dtype=np.float32)
    common = np.bincount(X.indices, minlength=X.shape[1]) > DENSE_SHARE * X.shape[0]
    dense, rest = X[:, common].toarray(), X[:, ~common]
    squares = np.einsum("ij,ij->i", dense, dense) + rest.multiply(rest) @ np.ones(rest.shape[1])
    rows = (dense, rest.indptr.astype(np.uint64), rest.indices.astype(np.uint32), rest.data)
    weights = np.zeros((Y.shape[1], X.shape[1]), dtype=np.float32)

    def solve(label: int) -> float:
        u, v = np.zeros(dense.shape[1], np.float32), np.zeros(rest.shape[1], np.float32)
        signs, alpha, order = np.where(Y[:, label], 1.0, -1.0), np.zeros(len(Y)), np.arange(len(Y))
        bias = _descend(*rows, squares, signs, ridge, ceiling, free_bias, seed % 2**31, order, alpha, u, v)
        weights[label, common], weights[label, ~common] = u, v
        return float(bias)

    with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as threads:
        bias = np.array(list(threads.map(solve, range(Y.shape[1]))), dtype=np.float32)
    return LinearScorer(np.ascontiguousarray(weights.T), bias)


@kernel(fastmath={"reassoc", "contract"})
def _descend(
    dense: NDArray[np.float32],
    starts: NDArray[np.uint64],
    columns: NDArray[np.uint32],
    values: NDArray[np.float32],
    squares: NDArray[Any],
    signs: NDArray[np.float64],
    ridge: float,
    ceiling: float,
    free_bias: bool,
    state: int,
    order: NDArray[np.int64],
    alpha: NDArray[np.float64],
    u: NDArray[np.float32],
    v: NDArray[np.float32],
) -> float:
    """Minimise ½|Σ αyx|² + ½(Σ αy)² + ½ ridge |α|² − Σ α over 0 ≤ α ≤ ceiling, and return the bias.

    The weights Σ αyx are left in `u` (dense columns) and `v` (the rest). Documents far outside the
    margin are set aside until the others converge. A free bias needs Σ αy = 0, which the method of
    multipliers gives: after each pass the bias moves by what remains of that sum.
    """
    total = active = len(signs)
    bias, balance, far = 0.0, 0.0, np.inf
    for _ in range(MAX_PASSES):
        for k in range(active):
            state = (state * 1103515245 + 12345) & 0x7FFFFFFF
            other = k + (state * (active - k) >> 31)
            order[k], order[other] = order[other], order[k]
        highest, lowest, k = 0.0, 0.0, 0
        while k < active:
            i = order[k]
            score = np.float32(0)
            for d in range(len(u)):
                score += u[d] * dense[i, d]
            for p in range(starts[i], starts[i + 1]):
                score += v[columns[p]] * values[p]
            gradient = signs[i] * (score + bias) - 1 + ridge * alpha[i]
            if alpha[i] == 0 and gradient > far:
                active -= 1
                order[k], order[active] = order[active], order[k]
                continue
            k += 1
            new = min(max(alpha[i] - gradient / (squares[i] + 1 + ridge), 0.0), ceiling)
            if new == alpha[i]:
                continue
            highest, lowest = max(highest, gradient), min(lowest, gradient)
            step = np.float32((new - alpha[i]) * signs[i])
            alpha[i] = new
            for d in range(len(u)):
                u[d] += step * dense[i, d]
            for p in range(starts[i], starts[i + 1]):
                v[columns[p]] += step * values[p]
            bias += float(step)
            balance += float(step)
        if free_bias:
            bias += balance
        if highest - lowest > TOLERANCE or (free_bias and abs(balance) > TOLERANCE):
            far = highest if highest > 0 else np.inf
        elif active < total:
            active, far = total, np.inf
        else:
            break
    return bias
