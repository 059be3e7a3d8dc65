"""The compiled matcher: exact top-k by block-max pruning.

Concepts go in blocks of four. The sum over a query's terms of each term's highest weight in a block bounds
every score in that block. Blocks are scored in rounds, by falling bound, until no other bound reaches the
k-th best score. A sentence needs a few dozen blocks out of thousands.

sparse_dot_topn takes five to seven times as long on real text (benchmarks/match_speed.py).

Floats that are not negative order as their bits do, and are compared that way.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..search.ranking import LAST_ID
from .intrinsics import popcount, prefetch
from .jit import kernel

Array = NDArray[Any]
Csr = tuple[Array, Array, Array]  # data, indices, indptr

BLOCK = 4
LANES = 544  # bounds are searched in interleaved lanes; a power of two would crowd a few cache sets
COMMON = 128  # a term in one concept of so many gets tables; in all they are about the size of the postings
LOOKUP_COST = 8  # of finding one block in a term's postings, counted in postings read in order
ROUND = 1 << 21  # off the bits of a float: each round lowers the floor by about a sixth

f32 = np.float32
at = np.uint64  # an unsigned position spares numba its test for negative ones


class Tables(NamedTuple):
    """For each common term, a row that bounds its weights, and one that finds them."""

    row_of: Array  # each term; -1 for a rare one
    steps: Array  # the weight that a ceiling of 1 stands for
    ceilings: Array  # the highest weight in each block, rounded up to 8 bits
    directory: Array  # for each 32 concepts: how many postings come before << 32 | which of them have one


def tables_for(postings: Csr, concepts: int) -> Tables:
    weights, _, starts = postings
    blocks = -(-concepts // (BLOCK * LANES)) * LANES
    common = np.flatnonzero(np.diff(starts) > blocks * BLOCK // COMMON)
    row_of = np.full(len(starts) - 1, -1, np.int32)
    row_of[common] = np.arange(len(common))
    used = np.flatnonzero(np.diff(starts))
    highest = np.maximum.reduceat(weights, starts[used])[used.searchsorted(common)]
    tables = Tables(
        row_of,
        np.maximum(highest / 254, 1e-20),
        np.zeros((len(common), blocks), np.uint8),
        np.zeros((len(common), blocks * BLOCK // 32), np.int64),
    )
    _fill_tables(postings, common, tables)
    return tables


def top_k(queries: Csr, postings: Csr, tables: Tables, allowed: Array, best: Array) -> None:
    """Fill `best`, queries × k zeros, with the keys of each query's best allowed concepts, in any order."""
    flags = np.zeros(tables.ceilings.shape[1] * BLOCK, bool)
    flags[: len(allowed)] = allowed
    closed = np.flatnonzero(flags.view(f"i{BLOCK}") == 0)
    bounds, scores = np.empty(len(flags) // BLOCK, np.float32), np.zeros(len(flags), np.float32)
    scratch = bounds, bounds.view(np.int32), scores, scores.view(np.int32)
    lanes, blocks = np.empty(LANES, np.int32), np.empty(len(bounds), np.int64)
    _search(queries, postings, tables, flags, closed, best, (*scratch, lanes, blocks))


@kernel()
def _fill_tables(postings: Csr, common: Array, tables: Tables) -> None:
    weights, concepts, starts = postings
    for row, term in enumerate(common):
        ceilings, directory, per_step = tables.ceilings[row], tables.directory[row], 1 / tables.steps[row]
        for p in range(starts[term], starts[term + 1]):
            concept = concepts[at(p)]
            block = at(concept) // at(BLOCK)
            ceilings[block] = max(ceilings[block], int(weights[at(p)] * per_step) + 1)
            directory[at(concept >> 5)] |= 1 << (concept & 31)
        before = 0
        for word, bits in enumerate(directory):
            directory[word] |= before << 32
            before += popcount(bits)


@kernel()
def _search(
    queries: Csr, postings: Csr, tables: Tables, allowed: Array, closed: Array, best: Array, scratch: Any
) -> None:
    bounds, bound_bits, scores, score_bits, lanes, blocks = scratch
    for query in range(len(best)):
        first, last = queries[2][query], queries[2][query + 1]
        factors, terms, heap = queries[0][first:last], queries[1][first:last], best[query]
        _bound(factors, terms, postings, tables, bounds)
        for block in closed:
            bounds[at(block)] = 0
        floor, ceiling = _survey(bound_bits, lanes, heap), LAST_ID
        while floor < ceiling:
            chosen = _blocks_between(bound_bits, lanes, floor, ceiling, blocks)
            if len(chosen) > len(bounds) // 16:  # a long query: bounds are loose, so finish in one pass
                floor = max(heap[0] >> 32, 1)
                chosen = _blocks_between(bound_bits, lanes, floor, ceiling, blocks)
            if len(chosen):
                _score(factors, terms, postings, tables, chosen, scores)
            for block in chosen:
                for concept in range(block * BLOCK, (block + 1) * BLOCK):
                    key = np.int64(score_bits[at(concept)]) << 32 | LAST_ID - concept
                    if key > max(heap[0], LAST_ID) and allowed[at(concept)]:
                        _replace_least(heap, key)
            floor, ceiling = max(heap[0] >> 32, floor - ROUND) if heap[0] else 1, floor


@njit(fastmath={"contract"})
def _bound(factors: Array, terms: Array, postings: Csr, tables: Tables, bounds: Array) -> None:
    """For each block, a number that no score in it exceeds, even by rounding."""
    weights, concepts, starts = postings
    margin = 1 + (len(terms) + 4) / 2**22
    rows, steps, count = np.zeros(len(terms) + 3, np.int32), np.zeros(len(terms) + 3, np.float32), 0
    bounds.fill(0)
    for i, term in enumerate(terms):
        factor, row = f32(max(factors[i], 0) * margin), tables.row_of[term]
        if row >= 0:
            rows[count], steps[count] = row, factor * tables.steps[row]
            rows[count + 1 : count + 4] = row
            count += 1
        else:
            for p in range(starts[term], starts[term + 1]):
                bounds[at(concepts[at(p)]) // at(BLOCK)] += factor * weights[at(p)]
    for i in range(0, count, 4):  # four terms to a pass, since `bounds` is larger than the fastest cache
        a, b = tables.ceilings[rows[i]], tables.ceilings[rows[i + 1]]
        c, d = tables.ceilings[rows[i + 2]], tables.ceilings[rows[i + 3]]
        u, v, w, x = steps[i], steps[i + 1], steps[i + 2], steps[i + 3]
        for j in range(len(bounds)):
            bounds[j] = bounds[j] + u * f32(a[j]) + v * f32(b[j]) + w * f32(c[j]) + x * f32(d[j])


@njit
def _survey(bounds: Array, lanes: Array, heap: Array) -> Any:
    """Note each lane's highest bound, and return a floor that about k blocks reach."""
    lanes.fill(0)
    for first in range(0, len(bounds), LANES):
        for lane in range(LANES):
            lanes[lane] = max(lanes[lane], bounds[at(first + lane)])
    for highest in lanes:
        if highest > heap[0]:
            _replace_least(heap, np.int64(highest))
    floor = max(heap[0], 1)
    heap.fill(0)
    return floor


@njit
def _blocks_between(bounds: Array, lanes: Array, floor: Any, ceiling: Any, blocks: Array) -> Array:
    count = 0
    for lane in range(LANES):
        if lanes[lane] >= floor:
            for block in range(lane, len(bounds), LANES):
                blocks[at(count)] = block
                count += (floor <= bounds[at(block)]) & (bounds[at(block)] < ceiling)
    return blocks[:count]


@njit
def _score(factors: Array, terms: Array, postings: Csr, tables: Tables, blocks: Array, scores: Array) -> None:
    """Exact scores in `blocks`, summed term by term. Outside them `scores` means nothing."""
    weights, concepts, starts = postings
    for block in blocks:
        for j in range(BLOCK):
            scores[at(block * BLOCK + j)] = 0
    for term in terms:
        row, start = tables.row_of[term], starts[term]
        if row >= 0 and starts[term + 1] - start >= LOOKUP_COST * len(blocks):
            directory = tables.directory[row]
            for block in blocks:
                before, _ = _locate(directory[at(block * BLOCK >> 5)], block)
                prefetch(weights, start + before)
    for i, term in enumerate(terms):
        factor, row, start, end = factors[i], tables.row_of[term], starts[term], starts[term + 1]
        if row < 0 or end - start < LOOKUP_COST * len(blocks) or end == len(weights):
            for p in range(start, end):
                scores[at(concepts[at(p)])] += factor * weights[at(p)]
            continue
        directory = tables.directory[row]
        for block in blocks:
            before, bits = _locate(directory[at(block * BLOCK >> 5)], block)
            p = start + before
            for j in range(BLOCK):  # without a branch, at the price of reading one weight past the term's end
                present = bits >> j & 1
                scores[at(block * BLOCK + j)] += factor * weights[at(p)] * f32(present)
                p += present


@njit
def _locate(word: int, block: int) -> tuple[int, int]:
    """From a directory's word: how many postings come before a block, and the bits from that block on."""
    shift = block * BLOCK & 31
    return (word >> 32) + popcount(word & (1 << shift) - 1), word >> shift


@njit
def _replace_least(heap: Array, key: Any) -> None:
    parent, child = 0, 1
    while child < len(heap):
        if child + 1 < len(heap) and heap[child + 1] < heap[child]:
            child += 1
        if heap[child] >= key:
            break
        heap[parent] = heap[child]
        parent, child = child, 2 * child + 1
    heap[parent] = key
