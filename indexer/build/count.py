"""Brings the cache of counts up to date with the catalog: the only step of a build that reads text."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from crawler import Crashed, Executor, Store, batches_by_size, fan_out, read_bundle

from ..text.analyzer import Analyzer
from .analysis import BATCH_SECONDS, CRASHED, Counted, Source, count_sources
from .cache import CountCache
from .snapshot import NAME, SITE, Catalog, locate, source_size

T = TypeVar("T")
R = TypeVar("R")
Task = Callable[[list[Source]], Counted]
Results = Iterator[tuple[list[Source], Counted]]

MAX_THREADS = 4  # more would only wait for the driver
BATCH_BYTES = 8_000_000


def refresh_counts(
    cache: CountCache,
    store: Store,
    catalog: Catalog,
    wanted: NDArray[np.int64],
    executor: Executor,
    analyzer: Analyzer,
    filtered: bool,
) -> int:
    """Forget the parts that are gone or changed, and count the `wanted` ones that are then missing.

    Parts of a dropped branch stay, for the day that it is included again. Returns how many were counted.
    """
    cache.load_words()
    keys, hashes = catalog.hashes()
    cached = cache.parts()
    place, listed = locate(cached["key"], keys)
    valid = listed & (hashes[place] == cached["content_hash"])
    cache.forget(cached["key"][~valid])
    missing = locate(keys, np.sort(wanted))[1]
    missing[place[valid]] = False

    task = partial(count_sources, analyzer=analyzer, filtered=filtered)
    with tqdm(total=int(missing.sum()), desc="Analyzing", unit=" parts", disable=None, leave=False) as bar:
        for sources, counted in _count(partial(catalog.sources, store), keys[missing], executor, task):
            cache.add(sources, counted)
            bar.update(len(sources))
    cache.commit()
    return int(missing.sum())


class _Threads(Executor):
    """Threads of this process. Counting plain text holds no lock and cannot crash, so it needs no more."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self._names = [str(number) for number in range(count)]

    def workers(self) -> list[str]:
        return self._names

    def run(self, worker: str, task: Callable[[T], R], argument: T, timeout: float) -> R:
        return task(argument)


def _count(
    read: Callable[[NDArray[np.int64]], Iterator[Source]],
    keys: NDArray[np.int64],
    executor: Executor,
    task: Task,
) -> Results:
    """Count markup on the executor, and plain text in threads unless the executor is a cluster."""
    if not executor.remote:
        markup = keys[(keys >= SITE) & (keys < NAME)].tolist()

        def plain_text() -> Iterator[Source]:
            for source in read(keys[(keys < SITE) | (keys >= NAME)]):
                if source.is_html:
                    markup.append(source.key)
                else:
                    yield source

        with _Threads(min(executor.slots, MAX_THREADS)) as threads:
            yield from _count_on(threads, task, plain_text())
        keys = np.array(sorted(markup), np.int64)
    yield from _count_on(executor, task, read(keys))


def _count_on(executor: Executor, task: Task, stream: Iterable[Source]) -> Results:
    """A site that crashes its worker is counted without the pages that do so alone."""
    run = partial(fan_out, executor, task, timeout=BATCH_SECONDS)
    crashed: list[Source] = []
    for sources, counted in run(batches_by_size(stream, source_size, BATCH_BYTES)):
        if isinstance(counted, Crashed):
            crashed += sources
        else:
            yield sources, counted
    for source in crashed:
        urls = [page.url for page in read_bundle(source.bundle)] if source.bundle else []
        every = frozenset(range(len(urls)))
        trials = run([source._replace(skip=every - {page})] for page in every)
        guilty = [every - trial.skip for (trial,), result in trials if isinstance(result, Crashed)]
        ((_, counted),) = run([[source._replace(skip=frozenset().union(*guilty))]])
        if isinstance(counted, Crashed):
            nothing = task([Source(source.key, source.content_hash)])
            counted = nothing._replace(left_out=[[(url, CRASHED) for url in urls or [""]]])
        yield [source], counted
