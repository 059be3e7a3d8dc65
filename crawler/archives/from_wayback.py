"""`crawl --wayback`: the pages of dead and parked sites, from a web archive's server."""

import logging
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from ..common.progress import progress_bar
from ..fetch.driver.plan import plan_run
from ..fetch.driver.recorder import new_visit
from ..fetch.http.response import Response
from ..fetch.outcomes import Outcome
from ..fetch.settings import CrawlSettings
from ..fetch.site.state import Visit
from ..store import sites
from ..store.store import Store
from .memento import MementoClient
from .replay import DEAD, forget_junk, replay

log = logging.getLogger(__name__)

YEAR = 365 * 86400
YEARS_BACK = 0, 1, 3, 7, 15, 31  # before a capture that is itself parked or an error


def visits_from_wayback(
    store: Store, settings: CrawlSettings, server: str, when: float, date: str | None
) -> Iterator[Visit]:
    """The ended visits of the dead sites that the server has. Those that it lacks are not asked for twice."""
    chosen = plan_run(store, replace(settings, retry=DEAD, refresh=None)).sites.tolist()
    with closing(MementoClient(server, settings)) as client:
        question, lacking = f"{client.base} {date or ''}", 0
        for site in progress_bar(chosen, desc="Asking the archive", unit=" sites"):
            state = sites.read_site(store, site)
            asked = sites.archive_lacks(store, site, question) and settings.refresh is None
            if not state or state.outcome not in DEAD or asked:
                continue
            visit = new_visit(store, site, settings.pages)
            forget_junk(visit)
            if visit.previous:  # it has good pages from before it died
                continue
            if found := _last_alive(client, visit, when):
                yield found
            else:
                lacking += 1
                if client.has_answered:  # or else the address may be wrong
                    sites.note_archive_lacks(store, site, question)
    if lacking:
        log.info("%s has no good copy of %d dead sites.", client.base, lacking)


def _last_alive(client: MementoClient, visit: Visit, when: float) -> Visit | None:
    """Try the capture nearest to `when`. If the site was dead by then, go back in ever longer steps."""
    tried: set[int | None] = set()
    for years in YEARS_BACK:
        if (home := client.get(visit.url, when - years * YEAR)) is None:
            break
        if home.fetched_at in tried:
            continue
        tried.add(home.fetched_at)
        attempt = _visit_at(client, replace(visit, rules={}), home)
        if attempt.outcome is Outcome.DONE:
            return attempt
        if attempt.outcome in (Outcome.ROBOTS_DENIED, Outcome.NOINDEX):
            break
        when = min(when, home.fetched_at or when)
    return None


def _visit_at(client: MementoClient, visit: Visit, home: Response) -> Visit:
    """Visit a site as it was when its first page was captured."""

    def get(url: str) -> Response | None:
        response = home if url == visit.url else client.get(url, home.fetched_at or 0)
        return response if response and response.status < 400 else None

    replay(visit, get)
    return visit
