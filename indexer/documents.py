"""The documents of each concept, and their cached counts as a stream."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from threading import Event
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from .cache import CountCache
from .catalog import LISTING, NAME, SITE, Catalog, locate
from .entries import Entries
from .pruning import Shelf, Tree, prune
from .settings import IndexSettings

R = TypeVar("R")

ENTRIES_A_READ = 500_000


class Chunk(NamedTuple):
    """The counts of consecutive parts. Part i has entries[starts[i]:starts[i + 1]]."""

    entries: Entries
    starts: NDArray[np.int64]
    documents: NDArray[np.int32]
    weights: NDArray[np.int32]
    concepts: NDArray[np.int32]


@dataclass(frozen=True)
class Documents:
    """The parts of all documents: each document's together, and the concepts in depth-first order.

    The name of a topic that has no listings of its own is a part that stands alone.
    """

    tree: Tree
    order: list[int]  # the concepts, depth first
    listings: NDArray[np.int64]  # for each concept, without those of its children
    parts: NDArray[Any]  # key, concept, document, weight

    @classmethod
    def of(cls, catalog: Catalog, settings: IndexSettings) -> "Documents":
        numbers, on_shelf, sizes = np.unique(
            catalog.listings["shelf"], return_inverse=True, return_counts=True
        )
        shelves = [catalog.shelf(number) for number in numbers.tolist()]
        filled = dict(zip(shelves, sizes.tolist(), strict=True))
        named = {Shelf(catalog.topics[topic], odp=False): topic for topic in catalog.names}
        bare = {shelf: topic for shelf, topic in named.items() if shelf not in filled}
        tree = prune(dict.fromkeys(bare, 0) | filled, catalog.topics.values(), settings)

        concepts = np.array([tree.concept_of.get(shelf, -1) for shelf in shelves], np.int32)[on_shelf]
        listings = catalog.listings
        document = np.arange(len(listings))
        weight = np.where(listings["picked"], settings.pick_weight, 1)
        own = listings["shelf"] % 2 == 0
        parts = np.concatenate(
            [
                _parts(LISTING + listings["id"], concepts, document, weight),
                _parts(SITE + listings["site"], concepts, document, weight)[listings["site"] > 0],
                _parts(NAME + listings["shelf"] // 2, concepts, document, 1)[own],
                _parts(
                    NAME + np.array([*bare.values()], np.int64),
                    [tree.concept_of.get(shelf, -1) for shelf in bare],
                    len(listings) + np.arange(len(bare)),
                    1,
                ),
            ]
        )
        parts = parts[parts["concept"] >= 0]
        order = sorted(range(len(tree.concepts)), key=lambda concept: tree.concepts[concept].split("/"))
        parts = parts[np.lexsort((parts["document"], np.argsort(order)[parts["concept"]]))]
        return cls(tree, order, np.bincount(concepts[concepts >= 0], minlength=len(order)), parts)


class Passes:
    """Passes over the cached counts. Each thread takes whole branches, so the result is that of one."""

    def __init__(self, documents: Documents, cache: CountCache, threads: int) -> None:
        self._cache, cached = cache, cache.parts()
        place, counted = locate(documents.parts["key"], cached["key"])  # not so a site yet to be crawled
        self._parts, self._records = documents.parts[counted], cached[place[counted]]
        self._order = np.array(documents.order)
        tops = np.array(documents.tree.parents)[self._order] < 0
        branch_of = (np.cumsum(tops) - 1)[np.argsort(self._order)]
        sizes = np.bincount(branch_of[self._parts["concept"]], self._records["size"], tops.sum())
        self._lane_of = _balanced(sizes, threads)[branch_of]

    def run(self, label: str, work: Callable[[list[int], Iterator[Chunk]], R]) -> list[R]:
        """The result of `work` for each thread's concepts, depth first, and the counts of their parts."""
        bar = tqdm(desc=label, total=len(self._parts), unit=" parts", disable=None, leave=False)
        lanes, stop = range(self._lane_of.max() + 1), Event()

        def lane(number: int) -> R:
            concepts = self._order[self._lane_of[self._order] == number].tolist()
            return work(concepts, self._chunks(self._lane_of[self._parts["concept"]] == number, bar, stop))

        with bar, ThreadPoolExecutor(len(lanes)) as threads:
            try:
                return list(threads.map(lane, lanes))
            finally:
                stop.set()  # after Ctrl-C or an error

    def _chunks(self, own: NDArray[np.bool_], bar: "tqdm[Any]", stop: Event) -> Iterator[Chunk]:
        parts, records = self._parts[own], self._records[own]
        starts = np.append(0, np.cumsum(records["size"]))
        cuts = np.flatnonzero(np.diff(starts[:-1] // ENTRIES_A_READ, prepend=-1, append=-1)).tolist()
        for first, last in pairwise(cuts):
            if stop.is_set():
                raise CancelledError
            columns = (parts[name][first:last].copy() for name in ("document", "weight", "concept"))
            entries = self._cache.read(records[first:last])
            yield Chunk(entries, starts[first : last + 1] - starts[first], *columns)
            bar.update(last - first)


def _balanced(sizes: NDArray[Any], lanes: int) -> NDArray[np.int64]:
    """A lane for each item: the largest first, each to the emptiest."""
    loads, lane_of = [0.0] * lanes, np.empty(len(sizes), np.int64)
    for item in np.argsort(-sizes).tolist():
        lane_of[item] = lane = loads.index(min(loads))
        loads[lane] += sizes[item]
    return lane_of


def _parts(keys: NDArray[np.int64], concepts: Any, documents: Any, weights: Any) -> NDArray[Any]:
    parts = np.empty(len(keys), [("key", "i8"), ("concept", "i4"), ("document", "i4"), ("weight", "i4")])
    parts["key"], parts["concept"], parts["document"], parts["weight"] = keys, concepts, documents, weights
    return parts
