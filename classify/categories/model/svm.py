"""Linear SVMs for sixteen topics at once, by dual coordinate descent (Hsieh et al. 2008, squared hinge).

A feature's sixteen weights fill one cache line, so a pass costs little more than it would for one topic.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from indexer import kernel

WIDTH = 16
EPOCHS = 6
C = 1.0
BIAS_FEATURE = 0.5

Floats = NDArray[np.float32]


def fit_svms(X: csr_array, signs: NDArray[np.int8], epochs: int = EPOCHS) -> tuple[Floats, Floats]:
    """Weights (features × 16) and biases. `signs` is examples × 16: 1, -1, or 0 to leave an example out."""
    weights, biases = np.zeros((X.shape[1], WIDTH), np.float32), np.zeros(WIDTH, np.float32)
    duals, shuffler = np.zeros(signs.shape, np.float32), np.random.default_rng(0)
    for _ in range(epochs):
        order = shuffler.permutation(len(signs))
        _descend(X.data, X.indices, X.indptr, signs, order, np.float32(0.5 / C), duals, weights, biases)
    return weights, biases


@kernel(fastmath=True)
def _descend(
    values: Floats,
    columns: NDArray[np.int32],
    starts: NDArray[np.int32],
    signs: NDArray[np.int8],
    order: NDArray[np.int64],
    ridge: np.float32,
    duals: Floats,
    weights: Floats,
    biases: Floats,
) -> None:
    """One pass: for each example in turn, the dual variables that are best given all the others."""
    width = len(biases)
    margins = np.empty(width, np.float32)
    for row in order:
        margins[:] = biases
        curvature = ridge + np.float32(BIAS_FEATURE**2)
        for entry in range(starts[row], starts[row + 1]):
            value, own = values[entry], weights[np.uint32(columns[entry])]
            curvature += value * value
            for topic in range(width):
                margins[topic] += value * own[topic]
        for topic in range(width):
            sign, dual = signs[row, topic], duals[row, topic]
            change = max(-dual, (1 - sign * margins[topic] - ridge * dual) / curvature)
            if sign and abs(change) > 1e-3:
                duals[row, topic] += change
                step = np.float32(sign * change)
                biases[topic] += step * BIAS_FEATURE**2
                for entry in range(starts[row], starts[row + 1]):
                    weights[np.uint32(columns[entry]), topic] += step * values[entry]
