"""The closed list of ways in which a site's visit can end."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Outcome(StrEnum):
    PENDING = auto()
    EXCLUDED = auto()
    DONE = auto()
    INVALID_URL = auto()
    PRIVATE_ADDRESS = auto()
    ROBOTS_DENIED = auto()
    CRAWL_DELAY = auto()
    NOINDEX = auto()
    NOT_HTML = auto()
    NOT_FOUND = auto()
    HTTP_ERROR = auto()
    REDIRECT_LOOP = auto()
    PARKED = auto()
    SOFT_404 = auto()
    CRASHED = auto()
    NO_SUCH_HOST = auto()
    DNS_ERROR = auto()
    UNREACHABLE = auto()
    TIMEOUT = auto()
    TLS_ERROR = auto()
    SERVER_ERROR = auto()
    ROBOTS_UNAVAILABLE = auto()
    RATE_LIMITED = auto()
    CHALLENGE = auto()


# The passing failures, which later runs try again, each with the retries that it gets at once.
PASSING = {
    Outcome.NO_SUCH_HOST: 1,
    Outcome.DNS_ERROR: 2,
    Outcome.UNREACHABLE: 2,
    Outcome.TIMEOUT: 1,
    Outcome.TLS_ERROR: 0,
    Outcome.SERVER_ERROR: 2,
    Outcome.ROBOTS_UNAVAILABLE: 2,
    Outcome.RATE_LIMITED: 3,
    Outcome.CHALLENGE: 0,
}


@dataclass
class FetchError(Exception):
    """A request that gave no page, through no fault of ours."""

    outcome: Outcome
    detail: str
    silent: bool = False  # nothing at all came back, not even a refusal


class OwnTroubleError(Exception):
    """A request that failed on our side, which says nothing about the site."""
