"""A worker's side of a crawl: an event loop, on a thread of its own, that runs leases between exchanges."""

import asyncio
import gc
import sys
import threading
import time
from contextlib import suppress
from functools import cache, partial

from ...common.errors import OdpkitError
from ..http.dns import Resolver
from ..messages import Order, Reply, Report
from .lease_runner import Commons, Tenancy

_FORGET_AFTER = 600  # seconds without an order
_PATIENCE = 120  # with our own troubles; a crawl that has never had an answer gives up after 3 s


class Shift:
    """One worker's part in one run."""

    def __init__(self, order: Order) -> None:
        self.commons = Commons(order.settings, Resolver(order.settings))
        self.running: set[asyncio.Task[None]] = set()
        self.reports: list[Report] = []
        self.idle = asyncio.Event()
        self.deadline: asyncio.TimerHandle | None = None
        self.last: tuple[int, asyncio.Task[Reply]] | None = None
        self.error: BaseException | None = None

    async def exchange(self, order: Order) -> Reply:
        if self.last is None or order.number > self.last[0]:
            self.last = order.number, asyncio.create_task(self._exchange(order))
        return await self.last[1]

    async def _exchange(self, order: Order) -> Reply:
        loop, commons = asyncio.get_running_loop(), self.commons
        if time.time() > commons.until:  # this machine slept, and its connections are dead
            self._let_go()
        commons.until = order.until
        if self.deadline:
            self.deadline.cancel()
        self.deadline = loop.call_later(max(0, order.until - time.time()), self._let_go)
        if order.all_clear:
            commons.streaks.clear()
        for lease in order.leases:
            tenancy = Tenancy(lease, commons)
            task = asyncio.create_task(tenancy.run())
            task.add_done_callback(partial(self._hand_back, tenancy))
            self.running.add(task)
        commons.tenants = max(1, len(self.running))
        due = loop.time() + order.wait
        if self.running:
            self.idle.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout_at(due):
                    await self.idle.wait()
        self._raise_trouble()
        reports, self.reports = self.reports, []
        lag = loop.time() - due
        return Reply(reports, len(self.running), time.time(), _room(), lag, commons.streaks.alarm())

    def _hand_back(self, tenancy: Tenancy, task: asyncio.Task[None]) -> None:
        self.running.discard(task)
        self.reports.append(tenancy.report())
        if not task.cancelled():
            self.error = self.error or task.exception()
        if not self.running:
            self.idle.set()

    def _let_go(self) -> None:
        for task in self.running:
            task.cancel()

    def _raise_trouble(self) -> None:
        if self.error:
            raise self.error
        if self.commons.trouble:
            since, reason = self.commons.trouble
            patience = self.commons.settings.patience
            if time.time() - since > (patience or (_PATIENCE if self.commons.answered else 3)):
                raise OdpkitError(f"The crawl has stopped because {reason}; put that right and run it again.")


_shifts: dict[str, Shift] = {}


def carry_out(order: Order) -> Reply:
    return asyncio.run_coroutine_threadsafe(_carry_out(order), _loop()).result()


async def _carry_out(order: Order) -> Reply:
    if order.shift not in _shifts:
        for name in [
            name for name, old in _shifts.items() if time.time() > old.commons.until + _FORGET_AFTER
        ]:
            await _shifts.pop(name).commons.resolver.close()
        _shifts[order.shift] = Shift(order)
    return await _shifts[order.shift].exchange(order)


@cache
def _loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        loop = asyncio.SelectorEventLoop()
    else:
        import uvloop

        loop = uvloop.new_event_loop()
    gc.set_threshold(50_000, 10, 10)  # thousands of live visits make the usual collections costly
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


@cache
def _room() -> int:
    """Raise the limit on open files as far as it goes; each visit needs one, and some are kept spare."""
    if sys.platform == "win32":
        return 400  # select() takes 512 sockets
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (hard, 10_240):  # macOS refuses its own hard limit
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
            soft = max(soft, wanted)
            break
    return max(1, int(0.9 * soft) - 40)
