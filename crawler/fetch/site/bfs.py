"""The breadth-first search of one site. It decides what to request and what each answer means; no I/O.

Until the visit has an outcome, call `advance` if the search has no target; otherwise request `next_url` and
pass the response to `receive`. Pass any FetchError, from these calls or from the request, to `fail`.
"""

from contextlib import suppress

from ...common.errors import StorageError
from ...common.html_scan import find_elements, rough_text
from ...common.urls import host_key, origin_of, path_and_query
from ...readers.encoding import decode_html
from ..http.response import Response
from ..outcomes import RETRY_AFTER, TEMPORARY, FetchError, Outcome
from ..spool import Spooled
from . import links, robots
from .junk import junk_kind
from .link_queue import allowed, next_target
from .page import Page
from .revisit import merge
from .scope import covers, place_of, plainly_not_a_page, scope_of
from .state import Role, SearchState, Target, Visit

MAX_REDIRECTS = 10
MAX_LINK_FAILURES = 6  # then a site's failing links get no more retries, and at twice that its visit ends
TARGETS_PER_PAGE = 5  # requests that a site may spend on broken links and copies, for each page wanted

_DROPPED = Outcome.NOT_FOUND, Outcome.NOT_HTML, Outcome.ROBOTS_DENIED


class Walk:
    def __init__(self, visit: Visit) -> None:
        if visit.search is None:
            previous = {}
            with suppress(StorageError):  # a revisit is the cure for a damaged bundle
                stored = visit.previous.load().unpack() if visit.previous else []
                previous = {place_of(info.url): Page.from_store(info, page) for info, page in stored}
            visit.search, visit.previous = SearchState(Target(visit.url, Role.HOME), previous), None
        self.visit, self.state = visit, visit.search
        self.crawl_delay = 0.0  # that robots.txt asks for, before the URL that `next_url` gave

    @property
    def target(self) -> Target:
        assert self.state.target
        return self.state.target

    def advance(self) -> None:
        """Choose the next target, or end the visit."""
        state, wanted = self.state, self.visit.wanted
        missing = wanted - sum(page.keep and not page.duplicate for page in state.pages)
        go_on = missing > 0 and state.targets < TARGETS_PER_PAGE * wanted
        state.target = next_target(self.visit, state, missing) if go_on else None
        state.robots, state.retries = None, 0
        state.targets += 1
        if state.target is None:
            self._finish(Outcome.DONE, self.visit.detail or (state.failure if missing > 0 else ""))

    def next_url(self) -> str:
        """The URL to request now: the target, once its robots.txt is known and allows it."""
        url, self.crawl_delay = self.target.url, 0
        if plainly_not_a_page(url):
            raise FetchError(Outcome.NOT_HTML, url)
        if (rules := self.visit.rules.get(origin_of(url))) is None:
            self.state.robots = self.state.robots or Target(origin_of(url) + "/robots.txt", Role.LINK)
            return self.state.robots.url
        self.state.robots = None
        if not allowed(self.visit, url):
            raise FetchError(Outcome.ROBOTS_DENIED, url)
        if (asked := robots.crawl_delay(rules.read())) > robots.MAX_CRAWL_DELAY:
            raise FetchError(Outcome.CRAWL_DELAY, f"robots.txt asks for a Crawl-delay of {asked:g} s")
        self.crawl_delay = asked
        return url

    def conditions(self) -> dict[str, str]:
        """The headers that spare an unchanged page its transfer."""
        old = self._old_page()
        if self.state.robots or not old or old.info.url != self.target.url:
            return {}
        headers = {"If-None-Match": old.info.etag, "If-Modified-Since": old.info.last_modified}
        return {name: value for name, value in headers.items() if value}

    def receive(self, response: Response) -> None:
        where = f"HTTP {response.status} at {response.url}"
        if response.is_challenge:
            raise FetchError(Outcome.CHALLENGE, where)
        if self.state.robots:
            self._receive_robots(self.state.robots, response)
        elif location := response.location:
            self._move(location, permanently=response.status in (301, 308))
        elif response.status == 304 and (old := self._old_page()):
            self._accept(old)
        elif not 200 <= response.status < 300:
            raise FetchError(_outcome_of(response), where)
        elif not response.is_html and (response.body or response.content_type):
            raise FetchError(Outcome.NOT_HTML, f"{response.content_type} at {response.url}")
        elif response.cut and (old := self._old_page()) and not old.info.cut:
            self._accept(old)
        elif "refresh" not in response.headers and _is_empty(response):
            raise FetchError(Outcome.SERVER_ERROR, f"an empty or broken page at {response.url}")
        else:
            refresh = response.escaped("refresh") if "refresh" in response.headers else ""
            self._accept(Page.from_response(response), response.headers.get("x-robots-tag", ""), refresh)

    def _receive_robots(self, asked: Target, response: Response) -> None:
        if (location := response.location) and len(asked.hops) < robots.MAX_REDIRECTS:
            self.state.robots = asked.moved_to(location)
            return
        rules = self.visit.rules[origin_of(self.target.url)] = Spooled(robots.rules_in(response))
        if not location and response.url == origin_of(response.url) + "/robots.txt":
            self.visit.rules[origin_of(response.url)] = rules  # as after a redirect to HTTPS
        self.state.robots, self.state.retries = None, 0

    def _move(self, url: str, permanently: bool = False) -> None:
        state, moved, place = self.state, self.target.moved_to(url), place_of(url)
        if len(moved.hops) > MAX_REDIRECTS or moved.hops.count(url) > 1:  # once more may be to set a cookie
            raise FetchError(Outcome.REDIRECT_LOOP, url)
        if moved.role is Role.HOME:
            listed = scope_of(self.visit.url)
            if listed.path and scope_of(url) == (listed.host, "", frozenset()):
                raise FetchError(Outcome.SOFT_404, f"it leads to its host's home page, {url}")
        elif place not in map(place_of, moved.hops):
            strays = moved.role is Role.LINK and not any(covers(each, place) for each in state.scopes)
            if strays or place in state.seen:
                return self._give_up(gone=permanently)
            state.seen.add(place)
        state.target = moved
        return None

    def _accept(self, page: Page, robots_header: str = "", refresh_header: str = "") -> None:
        state, target, found = self.state, self.target, links.Directives()
        if refresh_header or links.may_hold_directives(page.body.read()):
            found = links.read_directives(page.html(), target.url, refresh_header)
        if found.forward and _leads_away(found.forward, target):
            return self._move(found.forward)
        places = [
            *map(place_of, (target.url, *target.hops)),
            *(state.previous if target.role is Role.HOME else ()),
        ]
        page.replaces = next((each for each in places if each in state.previous), None)
        if (target.role is Role.HOME or page.replaces) and (junk := junk_kind(page.html())):
            if not state.previous:
                state.pages.append(page)  # for the record; the index has the same filter
            raise FetchError(Outcome(junk), target.url)
        if found.script_forward and _leads_away(found.script_forward, target):
            return self._move(found.script_forward)
        page.keep, page.follow = robots.index_and_follow((*robots_header.split("\n"), found.robots))
        frames = found.frames if page.follow else ()
        if target.role is not Role.LINK:
            own = tuple(each for each in frames if host_key(each) == host_key(target.url))
            if frames and not own and target.role is Role.HOME:
                return self._move(frames[0])  # a domain that only frames the real site
            self._widen_scope()
            frames = own
        state.frames += (
            Target(each, Role.LINK if target.role is Role.LINK else Role.FRAME) for each in frames
        )
        page.duplicate = page.repeats(state.pages)
        if page.replaces or not page.duplicate:
            state.pages.append(page)
        state.target = None
        return None

    def _widen_scope(self) -> None:
        """The first page sets the scope; a move within the listed scope does not narrow it."""
        chain = (*self.target.hops, self.target.url)
        self.state.seen.update(map(place_of, chain))
        scope, final = scope_of(self.target.url), place_of(self.target.url)
        if self.target.role is Role.HOME:
            self.state.scopes += [each for each in map(scope_of, chain) if covers(each, final)]
        elif scope.path:  # a frame that shows the host's home page does not make the host ours
            self.state.scopes.append(scope)

    def _old_page(self) -> Page | None:
        return self.state.previous.get(place_of(self.target.url)) if self.state.previous else None

    def fail(self, error: FetchError) -> float:
        """Take a failure of the target. Return the seconds to wait before a retry, or 0 if there is none."""
        state, outcome = self.state, error.outcome
        at_home = self.target.role is Role.HOME
        if state.retries < TEMPORARY.get(outcome, 0) and (at_home or state.link_failures < MAX_LINK_FAILURES):
            state.retries += 1
            state.link_failures += not at_home
            return float(2 ** (state.retries - 1))
        state.link_failures += 2 * (outcome in (Outcome.TIMEOUT, Outcome.UNREACHABLE))
        if at_home or outcome is Outcome.RATE_LIMITED or state.link_failures >= 2 * MAX_LINK_FAILURES:
            self.abandon(error)
            return 0
        if outcome in TEMPORARY:
            state.failure = f"incomplete: {outcome}, {error.detail}"
            self.visit.incomplete = True
        self._give_up(gone=outcome in _DROPPED)
        return 0

    def _give_up(self, gone: bool) -> None:
        """Leave the target. Its stored page keeps its position, unless the site has dropped it."""
        state, place = self.state, place_of((*self.target.hops, self.target.url)[0])
        if gone:
            state.gone.add(place)
        elif old := state.previous.get(place):
            old.replaces = place
            state.pages.append(old)
        state.target = None

    def abandon(self, error: FetchError) -> None:
        """End early. The last visit's pages stay, unless robots.txt now forbids them."""
        self.visit.host_failed = self.state.robots is not None
        self._finish(error.outcome, error.detail)

    def skip(self, reason: str) -> None:
        """Give up the step that crashed: a page, or the reading of one's links."""
        state = self.state
        if state.target:
            self.visit.detail = f"{self.target.url}: {reason}"
            self.fail(FetchError(Outcome.CRASHED, self.visit.detail))
        else:
            state.page_read, state.links_read = state.page_read + 1, 0

    def _finish(self, outcome: Outcome, detail: str) -> None:
        visit, state = self.visit, self.state
        visit.kept, held_back = merge(state, lasting=visit.failures >= len(RETRY_AFTER))
        visit.kept = [page for page in visit.kept if not state.previous or allowed(visit, page.info.url)]
        del visit.kept[visit.wanted :]
        broken = next((page for page in visit.kept if page.broken), None)
        visit.incomplete = bool(broken or held_back or (visit.incomplete and len(visit.kept) < visit.wanted))
        if outcome is Outcome.DONE:
            if held_back and held_back[0] is state.pages[0]:
                outcome = Outcome.SERVER_ERROR
            elif not visit.kept:
                outcome = Outcome.NOINDEX
            if held_back:
                detail = f"a stand-in for the stored page at {held_back[0].info.url}"
            elif broken:
                detail = f"incomplete: {broken.info.url} broke off"
        visit.end(outcome, detail)


def _leads_away(forward: str, page: Target) -> bool:
    """Whether a page forwards to another one, and does not just reload. `/` may forward to `/index.php`."""
    paths = {path_and_query(url)[0].partition(";")[0] for url in (*page.hops, page.url)}
    return (
        place_of(forward) != place_of(page.url) or path_and_query(forward)[0].partition(";")[0] not in paths
    )


def _is_empty(response: Response) -> bool:
    if response.broken:
        return len(rough_text(decode_html(response.body, response.content_type))) < links.NO_TEXT
    return not response.body or response.body.isspace()


def _outcome_of(response: Response) -> Outcome:
    if response.status in (404, 410):
        return Outcome.NOT_FOUND
    if response.status == 429 or response.retry_after is not None:
        return Outcome.RATE_LIMITED
    html = decode_html(response.body, response.content_type)
    title = next((f"<title>{inner}</title>" for _, inner in find_elements(html, "title")), "")
    if Outcome.CHALLENGE in (junk_kind(html), junk_kind(title)):  # on an error page, a title is proof enough
        return Outcome.CHALLENGE
    return Outcome.SERVER_ERROR if response.status >= 500 or response.status == 408 else Outcome.HTTP_ERROR
