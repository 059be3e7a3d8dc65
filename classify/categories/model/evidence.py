"""For each text, a shortlist of the nodes that it may belong to, and the evidence for each of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .embeddings import Embedding, Vectors
from .features import PIECES, STEMS, Vocabulary
from .tree import ROOT, Numbers, Tree, distinct, sums_from_root
from .weights import Weights

LEAVES = 48  # on a shortlist for their words
SIMILAR_LEAVES = 16  # and for each embedding
WORDS_SCALE, PIECES_SCALE = 0.2, 0.04

Values = NDArray[np.float64]


class Shortlist(NamedTuple):
    """Some leaves for each text, with all their ancestors: a forest in preorder, with a tree for each text.

    Each entry is one thing that may be true of its text. A leaf stands for itself, and any other node for
    the leaves below it that are not on the list.
    """

    texts: Numbers
    nodes: Numbers
    parents: Numbers  # as positions in this list
    ends: Numbers
    starts: Numbers  # the position of each text's root

    @classmethod
    def of(cls, texts: Numbers, leaves: Numbers, count: int, tree: Tree) -> Shortlist:
        width = len(tree)
        levels = [np.arange(count) * width, texts * width + leaves]
        while len(levels[-1]):
            nodes = levels[-1] % width
            above = (levels[-1] - nodes + tree.parents[nodes])[tree.parents[nodes] != ROOT]
            levels.append(distinct(above))
        keys = distinct(np.concatenate(levels))
        texts, nodes = np.divmod(keys, width)
        parents, ends = (keys.searchsorted(texts * width + each[nodes]) for each in (tree.parents, tree.ends))
        return cls(texts, nodes, parents, ends, np.flatnonzero(nodes == ROOT))

    def entries_for(self, texts: Numbers, nodes: Numbers, tree: Tree) -> Numbers:
        """The position of each text's node or, if that is not on the list, of its nearest listed ancestor."""
        keys = self.texts * len(tree) + self.nodes
        while not (listed := np.isin(texts * len(tree) + nodes, keys)).all():
            nodes = np.where(listed, nodes, tree.parents[nodes])
        return keys.searchsorted(texts * len(tree) + nodes)

    def values(self, matrix: sparse.csr_array) -> Values:
        """The entries of a matrix of texts × nodes. Spreading out each row saves sorting it."""
        values, row = np.zeros(len(self.nodes)), np.zeros(matrix.shape[1], np.float32)
        ends = np.append(self.starts[1:], len(self.nodes))
        for text in np.flatnonzero(np.diff(matrix.indptr)).tolist():
            own, listed = slice(*matrix.indptr[text : text + 2]), slice(self.starts[text], ends[text])
            columns = matrix.indices[own].astype(np.intp)
            row[columns] = matrix.data[own]
            values[listed] = row[self.nodes[listed]]
            row[columns] = 0
        return values

    def highest(self, values: Values) -> Values:
        """For each entry, the highest value among the entries of its text."""
        return np.maximum.reduceat(values, self.starts)[self.texts]


class Evidence(NamedTuple):
    shortlist: Shortlist
    signals: dict[str, Values]
    possible: NDArray[np.bool_]  # false for a node whose leaves are all on the list
    known: NDArray[np.bool_]  # for each text, whether anything is known about any of its words


