"""The driver's loop: lease work out, take it back, and commit what has ended."""

import logging
import time
from concurrent.futures import FIRST_COMPLETED, wait

from ...common.errors import OdpkitError
from ...common.executor import Executor, WorkerGoneError, WorkerLostError
from ..messages import LEASE_TERM, Lease, Report
from ..settings import CrawlSettings
from .frontier import Frontier
from .outages import Outages
from .quarantine import Quarantine
from .worker_handle import Hand

log = logging.getLogger(__name__)

_EXCHANGES_PER_SECOND = {False: 60, True: 20}  # with all workers together, on this machine and on a cluster
_WORTH_A_WORKER = 16  # visits; a smaller crawl starts no second process
_FAILED_STARTS = 5
_PATIENCE = 120


class Driver:
    def __init__(self, frontier: Frontier, executor: Executor, settings: CrawlSettings) -> None:
        self.frontier, self.executor, self.settings = frontier, executor, settings
        self.outages = Outages(frontier, settings.delay)
        self.quarantine = Quarantine(frontier)
        self.hands: dict[str, Hand] = {}
        self._lapsing: list[tuple[float, list[Lease]]] = []  # of lost workers, which may yet be running
        self._began, self._failed_starts = time.time(), 0

    def turn(self) -> None:
        """Do what can be done now, and wait briefly for a worker."""
        self._muster()
        self._reclaim()
        self.frontier.wake()
        self.quarantine.review([hand for hand in self.hands.values() if self.outages.trusts(hand)])
        self._deal()
        tick = min(1.0, len(self.hands) / _EXCHANGES_PER_SECOND[self.executor.remote])
        for hand in self.hands.values():
            self.outages.review(hand)
            if hand.leases:
                hand.send(tick)
        self._check_patience()
        if calls := [hand.call for hand in self.hands.values() if hand.call]:
            wait(calls, timeout=0.05, return_when=FIRST_COMPLETED)
        elif self.frontier.left:
            time.sleep(0.01)
        for hand in list(self.hands.values()):
            if hand.call and hand.call.done():
                self._collect(hand)

    def _muster(self) -> None:
        present = self.executor.workers()
        for name in present:
            if name not in self.hands:
                self.hands[name] = Hand(name, self.executor, self.settings)
        for hand in [hand for hand in self.hands.values() if hand.name not in present and not hand.leases]:
            self.outages.drop(self.hands.pop(hand.name))

    def _deal(self) -> None:
        """Give out leases, each to the worker with fewest, until none has room."""
        able = [hand for hand in self.hands.values() if hand is not self.quarantine.ward]
        able = [hand for hand in able if self.outages.trusts(hand)]
        share = self.settings.concurrency
        free = share * (len(self.hands) if self.executor.remote else 1)
        free -= sum(len(hand.leases) for hand in self.hands.values())
        small = not self.executor.remote and self.frontier.left <= _WORTH_A_WORKER
        names = {hand.name for hand in able}
        for _ in range(free):
            roomy = [hand for hand in able if hand.has_room(share)]
            if not roomy:
                break
            first = min(
                roomy, key=lambda hand: (small and not hand.started, 0 if small else len(hand.leases))
            )
            if not (dealt := self.frontier.next_lease(first.name, names)):
                break
            self.hands[dealt[0]].give(dealt[1])

    def _collect(self, hand: Hand) -> None:
        try:
            returned = hand.receive()
        except WorkerLostError as error:
            return self._lose(hand, error)
        self._failed_starts = 0
        for lease, report in returned:
            self.frontier.take_back(lease, report)
            if not report.visit.site_id:
                self.outages.hear(hand, report.visit)
            elif report.visit.outcome:
                self.outages.hold(hand, report.visit)
            else:
                self.quarantine.resume(report.visit)
        return None

    def _lose(self, hand: Hand, error: WorkerLostError) -> None:
        self._failed_starts += not hand.started
        if self._failed_starts >= _FAILED_STARTS * len(self.hands):
            raise OdpkitError(f"No worker could start ({error}); see the workers' messages.")
        log.warning("Lost %s (%s); its %d sites will be visited again.", hand.name, error, len(hand.leases))
        self.outages.drop(self.hands.pop(hand.name))
        if hand.started and not isinstance(error, WorkerGoneError):
            for lease in hand.leases.values():
                self.quarantine.blame(lease.visit, len(hand.leases))
        lapse = hand.last_order + LEASE_TERM if self.executor.remote else 0
        self._lapsing.append((max(lapse, time.time()), list(hand.leases.values())))

    def _reclaim(self) -> None:
        now = time.time()
        for lease in [lease for lapse, leases in self._lapsing if lapse <= now for lease in leases]:
            ready_at = now + max(self.settings.delay, lease.crawl_delay)
            self.frontier.take_back(lease, Report(lease.host, lease.visit, ready_at, lease.crawl_delay))
            if lease.visit.site_id:
                self.quarantine.resume(lease.visit)
        self._lapsing = [each for each in self._lapsing if each[0] > now]

    def _check_patience(self) -> None:
        if since := self.outages.down_since():
            patience = self.settings.patience
            if time.time() - since > (max(_PATIENCE, since - self._began) if patience is None else patience):
                raise OdpkitError("The network has not come back; check it, then run the same command again.")

    def stop(self) -> float:
        """Call in any leases, as after Ctrl-C. Return the time from which no request can be made."""
        working = [hand for hand in self.hands.values() if hand.leases and hand.started]
        lapses = [lapse for lapse, _ in self._lapsing]
        lapses += [hand.last_order + LEASE_TERM for hand in working]
        _, unanswered = wait([hand.dismiss() for hand in working], timeout=1)
        return max([time.time(), *(lapses if unanswered or self._lapsing else ())])
