"""What a knowledge base holds: its listings and sites. All of it can be read during a crawl."""

import os
from collections.abc import Iterator
from typing import Any

from .store import Store

LISTED = "EXISTS (SELECT 1 FROM listings WHERE site_id = sites.id)"
_ROWS_AT_ONCE = 2000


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
    query = f"SELECT id, url, outcome, pages, detail FROM sites WHERE id > ? AND {LISTED} ORDER BY id"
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
