"""The matrix idioms that feature generation is built from."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse


def grouping(group_of: ArrayLike, groups: int, weight: ArrayLike = 1) -> sparse.csr_array:
    """Groups × items, with each item's weight in the row of its group. Group -1 is none.

    `grouping(...) @ X` adds up the rows of X by group, and `X @ grouping(...).T` its columns.
    """
    rows = np.asarray(group_of, dtype=np.int32)
    items = np.flatnonzero(rows >= 0).astype(np.int32)
    values = np.broadcast_to(np.asarray(weight, np.float32), len(rows))[items]
    return sparse.csr_array((values, (rows[items], items)), shape=(groups, len(rows)))


def side_by_side(matrices: Sequence[sparse.csr_array]) -> sparse.csr_array:
    """A new matrix of these columns, as float32 with the 32-bit indices that scikit-learn's SVMs need."""
    joined = sparse.csr_array(
        sparse.hstack(matrices, format="csr", dtype=np.float32), copy=len(matrices) == 1
    )
    joined.indices, joined.indptr = sparse.safely_cast_index_arrays(joined, np.int32)
    return joined


def unit_rows(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each row at length 1, or else all zero."""
    scaled: NDArray[np.float32] = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    return scaled
