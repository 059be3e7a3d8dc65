"""What a knowledge base knows of one address."""

import json
import re
from typing import NamedTuple

from ..common.urls import listed_url, web_url
from .store import Store

_PARTS = re.compile(r"https?://(?:www\.)?(.*?)(?:/(?:index\.html?)?)?")


class KnownSite(NamedTuple):
    id: int
    outcome: str


class KnownListing(NamedTuple):
    topic: str
    title: str
    description: str
    site_id: int


def site_at(store: Store, url: str) -> KnownSite | None:
    """The site that was imported with just this URL."""
    row = store.connection.execute(
        "SELECT id, outcome FROM sites WHERE url = ?", [listed_url(url)]
    ).fetchone()
    return row and KnownSite(*row)


def listings_at(store: Store, url: str) -> list[KnownListing]:
    """The listings of an address, with either scheme, and with or without "www." and a final slash."""
    url = listed_url(url)
    spellings = {url} | {
        f"{scheme}://{www}{found[1]}{end}"
        for found in map(_PARTS.fullmatch, {url, web_url(url) or url})
        if found
        for scheme in ("http", "https")
        for www in ("", "www.")
        for end in ("", "/", "/index.html", "/index.htm")
    }
    query = """
        SELECT path, title, description, site_id FROM sites JOIN listings ON site_id = sites.id
        JOIN topics ON topics.id = topic_id WHERE url IN (SELECT value FROM json_each(?)) ORDER BY path"""
    return [KnownListing(*row) for row in store.connection.execute(query, [json.dumps([*spellings])])]