@dataclass(frozen=True)
class Profiles:
    """What is known of each node."""

    tree: Tree
    sizes: Numbers  # the examples at or below it
    vocabulary: Vocabulary
    weights: Weights
    names: sparse.csr_array  # features × nodes
    directions: Mapping[str, Vectors]  # nodes × dimensions, for each embedding

    def evidence(self, texts: Sequence[str], embeddings: Mapping[str, Embedding]) -> Evidence:
        X, tree = self.vocabulary.vectorize(texts), self.tree
        margins, words, pieces = self.support(X)
        similar = {name: embed(texts) @ self.directions[name].T for name, embed in embeddings.items()}
        is_small = PIECES in self.vocabulary.kinds  # or else the sum would double the time that a text takes
        shortlist = self._shortlist(margins + words + pieces if is_small else words, similar)
        nodes, is_leaf = shortlist.nodes, tree.is_leaf[shortlist.nodes]
        margin = shortlist.values(margins) + self.weights.biases[nodes]

        forks = tree.has_siblings[nodes]
        below_root = nodes != ROOT
        listed = np.bincount(shortlist.parents, self.sizes[nodes] * below_root, len(nodes))
        unlisted = self.sizes[nodes] - listed

        def along_path(values: Values) -> Values:
            return sums_from_root(values * forks, shortlist.ends)

        steps = along_path(np.ones(len(nodes))).round().clip(1)
        signals = {
            "leaf": 1.0 * is_leaf,
            "root": 1.0 * ~below_root,
            "place": 1.0 * tree.is_place[nodes],
            "leaf size": np.log(unlisted.clip(1)) * is_leaf,
            "rest size": np.log(unlisted.clip(1) / self.sizes[ROOT]) * ~is_leaf,
            "path doubt": along_path(np.logaddexp(0, -3 * margin)),
            "path margin": along_path(margin) / steps,
            "margin": margin * is_leaf,
            "rest margin": margin * ~is_leaf * below_root,
            "steps": steps,
        }
        products = {"words": words, "pieces": pieces, "name": X @ self.names}
        scores = {name: shortlist.values(each) for name, each in products.items()}
        scores |= {name: each[shortlist.texts, nodes].astype(float) for name, each in similar.items()}
        for name, values in scores.items():
            relative = values / (shortlist.highest(values * is_leaf).clip(0) + 0.02)
            signals |= {
                name: values * is_leaf,
                f"{name} share": relative * is_leaf,
                f"{name} path": along_path(values) / steps,
                f"{name} path share": along_path(relative) / steps,
            }
        length = self.vocabulary.split(X)[0].sum(axis=1).clip(0.1)[shortlist.texts]
        signals |= {f"{name} mean": signals[name] / length for name in ("words", "words path")}
        stems = X.nonzero()[0][self.vocabulary.keys[X.indices] % 4 == STEMS]
        known = np.any(
            [np.bincount(stems, minlength=len(texts)), *(each.any(1) for each in similar.values())], 0
        )
        return Evidence(shortlist, signals, (unlisted > 0) | ~below_root, known)

    def support(self, X: sparse.csr_array) -> tuple[sparse.csr_array, sparse.csr_array, sparse.csr_array]:
        """Texts × nodes, by the SVMs and by the ratios of words and of pieces, on one scale."""
        words, pieces = self.vocabulary.split(X)
        ratios = self.weights.ratios
        return X @ self.weights.svms, (WORDS_SCALE * words) @ ratios, (PIECES_SCALE * pieces) @ ratios

    def _shortlist(self, scores: sparse.csr_array, similar: Mapping[str, Vectors]) -> Shortlist:
        count = scores.shape[0]
        texts, leaves = [np.arange(count)], [np.full(count, self._largest_leaf)]
        for text, (start, end) in enumerate(pairwise(scores.indptr.tolist())):
            nodes = scores.indices[start:end]
            worth = scores.data[start:end] * self.tree.is_leaf.take(nodes)
            best = worth.argpartition(-LEAVES)[-LEAVES:] if len(worth) > LEAVES else np.arange(len(worth))
            leaves.append(nodes[best[worth[best] > 0]])
            texts.append(np.full(len(leaves[-1]), text))
        for each in similar.values():
            most = min(SIMILAR_LEAVES, len(self._leaves))
            texts.append(np.arange(count).repeat(most))
            leaves.append(self._leaves[each[:, self._leaves].argpartition(-most)[:, -most:].ravel()])
        return Shortlist.of(np.concatenate(texts), np.concatenate(leaves), count, self.tree)

    @cached_property
    def _leaves(self) -> Numbers:
        return np.flatnonzero(self.tree.is_leaf)

    @cached_property
    def _largest_leaf(self) -> int:
        return int(np.argmax(self.sizes * self.tree.is_leaf))
