"""The driver's reads and writes. A site's outcome, bundle and page rows are committed together."""

import sqlite3
import time
from collections import Counter
from typing import TYPE_CHECKING

from ...common.urls import web_url
from ...store.store import Store
from ..messages import LEASE_TERM
from ..outcomes import PASSING, Outcome
from ..site.state import Harvest, PageRow, Visit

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
        with self.store.transaction() as connection:
            connection.execute("DELETE FROM waits WHERE until < ?", (time.time() - 86400,))
            self.store.remember("crawl_requests", {"outlive": outlive})

    def end(self, quiet_from: float) -> None:
        while self._relabel or self._ended or self._waits:
            self.commit()
        self.store.remember("crawl_requests", {"quiet_from": max(quiet_from, self._quiet_from)})

    def wait_of(self, host: str) -> tuple[float, float]:
        """When a host may first be asked, and its Crawl-delay."""
        row = self.store.connection.execute("SELECT until, crawl_delay FROM waits WHERE host = ?", (host,))
        until, crawl_delay = self._waits.get(host) or row.fetchone() or (0, 0)
        return max(until, self._quiet_from + max(self.delay, crawl_delay)), crawl_delay

    def note_wait(self, host: str, until: float, crawl_delay: float) -> None:
        self._waits[host] = until, crawl_delay

    def host_of(self, site_ids: list[int]) -> str:
        """The host that these sites share. An import may have removed some of them."""
        query = "SELECT name FROM sites JOIN hosts ON hosts.id = host_id WHERE sites.id = ?"
        return next((name for each in site_ids if (name := self.store.scalar(query, each))), "")

    def new_visit(self, site_id: int) -> Visit:
        execute = self.store.connection.execute
        query = "SELECT url, content_hash, visited_at FROM sites WHERE id = ?"
        listed, content_hash, visited_at = execute(query, (site_id,)).fetchone() or ("", None, None)
        url = web_url(listed) or ""
        visit = Visit(site_id, url, needs=url, first=visited_at is None)
        if not url:
            visit.end(Outcome.INVALID_URL, "not a valid http or https URL")
        elif content_hash is not None:
            query = (
                "SELECT url, size, cut, etag, last_modified FROM pages WHERE site_id = ? ORDER BY position"
            )
            rows = [PageRow(*row) for row in execute(query, (site_id,))]
            bundle = self.store.scalar("SELECT data FROM bundles WHERE site_id = ?", site_id)
            visit.previous = Harvest(bundle, content_hash, rows)
        return visit

    def sites_that_answered(self, count: int) -> list[str]:
        query = "SELECT url FROM sites WHERE outcome = 'done' GROUP BY host_id LIMIT ?"
        return [url for (row,) in self.store.connection.execute(query, (count,)) if (url := web_url(row))]

    def record(self, visit: Visit) -> None:
        self._ended.append(visit)

    def commit_due(self) -> bool:
        waiting = self._ended or self._relabel
        return bool(self._waits or (waiting and time.time() > self._committed + COMMIT_EVERY))

    def commit(self) -> None:
        ended, waits = self._ended, self._waits
        self._ended, self._waits = [], {}
        with self.store.transaction() as connection:
            if self._relabel:
                outcome, ids = self._relabel.pop()
                connection.execute(
                    "UPDATE sites SET outcome = ? WHERE visited_at IS NULL"
                    " AND id IN (SELECT value FROM json_each(?))",
                    (outcome, str(ids.tolist())),
                )
            rows = ((host, *wait) for host, wait in waits.items())
            connection.executemany("REPLACE INTO waits VALUES (?, ?, ?)", rows)
            if sum(_write(connection, visit) for visit in ended):
                self.store.mark_changed()
        self.outcomes.update(str(visit.outcome) for visit in ended)
        self.first_visits += sum(visit.first for visit in ended)
        self.pages += sum(len(visit.harvest.rows) for visit in ended if visit.harvest)
        self._committed = time.time()


def _write(connection: sqlite3.Connection, visit: Visit) -> bool:
    """Write an ended visit; say whether its pages have changed."""
    site, now = visit.site_id, int(time.time())
    query = "SELECT failures, pages, content_hash FROM sites WHERE id = ?"
    if not (row := connection.execute(query, (site,)).fetchone()):
        return False  # an import has removed it
    failures, pages, old_hash = row
    failures = failures + 1 if visit.outcome in PASSING else 0
    retry_at = now + RETRY_AFTER[failures - 1] if 0 < failures <= len(RETRY_AFTER) else None
    if visit.outcome is Outcome.PRIVATE_ADDRESS:
        retry_at = now  # it costs no request, and the next run may allow it
    content_hash = old_hash
    if visit.harvest:
        bundle, content_hash, rows = visit.harvest
        if pages:
            connection.execute("DELETE FROM pages WHERE site_id = ?", (site,))
        pages = len(rows)
        numbered = ((site, position, *row) for position, row in enumerate(rows))
        connection.executemany("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)", numbered)
        if rows:
            connection.execute(
                "INSERT INTO bundles VALUES (?, ?)"
                " ON CONFLICT DO UPDATE SET data = excluded.data WHERE data != excluded.data",
                (site, bundle),
            )
        elif old_hash is not None:
            connection.execute("DELETE FROM bundles WHERE site_id = ?", (site,))
    connection.execute(
        "UPDATE sites SET outcome = ?, detail = ?, pages = ?, content_hash = ?, visited_at = ?, failures = ?,"
        " retry_at = ? WHERE id = ?",
        (visit.outcome, visit.detail or None, pages, content_hash, now, failures, retry_at, site),
    )
    return bool(content_hash != old_hash)
