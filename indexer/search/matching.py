"""Exact top-k cosine between query vectors and concept vectors."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from crawler import InputError

from .ranking import Keys, rank_keys, score_matrix

if TYPE_CHECKING:
    from ..kernels.block_max import Csr, Tables

COMPILED_FROM_WORK = 40_000_000  # postings; under this, loading numba would cost far more than it saves
_CHUNK = 256  # queries


class Matcher:
    """Finds each query's best concepts in `postings`: terms × concepts, float32, sorted, none negative.

    A small batch of queries is scored in full with NumPy, and a large one by the compiled search. Both give
    the same bits.
    """

    def __init__(self, postings: csr_array) -> None:
        self._postings = postings

    def top_concepts(self, queries: csr_array, k: int, allowed: NDArray[np.bool_] | None = None) -> csr_array:
        """The k highest positive scores in each row of `queries @ postings`; ties go to the first concept."""
        terms, concepts = self._postings.shape
        if queries.shape[1] != terms:
            raise InputError(f"The vectors have {queries.shape[1]:,} terms, not this index's {terms:,}.")
        queries = csr_array(queries, dtype=np.float32)
        if not (k := min(k, concepts)) or not queries.nnz:
            return csr_array((queries.shape[0], concepts), dtype=np.float32)
        allowed = np.ones(concepts, bool) if allowed is None else allowed
        starts = self._postings.indptr
        work = int((starts[queries.indices + 1] - starts[queries.indices]).sum())
        work += queries.shape[0] * concepts // 4  # for clearing and reading each query's scores
        search = self._pruned if work >= COMPILED_FROM_WORK else self._exhaustive
        return score_matrix(search(queries, k, allowed), concepts)

    def _exhaustive(self, queries: csr_array, k: int, allowed: NDArray[np.bool_]) -> Keys:
        best = np.zeros((queries.shape[0], k), np.int64)
        weights, concepts, starts = self._postings.data, self._postings.indices, self._postings.indptr
        for row, (first, last) in zip(best, pairwise(queries.indptr), strict=True):
            scores = np.zeros(len(allowed), np.float32)
            for factor, term in zip(queries.data[first:last], queries.indices[first:last], strict=True):
                own = slice(starts[term], starts[term + 1])
                np.add.at(scores, concepts[own], factor * weights[own])
            found = np.flatnonzero((scores > 0) & allowed)
            keys = rank_keys(scores[found], found)
            row[: len(keys)] = np.partition(keys, -k)[-k:] if len(keys) > k else keys
        return best

    def _pruned(self, queries: csr_array, k: int, allowed: NDArray[np.bool_]) -> Keys:
        from numba import config

        from ..kernels.block_max import top_k

        tables, postings = self._tables, _arrays(self._postings)
        best = np.zeros((queries.shape[0], k), np.int64)
        factors, terms, starts = _arrays(queries)

        def search(first: int) -> None:
            chunk = factors, terms, starts[first : first + _CHUNK + 1]
            top_k(chunk, postings, tables, allowed, best[first : first + _CHUNK])

        if len(best) <= _CHUNK:
            search(0)
        else:
            with ThreadPoolExecutor(config.NUMBA_NUM_THREADS) as threads:  # none outlives the call: fork-safe
                list(threads.map(search, range(0, len(best), _CHUNK)))
        return best

    @cached_property
    def _tables(self) -> Tables:
        from ..kernels.block_max import tables_for

        return tables_for(_arrays(self._postings), self._postings.shape[1])


def _arrays(matrix: csr_array) -> Csr:
    """Always of the same types, so that the kernel is compiled once."""
    data, indices = (
        np.ascontiguousarray(matrix.data).view(),
        np.ascontiguousarray(matrix.indices, np.int32).view(),
    )
    data.flags.writeable = indices.flags.writeable = False
    return data, indices, matrix.indptr.astype(np.int64)
