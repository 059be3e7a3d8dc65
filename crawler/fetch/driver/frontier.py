"""The crawl frontier: it schedules hosts, and leases each host and address to one worker at a time."""

import heapq
import time
from collections import OrderedDict, deque
from collections.abc import Iterator
from dataclasses import dataclass

from ...common.urls import host_key
from ..messages import PER_ADDRESS, Lease, Report
from ..site.state import Visit
from .hosts import Host
from .plan import Plan
from .recorder import Recorder

MAX_WAITING = 20_000  # visits and hosts under way, beyond those in workers
_VISITS_PER_ADDRESS = 8 * PER_ADDRESS  # most of a visit is spent in gaps
_REMEMBERED_HOSTS = 2000  # with no work left; redirects may yet lead to them


@dataclass(slots=True)
class Address:
    """An IP address in use. All its visits are in one worker, which limits their requests."""

    worker: str
    visits: int = 0


class Frontier:
    """The sites that a run has yet to finish, queued by host."""

    def __init__(self, plan: Plan, recorder: Recorder) -> None:
        self.recorder = recorder
        self.left = len(plan.sites)  # sites with no outcome yet
        self.epoch = 0  # the number of outages so far
        self._unopened: Iterator[list[int]] = (sites.tolist() for sites in plan.hosts())
        self._hosts: dict[str, Host] = {}
        self._addresses: dict[str, Address] = {}
        self._address_queues: dict[str, deque[Host]] = {}  # hosts in line for an address
        self._under_way: deque[str] = deque()  # hosts that a begun visit is waiting for
        self._open: list[tuple[int, str]] = []  # hosts ready for their next site, the largest backlog first
        self._delayed: list[tuple[float, str]] = []
        self._idle: OrderedDict[str, None] = OrderedDict()
        self._begun = self._leased = 0
        self._turn_of_new = False

    def host_for(self, visit: Visit) -> Host:
        return self._host(host_key(visit.needs))

    def _host(self, name: str) -> Host:
        self._idle.pop(name, None)
        if name not in self._hosts:
            self._hosts[name] = Host(name, *self.recorder.wait_of(name))
        return self._hosts[name]

    def wake(self) -> None:
        """Bring back the hosts whose gap is over, or whose address has room again."""
        now = time.time()
        while self._delayed and self._delayed[0][0] <= now:
            if host := self._hosts.get(heapq.heappop(self._delayed)[1]):
                self._schedule(host)
        for key, line in list(self._address_queues.items()):
            taken = self._addresses[key].visits if key in self._addresses else 0
            for _ in range(min(len(line), _VISITS_PER_ADDRESS - taken)):
                line[0].busy = False
                self._schedule(line.popleft())
            if not line:
                del self._address_queues[key]

    def _schedule(self, host: Host) -> None:
        """Put a host in the queue that fits it. An entry is only a hint, checked again when it is taken."""
        if host.busy:
            return
        has_work = host.waiting or host.backlog
        if host.ready_at > time.time() and not (has_work and host.closed):
            heapq.heappush(self._delayed, (host.ready_at, host.name))
        elif host.waiting:
            self._under_way.append(host.name)
        elif host.backlog:
            heapq.heappush(self._open, (-len(host.backlog), host.name))
        else:
            self._idle[host.name] = None
            if len(self._idle) > _REMEMBERED_HOSTS:
                del self._hosts[self._idle.popitem(last=False)[0]]

    def _next_host(self) -> Host | None:
        """Begun visits go first. Then open hosts and new ones take turns, so that neither starves."""
        if self._under_way:
            return self._host(self._under_way.popleft())
        if self._begun - self._leased >= MAX_WAITING:
            return None
        self._turn_of_new = not (self._turn_of_new and self._open)
        roomy = len(self._open) < MAX_WAITING and len(self._delayed) < 5 * MAX_WAITING
        if self._turn_of_new and roomy and (sites := next(self._unopened, None)):
            host = self._host(self.recorder.host_of(sites))
            host.backlog += reversed(sites)
            return host
        return self._host(heapq.heappop(self._open)[1]) if self._open else None

    def next_lease(self, preferred: str, workers: set[str]) -> tuple[str, Lease] | None:
        """The next work, for the preferred worker unless its address ties it to another of `workers`."""
        for _ in range(5000):  # then the driver must see to its workers
            if (host := self._next_host()) is None:
                break
            if host.busy:
                continue
            if (host.ready_at <= time.time() or host.closed) and (visit := self._next_visit(host)):
                host.share_with(visit)
                address = self._addresses.get(key := visit.address or "")
                if not address or (address.visits < _VISITS_PER_ADDRESS and address.worker in workers):
                    worker = address.worker if address else preferred
                    return worker, self._lease(host, visit, worker)
                host.waiting.insert(0, visit)
                host.busy = True
                self._address_queues.setdefault(key, deque()).append(host)
            self._schedule(host)
        return None

    def _next_visit(self, host: Host) -> Visit | None:
        """Take a host's next visit, if that needs a worker."""
        if host.waiting:
            visit = host.waiting.pop(0)
            if visit.epoch != self.epoch:
                self.restart(visit)
                return None
        elif host.backlog:
            visit = self.recorder.new_visit(host.backlog.pop())
            visit.epoch, self._begun = self.epoch, self._begun + 1
        else:
            return None
        if visit.outcome or host.refuse(visit):
            self.settle(visit)
            return None
        return visit

    def lease_to(self, worker: str, visit: Visit) -> Lease | None:
        """Lease a visit to this worker, ahead of every queue, if its host and address are free."""
        host = self.host_for(visit)
        address = self._addresses.get(visit.address or "")
        if host.busy or host.ready_at > time.time() or (address and address.worker != worker):
            return None
        return self._lease(host, visit, worker)

    def _lease(self, host: Host, visit: Visit, worker: str) -> Lease:
        host.busy, self._leased = True, self._leased + 1
        if address := visit.address:
            self._addresses.setdefault(address, Address(worker)).visits += 1
        return Lease(host.name, address, host.crawl_delay, visit)

    def take_back(self, lease: Lease, report: Report) -> None:
        """End a lease; the report's time is on our clock. Its visit is the caller's to pass on."""
        host, delay = self._hosts[lease.host], self.recorder.delay
        asked_for_more = report.crawl_delay > max(delay, host.crawl_delay)
        if asked_for_more or report.ready_at > time.time() + max(delay, host.crawl_delay) + 0.5:
            self.recorder.note_wait(host.name, report.ready_at, report.crawl_delay)
        host.busy, host.crawl_delay = False, report.crawl_delay
        host.ready_at = max(host.ready_at, report.ready_at)
        if report.visit.epoch == self.epoch:
            host.learn_from(report.visit)
            if report.visit.result:
                host.note_ending(report.visit)
        self._leased -= 1
        if lease.address:
            self._addresses[lease.address].visits -= 1
            if not self._addresses[lease.address].visits:
                del self._addresses[lease.address]
        self._schedule(host)

    def resume(self, visit: Visit) -> None:
        host = self.host_for(visit)
        host.waiting.append(visit)
        self._schedule(host)

    def restart(self, visit: Visit) -> None:
        """Begin a visit anew, for what it has seen cannot be trusted."""
        fresh = self.recorder.new_visit(visit.site_id)
        fresh.epoch = self.epoch
        self.resume(fresh)

    def settle(self, visit: Visit) -> None:
        """Accept a visit's outcome."""
        if visit.epoch != self.epoch:
            return self.restart(visit)
        self.left, self._begun = self.left - 1, self._begun - 1
        return self.recorder.record(visit)

    def start_over(self) -> None:
        """After an outage: forget all that was learned, and have every begun visit start again."""
        self.epoch += 1
        for host in self._hosts.values():
            host.forget()
