"""A site's visit with an archive in place of the network: the same search, scope, order and filters."""

import re
from collections.abc import Callable, Container, Sequence

from ..fetch.http.response import Response
from ..fetch.outcomes import FetchError, Outcome
from ..fetch.site.bfs import Walk
from ..fetch.site.junk import junk_kind
from ..fetch.site.page import Page
from ..fetch.site.scope import Place, place_of
from ..fetch.site.state import Role, Target, Visit

# The site is gone, or something else has taken its place.
DEAD = (
    Outcome.NO_SUCH_HOST,
    Outcome.DNS_ERROR,
    Outcome.UNREACHABLE,
    Outcome.TIMEOUT,
    Outcome.TLS_ERROR,
    Outcome.SERVER_ERROR,
    Outcome.ROBOTS_UNAVAILABLE,
    Outcome.HTTP_ERROR,
    Outcome.NOT_FOUND,
    Outcome.REDIRECT_LOOP,
    Outcome.PARKED,
    Outcome.SOFT_404,
)
_CRAWL_DELAY = re.compile(rb"crawl[- ]delay\s*:.*", re.IGNORECASE)


def replay(
    visit: Visit,
    get: Callable[[str], Response | None],
    available: Container[Place] | None = None,
    pages: Sequence[str] = (),
) -> None:
    """Bring a visit to its end. If the archive lacks its first page it has no outcome, and `needs` that page.

    `get` gives what the archive has for a URL. With `available`, links to other places are not even tried.
    `pages` are taken in place of the first page and its links.
    """
    walk = Walk(visit)
    state = walk.state
    state.available, state.frames = available, [Target(url, Role.FRAME) for url in pages[1:]]
    if pages and place_of(pages[0]) != place_of(visit.url):
        state.target = walk.target.moved_to(pages[0])
    while visit.outcome is None:
        try:
            if state.target is None:
                walk.advance()
                continue
            url = visit.needs = walk.next_url()
            response = get(url)
            if state.robots:
                walk.receive(_robots(url, response))
            elif response:
                walk.receive(response)
            elif state.target.role is Role.HOME:
                return
            else:
                state.target = None
        except FetchError as error:
            walk.fail(error)
    visit.incomplete = False  # asking the archive again would not help


def _robots(url: str, response: Response | None) -> Response:
    """The site's rules hold for its copy too, but not its Crawl-delay."""
    if response is None:
        return Response(url, 404, {}, b"", cut=False)
    return response._replace(body=_CRAWL_DELAY.sub(b"crawl-delay: 0", response.body))


def forget_junk(visit: Visit) -> None:
    """A parked or error page, which a crawl stores for the record, is nothing for a visit to preserve."""
    if visit.previous and len(visit.previous.infos) == 1:
        (stored,) = visit.previous.load().unpack()
        if junk_kind(Page.from_store(*stored).html()):
            visit.previous = None
