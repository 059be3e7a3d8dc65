"""Linear SVMs, one label against the rest, by liblinear's dual coordinate descent (Hsieh et al., 2008).

This loop stays in place of `LinearSVC` because it is two to three times as fast (`python -m benchmarks.svm`),
makes no copy of the data, and gives the same result on any number of threads.
"""

from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer import kernel

from ..features.space import Labels
from .scorers import LinearScorer

TOLERANCE = 0.01  # on the spread of the projected gradient; liblinear's own default is 0.1
MAX_PASSES = 1000
NEAR, FAR = 0.02, 0.15  # distances beyond the margin at which a document is set aside: for a while, for good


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
    arrays = (
        X.indptr.astype(np.uint64),
        X.indices.astype(np.int32, copy=False).view(np.uint32),
        X.data.astype(np.float32, copy=False),
    )
    rows = (*arrays, *_describe_rows(*arrays))
    weights = np.zeros((X.shape[1], Y.shape[1]), dtype=np.float32)
    opposites = Y.shape[1] == 2 and bool((Y[:, 0] != Y[:, 1]).all())  # then one solution serves both

    def solve(label: int) -> float:
        signs, alpha, order = np.where(Y[:, label], 1.0, -1.0), np.zeros(len(Y)), np.arange(len(Y))
        w = np.zeros(X.shape[1], np.float32)
        bias = _descend(*rows, signs, ridge, ceiling, free_bias, seed % 2**31, order, alpha, w)
        weights[:, label] = w
        return float(bias)

    with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as threads:
        bias = list(threads.map(solve, range(Y.shape[1] - opposites)))
    if opposites:
        weights[:, 1] = -weights[:, 0]
        bias.append(-bias[0])
    return LinearScorer(weights, np.array(bias, np.float32))


@kernel()
def _describe_rows(
    starts: NDArray[np.uint64], columns: NDArray[np.uint32], values: NDArray[np.float32]
) -> tuple[NDArray[np.uint64], NDArray[np.float64]]:
    """For each row, where its closing run of consecutive columns begins, and its squared length."""
    runs, squares = starts[:-1].copy(), np.zeros(len(starts) - 1)
    for i in range(len(runs)):
        for p in range(np.int64(starts[i]), np.int64(starts[i + 1])):
            squares[i] += values[p] * values[p]
            if columns[p] != columns[p - 1] + 1:
                runs[i] = p
    return runs, squares


@kernel(fastmath={"reassoc", "contract"})
def _descend(
    starts: NDArray[np.uint64],
    columns: NDArray[np.uint32],
    values: NDArray[np.float32],
    runs: NDArray[np.uint64],
    squares: NDArray[np.float64],
    signs: NDArray[np.float64],
    ridge: float,
    ceiling: float,
    free_bias: bool,
    state: int,
    order: NDArray[np.int64],
    alpha: NDArray[np.float64],
    w: NDArray[np.float32],
) -> float:
    """Minimise ½|Σ αyx|² + ½(Σ αy)² + ½ ridge |α|² − Σ α over 0 ≤ α ≤ ceiling, and return the bias.

    The weights Σ αyx are left in `w`. A row's closing run of columns is read as a dense vector. Documents
    beyond the margin are set aside until the others converge, and then all are checked again. Those that
    are far beyond it in a check that corrects few others are dropped. A free bias needs Σ αy = 0, which the
    method of multipliers gives: after each pass the bias moves by what remains of that sum.
    """
    total = active = len(signs)
    bias, balance, checking = 0.0, 0.0, False
    beyond = np.zeros(total)
    for _ in range(MAX_PASSES):
        for k in range(active):
            state = (state * 1103515245 + 12345) & 0x7FFFFFFF
            other = k + (state * (active - k) >> 31)
            order[k], order[other] = order[other], order[k]
        highest, lowest, k, everything = 0.0, 0.0, 0, active == total
        while k < active:
            i = order[k]
            dense = values[runs[i] : starts[i + 1]]
            facing = w[columns[runs[i]] if len(dense) else np.uint32(0) :]
            score = np.float32(0)
            for d in range(len(dense)):
                score += facing[d] * dense[d]
            for p in range(starts[i], runs[i]):
                score += w[columns[p]] * values[p]
            gradient = signs[i] * (score + bias) - 1 + ridge * alpha[i]
            beyond[i] = gradient if alpha[i] == 0 else 0
            if beyond[i] > NEAR:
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
            for d in range(len(dense)):
                facing[d] += step * dense[d]
            for p in range(starts[i], runs[i]):
                w[columns[p]] += step * values[p]
            bias += float(step)
            balance += float(step)
        if free_bias:
            bias += balance
        if checking and highest - lowest < 2 * FAR:
            near = order[active:total][beyond[order[active:total]] < FAR]
            total = active + len(near)
            order[active:total] = near
        checking = highest - lowest <= TOLERANCE and not (free_bias and abs(balance) > TOLERANCE)
        if checking:
            if everything:
                break
            active = total
    return bias
