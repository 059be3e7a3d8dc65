"""A worker's side of a crawl: an event loop, on a thread of its own, that runs leases between exchanges."""

import asyncio
import gc
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from functools import cache, partial

from ..http.dns import Resolver
from ..messages import MESSAGE_BYTES, Order, Reply
from .allocator import use_fresh_pages
from .lease_runner import LeaseRunner, Shared

_FORGET_AFTER = 600  # seconds without an order


class Worker:
    """One worker's part in one run."""

    def __init__(self, order: Order) -> None:
        self.shared = Shared(order.settings, Resolver(order.settings))
        self._running: set[asyncio.Task[None]] = set()
        self._finished: deque[LeaseRunner] = deque()
        self._idle = asyncio.Event()
        self._deadline: asyncio.TimerHandle | None = None
        self._last: tuple[int, asyncio.Task[Reply]] | None = None
        self._error: BaseException | None = None

    async def exchange(self, order: Order) -> Reply:
        if self._last is None or order.number > self._last[0]:
            self._last = order.number, asyncio.create_task(self._exchange(order))
        return await self._last[1]

    async def _exchange(self, order: Order) -> Reply:
        loop, shared = asyncio.get_running_loop(), self.shared
        self._renew(order.until)
        for lease in order.leases:
            runner = LeaseRunner(lease, shared)
            task = asyncio.create_task(runner.run())
            task.add_done_callback(partial(self._finish, runner))
            self._running.add(task)
        due = loop.time() + (0 if self._finished else order.wait)
        if self._running:
            self._idle.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout_at(due):
                    await self._idle.wait()
        if self._error:
            raise self._error
        lag, reports, size = loop.time() - due, [], 0
        while self._finished and size < MESSAGE_BYTES:
            reports.append(self._finished.popleft().report())
            size += reports[-1].visit.size
        leases = len(self._running) + len(self._finished)
        return Reply(reports, leases, time.time(), _room(), lag, shared.answers.take(), shared.trouble)

    def _renew(self, until: float) -> None:
        if time.time() > self.shared.until:  # this machine slept, and its connections are dead
            self._cancel_all()
        self.shared.until = until
        if self._deadline:
            self._deadline.cancel()
        self._deadline = asyncio.get_running_loop().call_later(max(0, until - time.time()), self._cancel_all)

    def _finish(self, runner: LeaseRunner, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        self._finished.append(runner)
        if not task.cancelled():
            self._error = self._error or task.exception()
        if not self._running:
            self._idle.set()

    def _cancel_all(self) -> None:
        for task in self._running:
            task.cancel()


_workers: dict[str, Worker] = {}  # by run


def carry_out(order: Order) -> Reply:
    return asyncio.run_coroutine_threadsafe(_carry_out(order), _loop()).result()


async def _carry_out(order: Order) -> Reply:
    if order.run not in _workers:
        long_ago = time.time() - _FORGET_AFTER
        for run in [run for run, worker in _workers.items() if worker.shared.until < long_ago]:
            await _workers.pop(run).shared.resolver.close()
        _workers[order.run] = Worker(order)
    return await _workers[order.run].exchange(order)


@cache
def _loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        loop = asyncio.SelectorEventLoop()
    else:
        import uvloop

        loop = uvloop.new_event_loop()
    use_fresh_pages(loop)
    gc.set_threshold(50_000, 10, 10)  # thousands of live visits make the usual collections costly
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


@cache
def _room() -> int:
    """Raise the limit on open files as far as it goes; a visit needs two, for HTTP and HTTPS."""
    if sys.platform == "win32":
        return 200  # select() takes 512 sockets
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (hard, 10_240):  # macOS refuses its own hard limit
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
            soft = max(soft, wanted)
            break
    return max(1, (int(0.9 * soft) - 40) // 2)
