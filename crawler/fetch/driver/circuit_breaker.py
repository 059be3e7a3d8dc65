"""The circuit breaker, which tells dead sites from a dead network, name server or proxy.

An ended visit is held until a later answer shows that the network still worked. When half of the last few
hosts fail or answer alike, the worker probes hosts that are known to be good. If one answers, the held
outcomes stand. If none does, the breaker opens: the worker gets no more work until a probe succeeds, and
every visit that had begun starts again.
"""

import logging
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from ...common.urls import host_key, is_address, name_of, origin_of
from ..answers import RECENT_HOSTS, Answer, RecentAnswers, Stage
from ..messages import Trouble
from ..outcomes import Outcome
from ..settings import CrawlSettings
from ..site.state import Visit
from .frontier import Frontier
from .worker_handle import WorkerHandle

log = logging.getLogger(__name__)

_ALIKE = RECENT_HOSTS // 2
_PROBES = 3  # at a time
_PROBE_EVERY = 2.0  # seconds
_SETTLING = 0.3  # seconds for which every visit is held: answers arrive a little out of order
_MANY = 100  # so many unknown names, and no known one, are the name server's doing whatever it says
_REFUSALS = Outcome.UNREACHABLE, "HTTP 403", "HTTP 502", "HTTP 503", "HTTP 504"  # as a proxy gives them


@dataclass
class _Check:
    """A test of one worker's network."""

    symptom: Answer
    urls: list[str]  # to probe
    in_flight: set[str] = field(default_factory=set)
    next_probe: float = 0
    open_since: float | None = None


