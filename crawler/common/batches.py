"""Streams of texts, cut into batches of bounded size."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from queue import Empty, Queue
from threading import Thread

_PAUSE_SECONDS = 0.02
_LONGEST_WAIT_SECONDS = 0.25
_ARRIVAL_BATCH_SIZE = 4_000_000


def batches_by_size[T](items: Iterable[T], size_of: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    """Consecutive items, in lists that end as soon as their sizes add up to `limit`."""
    batch: list[T] = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def batches_on_arrival[T](items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """Consecutive items of a source that may block, in lists that end when it pauses or they grow large.

    A thread reads ahead. If the source fails, the items before the failure still come first.
    """
    queue: Queue[list[T] | BaseException] = Queue(64)

    def read() -> None:
        try:
            for item in items:
                queue.put([item])
            queue.put([])
        except BaseException as error:
            queue.put(error)

    Thread(target=read, daemon=True).start()
    while arrived := queue.get():
        batch: list[T] = []
        size, deadline = 0, time.monotonic() + _LONGEST_WAIT_SECONDS
        with suppress(Empty):
            while arrived and isinstance(arrived, list):
                batch += arrived
                size += size_of(arrived[0])
                if size >= _ARRIVAL_BATCH_SIZE or time.monotonic() > deadline:
                    break
                arrived = queue.get(timeout=_PAUSE_SECONDS)
        if batch:
            yield batch
        if isinstance(arrived, BaseException):
            raise arrived
        if not arrived:
            return
