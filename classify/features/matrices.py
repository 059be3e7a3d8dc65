"""The matrix idioms that feature generation is built from."""

from array import array
from collections.abc import Iterable, Sequence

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


def as_sparse(vectors: NDArray[np.float32]) -> sparse.csr_array:
    """Dense rows as a CSR matrix. A row holds all of its columns, in order, unless it is all zero."""
    filled, width = vectors.any(axis=1), vectors.shape[1]
    columns = np.tile(np.arange(width, dtype=np.int32), filled.sum())
    starts = np.append(0, np.cumsum(filled * width)).astype(np.int32)
    return sparse.csr_array((vectors[filled].ravel(), columns, starts), shape=vectors.shape)


def row_numbers(matrix: sparse.csr_array) -> NDArray[np.int64]:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def largest_in_rows(matrix: sparse.csr_array, k: int) -> sparse.csr_array:
    """The k largest entries in each row of a positive float32 matrix, and any that tie with the last."""
    rows = row_numbers(matrix)
    keys = rows << 32 | matrix.data.view(np.int32)  # positive floats sort as their bits do
    least = np.maximum(matrix.indptr[:-1], matrix.indptr[1:] - k)
    kept = keys >= np.sort(keys)[least[rows]]
    starts = np.append(0, np.cumsum(kept))[matrix.indptr].astype(np.int32)
    return sparse.csr_array((matrix.data[kept], matrix.indices[kept], starts), shape=matrix.shape)


def stacked(parts: Iterable[sparse.csr_array], width: int = 0) -> sparse.csr_array:
    """`vstack` for a stream of matrices of any widths, which never holds both the parts and the whole."""
    values, columns, sizes = array("f"), array("i"), [np.zeros(1, np.int64)]
    for part in parts:
        values.frombytes(part.data.astype(np.float32, copy=False).tobytes())
        columns.frombytes(part.indices.astype(np.int32, copy=False).tobytes())
        sizes.append(np.diff(part.indptr))
        width = max(width, part.shape[1])
    starts = np.concatenate(sizes).cumsum()
    starts = starts.astype(sparse.get_index_dtype(maxval=starts[-1]))
    arrays = (np.frombuffer(values, np.float32), np.frombuffer(columns, np.int32), starts)
    return sparse.csr_array(arrays, shape=(len(starts) - 1, width))
