"""Telling dead sites from a dead network.

A worker's verdicts are held back until later answers bear them out. When many hosts in a row fail or answer
alike, the worker asks a few witnesses, hosts that have answered before, for their robots.txt. If one answers
as it did, the verdicts stand. If none does, the fault is ours: the worker pauses, and every begun visit will
start again.
"""

import logging
import time
from collections import deque
from dataclasses import dataclass, field

from ...common.urls import origin_of
from ..messages import Alarm
from ..outcomes import Outcome
from ..site.state import Mark, Visit
from .frontier import Frontier
from .worker_handle import Hand

log = logging.getLogger(__name__)

_ALARMING = 4  # the weight of all workers' alarms together
_WITNESSES = 3  # asked at a time
_SETTLING = 0.3  # seconds for which every verdict is held: answers arrive a little out of order
_PROBE_EVERY = 2.0


@dataclass
class Watch:
    """The state of one worker's network."""

    held: deque[tuple[float, Visit]] = field(default_factory=deque)  # verdicts, each with its time
    weight: int = 0  # of its alarm
    witnesses: dict[str, Mark | None] = field(
        default_factory=dict
    )  # while in doubt; by URL, what is expected
    echo: int | None = None  # the answer that raised the doubt
    unanswered: set[str] = field(default_factory=set)
    unsent: list[Visit] = field(default_factory=list)
    next_probe: float = 0
    down_since: float | None = None


class Outages:
    def __init__(self, frontier: Frontier, delay: float) -> None:
        self._frontier = frontier
        self._grace = 1.5 + 2 * delay  # for an alarm to grow or pass
        self._watches: dict[str, Watch] = {}
        self._answered: deque[Mark] = deque(maxlen=50)

    def _watch(self, hand: Hand) -> Watch:
        return self._watches.get(hand.name) or self._watches.setdefault(hand.name, Watch())

    def trusts(self, hand: Hand) -> bool:
        return not self._watch(hand).witnesses

    def down_since(self) -> float | None:
        """Since when every worker has been without a network."""
        times = [watch.down_since for watch in self._watches.values()]
        return max(filter(None, times)) if times and all(times) else None

    def drop(self, hand: Hand) -> None:
        for _, visit in self._watches.pop(hand.name, Watch()).held:
            self._frontier.restart(visit)

    def hold(self, hand: Hand, visit: Visit) -> None:
        self._watch(hand).held.append((time.time(), visit))

    def review(self, hand: Hand) -> None:
        watch = self._watch(hand)
        watch.weight = hand.alarm.weight
        if watch.held and not watch.witnesses:
            self._weigh(hand, watch)
        if watch.witnesses and not watch.unanswered and time.time() >= watch.next_probe:
            watch.unanswered = set(watch.witnesses)
            watch.unsent = [Visit(0, url, needs=url) for url in watch.witnesses]
        for probe in list(watch.unsent):
            if lease := self._frontier.lease_to(hand.name, probe):
                hand.give(lease)
                watch.unsent.remove(probe)
            elif self._frontier.host_for(probe).closed:
                watch.unsent.remove(probe)
                self._probe_failed(watch, probe.url)

    def _weigh(self, hand: Hand, watch: Watch) -> None:
        """Call witnesses, or pass on the verdicts that are safe."""
        watches, now = self._watches.values(), time.time()
        if (
            watch.weight
            and sum(each.weight for each in watches) >= _ALARMING
            and (found := self._witnesses(hand))
        ):
            if now > watch.held[0][0] + _SETTLING:
                watch.witnesses, watch.echo = found, hand.alarm.echo
            return
        if any(each.witnesses and not each.down_since for each in watches):
            return  # another worker is finding out
        nothing_to_come = self._frontier.left == sum(len(each.held) for each in watches)
        while watch.held:
            since, visit = watch.held[0]
            doubtful = watch.weight or (hand.alarm.echo and visit.last_answer == hand.alarm.echo)
            if not nothing_to_come and now < since + (self._grace if doubtful else _SETTLING):
                break
            self._release(watch)

    def _witnesses(self, hand: Hand) -> dict[str, Mark | None]:
        """Hosts that have answered, from old to new. With none, only utter silence is suspect."""
        held = [visit for _, visit in self._watch(hand).held]
        for source in (self._answered, [visit.mark for visit in held]):
            if marks := [mark for mark in source if mark and mark.fingerprint != hand.alarm.echo]:
                return {mark.url: mark for mark in (marks[0], marks[len(marks) // 2], marks[-1])}
        if not hand.alarm.silent:
            return {}
        urls = self._frontier.ledger.sites_that_answered(_WITNESSES) + [
            each.url for each in held[:_WITNESSES]
        ]
        return dict.fromkeys(origin_of(url) + "/robots.txt" for url in urls)

    def hear(self, hand: Hand, probe: Visit) -> None:
        """Take a probe that has come back."""
        watch = self._watch(hand)
        if probe.url not in watch.unanswered:
            return
        expected = watch.witnesses[probe.url]
        if probe.outcome is None:
            watch.unsent.append(probe)
        elif (
            probe.mark
            and probe.mark.fingerprint != watch.echo
            and probe.mark.kind == (expected or probe.mark).kind
        ):
            if watch.down_since and self.down_since():
                log.info("The network is back.")
            while watch.held:
                self._release(watch)
            self._watches[hand.name], hand.alarm, hand.all_clear = Watch(), Alarm(), True
        else:
            self._probe_failed(watch, probe.url)

    def _probe_failed(self, watch: Watch, url: str) -> None:
        watch.unanswered.remove(url)
        if watch.unanswered:
            return
        watch.next_probe = time.time() + _PROBE_EVERY
        if watch.down_since is None:
            if not any(each.down_since for each in self._watches.values()):
                log.warning("No host answers as it should: the network is down, or behind a log-in. Waiting.")
            watch.down_since = time.time()
            self._frontier.distrust()
            for other in self._watches.values():  # each must now show that its own network works
                if not other.witnesses:
                    other.witnesses, other.echo = watch.witnesses, watch.echo
        while watch.held:
            self._release(watch)

    def _release(self, watch: Watch) -> None:
        _, visit = watch.held.popleft()
        if visit.mark and visit.outcome is Outcome.DONE and visit.epoch == self._frontier.epoch:
            self._answered.append(visit.mark)
        self._frontier.settle(visit)
