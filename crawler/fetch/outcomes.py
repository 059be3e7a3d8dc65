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


# The temporary failures, each with the retries that it gets at once. The next run tries them again too.
TEMPORARY = {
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
# Failures that will probably last, but leave a doubt: a firewall may lift its 403.
DOUBTFUL = {Outcome.HTTP_ERROR, Outcome.REDIRECT_LOOP, Outcome.CRASHED}

_HOUR, _DAY = 3600, 86400
RETRY_AFTER = (0, _HOUR, 6 * _HOUR, _DAY, 7 * _DAY)


def retry_in(outcome: Outcome, failures: int) -> int | None:
    """Seconds until a run tries a site again, after it has failed in so many runs; None for never."""
    if outcome is Outcome.PRIVATE_ADDRESS:
        return 0  # it costs no request, and the next run may allow it
    waits = (_DAY, 7 * _DAY) if outcome in DOUBTFUL else RETRY_AFTER
    return waits[failures - 1] if 0 < failures <= len(waits) else None


@dataclass
class FetchError(Exception):
    """A request that gave no page, through no fault of ours."""

    outcome: Outcome
    detail: str
    silent: bool = False  # nothing at all came back, not even a refusal


class OwnTroubleError(Exception):
    """A request that failed on our side, which says nothing about the site."""
