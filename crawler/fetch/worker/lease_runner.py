"""Runs one lease in a worker: a visit's requests to one host, with the delay between them."""

import asyncio
import time
import traceback
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from ...common.errors import OdpkitError
from ...common.urls import host_key, name_of
from ..answers import Answer, RecentAnswers, Stage, answer_of
from ..http.client import Client
from ..http.cookies import Cookies
from ..http.dns import Resolver
from ..http.response import Response
from ..messages import MAX_WAIT, PER_ADDRESS, Lease, Report, Trouble
from ..outcomes import FetchError, Outcome, OwnTroubleError
from ..settings import CrawlSettings
from ..site import robots
from ..site.bfs import Walk

_LONGEST_RETRY_AFTER = 30 * 86400


@dataclass
class Shared:
    """What all the leases of a worker use."""

    settings: CrawlSettings
    resolver: Resolver
    until: float = 0  # the deadline of every lease
    answers: RecentAnswers = field(default_factory=RecentAnswers)
    address_slots: WeakValueDictionary[str, asyncio.Semaphore] = field(default_factory=WeakValueDictionary)
    trouble: Trouble | None = None
    answered: bool = False  # whether any request has had a response


class LeaseRunner:
    def __init__(self, lease: Lease, shared: Shared) -> None:
        self.lease, self.visit, self.shared, self.settings = lease, lease.visit, shared, shared.settings
        self.client = Client(self.settings)
        self.slots = shared.address_slots.setdefault(lease.address or "", asyncio.Semaphore(PER_ADDRESS))
        self.crawl_delay = lease.crawl_delay
        self.last_request = self.back_off_until = 0.0

    @property
    def ready_at(self) -> float:
        return max(self.last_request + max(self.settings.delay, self.crawl_delay), self.back_off_until)

    def report(self) -> Report:
        self.visit.pack()
        return Report(self.lease.host, self.visit, self.ready_at, self.crawl_delay)

    async def run(self) -> None:
        try:
            await (self._probe() if self.visit.is_probe else self._walk())
        except OwnTroubleError as error:
            self.shared.trouble = self.shared.trouble or Trouble(
                time.time(), str(error), self.shared.answered
            )
            self.back_off_until = time.time() + 1
        except OdpkitError:
            raise
        except Exception:
            self.visit.bug = traceback.format_exc()
            self.visit.end(Outcome.PENDING)
        finally:
            await self.client.close()

    async def _walk(self) -> None:
        visit, walk = self.visit, Walk(self.visit)
        if visit.skip:
            visit.skip = False
            return walk.skip("it crashed or hung the worker")
        cookies = Cookies(walk.state.cookies)
        while visit.outcome is None and not self.back_off_until:
            try:
                if walk.state.target is None:
                    walk.advance()
                elif not await self._step(walk, cookies):
                    break
            except FetchError as error:
                if wait := walk.fail(error):
                    self.back_off_until = self.back_off_until or time.time() + wait
            if visit.isolation.group_limit == 1:
                break  # step by step, so that a crash points to its page
        return None

    async def _step(self, walk: Walk, cookies: Cookies) -> bool:
        """Make the visit's next request. False if the driver must first grant or hear something."""
        visit = self.visit
        url = visit.needs = walk.next_url()
        if host_key(url) != self.lease.host:
            return False
        if walk.crawl_delay > self.crawl_delay:
            self.crawl_delay = walk.crawl_delay
            if self.crawl_delay > self.settings.delay:
                return False
        await self._locate()
        if visit.address != self.lease.address:
            return False
        headers = walk.conditions()
        if cookie := cookies.header_for(url):
            headers["Cookie"] = cookie
        if (response := await self._request(headers, is_robots=bool(walk.state.robots))) is None:
            return time.time() < self.shared.until
        if "set-cookie" in response.headers:
            cookies.keep(url, response.headers["set-cookie"])
        if (wait := response.retry_after) is not None:
            self.back_off_until = time.time() + min(wait, _LONGEST_RETRY_AFTER)
            if wait > MAX_WAIT:
                walk.abandon(FetchError(Outcome.RATE_LIMITED, f"asked to wait {wait:.0f} s"))
                return False
        walk.receive(response)
        return True

    async def _probe(self) -> None:
        """Ask for one URL past every cache, to see whether the network works."""
        try:
            await self._locate()
            if await self._request({"Cache-Control": "no-cache"}, is_robots=True):
                self.visit.end(Outcome.DONE)
        except FetchError as error:
            self.visit.end(error.outcome)

    async def _locate(self) -> None:
        """Learn where the next request would go, and that it may."""
        visit, resolver, name = self.visit, self.shared.resolver, name_of(self.visit.needs)
        if name in visit.addresses:
            return
        if visit.address:
            visit.addresses[name] = resolver.guard(name, [name])
            return
        try:
            found = await (resolver.look_up_afresh if visit.is_probe else resolver.look_up)(name)
            # A log-in portal may give every name its own private address, so a refusal is noted too.
            visit.addresses[name] = resolver.guard(name, found)
        except FetchError as error:
            self._note_failure(Stage.LOOKUP, error)
            raise
        self.shared.answers.add(Answer(Stage.LOOKUP, self.lease.host, visit.needs, "found"))

    async def _request(self, headers: dict[str, str], *, is_robots: bool) -> Response | None:
        visit, shared, url = self.visit, self.shared, self.visit.needs
        while (early := self.ready_at - time.time()) > 0:
            await asyncio.sleep(early + 0.001)
        limit = robots.MAX_BYTES if is_robots else self.settings.page_bytes
        address, *others = visit.addresses[name_of(url)]
        async with self.slots:
            if time.time() >= shared.until:
                return None
            try:
                response = await self.client.get(url, address, headers, limit, any_type=is_robots)
            except FetchError as error:
                if error.outcome in (Outcome.UNREACHABLE, Outcome.TIMEOUT):
                    visit.addresses[name_of(url)] = (*others, address)
                self._note_failure(Stage.REQUEST, error)
                raise
            finally:
                self.last_request = time.time()
        if response:
            shared.trouble, shared.answered = None, True
            if self.lease.host == host_key(visit.url):  # a portal's own host answers well enough
                self._note(answer_of(response, visit.last_answer))
                visit.robots_answer = visit.last_answer if is_robots else visit.robots_answer
        return response

    def _note_failure(self, stage: Stage, error: FetchError) -> None:
        url = self.visit.needs
        self._note(Answer(stage, self.lease.host, url, error.outcome, suspicious=True, silent=error.silent))

    def _note(self, answer: Answer) -> None:
        self.visit.last_answer = answer
        if not self.visit.is_probe:
            self.shared.answers.add(answer)
