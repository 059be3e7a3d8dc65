"""What the driver and a worker say to each other.

A worker keeps its visits running between tasks. Each task, an exchange, brings new leases, renews the
deadline of the old ones, and takes back the visits that have ended or need another host.
"""

from typing import NamedTuple

from .answers import Answer
from .settings import CrawlSettings
from .site.state import Visit

LEASE_TERM = 5.0  # seconds without an exchange, after which a worker gives up every lease
MAX_WAIT = 120.0  # a host that asks for a longer wait is left to a later run
PER_ADDRESS = 8  # requests at a time
MESSAGE_BYTES = 8 * 2**20  # a message takes no more visits once their pages come to this


class Lease(NamedTuple):
    """The sole right to send requests to a host, at one address, for one visit."""

    host: str
    address: str | None  # None: look the name up, and come back
    crawl_delay: float  # as far as the driver knows
    visit: Visit


class Report(NamedTuple):
    """A lease, returned."""

    host: str
    visit: Visit
    ready_at: float  # when the host may be asked again, on the worker's clock
    crawl_delay: float


class Trouble(NamedTuple):
    """Requests are failing on our side."""

    since: float
    reason: str
    may_pass: bool  # False if nothing has worked yet, so that the set-up is the likely cause


class Order(NamedTuple):
    """The driver's half of an exchange."""

    run: str  # names the worker's state for this run
    number: int  # an order that comes twice is carried out once
    settings: CrawlSettings
    leases: list[Lease]
    until: float  # the leases' deadline, on the worker's clock
    wait: float  # seconds to gather reports for


class Reply(NamedTuple):
    """The worker's half of an exchange."""

    reports: list[Report]
    leases: int  # that the worker still holds
    clock: float
    room: int  # how many visits the limit on open files allows
    lag: float  # how late the event loop is running
    answers: list[Answer]  # the latest since the last reply, oldest first
    trouble: Trouble | None
