"""What a knowledge base holds: its counts, listings and sites. All of it can be read during a crawl."""

import os
from collections.abc import Iterator
from typing import Any

from .store import Store

_LISTED = "EXISTS (SELECT 1 FROM listings WHERE site_id = sites.id)"
_ROWS_AT_ONCE = 2000


def crawl_status(kb: str | os.PathLike[str]) -> dict[str, Any]:
    """Counts, and a forecast of the seconds and bytes that the pending sites will take at the last pace."""
    with Store(kb) as store:
        query = (
            f"SELECT outcome, count(*), sum(pages) FROM sites WHERE {_LISTED} GROUP BY 1 ORDER BY 2 DESC, 1"
        )
        rows = store.connection.execute(query).fetchall()
        sites = {"pending": 0, "done": 0} | {outcome: count for outcome, count, _ in rows}
        pace = store.recall("crawl_pace")
        return {
            "language": store.recall("language", "en"),
            "topics": store.scalar("SELECT count(*) FROM topics"),
            "listings": store.scalar("SELECT count(*) FROM listings"),
            "pages": sum(pages for _, _, pages in rows),
            "sites": sites,
            "bytes": store.size,
            "forecast": pace and {name: round(each * sites["pending"]) for name, each in pace.items()},
        }


def export_listings(kb: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    """Every listing; one that brought its own text has it too, so the result can be imported."""
    query = """
        SELECT listings.id, path AS topic, url, title, description, priority, text FROM listings
        JOIN topics ON topics.id = topic_id LEFT JOIN sites ON sites.id = site_id
        LEFT JOIN texts ON listing_id = listings.id WHERE listings.id > ? ORDER BY listings.id"""
    for record in _records(kb, query):
        if record["text"] is None:
            del record["text"]
        yield record


def export_sites(kb: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    query = f"SELECT id, url, outcome, pages, detail FROM sites WHERE id > ? AND {_LISTED} ORDER BY id"
    return _records(kb, query)


def _records(kb: str | os.PathLike[str], query: str) -> Iterator[dict[str, Any]]:
    """Read by ranges of the first column, so that a slow consumer holds no transaction open."""
    with Store(kb) as store:
        last = 0
        while rows := (
            cursor := store.connection.execute(f"{query} LIMIT {_ROWS_AT_ONCE}", (last,))
        ).fetchall():
            names, last = [column[0] for column in cursor.description[1:]], rows[-1][0]
            yield from (dict(zip(names, row[1:], strict=True)) for row in rows)
