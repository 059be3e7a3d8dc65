"""Pooling (Gabrilovich and Markovitch 2007, figure 1): a concept's text is that of its whole subtree."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .documents import Chunk
from .entries import TAG_MASK, WORD_SHIFT, Entries

CELL = np.dtype([("last_document", "i4"), ("df", "i4"), ("tf", "i8")])


class Pooled(NamedTuple):
    """The terms of a pool, in no order, with their document frequency and their weighted term frequency."""

    terms: NDArray[np.int32]
    df: NDArray[np.int32]
    tf: NDArray[np.int64]


class Pool:
    """Sums over documents: a dense cell for each term, and a list of the cells in use.

    Words that are to be ignored count for one more term, number `terms`, whose cell is never listed.
    """

    def __init__(self, terms: int) -> None:
        self._cells = np.zeros(terms + 1, CELL)
        self._cells["df"][terms] = 1
        self._used = np.empty(terms + 1, np.int32)
        self._size = 0

    def add_documents(
        self, chunk: Chunk, first: int, last: int, term_of: NDArray[np.int32], amounts: NDArray[np.int64]
    ) -> None:
        """Add the parts of a chunk from `first` up to `last`."""
        self._size = _add_documents(
            *chunk[:4], first, last, term_of, amounts, self._cells, self._used, self._size
        )

    def add_pooled(self, pooled: Pooled) -> None:
        self._size = _add_pooled(*pooled, self._cells, self._used, self._size)

    def drain(self) -> Pooled:
        """Take everything out."""
        size, self._size = self._size, 0
        return Pooled(*_drain(self._used, size, self._cells))


def pool_subtrees(
    chunks: Iterable[Chunk],
    order: Sequence[int],
    parents: Sequence[int],
    terms: int,
    term_of: NDArray[np.int32],
    amounts: NDArray[np.int64],
) -> Iterator[tuple[int, Pooled]]:
    """Each concept with the pool of its subtree, children first. Memory is one pool for each level."""
    runs = _runs(chunks)
    run = next(runs, None)
    pools: list[Pool] = []
    path: list[int] = []
    for concept in [*order, None]:
        while path and (concept is None or path[-1] != parents[concept]):
            finished = path.pop()
            pooled = pools[len(path)].drain()
            if path:
                pools[len(path) - 1].add_pooled(pooled)
            yield finished, pooled
        if concept is None:
            return
        path.append(concept)
        if len(pools) < len(path):
            pools.append(Pool(terms))
        while run is not None and run[0] == concept:
            pools[len(path) - 1].add_documents(*run[1:], term_of, amounts)
            run = next(runs, None)


def _runs(chunks: Iterable[Chunk]) -> Iterator[tuple[int, Chunk, int, int]]:
    """Cut each chunk where the concept changes: (concept, chunk, first part, last part + 1)."""
    for chunk in chunks:
        concepts = chunk.concepts.tolist()
        for first, last in pairwise(np.flatnonzero(np.diff(chunk.concepts, prepend=-1, append=-1)).tolist()):
            yield concepts[first], chunk, first, last


@njit(cache=True, nogil=True)
def add_occurrences(entries: Entries, amounts: NDArray[np.int64], totals: NDArray[np.int64]) -> None:
    """totals[word] += count, for each entry."""
    for entry in entries:
        totals[np.uint32(entry >> WORD_SHIFT)] += amounts[np.uint32(entry & TAG_MASK)]


@njit(cache=True, nogil=True)
def _add_documents(
    entries: Entries,
    starts: NDArray[np.int64],
    documents: NDArray[np.int32],
    weights: NDArray[np.int32],
    first: int,
    last: int,
    term_of: NDArray[np.int32],
    amounts: NDArray[np.int64],
    cells: NDArray[Any],
    used: NDArray[np.int32],
    size: int,
) -> int:
    """For each entry, tf[term] += weight · amount; and df[term] += 1 the first time in each document."""
    longest = np.diff(starts[first : last + 1]).max()
    terms, is_new = np.empty(longest, np.int32), np.empty(longest, np.bool_)
    for part in range(first, last):
        document, weight = documents[part] + 1, weights[part]
        own = entries[starts[part] : starts[part + 1]]
        for i in range(len(own)):  # in a loop of their own, these cache misses overlap
            terms[i] = term_of[np.uint32(own[i] >> WORD_SHIFT)]
        for i in range(len(own)):
            cell = cells[np.uint32(terms[i])]
            is_new[i] = cell["df"] == 0
            cell["df"] += cell["last_document"] != document
            cell["last_document"] = document
            cell["tf"] += weight * amounts[np.uint32(own[i] & TAG_MASK)]
        size = _append(terms[: len(own)], is_new, used, size)
    return size


@njit(cache=True, nogil=True)
def _add_pooled(
    terms: NDArray[np.int32],
    df: NDArray[np.int32],
    tf: NDArray[np.int64],
    cells: NDArray[Any],
    used: NDArray[np.int32],
    size: int,
) -> int:
    is_new = np.empty(len(terms), np.bool_)
    for i in range(len(terms)):
        cell = cells[np.uint32(terms[i])]
        is_new[i] = cell["df"] == 0
        cell["df"] += df[i]
        cell["tf"] += tf[i]
    return int(_append(terms, is_new, used, size))


@njit(cache=True, nogil=True)
def _append(terms: NDArray[np.int32], is_new: NDArray[np.bool_], used: NDArray[np.int32], size: int) -> int:
    """used[size:] = terms[is_new], without a branch."""
    for i in range(len(terms)):
        used[np.uint64(size)] = terms[i]
        size += is_new[i]
    return size


@njit(cache=True, nogil=True)
def _drain(used: NDArray[np.int32], size: int, cells: NDArray[Any]) -> tuple[Any, Any, Any]:
    terms, df, tf = used[:size].copy(), np.empty(size, np.int32), np.empty(size, np.int64)
    for i in range(size):
        cell = cells[np.uint32(terms[i])]
        df[i], tf[i] = cell["df"], cell["tf"]
        cell["df"] = cell["tf"] = 0
    return terms, df, tf
