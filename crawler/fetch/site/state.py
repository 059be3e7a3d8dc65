"""A visit to a site: a plain value, which travels between driver and workers until it has an outcome."""

from collections import deque
from collections.abc import Container
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from ...common.isolation import Isolation
from ...common.urls import is_address, name_of
from ...store.pages import PageInfo, SitePages
from ..answers import Answer
from ..outcomes import Outcome
from ..spool import Spooled
from .page import Page
from .scope import Place


class Role(Enum):
    HOME = auto()  # the listed page, or where it has moved to
    FRAME = auto()  # a frame of the home page
    LINK = auto()


class Target(NamedTuple):
    url: str
    role: Role
    hops: tuple[str, ...] = ()  # the redirects that led here

    def moved_to(self, url: str) -> Target:
        return Target(url, self.role, (*self.hops, self.url))


class PackedPages(NamedTuple):
    """SitePages whose bundle may be waiting on disk."""

    bundle: Spooled
    content_hash: int | None
    infos: list[PageInfo]

    @classmethod
    def of(cls, pages: SitePages) -> PackedPages:
        return cls(Spooled(pages.bundle), pages.content_hash, pages.infos)

    def load(self) -> SitePages:
        return SitePages(self.bundle.read(), self.content_hash, self.infos)


@dataclass(slots=True)
class SearchState:
    """Where the breadth-first search stands."""

    target: Target | None
    previous: dict[Place, Page]  # the pages of the last visit, the home page first
    robots: Target | None = None  # the robots.txt that must be read before the target
    available: Container[Place] | None = None  # in a web archive, the only places worth a request
    scopes: list[Place] = field(default_factory=list)
    frames: list[Target] = field(default_factory=list)
    queue: deque[Target] = field(default_factory=deque)
    deferred: deque[Target] = field(default_factory=deque)  # links that come last
    seen: set[Place] = field(default_factory=set)  # queued or requested
    pages: list[Page] = field(default_factory=list)
    gone: set[Place] = field(default_factory=set)  # previous pages that the site has dropped or forbidden
    page_read: int = 0  # the page whose links are being queued
    links_read: int = 0  # how many of them have been
    targets: int = 0
    retries: int = 0  # of this target
    link_failures: int = 0  # all retries, and targets that timed out
    failure: str = ""  # the latest temporary failure that has cost a page
    cookies: list[tuple[str, str]] = field(default_factory=list)  # URL and Set-Cookie header


@dataclass(slots=True)
class Visit:
    site_id: int  # 0 for a probe, which requests `url` and ends
    url: str
    needs: str  # the URL to request next: the visit must be leased that host
    wanted: int = 0  # pages
    first: bool = True
    failures: int = 0  # earlier runs in a row that left the site failed or incomplete
    previous: PackedPages | None = None
    search: SearchState | None = None
    rules: dict[str, Spooled] = field(default_factory=dict)  # robots.txt, by origin
    addresses: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by name; the first is in use

    robots_answer: Answer | None = None
    last_answer: Answer | None = None
    epoch: int = 0  # the number of outages before it began
    isolation: Isolation = field(default_factory=Isolation)
    crashes: int = 0  # workers that it has brought down alone
    skip: bool = False  # give up the next step, which has crashed

    outcome: Outcome | None = None
    detail: str = ""
    incomplete: bool = False  # a later run should try for the pages that it lacks
    kept: list[Page] | None = None  # the pages to store, until `pack`
    result: PackedPages | None = None  # None leaves the stored pages as they are
    host_failed: bool = False  # it ended before its host had served even a robots.txt
    bug: str = ""  # the traceback of an error in odpkit itself

    @property
    def is_probe(self) -> bool:
        return not self.site_id

    @property
    def address(self) -> str | None:
        name = name_of(self.needs)
        if name in self.addresses:
            return self.addresses[name][0]
        return name if is_address(name) else None

    @property
    def size(self) -> int:
        """The bytes that it brings to a message."""
        pages = (*self.search.pages, *self.search.previous.values()) if self.search else ()
        bundles = (each.bundle for each in (self.previous, self.result) if each)
        return sum(each.size for each in (*bundles, *self.rules.values(), *(page.body for page in pages)))

    def end(self, outcome: Outcome, detail: str = "") -> None:
        self.outcome, self.detail = outcome, detail[:300].encode(errors="replace").decode()
        self.search = self.previous = None

    def pack(self) -> None:
        """Compress the pages of a visit that has ended."""
        if self.kept is not None:
            pages = SitePages.pack([(page.info, page.stored()) for page in self.kept])
            self.kept, self.result = None, PackedPages.of(pages)
