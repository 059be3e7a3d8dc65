"""SMART's ltc weighting, for concepts, contexts and documents alike."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array


def idf(df: ArrayLike, n: int) -> NDArray[np.float32]:
    """ln(n / df) for terms that are in `df` of `n` documents, and 0 for a term that is in none."""
    counts = np.asarray(df, np.float64)
    ratio = np.divide(n, counts, out=np.ones_like(counts), where=counts > 0)
    return np.log(np.maximum(ratio, 1)).astype(np.float32)


def log_frequency(tf: NDArray[np.float32]) -> NDArray[np.float32]:
    """1 + ln tf. A count below 1, such as a sum of cosines, stands for itself, or it would turn negative."""
    weights: NDArray[np.float32] = np.log(np.maximum(tf, 1))
    weights += np.minimum(tf, 1)
    return weights


def ltc(counts: csr_array, idf: ArrayLike) -> csr_array:
    """(1 + ln tf) · idf, with each row scaled to unit length, as float32."""
    weights = log_frequency(counts.data.astype(np.float32, copy=False))
    weights *= np.asarray(idf, np.float32).take(counts.indices)
    vectors = csr_array((weights, counts.indices.copy(), counts.indptr.copy()), shape=counts.shape)
    vectors.eliminate_zeros()
    sizes = np.diff(vectors.indptr)
    squares = np.add.reduceat(np.square(vectors.data), vectors.indptr[:-1][sizes > 0], dtype=np.float64)
    vectors.data /= np.repeat(np.sqrt(squares).astype(np.float32), sizes[sizes > 0])
    return vectors
