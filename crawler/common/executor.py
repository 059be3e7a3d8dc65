"""The one way in which work is fanned out, to local processes or to a cluster."""

import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Self

from .isolation import Isolation


class WorkerLostError(Exception):
    """A worker died or hung during a task."""


class WorkerGoneError(WorkerLostError):
    """A worker had left before the task began, so the task is not to blame."""


@dataclass(frozen=True)
class Crashed:
    """Stands for the result of an item that kills or hangs whichever worker takes it."""

    reason: str


class Executor(ABC):
    """Named worker processes, each of which runs one task at a time. Tasks take and return values."""

    remote = False  # whether the workers outlive a killed driver

    def __init__(self) -> None:
        self._queues: dict[str, ThreadPoolExecutor] = {}

    @abstractmethod
    def workers(self) -> Sequence[str]:
        """The workers that can take a task now; on a cluster they come and go."""

    @abstractmethod
    def run[T, R](self, worker: str, task: Callable[[T], R], argument: T, timeout: float) -> R:
        """Run a task on that worker and on no other; raise WorkerLostError if it dies or overruns."""

    @property
    def slots(self) -> int:
        return max(1, len(self.workers()))

    def submit[T, R](self, worker: str, task: Callable[[T], R], argument: T, timeout: float) -> Future[R]:
        """Put a task in a worker's queue."""
        if worker not in self._queues:
            self._queues[worker] = ThreadPoolExecutor(1)
        return self._queues[worker].submit(self.run, worker, task, argument, timeout)

    def close(self) -> None:
        for queue in self._queues.values():
            queue.shutdown(cancel_futures=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def fan_out[T, R](
    executor: Executor, task: Callable[[list[T]], R], batches: Iterable[list[T]], *, timeout: float
) -> Iterator[tuple[list[T], R | Crashed]]:
    """Yield each batch with its result, as they finish. At most two batches a worker are in flight.

    A batch that kills its worker, or takes over `timeout` seconds, is tried again in ever smaller parts,
    until the item to blame comes back alone as Crashed.
    """
    fresh = iter(batches)
    again: deque[tuple[list[T], Isolation]] = deque()
    in_flight: dict[Future[R], tuple[str, list[T], Isolation]] = {}
    exhausted = False
    try:
        while in_flight or again or not exhausted:
            busy = [worker for worker, _, _ in in_flight.values()]
            workers = executor.workers()
            for worker in [each for depth in (0, 1) for each in workers if busy.count(each) <= depth]:
                batch, isolation = again.popleft() if again else (next(fresh, None), Isolation())
                if batch is None:
                    exhausted = True
                    break
                in_flight[executor.submit(worker, task, batch, timeout)] = worker, batch, isolation
            if not workers:
                time.sleep(0.1)
            for future in wait(in_flight, timeout=1, return_when=FIRST_COMPLETED).done:
                _, batch, isolation = in_flight.pop(future)
                error = future.exception()
                if not isinstance(error, WorkerLostError):
                    yield batch, future.result()
                elif isinstance(error, WorkerGoneError):
                    again.append((batch, isolation))
                elif (isolation := isolation.after_loss(len(batch))).culprit:
                    yield batch, Crashed(str(error))
                else:
                    size = isolation.group_limit or len(batch)
                    again += ((batch[at : at + size], isolation) for at in range(0, len(batch), size))
    finally:
        for future in in_flight:
            future.cancel()
