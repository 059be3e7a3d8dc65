"""A running sum of term and document frequencies, for the documents of one subtree."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .entries import TAG_MASK, WORD_SHIFT, Chunk
from .intrinsics import AHEAD, prefetch
from .jit import kernel

CELL = np.dtype([("last_document", "i4"), ("df", "i4"), ("tf", "i8")])


class Pooled(NamedTuple):
    """The terms of a pool, in no order, with their document frequency and their weighted term frequency."""

    terms: NDArray[np.int32]
    df: NDArray[np.int32]
    tf: NDArray[np.int64]


class Pool:
    """Sums over documents, in one cell for each term that they hold, so that a small pool stays in cache.

    Term t has cell `places[t] - base`, or none if that is negative; raising the base empties the pool.
    Words that are to be ignored count for one more term, number `terms`, which has the first cell.
    """

    def __init__(self, terms: int) -> None:
        self._places = np.zeros(terms + 1, np.int32)
        self._terms, self._cells = np.empty(terms + 2, np.int32), np.zeros(terms + 2, CELL)
        self._base, self.size = 0, 1
        self.clear()

    @property
    def contents(self) -> Pooled:
        """Valid until the pool changes."""
        cells = self._cells[1 : self.size]
        return Pooled(self._terms[1 : self.size], cells["df"], cells["tf"])

    def add_documents(
        self, chunk: Chunk, first: int, last: int, term_of: NDArray[np.int32], amounts: NDArray[np.int64]
    ) -> None:
        """Add the parts of a chunk from `first` up to `last`."""
        self.size = _add_documents(chunk, first, last, term_of, amounts, self._state, self.size)

    def absorb(self, other: Pool) -> None:
        """Move all of another pool's contents here."""
        self.size = _add_pool(other._state, other.size, self._state, self.size)
        other.clear()

    def clear(self) -> None:
        self._cells[: self.size].view(np.uint8).fill(0)
        self._base, self.size = self._base + self.size, 1
        if self._base > 1 << 30:
            self._places[:], self._base = 0, 1
        self._places[-1] = self._base

    @property
    def _state(self) -> tuple[Any, ...]:
        return self._places, self._base, self._terms, self._cells


@kernel()
def _add_documents(
    chunk: Chunk,
    first: int,
    last: int,
    term_of: NDArray[np.int32],
    amounts: NDArray[np.int64],
    pool: tuple[Any, ...],
    size: int,
) -> int:
    """For each entry, tf[term] += weight · amount; and df[term] += 1 the first time in each document."""
    cells, longest = pool[3], 0
    for part in range(first, last):  # np.diff would take seconds to compile
        longest = max(longest, chunk.starts[part + 1] - chunk.starts[part])
    found = np.empty(longest, np.int32)
    for part in range(first, last):
        document, weight = chunk.documents[part] + 1, chunk.weights[part]
        own = chunk.entries[chunk.starts[part] : chunk.starts[part + 1]]
        for i in range(len(own)):  # in loops of their own, the cache misses of each step overlap
            prefetch(term_of, own[min(i + AHEAD, len(own) - 1)] >> WORD_SHIFT)
            found[i] = term_of[np.uint32(own[i] >> WORD_SHIFT)]
        size = _find_cells(found[: len(own)], pool, size)
        for i in range(len(own)):
            cell = cells[np.uint32(found[i])]
            cell["df"] += cell["last_document"] != document
            cell["last_document"] = document
            cell["tf"] += weight * amounts[np.uint32(own[i] & TAG_MASK)]
    return size


@kernel()
def _add_pool(other: tuple[Any, ...], count: int, pool: tuple[Any, ...], size: int) -> int:
    found, theirs, cells = other[2][1:count], other[3][1:count], pool[3]
    size = int(_find_cells(found, pool, size))
    for i in range(len(found)):
        prefetch(cells, found[min(i + AHEAD, len(found) - 1)])
        cell = cells[np.uint32(found[i])]
        cell["df"] += theirs[i]["df"]
        cell["tf"] += theirs[i]["tf"]
    return size


@kernel()
def _find_cells(found: NDArray[np.int32], pool: tuple[Any, ...], size: int) -> int:
    """Replace each term by the number of its cell, which is the next free one if it has none."""
    places, base, terms, _ = pool
    for i in range(len(found)):
        prefetch(places, found[min(i + AHEAD, len(found) - 1)])
        term = found[i]
        cell = places[np.uint32(term)] - base
        is_new = cell < 0
        cell += (size - cell) * is_new  # without a branch, which would often be mispredicted
        places[np.uint32(term)], terms[np.uint64(size)], found[i] = base + cell, term, cell
        size += is_new
    return size
