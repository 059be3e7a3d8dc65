"""The order in which a site's links are requested: breadth first, and links of little value last."""

from itertools import islice

from ...common.urls import origin_of, web_url
from . import links, robots
from .scope import comes_last, covers, place_of, plainly_not_a_page
from .state import Role, SearchState, Target, Visit

MAX_LINKS = 10_000  # read from one page


def allowed(visit: Visit, url: str) -> bool:
    """Whether robots.txt allows a URL, as far as the visit knows."""
    rules = visit.rules.get(origin_of(url))
    return rules is None or robots.allows(rules.read(), url)


def next_target(visit: Visit, state: SearchState, missing: int) -> Target | None:
    """Frames, then links, then the pages of the last visit to which no link has led."""
    while state.frames:
        if _admit(visit, state, frame := state.frames.pop(0)):
            state.seen.add(place_of(frame.url))
            return frame
    while not state.queue and state.page_read < len(state.pages):
        _queue_links(visit, state, missing)
    if state.queue or state.deferred:
        return (state.queue or state.deferred).popleft()
    for place, old in state.previous.items():
        if _admit(visit, state, target := Target(old.info.url, Role.LINK)):
            state.seen.add(place)
            return target
    return None


def _queue_links(visit: Visit, state: SearchState, missing: int) -> None:
    """Queue links from the earliest page that has some left; only as many as may be needed."""
    page = state.pages[state.page_read]
    html = page.html() if page.follow and not page.duplicate else ""
    base = links.base_of(html, page.info.url)
    for reference, text in islice(links.find_links(html), state.links_read, MAX_LINKS):
        state.links_read += 1
        if not reference.isascii() and "?" in reference:
            reference = links.with_query_encoded(reference, page.body.read(), page.content_type)
        url = web_url(reference, base)
        if not url or not _admit(visit, state, target := Target(url, Role.LINK)):
            continue
        queue = state.deferred if comes_last(url, text) else state.queue
        if queue is state.queue or len(queue) < visit.wanted:
            state.seen.add(place_of(url))
            queue.append(target)
        if len(state.queue) >= missing + state.targets // 2:  # the more failures so far, the more spares
            return
    state.page_read, state.links_read = state.page_read + 1, 0


def _admit(visit: Visit, state: SearchState, target: Target) -> bool:
    place = place_of(target.url)
    return (
        place not in state.seen
        and (target.role is Role.FRAME or any(covers(scope, place) for scope in state.scopes))
        and (state.available is None or place in state.available)
        and not plainly_not_a_page(target.url)
        and allowed(visit, target.url)
    )
