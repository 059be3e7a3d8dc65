"""Finding the page that kills or hangs a worker.

Workers also die of other causes, so a visit's first loss costs it nothing. After that it runs in ever smaller
company, and at last alone and step by step. The step that then fails is given up, and the visit goes on.
"""

from ..outcomes import Outcome
from ..site.state import Visit
from .frontier import Frontier
from .worker_handle import Hand

_SHRINK = 8
_MAX_CRASHES = 5  # of one site


class Quarantine:
    def __init__(self, frontier: Frontier) -> None:
        self._frontier = frontier
        self._suspects: list[Visit] = []
        self.ward: Hand | None = None  # the worker that takes suspects, and nothing else

    def blame(self, visit: Visit, company: int) -> None:
        """Note that a visit's worker was lost while it ran this many visits."""
        if visit.company == 1:
            visit.skip, visit.crashes = True, visit.crashes + 1
        elif visit.losses:
            visit.company = max(1, company // _SHRINK)
        visit.losses += 1

    def resume(self, visit: Visit) -> None:
        """Send an unfinished visit on its way, through the ward if it is a suspect."""
        if visit.company is None:
            self._frontier.resume(visit)
        else:
            self._suspects.append(visit)

    def review(self, hands: list[Hand]) -> None:
        if self.ward not in hands:
            self.ward = hands[0] if hands and self._suspects else None
        if not (ward := self.ward):
            return
        room = min((each.visit.company or len(ward.leases) for each in ward.leases.values()), default=None)
        if not self._suspects and not any(each.visit.company for each in ward.leases.values()):
            self.ward = None
        suspects, self._suspects = self._suspects, []
        for visit in suspects:
            assert visit.company
            if visit.crashes > _MAX_CRASHES:
                visit.end(Outcome.CRASHED, "its pages keep crashing workers")
            elif self._frontier.host_for(visit).closed:
                visit.end(Outcome.RATE_LIMITED, "its host has asked for a long wait")
            fits = len(ward.leases) < min(visit.company, room or visit.company)
            if visit.outcome:
                self._frontier.settle(visit)
            elif fits and (lease := self._frontier.lease_to(ward.name, visit)):
                ward.give(lease)
                room = min(visit.company, room or visit.company)
            else:
                self._suspects.append(visit)
