"""Learns each node's SVM and language model, within a budget of time and memory for any catalog."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .tree import Numbers, Tree, distinct

WIDTH = 16  # nodes that are learned together
WORK = 150_000_000  # entries of example vectors that one pass over all nodes reads, if it has the choice
MIN_ROWS, MAX_ROWS = 1500, 200_000  # the examples that a group of nodes learns from
MAX_WEIGHTS = 30_000_000  # in a matrix, before each feature's list is cut
NODES_A_FEATURE, LARGE_TREE = 256, 20_000  # a large tree keeps half as many, to answer as fast
MIN_SVM_WEIGHT, MIN_RATIO = 0.01, 0.05
OWN_ODDS = 0.1  # that a feature is drawn from its node's examples, and not from all examples
THREADS = 2


class Filing(NamedTuple):
    """Example `rows[i]` is filed at leaf `leaves[i]`. They are in order of leaf."""

    rows: Numbers
    leaves: Numbers

    @classmethod
    def of(cls, rows: Numbers, leaves: Numbers) -> Filing:
        """In order, and with no pair twice."""
        height = rows.max(initial=0) + 1
        leaves, rows = np.divmod(distinct(leaves * height + rows), height)
        return cls(rows, leaves)

    def without(self, rows: Numbers) -> Filing:
        kept = ~np.isin(self.rows, rows)
        return Filing(self.rows[kept], self.leaves[kept])

    def spans(self, tree: Tree) -> tuple[Numbers, Numbers]:
        """Where the examples at or below each node start and end."""
        return self.leaves.searchsorted(np.arange(len(tree))), self.leaves.searchsorted(tree.ends)


class Weights(NamedTuple):
    svms: sparse.csr_array  # features × nodes
    biases: NDArray[np.float32]
    ratios: sparse.csr_array  # features × nodes: ln(1 + OWN_ODDS · P(feature | node) / P(feature))


def learn_weights(X: sparse.csr_array, filing: Filing, tree: Tree, with_svms: bool) -> Weights:
    """Each node's SVM tells the examples at or below it from the rest.

    Its ratios are those of query likelihood with Jelinek-Mercer smoothing, on TF-IDF weights for counts.
    What is filed under a place is no counterexample for a subject: a plumber in Leeds is still a plumber.
    """
    starts, ends = filing.spans(tree)
    sizes, places = ends - starts, tree.is_place
    groups = list(_groups(sizes))
    examples = distinct(filing.rows)
    quota = max(MIN_ROWS, int(WORK / len(groups) / (1 + X.nnz / X.shape[0])))
    everything = _compact(X[examples]) if with_svms and quota >= len(examples) else None
    in_place = np.zeros(X.shape[0], bool)
    in_place[filing.rows[places[filing.leaves]]] = True
    allowance = (MAX_WEIGHTS * np.sqrt(sizes) / np.sqrt(sizes).sum()).astype(int) + 1
    biases = np.zeros(len(tree), np.float32)
    background = (X.sum(axis=0) / X.sum()).astype(np.float32)

    def members(node: int) -> Numbers:
        return filing.rows[starts[node] : ends[node]]

    def rows_for(nodes: Numbers) -> Numbers:
        """All examples if that is cheap; otherwise the nodes' own, their siblings' and some of the rest."""
        if everything:
            return examples
        chance = np.random.default_rng(nodes[0])
        chosen = [_sample(members(node), MAX_ROWS // WIDTH, chance) for node in nodes]
        if with_svms:
            wanted = np.clip(sizes[nodes], quota // (2 * WIDTH), MAX_ROWS // WIDTH)
            chosen += (
                _sample(members(node), most, chance)
                for node, most in zip(tree.parents[nodes], wanted, strict=True)
            )
            chosen.append(_sample(examples, quota // 2, chance))
        return distinct(np.concatenate(chosen))

    def learn(nodes: Numbers) -> tuple[sparse.csr_array, sparse.csr_array]:
        rows = rows_for(nodes)
        own, features = everything or _compact(X[rows])
        inside = np.zeros((len(rows), WIDTH), bool)
        for column, node in enumerate(nodes):
            inside[:, column] = np.isin(rows, members(node))
        sums = sparse.csr_array(inside[:, : len(nodes)].T, dtype=np.float32) @ own
        sums.data /= sums.sum(axis=1).repeat(np.diff(sums.indptr))
        ratios = _widen(largest(sums, allowance[nodes]), features, X.shape[1])
        ratios.data = np.log1p(OWN_ODDS * ratios.data / background[ratios.indices])
        ratios.data[ratios.data < MIN_RATIO] = 0
        ratios.eliminate_zeros()
        svms = sparse.csr_array(sums.shape, dtype=np.float32)
        if with_svms:
            from .svm import fit_svms

            signs = np.where(inside, 1, -1).astype(np.int8)
            signs[:, : len(nodes)] *= inside[:, : len(nodes)] | ~np.outer(in_place[rows], ~places[nodes])
            signs[:, len(nodes) :] = 0
            weights, offsets = fit_svms(own, signs)
            biases[nodes] = offsets[: len(nodes)]
            found = np.flatnonzero(np.abs(weights) >= MIN_SVM_WEIGHT)
            svms = sparse.csr_array((weights.ravel()[found], np.divmod(found, WIDTH)[::-1]), sums.shape)
        return _widen(largest(svms, allowance[nodes]), features, X.shape[1]), ratios

    with ThreadPoolExecutor(THREADS) as threads:
        learned = [*map(list, zip(*threads.map(learn, groups), strict=True))]
    order = np.argsort(np.concatenate(groups))
    svms, ratios = (_invert(learned.pop(0), order, sizes) for _ in range(2))
    return Weights(svms, biases, ratios)


def _groups(sizes: Numbers) -> Iterator[Numbers]:
    """Nodes of about the same size that are near each other in the tree, and so can share their examples.

    Large nodes need the most memory, so they come first, before the results take up any.
    """
    order = np.argsort(-(np.log2(sizes.clip(1)) // 3), kind="stable")
    return (order[first : first + WIDTH] for first in range(0, len(order), WIDTH))


def _sample(rows: Numbers, most: int, chance: np.random.Generator) -> Numbers:
    return rows if len(rows) <= most else chance.choice(rows, most, replace=False)


def _compact(X: sparse.csr_array) -> tuple[sparse.csr_array, NDArray[np.int32]]:
    """The matrix without its empty columns, and the numbers of those that remain."""
    used = np.zeros(X.shape[1], bool)
    used[X.indices] = True
    features = np.flatnonzero(used).astype(np.int32)
    column = np.empty(X.shape[1], np.int32)
    column[features] = np.arange(len(features))
    return sparse.csr_array((X.data, column[X.indices], X.indptr), (X.shape[0], len(features))), features


def _widen(matrix: sparse.csr_array, features: NDArray[np.int32], width: int) -> sparse.csr_array:
    arrays = matrix.data.copy(), features[matrix.indices], matrix.indptr.astype(np.int32)
    return sparse.csr_array(arrays, (matrix.shape[0], width))


def _invert(parts: list[sparse.csr_array], order: Numbers, sizes: Numbers) -> sparse.csr_array:
    """Features × nodes. A feature keeps the nodes that it tells most about, large ones before small."""
    stacked = sparse.vstack(parts, format="csr")
    parts.clear()
    stacked = stacked[order]
    most = NODES_A_FEATURE // 2 if len(sizes) > LARGE_TREE else NODES_A_FEATURE
    return largest(stacked.T.tocsr(), most, (sizes**0.25).astype(np.float32))


def largest(
    matrix: sparse.csr_array, most: int | Numbers, priority: NDArray[np.float32] | None = None
) -> sparse.csr_array:
    """Keep, in place, the entries of each row that are largest in size, times their column's `priority`."""
    surplus = np.diff(matrix.indptr) - most
    for row in np.flatnonzero(surplus > 0).tolist():
        span = slice(*matrix.indptr[row : row + 2])
        worth = np.abs(matrix.data[span]) * (1 if priority is None else priority[matrix.indices[span]])
        matrix.data[span][worth.argpartition(surplus[row])[: surplus[row]]] = 0
    matrix.eliminate_zeros()
    return matrix
