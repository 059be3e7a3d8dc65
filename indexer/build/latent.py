"""A dense vector for each term, from the concepts that share it: a truncated SVD of the concept matrix."""

from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from threadpoolctl import threadpool_limits

from ..kernels.jit import kernel

Dense = NDArray[np.float32]

SPECTRUM_POWER = 0.75  # 1 would keep the matrix's own cosines; 0 would make all dimensions equal
SPARE_DIMS = 20
COLUMNS_AT_ONCE = 160
ROWS_AT_ONCE = 10_000


def latent_vectors(postings: sparse.csr_array, dims: int) -> Dense:
    """Terms × dims (fewer for a small index): D·U·S^¾, where U·S·Vᵀ ≈ D·postings and D = |row|^−½.

    The first D keeps common terms from taking all the dimensions. The second completes each row's
    division by its length, so a term's vector is long when its concepts agree and short when they do not.

    V comes from two steps of subspace iteration on the concepts' side (Halko et al., 2011). A library's
    randomized SVD would hold several terms × dims arrays, and terms run into millions.
    """
    from scipy.linalg import eigh, qr

    terms, concepts = postings.shape
    dims = min(dims, terms, concepts)
    basis = np.random.default_rng(0).standard_normal((concepts, min(concepts, dims + SPARE_DIMS)), np.float32)
    with threadpool_limits(1):  # on a busy machine, BLAS's threads make these steps many times slower
        basis = _product(postings, basis, back=True)
        basis = qr(basis, mode="economic", overwrite_a=True)[0]
        basis = _product(postings, basis, back=True)  # ≈ V·S², up to a rotation
        blocks = (
            basis[row : row + ROWS_AT_ONCE].astype(np.float64) for row in range(0, concepts, ROWS_AT_ONCE)
        )
        fourth_powers, turn = eigh(sum(block.T @ block for block in blocks))
    spectrum = fourth_powers[::-1][:dims].clip(fourth_powers[-1] * 1e-12 + 1e-30) ** 0.25
    turn = turn[:, ::-1][:, :dims] * spectrum ** (SPECTRUM_POWER - 3)
    basis = basis @ turn.astype(np.float32)
    return _product(postings, basis, back=False)


def _product(postings: sparse.csr_array, basis: Dense, back: bool) -> Dense:
    """D²·postings·basis or, with `back`, postingsᵀ times that. Threads take a strip of columns each."""
    result = np.zeros((postings.shape[back], basis.shape[1]), np.float32)

    def strip(first: int) -> None:
        columns = np.ascontiguousarray(basis[:, first : first + COLUMNS_AT_ONCE])
        _multiply(postings.indptr, postings.indices, postings.data, columns, back, result, first)

    with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as threads:
        list(threads.map(strip, range(0, basis.shape[1], COLUMNS_AT_ONCE)))
    return result


@kernel(fastmath={"contract"})
def _multiply(
    starts: NDArray[np.integer],
    concepts: NDArray[np.integer],
    weights: Dense,
    basis: Dense,
    back: bool,
    result: Dense,
    first: int,
) -> None:
    """Add `_product` for one strip to the columns of `result` from `first` on."""
    width = basis.shape[1]
    row = np.empty(width, np.float32)
    for term in range(len(starts) - 1):
        row[:] = 0
        square = 0.0
        for p in range(starts[term], starts[term + 1]):
            weight, source = weights[p], basis[concepts[p]]
            square += weight * weight
            for d in range(width):
                row[d] += weight * source[d]
        scale = np.float32(1 / (np.sqrt(square) + 1e-3))
        for p in range(starts[term], starts[term + 1] if back else starts[term] + 1):
            weight = weights[p] * scale if back else scale
            target = result[concepts[p] if back else term][first : first + width]
            for d in range(width):
                target[d] += weight * row[d]
