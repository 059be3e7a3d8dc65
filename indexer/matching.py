"""Exact top-k cosine between query vectors and concept vectors."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


class Matcher:
    """Finds each query's best concepts in `postings` (terms x concepts, float32, not negative, sorted)."""

    def __init__(self, postings: sparse.csr_matrix) -> None:
        self.postings = postings

    def top_concepts(
        self, queries: sparse.csr_matrix, k: int, allowed: NDArray[np.bool_] | None = None
    ) -> sparse.csr_matrix:
        """The k highest positive scores in each row of `queries @ postings`; ties go to the first concept."""
        queries = sparse.csr_matrix(queries, dtype=np.float32)
        ids, values, ends = [np.empty(0, np.int32)], [np.empty(0, np.float32)], [0]
        for start in range(0, queries.shape[0], 64):
            for row in (queries[start : start + 64] @ self.postings).toarray():
                if allowed is not None:
                    row *= allowed
                floor = np.partition(row, -k)[-k] if 0 < k < len(row) else 0
                found = np.flatnonzero((row >= floor) & (row > 0))
                best = np.sort(found[np.argsort(-row[found], kind="stable")[:k]])
                ids.append(best)
                values.append(row[best])
                ends.append(ends[-1] + len(best))
        shape = (queries.shape[0], self.postings.shape[1])
        return sparse.csr_matrix((np.concatenate(values), np.concatenate(ids), ends), shape=shape)
