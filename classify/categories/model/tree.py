"""The topics that a text can be filed under, as a tree in preorder."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]

ROOT = 0
# The names of branches that file by place.
PLACES = frozenset(
    ["Regional", "Régional", "Regionale", "Regionaal", "Regions", "Places", "Localities", "Local"]
)


@dataclass(frozen=True)
class Tree:
    """Node `n` and all below it are the nodes `n` to `ends[n] - 1`.

    Listings are filed at leaves only. A topic that has both listings and subtopics gets an extra leaf for
    its own listings, whose path is the topic's with a slash at the end.
    """

    paths: list[str]
    parents: Numbers  # the root is its own parent
    ends: Numbers
    is_place: NDArray[np.bool_]  # in a branch that files by place

    @classmethod
    def of(cls, topics: Iterable[str]) -> Self:
        """The tree that has a leaf for each of these topics."""
        filled, inner = set(topics), {"Top"}
        for path in filled:
            while (path := path.rpartition("/")[0]) and path not in inner:
                inner.add(path)
        leaves = {f"{path}/" if path in inner else path for path in filled}
        paths = sorted(inner | leaves, key=lambda path: path.split("/"))
        number = {path: node for node, path in enumerate(paths)}
        parents = [number.get(path.rpartition("/")[0], ROOT) for path in paths]
        ends = list(range(1, len(paths) + 1))
        for node in reversed(range(len(paths))):
            ends[parents[node]] = max(ends[parents[node]], ends[node])
        is_place = np.array([not PLACES.isdisjoint(path.split("/")) for path in paths])
        return cls(paths, np.array(parents), np.array(ends), is_place)

    def __len__(self) -> int:
        return len(self.paths)

    @cached_property
    def is_leaf(self) -> NDArray[np.bool_]:
        return np.asarray(self.ends == np.arange(1, len(self) + 1))

    @cached_property
    def is_own_leaf(self) -> NDArray[np.bool_]:
        """Whether each node is the extra leaf of its parent. Such a leaf is always a first child."""
        own = self.is_leaf & (self.parents == np.arange(len(self)) - 1)
        own[own] = [self.paths[node].endswith("/") for node in np.flatnonzero(own).tolist()]
        return np.asarray(own)

    @cached_property
    def has_siblings(self) -> NDArray[np.bool_]:
        children = np.bincount(self.parents[1:], minlength=len(self))
        return np.asarray((children[self.parents] > 1) & (np.arange(len(self)) != ROOT))

    @cached_property
    def depths(self) -> Numbers:
        return sums_from_root(np.ones(len(self)), self.ends).astype(np.int64) - 1

    @cached_property
    def branches(self) -> int:
        """The number of top-level topics."""
        return int((self.depths == 1).sum())

    def leaves_of(self, topics: Iterable[str]) -> Numbers:
        """The leaf that holds each topic's listings."""
        leaf = {self.topic(node): node for node in np.flatnonzero(self.is_leaf).tolist()}
        return np.fromiter(map(leaf.__getitem__, topics), np.int64)

    def topic(self, node: int) -> str:
        return self.paths[node].removesuffix("/")

    def name(self, node: int) -> str:
        """The last step of a node's path, as words."""
        return self.topic(node).removeprefix("Top").rpartition("/")[2].replace("_", " ")


def distinct[T: np.integer](numbers: NDArray[T]) -> NDArray[T]:
    """`np.unique`, whose hash table is ten times slower than sorting is where few numbers repeat."""
    numbers = np.sort(numbers)
    return np.delete(numbers, 1 + np.flatnonzero(numbers[1:] == numbers[:-1]))


def sums_from_root(values: NDArray[np.floating], ends: Numbers) -> NDArray[np.float64]:
    """For the nodes of a forest in preorder: each one's value plus those of its ancestors."""
    return np.cumsum(values - np.bincount(ends, values, len(values) + 1)[:-1])


def sums_of_subtrees(values: NDArray[np.number], ends: Numbers) -> NDArray[np.float64]:
    """For the nodes of a forest in preorder: each one's value plus those of its descendants."""
    running = np.append(0, np.cumsum(values, dtype=np.float64))
    return np.asarray(running[ends] - running[:-1])
