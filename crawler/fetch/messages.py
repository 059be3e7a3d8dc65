"""What the driver and a worker say to each other.

A worker keeps its leased visits running between tasks. Each task, an exchange, brings new leases, renews
the deadline of the old ones, and takes back the visits that have ended or need another host.
"""

from importlib import import_module
from typing import NamedTuple

from .settings import CrawlSettings
from .site.state import Visit

LEASE_TERM = 5.0  # seconds without an exchange, after which a worker lets go of every host
MAX_WAIT = 120.0  # a host that asks for a longer wait is left to a later run
PER_ADDRESS = 8  # requests at a time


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


class Alarm(NamedTuple):
    """How much the latest answers look like an outage or a captive portal."""

    weight: int = 0
    silent: bool = False  # suspect even if no host has ever answered
    echo: int | None = None  # the fingerprint of the latest answers


class Order(NamedTuple):
    shift: str
    number: int  # an order that comes twice is carried out once
    settings: CrawlSettings
    leases: list[Lease]
    until: float  # the leases' deadline, on the worker's clock
    wait: float  # seconds to gather reports for
    all_clear: bool  # the network has been checked; forget the alarm


class Reply(NamedTuple):
    reports: list[Report]
    running: int
    clock: float
    room: int  # how many visits the descriptor limit allows
    lag: float  # how late the event loop is running
    alarm: Alarm


def warm_up(_: None) -> None:
    import_module(".worker.event_loop", __package__)


def exchange(order: Order) -> Reply:
    """The task. Only workers load the HTTP machinery."""
    from .worker.event_loop import carry_out

    return carry_out(order)
