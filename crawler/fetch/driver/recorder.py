"""The driver's reads and writes. A site's outcome, bundle and page rows are committed together."""

import time
from collections import Counter
from typing import TYPE_CHECKING

from ...common.urls import web_url
from ...store import sites
from ...store.pages import read_pages, write_pages
from ...store.store import Store
from ..messages import LEASE_TERM
from ..outcomes import PASSING, Outcome
from ..site.state import Visit

if TYPE_CHECKING:
    from .plan import Plan

COMMIT_EVERY = 0.25  # seconds
# The wait before a later run tries a site again, by the runs that it has failed; then only --refresh does.
RETRY_AFTER = (0, 3600, 6 * 3600, 86400, 7 * 86400)
_RELABEL_AT_ONCE = 20_000


class Ledger:
    def __init__(self, store: Store, plan: "Plan", delay: float) -> None:
        self.store, self.delay = store, delay
        store.connection.execute("PRAGMA busy_timeout = 900000")  # outlast the import of a whole dump
        self.outcomes: Counter[str] = Counter()
        self.pages = self.first_visits = 0
        self._ended: list[Visit] = []
        self._waits: dict[str, tuple[float, float]] = {}
        self._relabel = [
            (outcome, ids[start : start + _RELABEL_AT_ONCE])
            for outcome, ids in ((Outcome.EXCLUDED, plan.excluded), (Outcome.PENDING, plan.included))
            for start in range(0, len(ids), _RELABEL_AT_ONCE)
        ]
        self._committed = time.time()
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
        """The host that these sites share. An import may have removed some of them."""
        return sites.host_of_sites(self.store, site_ids)

    def new_visit(self, site_id: int) -> Visit:
        return new_visit(self.store, site_id)

    def sites_that_answered(self, count: int) -> list[str]:
        return [url for each in sites.done_sites(self.store, count) if (url := web_url(each))]

    def record(self, visit: Visit) -> None:
        self._ended.append(visit)

    def commit_due(self) -> bool:
        waiting = self._ended or self._relabel
        return bool(self._waits or (waiting and time.time() > self._committed + COMMIT_EVERY))

    def commit(self) -> None:
        ended, waits = self._ended, self._waits
        self._ended, self._waits = [], {}
        with self.store.transaction():
            if self._relabel:
                outcome, ids = self._relabel.pop()
                sites.label_unvisited(self.store, ids.tolist(), outcome)
            sites.write_waits(self.store, waits)
            for visit in ended:
                write_visit(self.store, visit)
        self.outcomes.update(str(visit.outcome) for visit in ended)
        self.first_visits += sum(visit.first for visit in ended)
        self.pages += sum(len(visit.harvest.infos) for visit in ended if visit.harvest)
        self._committed = time.time()


def new_visit(store: Store, site_id: int) -> Visit:
    site = sites.read_site(store, site_id)
    url = (site and web_url(site.url)) or ""
    visit = Visit(site_id, url, needs=url, first=not (site and site.visited_at))
    if not url:
        visit.end(Outcome.INVALID_URL, "not a valid http or https URL")
    elif site and site.pages:
        visit.previous = read_pages(store, site_id)
    return visit


def write_visit(store: Store, visit: Visit) -> None:
    """Write an ended visit's outcome and pages, within a transaction."""
    if not (site := sites.read_site(store, visit.site_id)):
        return  # an import has removed it
    failures = site.failures + 1 if visit.outcome in PASSING else 0
    retry_in = RETRY_AFTER[failures - 1] if 0 < failures <= len(RETRY_AFTER) else None
    if visit.outcome is Outcome.PRIVATE_ADDRESS:
        retry_in = 0  # it costs no request, and the next run may allow it
    if visit.harvest:
        write_pages(store, visit.site_id, visit.harvest)
    outcome = str(visit.outcome)
    sites.write_outcome(store, visit.site_id, outcome, visit.detail, failures=failures, retry_in=retry_in)
