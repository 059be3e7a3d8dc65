"""Brings the cache of counts up to date with the catalog: the only step of a build that reads text."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from crawler import Executor, Store, progress_bar

from .cache import CountCache
from .documents import Documents
from .parts import NAME, SITE, Keys, Part, content_hashes, locate, read_parts
from .reading import Counted, process_parts

Task = Callable[[list[Part]], Counted]

MAX_THREADS = 4  # more would only wait for the driver


def refresh_counts(
    cache: CountCache, store: Store, documents: Documents, executor: Executor, task: Task
) -> int:
    """Forget the parts that are gone or changed, and count those of the documents that are then missing.

    Parts of a dropped branch stay, for the day that it is included again. Returns how many were counted.
    """
    cache.load_words()
    keys, hashes = content_hashes(documents.snapshot, documents.names)
    cached = cache.parts()
    place, listed = locate(cached["key"], keys)
    valid = listed & (hashes[place] == cached["content_hash"])
    cache.forget(cached["key"][~valid])
    missing = locate(keys, np.sort(documents.parts["key"]))[1]
    missing[place[valid]] = False

    read = partial(read_parts, store, documents.names)
    with progress_bar(total=int(missing.sum()), desc="Analyzing", unit=" parts") as bar:
        for parts, counted in _count(read, keys[missing], executor, task):
            cache.add(parts, counted)
            bar.update(len(parts))
    cache.commit()
    return int(missing.sum())


class _Threads(Executor):
    """Threads of this process. Counting plain text holds no lock and cannot crash, so it needs no more."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self._names = [str(number) for number in range(count)]

    def workers(self) -> list[str]:
        return self._names

    def run[T, R](self, worker: str, task: Callable[[T], R], argument: T, timeout: float) -> R:
        return task(argument)


def _count(
    read: Callable[[Keys], Iterator[Part]], keys: Keys, executor: Executor, task: Task
) -> Iterator[tuple[list[Part], Counted]]:
    """Count markup on the executor, and plain text in threads unless the executor is a cluster."""
    if not executor.remote:
        markup = keys[(keys >= SITE) & (keys < NAME)].tolist()

        def plain_text() -> Iterator[Part]:
            for part in read(keys[(keys < SITE) | (keys >= NAME)]):
                if part.is_html:
                    markup.append(part.key)
                else:
                    yield part

        with _Threads(min(executor.slots, MAX_THREADS)) as threads:
            yield from process_parts(threads, task, plain_text())
        keys = np.array(sorted(markup), np.int64)
    yield from process_parts(executor, task, read(keys))
