"""The cached counts of all documents as streams, one for each thread."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from itertools import pairwise
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from ..kernels.entries import Chunk
from .cache import CountCache
from .documents import Documents
from .parts import NAME, locate

ENTRIES_A_READ = 500_000
SHORT_TOPICS_ENTRIES = 1_000_000  # about one for each distinct word of each document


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

    def run[R](self, label: str, work: Callable[[list[int], Iterator[Chunk]], R]) -> list[R]:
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

    def of_short_topics(self) -> NDArray[Any]:
        """The cache's records for the user's own concepts, the shortest first, up to a limit in all."""
        concepts = self._parts["concept"]
        own = np.unique(concepts[self._parts["key"] >= NAME])
        sizes = np.bincount(concepts, self._records["size"])[own]
        by_size = np.argsort(sizes, kind="stable")
        short = own[by_size[np.cumsum(sizes[by_size]) <= SHORT_TOPICS_ENTRIES]]
        return self._records[np.isin(concepts, short)]

    def _chunks(self, own: NDArray[np.bool_], bar: tqdm[Any], stop: Event) -> Iterator[Chunk]:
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