class CircuitBreaker:
    def __init__(self, frontier: Frontier, settings: CrawlSettings) -> None:
        self._frontier, self._proxied = frontier, bool(settings.proxy)
        self._longest_hold = 1.5 + 2 * settings.delay
        self._recent = RecentAnswers()
        self._good: deque[Answer] = deque(maxlen=50)  # what finished sites answered for robots.txt
        self._under_way: deque[Answer] = deque(maxlen=50)  # and what sites that are not finished did
        self._held: dict[str, deque[tuple[float, Visit]]] = defaultdict(deque)  # by worker, as are the checks
        self._checks: dict[str, _Check] = {}

    def allows(self, worker: WorkerHandle) -> bool:
        return self.trouble(worker) is None

    def trouble(self, worker: WorkerHandle) -> Trouble | None:
        """Since when, and why, the breaker has been open for this worker."""
        if not (check := self._checks.get(worker.name)) or not check.open_since:
            return None
        if self._proxied and check.symptom.summary in _REFUSALS:
            return Trouble(check.open_since, "the proxy refuses every request", may_pass=bool(self._good))
        return Trouble(check.open_since, "the network has not come back", may_pass=True)

    def note_progress(self, visit: Visit) -> None:
        """Early in a run, a site that is still being fetched may be the only one known to be good."""
        if visit.robots_answer and not self._good and visit.epoch == self._frontier.epoch:
            self._under_way.append(visit.robots_answer)

    def hold(self, worker: WorkerHandle, visit: Visit) -> None:
        self._held[worker.name].append((time.time(), visit))

    def drop(self, worker: WorkerHandle) -> None:
        self._checks.pop(worker.name, None)
        for _, visit in self._held.pop(worker.name, ()):
            self._frontier.restart(visit)

    def review(self, worker: WorkerHandle) -> None:
        """Take a worker's latest answers; then probe, or pass on the visits that are safe."""
        answers, worker.answers = worker.answers, []
        for answer in answers:
            self._recent.add(answer)
        held = self._held[worker.name]
        last = self._frontier.left == sum(map(len, self._held.values()))
        if held and worker.name not in self._checks:
            self._suspect(worker, enough=1 if last and self._proxied and not self._any_done() else _ALIKE)
        if check := self._checks.get(worker.name):
            self._probe(worker, check)
        while held and (check.open_since if check else last or self._is_safe(*held[0])):
            self._release(held)

    def _any_done(self) -> bool:
        held = (visit for each in self._held.values() for _, visit in each)
        return bool(self._good) or any(visit.outcome is Outcome.DONE for visit in held)

    def _is_safe(self, since: float, visit: Visit) -> bool:
        age, answer = time.time() - since, visit.last_answer
        if age < _SETTLING or any(not check.open_since for check in self._checks.values()):
            return False
        later = self._recent.of(answer.stage)[-1:] if answer else []
        return age > self._longest_hold or not (answer and later and later[0].summary == answer.summary)

    def _suspect(self, worker: WorkerHandle, enough: int) -> None:
        """Begin a check if many hosts have answered alike, and this worker holds a visit that did too."""
        suspicious = [each for stage in Stage for each in self._recent.of(stage) if each.suspicious]
        for summary, count in Counter(each.summary for each in suspicious).items():
            if count < enough:
                continue
            held = [visit for _, visit in self._held[worker.name]]
            alike = [
                each.last_answer for each in held if each.last_answer and each.last_answer.summary == summary
            ]
            if alike and (check := self._plan_check(alike)):
                self._checks[worker.name] = check
                return

    def _plan_check(self, alike: list[Answer]) -> _Check | None:
        """With no host known to be good in this run, only silence or a proxy's refusal is suspect."""
        symptom = alike[-1]
        held = (visit for each in self._held.values() for _, visit in each)  # any worker may know a good host
        for answers in (self._good, filter(None, (visit.robots_answer for visit in held)), self._under_way):
            urls = (each.url for each in answers if each.summary != symptom.summary)
            if found := _able_to_show(symptom, urls):
                return _Check(symptom, found)
        no_names = symptom.stage is Stage.LOOKUP and len(alike) >= _MANY
        if not (symptom.silent or no_names or (self._proxied and symptom.summary in _REFUSALS)):
            return None
        sites = [*self._frontier.recorder.done_sites(_PROBES), *(each.url for each in alike[:_PROBES])]
        return _Check(symptom, [origin_of(url) + "/robots.txt" for url in sites])

    def _probe(self, worker: WorkerHandle, check: _Check) -> None:
        if check.in_flight or time.time() < check.next_probe:
            return None
        probes = [Visit(0, url, needs=url) for url in check.urls]
        if not (probes := [each for each in probes if not self._frontier.host_for(each).closed]):
            return self._close(worker)  # they have answered, if only to ask for a long wait
        for probe in probes:
            if len(check.in_flight) < _PROBES and (lease := self._frontier.lease_to(worker.name, probe)):
                worker.give(lease)
                check.in_flight.add(probe.url)
                check.urls.append(check.urls.pop(check.urls.index(probe.url)))  # others go first next time
        return None

    def take_probe(self, worker: WorkerHandle, probe: Visit) -> None:
        if not (check := self._checks.get(worker.name)) or probe.url not in check.in_flight:
            return
        check.in_flight.remove(probe.url)
        answer = probe.last_answer
        if probe.outcome is Outcome.DONE and answer and answer.summary != check.symptom.summary:
            self._close(worker)
        elif probe.outcome and not check.in_flight:
            check.next_probe = time.time() + _PROBE_EVERY
            if not check.open_since:
                self._open(check)

    def _open(self, check: _Check) -> None:
        if not any(each.open_since for each in self._checks.values()):
            log.warning(
                "Even hosts that worked now give %s, so the fault is on our side. Waiting.",
                check.symptom.summary,
            )
        check.open_since = time.time()
        self._frontier.start_over()

    def _close(self, worker: WorkerHandle) -> None:
        if self._checks.pop(worker.name).open_since:
            log.info("The network is back for %s.", worker.name)
        self._recent = RecentAnswers()
        while held := self._held[worker.name]:
            self._release(held)

    def _release(self, held: deque[tuple[float, Visit]]) -> None:
        _, visit = held.popleft()
        if visit.robots_answer and visit.outcome is Outcome.DONE and visit.epoch == self._frontier.epoch:
            self._good.append(visit.robots_answer)
        self._frontier.settle(visit)


def _able_to_show(symptom: Answer, urls: Iterable[str]) -> list[str]:
    """Only a name can show a failure of DNS, and only HTTPS one of TLS."""
    return [
        url
        for url in dict.fromkeys(urls)
        if host_key(url) != symptom.host
        and (symptom.stage is Stage.REQUEST or not is_address(name_of(url)))
        and (symptom.summary != Outcome.TLS_ERROR or url.startswith("https:"))
    ]
