"""The life of one lease in a worker: make a visit's requests, politely, while they are ours to make."""

import asyncio
import time
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from ...common.urls import host_key, name_of, origin_of
from ..http.client import Client
from ..http.cookies import cookies_for, keep_cookies
from ..http.dns import Resolver
from ..http.response import Response
from ..messages import MAX_WAIT, PER_ADDRESS, Lease, Report
from ..outcomes import FetchError, Outcome, OwnTroubleError
from ..settings import CrawlSettings
from ..site import robots
from ..site.bfs import Walk
from .streaks import Streaks, mark_of

_LONGEST_RETRY_AFTER = 30 * 86400
_RAW_BYTES = 64 * 2**20  # of pages that a worker's visits, all together, hold uncompressed


@dataclass
class Commons:
    """What a worker's tenancies share."""

    settings: CrawlSettings
    resolver: Resolver
    until: float = 0  # the deadline of every lease
    streaks: Streaks = field(default_factory=Streaks)
    gates: WeakValueDictionary[str, asyncio.Semaphore] = field(default_factory=WeakValueDictionary)
    trouble: tuple[float, str] | None = None  # since when every request has failed on our side, and why
    answered: bool = False
    tenants: int = 1


class Tenancy:
    def __init__(self, lease: Lease, commons: Commons) -> None:
        self.lease, self.visit, self.commons, self.settings = lease, lease.visit, commons, commons.settings
        self.client = Client(lease.address or "", self.settings)
        self.gate = commons.gates.setdefault(lease.address or "", asyncio.Semaphore(PER_ADDRESS))
        self.crawl_delay = lease.crawl_delay
        self.last_request = self.resting_until = 0.0

    @property
    def ready_at(self) -> float:
        return max(self.last_request + max(self.settings.delay, self.crawl_delay), self.resting_until)

    def report(self) -> Report:
        if self.visit.trail:
            self.visit.trail.squeeze(0)
        return Report(self.lease.host, self.visit, self.ready_at, self.crawl_delay)

    async def run(self) -> None:
        try:
            await (self._walk() if self.visit.site_id else self._probe())
        except OwnTroubleError as error:
            self.commons.trouble = self.commons.trouble or (time.time(), str(error))
            self.resting_until = time.time() + 1
        finally:
            self.client.close()

    async def _walk(self) -> None:
        visit, walk = self.visit, Walk(self.visit, self.settings.pages)
        if visit.skip:
            visit.skip = False
            return walk.skip("it crashed or hung the worker")
        while visit.outcome is None and not self.resting_until:
            try:
                if walk.trail.target is None:
                    walk.advance()
                elif not await self._step(walk):
                    break
            except FetchError as error:
                if wait := walk.fail(error):
                    self.resting_until = self.resting_until or time.time() + wait
            except (ValueError, LookupError, ArithmeticError, RecursionError, MemoryError) as error:
                walk.skip(repr(error))
            if visit.company == 1:
                break  # step by step, so that a crash points to its page
        return None

    async def _step(self, walk: Walk) -> bool:
        """Make the visit's next request. False if the driver must first grant or hear something."""
        visit, trail = self.visit, walk.trail
        url = visit.needs = walk.next_url()
        if host_key(url) != self.lease.host:
            return False
        if not trail.robots and (asked := robots.crawl_delay(visit.rules[origin_of(url)])) > self.crawl_delay:
            self.crawl_delay = asked
            if asked > self.settings.delay:
                return False
        await self._locate()
        if visit.address != self.lease.address:
            return False
        headers = walk.conditions()
        if trail.cookies and (cookie := cookies_for(trail.cookies, url)):
            headers["Cookie"] = cookie
        trail.squeeze(_RAW_BYTES // self.commons.tenants)
        if (response := await self._request(headers, is_robots=bool(trail.robots))) is None:
            return time.time() < self.commons.until
        if "set-cookie" in response.headers:
            keep_cookies(trail.cookies, url, response.headers["set-cookie"])
        if (wait := response.retry_after) is not None:
            self.resting_until = time.time() + min(wait, _LONGEST_RETRY_AFTER)
            if wait > MAX_WAIT:
                walk.abandon(FetchError(Outcome.RATE_LIMITED, f"asked to wait {wait:.0f} s"))
                return False
        walk.receive(response)
        return True

    async def _probe(self) -> None:
        visit = self.visit
        try:
            await self._locate()
            if visit.address == self.lease.address and await self._request({}, is_robots=True):
                visit.end(Outcome.DONE)
        except FetchError as error:
            visit.end(error.outcome)

    async def _locate(self) -> None:
        """Learn where the next request would go, and that it may."""
        name, resolver, streaks = name_of(self.visit.needs), self.commons.resolver, self.commons.streaks
        if name in self.visit.addresses:
            return
        if self.visit.address:
            self.visit.addresses[name] = resolver.guard(name, [name])
            return
        streak = streaks.lookups
        try:
            found = await resolver.look_up(name)
            streak.clear()
            streak = streaks.requests  # a captive portal may give every name its own private address
            self.visit.addresses[name] = resolver.guard(name, found)
        except FetchError as error:
            streaks.failed(streak, name, had_answered=False, silent=error.silent)
            raise

    async def _request(self, headers: dict[str, str], *, is_robots: bool) -> Response | None:
        visit, commons, url = self.visit, self.commons, self.visit.needs
        while (early := self.ready_at - time.time()) > 0:
            await asyncio.sleep(early + 0.001)
        limit = robots.MAX_BYTES if is_robots else self.settings.page_bytes
        async with self.gate:
            if time.time() >= commons.until:
                return None
            try:
                response = await self.client.get(url, headers, limit, any_type=is_robots)
            except FetchError as error:
                first, *others = visit.addresses[name_of(url)]
                if error.outcome in (Outcome.UNREACHABLE, Outcome.TIMEOUT):
                    visit.addresses[name_of(url)] = (*others, first)
                had_answered, streaks = bool(visit.mark), commons.streaks
                streaks.failed(
                    streaks.requests, self.lease.host, had_answered=had_answered, silent=error.silent
                )
                raise
            finally:
                self.last_request = time.time()
        if response:
            commons.trouble, commons.answered = None, True
            if self.lease.host == host_key(visit.url):
                commons.streaks.answered(self.lease.host, response)
                visit.last_answer = commons.streaks.echo
                visit.mark = visit.mark or (mark_of(response) if is_robots else None)
        return response
