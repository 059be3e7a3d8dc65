"""The driver's reads and writes. A site's outcome and pages are committed together."""

import logging
import time
from collections import Counter, deque

from ...common.urls import web_url
from ...store import sites
from ...store.pages import read_pages, write_pages
from ...store.status import RECENT_SITES
from ...store.store import Store
from ..messages import LEASE_TERM
from ..outcomes import DOUBTFUL, TEMPORARY, Outcome, retry_in
from ..settings import CrawlSettings
from ..site.state import PackedPages, Visit
from .plan import Plan

log = logging.getLogger(__name__)

COMMIT_EVERY = 0.25  # seconds
_RELABEL_AT_ONCE = 20_000
_COMMIT_BYTES = 32 * 2**20


def new_visit(store: Store, site_id: int, pages: int) -> Visit:
    """Begin a visit. It wants `pages` pages, or as many as the site already has."""
    site = sites.read_site(store, site_id) or sites.Site("", Outcome.PENDING, 0, None, 0, None)
    url = web_url(site.url) or ""
    visit = Visit(
        site_id, url, url, max(pages, site.pages), first=not site.visited_at, failures=site.failures
    )
    if not url:
        visit.end(Outcome.INVALID_URL, "not a valid http or https URL")
    elif site.pages:
        visit.previous = PackedPages.of(read_pages(store, site_id))
    return visit


def write_visit(store: Store, visit: Visit) -> None:
    """Write an ended visit's outcome and pages, within a transaction."""
    assert visit.outcome
    if not (site := sites.read_site(store, visit.site_id)):
        return  # an import has removed it
    visit.pack()
    if visit.result:
        write_pages(store, visit.site_id, visit.result.load())
        sites.write_page_limit(store, visit.site_id, visit.wanted)
    failures, wait = 0, None
    if visit.incomplete or visit.outcome in TEMPORARY or visit.outcome in DOUBTFUL:
        early = int((site.retry_at or 0) - time.time())  # an attempt ahead of its time uses up no retry
        failures, wait = (site.failures, early) if early > 0 else (site.failures + 1, None)
    wait = wait or retry_in(visit.outcome, failures)
    sites.write_outcome(store, visit.site_id, visit.outcome, visit.detail, failures=failures, retry_in=wait)


class Recorder:
    """Gathers ended visits and hosts' waits, and commits them several times a second."""

    def __init__(self, store: Store, plan: Plan, settings: CrawlSettings) -> None:
        self.store, self.delay, self._wanted = store, settings.delay, settings.pages
        store.wait_for_locks(900)  # outlast the import of a whole dump
        self.outcomes: Counter[str] = Counter()
        self.recent: deque[str] = deque(maxlen=RECENT_SITES)
        self.pages = self.first_visits = self.bugs = 0
        self._ended: list[Visit] = []
        self._waits: dict[str, tuple[float, float]] = {}
        self._relabel = [
            (outcome, ids[start : start + _RELABEL_AT_ONCE])
            for outcome, ids in ((Outcome.EXCLUDED, plan.excluded), (Outcome.PENDING, plan.included))
            for start in range(0, len(ids), _RELABEL_AT_ONCE)
        ]
        self._committed, self._uncommitted_bytes = time.time(), 0
        self._quiet_from = 0.0

    def begin(self, outlive: float) -> None:
        """Learn when the last run made its last request, and note that this one is making more.

        `outlive` is for how long this run's workers would go on if it were killed.
        """
        last = self.store.recall("crawl_requests", {"quiet_from": 0})
        latest = time.time() + last.get("outlive", LEASE_TERM)
        self._quiet_from = min(last.get("quiet_from", latest), latest)
        with self.store.transaction():
            sites.drop_waits(self.store, before=time.time() - 86400)
            self.store.remember("crawl_requests", {"outlive": outlive})

    def end(self, quiet_from: float) -> None:
        while self._relabel or self._ended or self._waits:
            self.commit()
        self.store.remember("crawl_requests", {"quiet_from": max(quiet_from, self._quiet_from)})

    def wait_of(self, host: str) -> tuple[float, float]:
        """When a host may first be asked, and its Crawl-delay."""
        until, crawl_delay = self._waits.get(host) or sites.read_wait(self.store, host)
        return max(until, self._quiet_from + max(self.delay, crawl_delay)), crawl_delay

    def note_wait(self, host: str, until: float, crawl_delay: float) -> None:
        self._waits[host] = until, crawl_delay

    def host_of(self, site_ids: list[int]) -> str:
        return sites.host_of_sites(self.store, site_ids)

    def new_visit(self, site_id: int) -> Visit:
        return new_visit(self.store, site_id, self._wanted)

    def done_sites(self, count: int) -> list[str]:
        return [url for each in sites.done_sites(self.store, count) if (url := web_url(each))]

    def record(self, visit: Visit) -> None:
        if visit.bug:
            self.bugs += 1
            log.error("A bug in odpkit stopped the visit to %s, which stays due.\n%s", visit.url, visit.bug)
        else:
            self._ended.append(visit)
            self._uncommitted_bytes += visit.size

    def commit_due(self) -> bool:
        overdue = (self._ended or self._relabel) and time.time() > self._committed + COMMIT_EVERY
        return bool(self._waits or overdue or self._uncommitted_bytes > _COMMIT_BYTES)

    def commit(self) -> None:
        ended, waits = self._ended, self._waits
        self._ended, self._waits, self._uncommitted_bytes = [], {}, 0
        with self.store.transaction():
            if self._relabel:
                outcome, ids = self._relabel.pop()
                sites.label_unvisited(self.store, ids.tolist(), outcome)
            sites.write_waits(self.store, waits)
            for visit in ended:
                write_visit(self.store, visit)
        self.outcomes.update(str(visit.outcome) for visit in ended)
        self.recent.extend(
            str(visit.outcome) for visit in ended if visit.outcome is Outcome.DONE or not visit.failures
        )
        self.first_visits += sum(visit.first for visit in ended)
        self.pages += sum(len(visit.result.infos) for visit in ended if visit.result)
        self._committed = time.time()
