"""The driver's handle on one worker: its leases, and the exchange that is under way."""

import time
import uuid
from collections import deque
from concurrent.futures import Future

from ...common.executor import Executor, WorkerLostError
from ..answers import Answer
from ..messages import LEASE_TERM, MESSAGE_BYTES, Lease, Order, Reply, Report, Trouble
from ..settings import CrawlSettings
from ..worker.tasks import exchange

HANG = 20.0  # seconds without a reply, after which a worker is given up
_START_UP = 120.0
_LEASES_PER_ORDER = 50
_MAX_LAG = 0.02  # a worker whose event loop runs later than this is short of CPU, and gets no more work


class WorkerHandle:
    def __init__(self, name: str, executor: Executor, settings: CrawlSettings) -> None:
        self.name, self._executor, self._settings = name, executor, settings
        self.leases: dict[str, Lease] = {}  # by host, those not yet sent included
        self.call: Future[Reply] | None = None
        self.answers: list[Answer] = []  # which the circuit breaker has yet to see
        self.trouble: Trouble | None = None
        self.last_order = 0.0
        self._run, self._orders = uuid.uuid4().hex, 0
        self._unsent: deque[Lease] = deque()
        self._clock_offset: float | None = None  # the worker's clock less ours; never too large
        self._room, self._lag = _LEASES_PER_ORDER, 0.0

    @property
    def started(self) -> bool:
        return self._clock_offset is not None

    def has_room(self, capacity: int) -> bool:
        keeping_up = self._lag < _MAX_LAG or not self.leases
        return (
            keeping_up
            and len(self._unsent) < _LEASES_PER_ORDER
            and len(self.leases) < min(capacity, self._room)
        )

    def give(self, lease: Lease) -> None:
        self.leases[lease.host] = lease
        self._unsent.append(lease)

    def send(self, wait: float) -> None:
        """Begin the next exchange. The first carries no work: it starts the worker and reads its clock."""
        if self.call:
            return
        leases: list[Lease] = []
        room, size = max(1, self._room - len(self.leases) + len(self._unsent)), 0
        while self.started and self._unsent and len(leases) < room and size < MESSAGE_BYTES:
            leases.append(self._unsent.popleft())
            size += leases[-1].visit.size
        self._orders, self.last_order = self._orders + 1, time.time()
        until = self.last_order + (self._clock_offset or 0) + LEASE_TERM
        order = Order(self._run, self._orders, self._settings, leases, until, wait)
        self.call = self._executor.submit(self.name, exchange, order, HANG if self.started else _START_UP)

    def revoke_leases(self) -> Future[Reply]:
        """End every lease now."""
        order = Order(self._run, self._orders + 1, self._settings, [], until=0, wait=0.5)
        return self._executor.submit(self.name, exchange, order, HANG)

    def receive(self) -> list[tuple[Lease, Report]]:
        """The leases that the finished exchange has brought back, with times on our clock."""
        assert self.call
        call, self.call = self.call, None
        reply = call.result()
        if len(self.leases) - len(self._unsent) != reply.leases + len(reply.reports):
            raise WorkerLostError("the worker has restarted")
        offset = reply.clock - time.time() if self._executor.remote else 0.0
        self._clock_offset, self._room, self._lag = offset, reply.room, reply.lag
        self.answers += reply.answers
        self.trouble = reply.trouble and reply.trouble._replace(since=reply.trouble.since - offset)
        return [
            (self.leases.pop(report.host), report._replace(ready_at=report.ready_at - offset))
            for report in reply.reports
        ]
