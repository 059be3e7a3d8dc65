"""The breadth-first search of one site. It decides what to request and what each answer means; no I/O."""

from itertools import islice

from ...common.urls import host_key, origin_of, web_url
from ..http.response import Response
from ..outcomes import PASSING, FetchError, Outcome
from . import links, robots
from .duplicates import harvest_of, html_of, page_of, pages_in, repeats
from .junk import junk_kind
from .scope import covers, is_calendar, place_of, plainly_not_a_page, scope_of
from .state import Page, Role, Target, Trail, Visit

MAX_REDIRECTS = 10
MAX_LINKS = 10_000  # read from one page
MAX_SETBACKS = 6  # then a site's failing links get no more retries, and at twice that its visit ends
TARGETS_PER_PAGE = 5  # requests that a site may spend on broken links and copies, for each page wanted


class Walk:
    def __init__(self, visit: Visit, wanted: int) -> None:
        if visit.trail is None:
            previous = pages_in(visit.previous) if visit.previous else {}
            visit.trail, visit.previous = Trail(Target(visit.url, Role.HOME), previous=previous), None
        self.visit, self.trail, self.wanted = visit, visit.trail, wanted

    @property
    def target(self) -> Target:
        assert self.trail.target
        return self.trail.target

    def next_url(self) -> str:
        """The URL to request now: the target, once its robots.txt is known and allows it."""
        url = self.target.url
        if plainly_not_a_page(url):
            raise FetchError(Outcome.NOT_HTML, url)
        rules = self.visit.rules.get(origin_of(url))
        if rules is None:
            self.trail.robots = self.trail.robots or Target(origin_of(url) + "/robots.txt", Role.LINK)
            return self.trail.robots.url
        self.trail.robots = None
        if not robots.allows(rules, url):
            raise FetchError(Outcome.ROBOTS_DENIED, url)
        if (asked := robots.crawl_delay(rules)) > robots.MAX_CRAWL_DELAY:
            raise FetchError(Outcome.CRAWL_DELAY, f"robots.txt asks for a Crawl-delay of {asked:g} s")
        return url

    def conditions(self) -> dict[str, str]:
        """The headers that spare an unchanged page its transfer."""
        old = self._old_page()
        if self.trail.robots or not old or old.row.url != self.target.url:
            return {}
        headers = {"If-None-Match": old.row.etag, "If-Modified-Since": old.row.last_modified}
        return {name: value for name, value in headers.items() if value}

    def receive(self, response: Response) -> None:
        if self.trail.robots:
            self._receive_robots(self.trail.robots, response)
        elif location := response.location:
            self._move(location)
        elif response.status == 304 and (old := self._old_page()):
            self._accept(old)
        elif not 200 <= response.status < 300:
            raise FetchError(_outcome_of(response), f"HTTP {response.status} at {response.url}")
        elif not response.is_html:
            raise FetchError(Outcome.NOT_HTML, f"{response.content_type} at {response.url}")
        elif response.cut and (old := self._old_page()) and not old.row.cut:
            self._accept(old)
        else:
            self._accept(page_of(response), response.headers.get("x-robots-tag", ""))

    def _receive_robots(self, asked: Target, response: Response) -> None:
        if (location := response.location) and len(asked.hops) < robots.MAX_REDIRECTS:
            self.trail.robots = asked.moved_to(location)
            return
        found, body = 200 <= response.status < 300, response.body
        broken = found and response.cut and len(body) < robots.MAX_BYTES
        if broken or response.status >= 500 or response.status == 429:
            slow_down = response.status == 429 or response.retry_after is not None
            outcome = Outcome.RATE_LIMITED if slow_down else Outcome.ROBOTS_UNAVAILABLE
            raise FetchError(outcome, f"HTTP {response.status} at {response.url}")
        rules = robots.read_rules(body.rpartition(b"\n")[0] if response.cut else body) if found else ""
        self.visit.rules[origin_of(self.target.url)] = rules
        if not location and response.url == origin_of(response.url) + "/robots.txt":
            self.visit.rules[origin_of(response.url)] = rules  # as after a redirect to HTTPS
        self.trail.robots, self.trail.retries = None, 0

    def _move(self, url: str) -> None:
        moved, place = self.target.moved_to(url), place_of(url)
        if len(moved.hops) > MAX_REDIRECTS or moved.hops.count(url) > 1:  # once more may be to set a cookie
            raise FetchError(Outcome.REDIRECT_LOOP, url)
        if moved.role is Role.HOME:
            listed = scope_of(self.visit.url)
            if listed.path and scope_of(url) == (listed.host, "", frozenset()):
                raise FetchError(Outcome.SOFT_404, f"it leads to its host's home page, {url}")
        elif place not in map(place_of, moved.hops):
            strays = moved.role is Role.LINK and not any(covers(each, place) for each in self.trail.scopes)
            if strays or place in self.trail.seen:
                self.trail.target = None
                return
            self.trail.seen.add(place)
        self.trail.target = moved

    def _accept(self, page: Page, header: str = "") -> None:
        trail, target = self.trail, self.target
        found = links.Directives()
        if links.may_hold_directives(page.open().body):
            found = links.read_directives(html_of(page), target.url)
        if found.forward and place_of(found.forward) != place_of(target.url):
            return self._move(found.forward)
        old = self._old_page()
        if (target.role is Role.HOME or (old and old is not page)) and (junk := junk_kind(html_of(page))):
            if not trail.previous:
                trail.pages.append(page)  # for the record; the index has the same filter
            raise FetchError(Outcome(junk), target.url)
        page.keep, page.follow = robots.index_and_follow((*header.split("\n"), found.robots))
        if target.role is not Role.LINK:
            own = [each for each in found.frames if host_key(each) == host_key(target.url)]
            if found.frames and not own and target.role is Role.HOME and page.follow:
                return self._move(found.frames[0])  # a domain that only frames the real site
            self._widen_scope()
            trail.queue.extend((each, each, Role.FRAME) for each in own if page.follow)
        elif page.follow:
            trail.queue.extend((each, each, Role.LINK) for each in found.frames)
        if not repeats(page, trail.pages):
            trail.pages.append(page)
        trail.target = None
        return None

    def _widen_scope(self) -> None:
        """The first page sets the scope; a move within the listed scope does not narrow it."""
        chain = (*self.target.hops, self.target.url)
        self.trail.seen.update(map(place_of, chain))
        scope, final = scope_of(self.target.url), place_of(self.target.url)
        if self.target.role is Role.HOME:
            self.trail.scopes += [each for each in map(scope_of, chain) if covers(each, final)]
        elif scope.path:  # a frame that shows the host's home page does not make the host ours
            self.trail.scopes.append(scope)

    def _old_page(self) -> Page | None:
        return self.trail.previous.get(place_of(self.target.url)) if self.trail.previous else None

    def fail(self, error: FetchError) -> float:
        """Take a failure of the target. Return the seconds to wait before a retry, or 0 if there is none."""
        trail, outcome = self.trail, error.outcome
        at_home = self.target.role is Role.HOME
        if trail.retries < PASSING.get(outcome, 0) and (at_home or trail.setbacks < MAX_SETBACKS):
            trail.retries += 1
            trail.setbacks += not at_home
            return float(2 ** (trail.retries - 1))
        trail.setbacks += 2 * (outcome in (Outcome.TIMEOUT, Outcome.UNREACHABLE))
        if at_home or outcome is Outcome.RATE_LIMITED or trail.setbacks >= 2 * MAX_SETBACKS:
            self.abandon(error)
            return 0
        first = (*self.target.hops, self.target.url)[0]
        old = trail.previous.get(place_of(first))
        if old and outcome is not Outcome.ROBOTS_DENIED and not repeats(old, trail.pages):
            trail.pages.append(old)
        trail.target = None
        return 0

    def abandon(self, error: FetchError) -> None:
        """End early. The last visit's pages stay, unless robots.txt now forbids them."""
        trail, rules = self.trail, self.visit.rules
        fetched = {place_of(page.row.url) for page in trail.pages}
        for place, old in trail.previous.items():
            if place not in fetched and robots.allows(rules.get(origin_of(old.row.url), ""), old.row.url):
                trail.pages.append(old)
        if error.outcome is Outcome.ROBOTS_DENIED:
            trail.pages = [
                each for each in trail.pages if host_key(each.row.url) != host_key(self.target.url)
            ]
        self.visit.host_failed = trail.robots is not None
        self._finish(error.outcome, error.detail)

    def skip(self, reason: str) -> None:
        """Give up the step that crashed: a page, or the reading of one's links."""
        if self.trail.target:
            self.visit.detail = f"{self.target.url}: {reason}"
            self.fail(FetchError(Outcome.CRASHED, self.visit.detail))
        else:
            self.trail.page_read, self.trail.links_read = self.trail.page_read + 1, 0

    def advance(self) -> None:
        """Choose the next target, or end the visit."""
        trail = self.trail
        enough = sum(page.keep for page in trail.pages) >= self.wanted
        trail.target = None if enough or trail.targets >= TARGETS_PER_PAGE * self.wanted else self._next()
        trail.robots, trail.retries = None, 0
        trail.targets += 1
        if trail.target is None:
            kept = any(page.keep for page in trail.pages)
            self._finish(Outcome.DONE if kept else Outcome.NOINDEX, self.visit.detail)

    def _next(self) -> Target | None:
        trail = self.trail
        while trail.queue or self._queue_links():
            reference, base, role = trail.queue.popleft()
            url = web_url(reference, base)
            if url is None or (place := place_of(url)) in trail.seen or plainly_not_a_page(url):
                continue
            if role is Role.LINK and not any(covers(scope, place) for scope in trail.scopes):
                continue
            if not robots.allows(self.visit.rules.get(origin_of(url), ""), url):
                continue
            if not is_calendar(url) or role is Role.FRAME:
                trail.seen.add(place)
                return Target(url, role)
            if len(trail.calendars) < self.wanted:
                trail.seen.add(place)
                trail.calendars.append(url)
        return Target(trail.calendars.pop(0), Role.LINK) if trail.calendars else None

    def _queue_links(self) -> bool:
        """Queue more links from the earliest page that has some; only as many as may be needed."""
        trail = self.trail
        while trail.page_read < len(trail.pages):
            page, start = trail.pages[trail.page_read], trail.links_read
            stop = min(4 * start + self.wanted + 3, MAX_LINKS)
            html = html_of(page) if page.follow else ""
            base = links.base_of(html, page.row.url)
            trail.queue.extend(
                (each, base, Role.LINK) for each in islice(links.references(html), start, stop)
            )
            more = len(trail.queue) == stop - start and stop < MAX_LINKS
            trail.page_read, trail.links_read = (trail.page_read, stop) if more else (trail.page_read + 1, 0)
            if trail.queue:
                return True
        return False

    def _finish(self, outcome: Outcome, detail: str) -> None:
        self.visit.harvest = harvest_of([page for page in self.trail.pages if page.keep][: self.wanted])
        self.visit.end(outcome, detail)


def _outcome_of(response: Response) -> Outcome:
    if response.status == 429 or response.retry_after is not None:
        return Outcome.RATE_LIMITED
    if response.status >= 500 or response.status == 408:
        return Outcome.SERVER_ERROR
    return Outcome.NOT_FOUND if response.status in (404, 410) else Outcome.HTTP_ERROR
