"""A visit to a site: a plain value, which travels between driver and workers until it has an outcome."""

import re
from collections import deque
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from ...common.urls import name_of
from ...store.bundles import StoredPage, pack_bundle, read_bundle
from ...store.pages import PageInfo, SitePages
from ..outcomes import Outcome
from .scope import Place

_LITERAL = re.compile(r"[\d.]+$|.*:")


class Role(Enum):
    HOME = auto()  # the listed page, or where it has moved to
    FRAME = auto()  # a frame of the home page
    LINK = auto()


class Target(NamedTuple):
    url: str
    role: Role
    hops: tuple[str, ...] = ()  # the redirects that led here

    def moved_to(self, url: str) -> "Target":
        return Target(url, self.role, (*self.hops, self.url))


@dataclass(slots=True)
class Page:
    row: PageInfo
    content: StoredPage | bytes  # the latter when compressed
    keep: bool = True
    follow: bool = True
    title: bytes = b""
    text_hash: int | None = None

    def open(self) -> StoredPage:
        return read_bundle(self.content)[0] if isinstance(self.content, bytes) else self.content


class Mark(NamedTuple):
    """How a host answered a request for its robots.txt. Asked again, it shows whether the network works."""

    url: str
    kind: tuple[int, bool, str]  # the status, whether it was HTML, and the host that it redirected to
    fingerprint: int


@dataclass(slots=True)
class Trail:
    """Where the breadth-first search stands."""

    target: Target | None
    robots: Target | None = None  # the robots.txt that must be read before the target
    scopes: list[Place] = field(default_factory=list)
    queue: deque[tuple[str, str, Role]] = field(default_factory=deque)  # reference, base URL, role
    calendars: list[str] = field(default_factory=list)  # links that come last
    seen: set[Place] = field(default_factory=set)
    pages: list[Page] = field(default_factory=list)
    previous: dict[Place, Page] = field(default_factory=dict)  # of the last visit
    page_read: int = 0  # the page whose links are being queued
    links_read: int = 0  # how many of them have been
    targets: int = 0
    retries: int = 0  # of this target
    setbacks: int = 0  # all retries, and targets that timed out
    cookies: dict[str, dict[str, str]] = field(default_factory=dict)

    def squeeze(self, allowance: int) -> None:
        """Compress the pages beyond so many bytes: thousands of visits wait at once, each with its pages."""
        for page in (*self.pages, *self.previous.values()):
            allowance -= page.row.size
            if allowance < 0 and not isinstance(page.content, bytes):
                page.content = pack_bundle([page.content])


@dataclass(slots=True)
class Visit:
    site_id: int  # 0 for a probe, which reads `url`, notes its mark and ends
    url: str
    needs: str  # the URL to request next: the visit must be leased that host
    first: bool = True
    previous: SitePages | None = None
    trail: Trail | None = None
    rules: dict[str, str] = field(default_factory=dict)  # robots.txt, by origin
    addresses: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by name; the first is in use
    mark: Mark | None = None
    last_answer: int | None = None  # its fingerprint

    epoch: int = 0  # the number of outages before it began
    losses: int = 0  # workers that have died with it
    company: int | None = None  # for a suspect: how many visits may share its worker
    crashes: int = 0  # workers that have died with it alone
    skip: bool = False  # give up the next step, which has crashed

    outcome: Outcome | None = None
    detail: str = ""
    harvest: SitePages | None = None  # None leaves the stored pages as they are
    host_failed: bool = False  # it ended before its host had served even a robots.txt

    @property
    def address(self) -> str | None:
        name = name_of(self.needs)
        if name in self.addresses:
            return self.addresses[name][0]
        return name if _LITERAL.match(name) else None

    def end(self, outcome: Outcome, detail: str = "") -> None:
        self.outcome, self.detail = outcome, detail[:300].encode(errors="replace").decode()
        self.trail = self.previous = None
