"""The driver's loop: lease work out, take it back, and commit what has ended."""

import logging
import time
from concurrent.futures import FIRST_COMPLETED, wait

from ...common.errors import OdpkitError
from ...common.executor import Executor, WorkerGoneError, WorkerLostError
from ...store.store import Store
from ..messages import LEASE_TERM, Lease, Report, Trouble
from ..settings import CrawlSettings
from .circuit_breaker import CircuitBreaker
from .crash_isolation import CrashIsolation
from .frontier import Frontier
from .plan import plan_run
from .progress import Progress
from .recorder import Recorder
from .worker_handle import WorkerHandle

log = logging.getLogger(__name__)

_EXCHANGES_PER_SECOND = {False: 60, True: 20}  # with all workers together, on this machine and on a cluster
_SMALL_CRAWL = 16  # visits; a smaller crawl starts no second process
_FAILED_STARTS = 5
_PATIENCE, _PATIENCE_AT_START = 120, 3  # seconds


def run_crawl(store: Store, executor: Executor, settings: CrawlSettings) -> tuple[Recorder, Progress]:
    plan = plan_run(store, settings)
    recorder = Recorder(store, plan, settings)
    driver = Driver(Frontier(plan, recorder), executor, settings)
    with Progress(recorder, len(plan.sites), settings) as progress:
        recorder.begin(outlive=LEASE_TERM if executor.remote else 0)
        try:
            while driver.frontier.left:
                driver.turn()
                if recorder.commit_due():
                    recorder.commit()
                progress.update(driver.trouble)
        finally:
            recorder.end(quiet_from=driver.stop())
        progress.update(None)
    return recorder, progress


class Driver:
    """Joins the frontier to the workers, through the circuit breaker and crash isolation."""

    def __init__(self, frontier: Frontier, executor: Executor, settings: CrawlSettings) -> None:
        self.frontier, self.executor, self.settings = frontier, executor, settings
        self.breaker = CircuitBreaker(frontier, settings)
        self.isolation = CrashIsolation(frontier)
        self.workers: dict[str, WorkerHandle] = {}
        self._lapsing: list[tuple[float, list[Lease]]] = []  # of lost workers, which may yet be running
        self._began, self._failed_starts = time.time(), 0

    def turn(self) -> None:
        """Do what can be done now, and wait briefly for a worker."""
        self._update_workers()
        self._reclaim()
        self.frontier.wake()
        self.isolation.review([worker for worker in self.workers.values() if self.breaker.allows(worker)])
        for worker in self.workers.values():
            self.breaker.review(worker)
        self._assign()
        tick = min(1.0, len(self.workers) / _EXCHANGES_PER_SECOND[self.executor.remote])
        for worker in self.workers.values():
            if worker.leases:
                worker.send(tick)
        self._check_patience()
        if calls := [worker.call for worker in self.workers.values() if worker.call]:
            wait(calls, timeout=0.05, return_when=FIRST_COMPLETED)
        elif self.frontier.left:
            time.sleep(0.01)
        for worker in list(self.workers.values()):
            if worker.call and worker.call.done():
                self._collect(worker)

    def _update_workers(self) -> None:
        present = self.executor.workers()
        for name in present:
            if name not in self.workers:
                self.workers[name] = WorkerHandle(name, self.executor, self.settings)
        for name, worker in list(self.workers.items()):
            if name not in present and not worker.leases:
                self.breaker.drop(self.workers.pop(name))

    def _assign(self) -> None:
        """Give out leases, each to the worker with fewest, until none has room."""
        if not self.executor.remote and not all(map(self.breaker.allows, self.workers.values())):
            return  # one machine's workers share its network, so an outage of one is an outage of all
        able = [worker for worker in self.workers.values() if worker is not self.isolation.worker]
        able = [worker for worker in able if self.breaker.allows(worker)]
        share = self.settings.concurrency
        free = share * (len(self.workers) if self.executor.remote else 1)
        free -= sum(len(worker.leases) for worker in self.workers.values())
        small = not self.executor.remote and self.frontier.left <= _SMALL_CRAWL
        names = {worker.name for worker in able}
        for _ in range(free):
            roomy = [worker for worker in able if worker.has_room(share)]
            if not roomy:
                break
            first = min(
                roomy, key=lambda worker: (small and not worker.started, 0 if small else len(worker.leases))
            )
            if not (assigned := self.frontier.next_lease(first.name, names)):
                break
            self.workers[assigned[0]].give(assigned[1])

    def _collect(self, worker: WorkerHandle) -> None:
        try:
            returned = worker.receive()
        except WorkerLostError as error:
            return self._lose(worker, error)
        self._failed_starts = 0
        for lease, report in returned:
            self.frontier.take_back(lease, report)
            if report.visit.is_probe:
                self.breaker.take_probe(worker, report.visit)
            elif report.visit.outcome:
                self.breaker.hold(worker, report.visit)
            else:
                self.breaker.note_progress(report.visit)
                self.isolation.resume(report.visit)
        return None

    def _lose(self, worker: WorkerHandle, error: WorkerLostError) -> None:
        self._failed_starts += not worker.started
        if self._failed_starts >= _FAILED_STARTS * len(self.workers):
            raise OdpkitError(f"No worker could start ({error}); see the workers' messages.")
        log.warning(
            "Lost %s (%s); its %d sites will be visited again.", worker.name, error, len(worker.leases)
        )
        self.breaker.drop(self.workers.pop(worker.name))
        if worker.started and not isinstance(error, WorkerGoneError):
            for lease in worker.leases.values():
                self.isolation.note_loss(lease.visit, len(worker.leases))
        lapse = worker.last_order + LEASE_TERM if self.executor.remote else 0
        self._lapsing.append((max(lapse, time.time()), list(worker.leases.values())))

    def _reclaim(self) -> None:
        now = time.time()
        for lease in [lease for lapse, leases in self._lapsing if lapse <= now for lease in leases]:
            ready_at = now + max(self.settings.delay, lease.crawl_delay)
            self.frontier.take_back(lease, Report(lease.host, lease.visit, ready_at, lease.crawl_delay))
            if not lease.visit.is_probe:
                self.isolation.resume(lease.visit)
        self._lapsing = [each for each in self._lapsing if each[0] > now]

    @property
    def trouble(self) -> Trouble | None:
        """What keeps every worker that has been used from working."""
        troubles = [
            self.breaker.trouble(each) or each.trouble for each in self.workers.values() if each.started
        ]
        return max(filter(None, troubles)) if troubles and all(troubles) else None

    def _check_patience(self) -> None:
        if not (trouble := self.trouble):
            return
        usual = max(_PATIENCE, trouble.since - self._began) if trouble.may_pass else _PATIENCE_AT_START
        patience = usual if self.settings.patience is None else self.settings.patience
        if time.time() - trouble.since > patience:
            raise OdpkitError(
                f"The crawl has stopped because {trouble.reason}; put that right and run it again."
            )

    def stop(self) -> float:
        """Call in any leases, as after Ctrl-C. Return the time from which no request can be made."""
        working = [worker for worker in self.workers.values() if worker.leases and worker.started]
        lapses = [lapse for lapse, _ in self._lapsing]
        lapses += [worker.last_order + LEASE_TERM for worker in working]
        _, unanswered = wait([worker.revoke_leases() for worker in working], timeout=1)
        return max([time.time(), *(lapses if unanswered or self._lapsing else ())])
