"""Reruns the visits that may have crashed a worker, all on one worker, in the groups that `Isolation` allows.

A visit that runs alone goes step by step, so that the step that crashes can be given up, and the rest kept.
"""

from ..outcomes import Outcome
from ..site.state import Visit
from .frontier import Frontier
from .worker_handle import WorkerHandle

_MAX_CRASHES = 5  # of one site


class CrashIsolation:
    def __init__(self, frontier: Frontier) -> None:
        self._frontier = frontier
        self._waiting: list[Visit] = []
        self.worker: WorkerHandle | None = None  # which runs these visits, and nothing else

    def note_loss(self, visit: Visit, group: int) -> None:
        """Note that a visit's worker was lost while it ran this many visits."""
        visit.isolation = visit.isolation.after_loss(group)
        if visit.isolation.culprit:
            visit.skip, visit.crashes = True, visit.crashes + 1

    def resume(self, visit: Visit) -> None:
        """Queue an unfinished visit: here if it may have caused a crash, and otherwise in the frontier."""
        if visit.isolation.group_limit is None:
            self._frontier.resume(visit)
        else:
            self._waiting.append(visit)

    def review(self, workers: list[WorkerHandle]) -> None:
        if self.worker not in workers:
            self.worker = workers[0] if workers and self._waiting else None
        if not (worker := self.worker):
            return
        limits = [lease.visit.isolation.group_limit or 0 for lease in worker.leases.values()]
        if not self._waiting and not any(limits):
            self.worker = None
        waiting, self._waiting = self._waiting, []
        for visit in waiting:
            limit = visit.isolation.group_limit or 0
            if visit.crashes > _MAX_CRASHES:
                visit.end(Outcome.CRASHED, "its pages keep crashing workers")
            elif self._frontier.host_for(visit).closed:
                visit.end(Outcome.RATE_LIMITED, "its host has asked for a long wait")
            if visit.outcome:
                self._frontier.settle(visit)
            elif len(limits) < min([limit, *limits]) and (
                lease := self._frontier.lease_to(worker.name, visit)
            ):
                worker.give(lease)
                limits.append(limit)
            else:
                self._waiting.append(visit)
