"""What a user may set for a crawl."""

import re
from dataclasses import dataclass
from ipaddress import ip_address

from ..common.errors import InputError
from ..common.settings import Settings, flag_of, option
from ..common.urls import host_of
from .outcomes import Outcome

# A knowledge base remembers how it is crawled, but not which sites a run chose, nor what it was let to reach.
REMEMBERED = "pages", "delay", "concurrency", "timeout", "contact", "page_bytes"
SELECTION = "limit", "under", "include", "refresh", "retry"
ACCESS = "allow_private", "proxy", "dns"

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "y": 365 * 86400}


@dataclass(frozen=True)
class CrawlSettings(Settings):
    pages: int = option(10, "Distinct HTML pages to keep from each site.", minimum=1, maximum=1000)
    delay: float = option(1.0, "Seconds between requests to a host.", minimum=0, maximum=3600, metavar="S")
    concurrency: int = option(3000, "Sites in progress at once; on a cluster, for each worker.", minimum=1)
    timeout: float = option(20.0, "Seconds that a request may take.", minimum=0.01, maximum=3600, metavar="S")
    limit: int | None = option(
        None, "Crawl this many sites in all, spread over the topics.", minimum=0, metavar="SITES"
    )
    under: tuple[str, ...] = option((), "Crawl only this branch; may be repeated.", metavar="TOPIC")
    include: tuple[str, ...] = option(
        (), "Also crawl this branch, which the index drops by default, such as World.", metavar="TOPIC"
    )
    refresh: str | float | None = option(
        None, "Revisit sites last visited longer ago than this: 12h, 30d, or 0 for all.", metavar="AGE"
    )
    retry: tuple[str, ...] = option(
        (),
        "Visit the sites that have this outcome again; may be repeated.",
        choices=[each.value for each in Outcome if each not in (Outcome.PENDING, Outcome.EXCLUDED)],
        metavar="OUTCOME",
    )
    allow_private: bool = option(False, "Fetch from private, loopback and link-local addresses too.")
    contact: str = option("", "A URL or mail address for site owners, sent in the User-Agent.")
    proxy: str | None = option(None, "Send requests through this HTTP proxy.", metavar="URL")
    dns: tuple[str, ...] = option((), "Ask this DNS server; may be repeated.", metavar="IP[:PORT]")
    page_bytes: int = option(4 * 2**20, "Cut a page at this decoded size.", minimum=1, maximum=2**27)
    reserve: int | None = option(
        None, "Stop with this much disk left.  [default: 2%, at most 500]", minimum=0, metavar="MB"
    )
    patience: float | None = option(
        None,
        "Seconds to wait for a lost network.  [default: as long as the run has lasted, at least 120]",
        minimum=0,
        metavar="S",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.refresh is not None:
            seconds_in(self.refresh)
        if not (self.contact.isascii() and self.contact.isprintable()):
            raise InputError("--contact goes into a header; write it in ASCII, on one line.")
        if self.proxy is not None and not (self.proxy.startswith("http://") and host_of(self.proxy)):
            raise InputError("--proxy must look like http://host:port.")
        for server in self.dns:
            try:
                ip_address(re.sub(r"^\[(.+)\]:\d{1,5}$|^([\d.]+):\d{1,5}$", r"\1\2", server))
            except ValueError:
                raise InputError(
                    f"--dns takes an IP address, with or without a port, not {server!r}."
                ) from None

    def flags(self, *names: str) -> list[str]:
        """These settings as they would be typed, where they are set; without a proxy's password."""
        flags = []
        for name in names:
            value = getattr(self, name)
            if name == "proxy" and value:
                value = re.sub("//.*@", "//USER:PASSWORD@", value)
            if value is True:
                flags.append(flag_of(name))
            elif value is not None and value is not False:
                flags += (
                    f"{flag_of(name)}={each}" for each in (value if isinstance(value, tuple) else [value])
                )
        return flags


def seconds_in(age: str | float) -> float:
    found = re.fullmatch(r"(\d+\.?\d*) ?([smhdwy]?)", str(age).strip().lower())
    if not found:
        raise InputError(f"--refresh cannot be {age!r}; give an age such as 90s, 45m, 12h, 30d, 2w or 1y.")
    return float(found[1]) * _SECONDS[found[2]]
