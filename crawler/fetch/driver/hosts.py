"""What the driver knows of a host."""

import time
from dataclasses import dataclass, field

from ...common.urls import host_key, origin_of
from ..messages import MAX_WAIT
from ..outcomes import Outcome
from ..site.state import Visit
from ..spool import Spooled

CACHE_SECONDS = 3600  # for robots.txt and addresses; RFC 9309 allows a robots.txt 24 hours
_FAILURE_LIMIT = 10


@dataclass(slots=True)
class Host:
    name: str
    ready_at: float
    crawl_delay: float
    backlog: list[int] = field(default_factory=list)  # sites not begun, the next one last
    waiting: list[Visit] = field(default_factory=list)  # visits under way that need this host
    busy: bool = False  # leased, or in the line for a crowded address
    rules: dict[str, Spooled] = field(default_factory=dict)
    addresses: dict[str, tuple[str, ...]] = field(default_factory=dict)
    learned_at: float = 0
    failures: tuple[int, str, Outcome] | None = None  # sites in a row that failed: weight, origin, and how

    @property
    def closed(self) -> bool:
        """Whether it has asked for a longer wait than a run gives."""
        return self.ready_at > time.time() + MAX_WAIT

    def forget(self) -> None:
        self.rules, self.addresses, self.failures, self.learned_at = {}, {}, None, time.time()

    def share_with(self, visit: Visit) -> None:
        if time.time() > self.learned_at + CACHE_SECONDS:
            self.forget()
        visit.rules = self.rules | visit.rules
        visit.addresses = self.addresses | visit.addresses

    def learn_from(self, visit: Visit) -> None:
        own = {origin: rules for origin, rules in visit.rules.items() if host_key(origin + "/") == self.name}
        self.rules = own | self.rules
        bare = self.name.rpartition(":")[0] or self.name
        self.addresses |= {name: found for name, found in visit.addresses.items() if bare in name}

    def note_ending(self, visit: Visit) -> None:
        """Count failures in a row, so that a dead host with thousands of listings costs few requests."""
        origin = origin_of(visit.needs)
        weight = 5 if visit.host_failed else int(visit.outcome in (Outcome.TIMEOUT, Outcome.UNREACHABLE))
        earlier = self.failures[0] if self.failures and self.failures[1] == origin else 0
        self.failures = (earlier + weight, origin, visit.outcome) if weight and visit.outcome else None

    def refuse(self, visit: Visit) -> bool:
        """End a visit for which no request is needed, or may be made."""
        if self.closed:
            visit.end(Outcome.RATE_LIMITED, f"{self.name} has asked for a long wait")
        elif (
            self.failures
            and self.failures[0] >= _FAILURE_LIMIT
            and self.failures[1] == origin_of(visit.needs)
        ):
            visit.end(self.failures[2], f"as for the other sites of {self.name}")
        return visit.outcome is not None
