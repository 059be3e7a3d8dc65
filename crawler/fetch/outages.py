"""Telling dead sites from a dead network.

When many hosts in a row fail or answer alike, a worker's verdicts are held back, and the worker asks a few
witnesses, hosts that have answered before, for their robots.txt. If one answers as it did, the verdicts
stand. If none does, the fault is ours: the worker pauses, and every begun visit will start again.
"""

import logging
import time
from collections import deque
from dataclasses import dataclass, field

from ..urls import origin_of
from .crew import Hand
from .frontier import Frontier
from .outcomes import Outcome
from .visit import Mark, Visit

log = logging.getLogger(__name__)

ALARMING = 4
_WITNESSES = 3  # asked at a time
_SETTLING = 0.5  # seconds for which an alarm must stand
_PROBE_EVERY = 2.0


@dataclass
class Watch:
    """The state of one worker's network."""

    held: list[Visit] = field(default_factory=list)
    held_since: float = 0
    probes: dict[str, Mark | None] = field(default_factory=dict)  # unanswered, with the answer expected
    unsent: list[Visit] = field(default_factory=list)
    witnesses: dict[str, Mark | None] = field(default_factory=dict)  # while its network is in doubt
    down_since: float | None = None
    next_probe: float = 0


class Outages:
    def __init__(self, frontier: Frontier, delay: float) -> None:
        self._frontier, self._grace = frontier, 1 + 2 * delay
        self._answered: deque[Mark] = deque(maxlen=50)
        self.watches: dict[str, Watch] = {}

    def watch(self, hand: Hand) -> Watch:
        return self.watches.get(hand.name) or self.watches.setdefault(hand.name, Watch())

    def trusts(self, hand: Hand) -> bool:
        return not self.watch(hand).witnesses

    def drop(self, hand: Hand) -> None:
        for visit in self.watches.pop(hand.name, Watch()).held:
            self._frontier.restart(visit)

    def hold(self, hand: Hand, visit: Visit) -> None:
        """Take an ended visit; `review` passes it on."""
        watch = self.watch(hand)
        watch.held_since = watch.held_since if watch.held else time.time()
        watch.held.append(visit)

    def review(self, hand: Hand) -> None:
        watch, now = self.watch(hand), time.time()
        if watch.held and not watch.witnesses:
            if hand.alarm.weight >= ALARMING and (witnesses := self._witnesses(hand)):
                watch.witnesses = witnesses if now > watch.held_since + _SETTLING else {}
            elif not hand.alarm.weight or not hand.leases or now > watch.held_since + self._grace:
                self._release(watch)
        if watch.witnesses and not watch.probes and now >= watch.next_probe:
            watch.probes = dict(watch.witnesses)
            watch.unsent = [Visit(0, url, needs=url) for url in watch.probes]
        for probe in list(watch.unsent):
            if lease := self._frontier.lease_to(hand.name, probe):
                hand.give(lease)
                watch.unsent.remove(probe)
            elif self._frontier.host_for(probe).closed:
                watch.unsent.remove(probe)
                self._probe_failed(watch, probe.url)

    def _witnesses(self, hand: Hand) -> dict[str, Mark | None]:
        """The oldest and newest hosts that have answered. With none, only utter silence is suspect."""
        held = self.watch(hand).held
        marks = [mark for mark in self._answered if mark.fingerprint != hand.alarm.echo]
        marks = marks or [
            each.mark for each in held if each.mark and each.mark.fingerprint != hand.alarm.echo
        ]
        if marks:
            return {mark.url: mark for mark in (marks[-1], marks[len(marks) // 2], marks[0])}
        if not hand.alarm.silent:
            return {}
        urls = self._frontier.ledger.sites_that_answered(_WITNESSES) + [
            each.url for each in held[:_WITNESSES]
        ]
        return dict.fromkeys(origin_of(url) + "/robots.txt" for url in urls)

    def hear(self, hand: Hand, probe: Visit) -> None:
        """Take a probe that has come back."""
        watch = self.watch(hand)
        if probe.url not in watch.probes:
            return
        expected = watch.probes[probe.url]
        if probe.outcome is None:
            watch.unsent.append(probe)
        elif probe.mark and (expected is None or probe.mark.kind == expected.kind):
            if watch.down_since:
                log.info("The network is back.")
            watch.probes, watch.unsent, watch.witnesses, watch.down_since = {}, [], {}, None
            hand.all_clear, hand.alarm = True, hand.alarm._replace(weight=0)
            self._release(watch)
        else:
            self._probe_failed(watch, probe.url)

    def _probe_failed(self, watch: Watch, url: str) -> None:
        del watch.probes[url]
        if watch.probes:
            return
        watch.next_probe = time.time() + _PROBE_EVERY
        if watch.down_since is None:
            if not any(each.down_since for each in self.watches.values()):
                log.warning("No host answers as it should: the network is down, or behind a log-in. Waiting.")
            watch.down_since = time.time()
            self._frontier.distrust()
            for other in self.watches.values():  # each must now show that its own network works
                other.witnesses = other.witnesses or watch.witnesses
        self._release(watch)

    def _release(self, watch: Watch) -> None:
        for visit in watch.held:
            if visit.mark and visit.outcome is Outcome.DONE and visit.epoch == self._frontier.epoch:
                self._answered.append(visit.mark)
            self._frontier.settle(visit)
        watch.held = []

    def down_since(self) -> float | None:
        """Since when every worker has been without a network."""
        times = [watch.down_since for watch in self.watches.values()]
        return max(filter(None, times)) if times and all(times) else None
