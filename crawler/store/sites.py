"""The state of each site and host in a crawl: outcomes, when to try again, and how long a host must wait."""

import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from .store import Store


class Site(NamedTuple):
    url: str  # as listed
    outcome: str
    pages: int
    visited_at: int | None
    failures: int  # runs in a row that ended in a temporary failure, or with pages missing
    retry_at: int | None


def read_site(store: Store, site_id: int) -> Site | None:
    """None if an import has removed the site."""
    query = "SELECT url, outcome, pages, visited_at, failures, retry_at FROM sites WHERE id = ?"
    row = store.connection.execute(query, (site_id,)).fetchone()
    return Site(*row) if row else None


def write_outcome(
    store: Store, site_id: int, outcome: str, detail: str, *, failures: int, retry_in: int | None
) -> None:
    """Record how a visit ended, and the seconds after which a run tries again, or None for never."""
    now = int(time.time())
    store.connection.execute(
        "UPDATE sites SET outcome = ?, detail = ?, visited_at = ?, failures = ?, retry_at = ? WHERE id = ?",
        (outcome, detail or None, now, failures, None if retry_in is None else now + retry_in, site_id),
    )


def write_page_limit(store: Store, site_id: int, page_limit: int) -> None:
    store.connection.execute("REPLACE INTO page_limits VALUES (?, ?)", (site_id, page_limit))


def most_pages(store: Store) -> int:
    return int(store.scalar("SELECT max(pages) FROM sites") or 0)


def label_unvisited(store: Store, site_ids: list[int], outcome: str) -> None:
    """Move sites between "pending" and "excluded"."""
    store.connection.execute(
        "UPDATE sites SET outcome = ? WHERE visited_at IS NULL AND id IN (SELECT value FROM json_each(?))",
        (outcome, str(site_ids)),
    )


def host_of_sites(store: Store, site_ids: Iterable[int]) -> str:
    """The host that these sites share. An import may have removed some of them."""
    query = "SELECT name FROM sites JOIN hosts ON hosts.id = host_id WHERE sites.id = ?"
    return next((name for each in site_ids if (name := store.scalar(query, each))), "")


def host_names(store: Store) -> set[str]:
    return {name for (name,) in store.connection.execute("SELECT name FROM hosts")}


def sites_of_host(store: Store, host: str) -> list[int]:
    query = "SELECT sites.id FROM hosts JOIN sites ON host_id = hosts.id WHERE name = ?"
    return [site for (site,) in store.connection.execute(query, (host,))]


def archive_lacks(store: Store, site_id: int, question: str) -> bool:
    """Whether a web archive's server was asked for a site in vain. `question` names the server and date."""
    return bool(
        store.scalar("SELECT 1 FROM archive_misses WHERE site_id = ? AND question = ?", site_id, question)
    )


def note_archive_lacks(store: Store, site_id: int, question: str) -> None:
    store.connection.execute("REPLACE INTO archive_misses VALUES (?, ?)", (site_id, question))


def done_sites(store: Store, count: int) -> list[str]:
    """The listed URLs of some sites, on different hosts, that have been crawled."""
    query = "SELECT url FROM sites WHERE outcome = 'done' GROUP BY host_id LIMIT ?"
    return [url for (url,) in store.connection.execute(query, (count,))]


def read_wait(store: Store, host: str) -> tuple[float, float]:
    """Until when a host has asked to be left alone, and its Crawl-delay."""
    query = "SELECT until, crawl_delay FROM waits WHERE host = ?"
    return store.connection.execute(query, (host,)).fetchone() or (0, 0)


def write_waits(store: Store, waits: Mapping[str, tuple[float, float]]) -> None:
    rows = ((host, *wait) for host, wait in waits.items())
    store.connection.executemany("REPLACE INTO waits VALUES (?, ?, ?)", rows)


def drop_waits(store: Store, before: float) -> None:
    store.connection.execute("DELETE FROM waits WHERE until < ?", (before,))
