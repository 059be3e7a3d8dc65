"""What a build reads from crawl.db: a snapshot of the listings, and the content of the parts that changed.

A document is a listing together with its site. It has up to three *parts*, each counted and cached alone:
the listing's fields, the site's pages and, in a user's own taxonomy, the name of its topic.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from crawler import Store

from .analysis import Source
from .pruning import Shelf

# A part's key is one of these plus the id of its listing, site or topic.
LISTING, SITE, NAME = 0, 1 << 48, 2 << 48

ROWS_A_READ = 256
BYTES_A_READ = 4_000_000

_LISTINGS = """
    SELECT id, content_hash, ifnull(site_id, 0), priority > 0,
        2 * topic_id + (source_id IN (SELECT id FROM sources WHERE kind = 'odp'))
    FROM listings ORDER BY id
"""
_LISTING_CONTENT = """
    SELECT listings.id, content_hash, CAST(title AS BLOB), CAST(description AS BLOB),
        ifnull(CAST(text AS BLOB), x''), ifnull(is_html, 0)
    FROM json_each(?) CROSS JOIN listings ON listings.id = value LEFT JOIN texts ON listing_id = listings.id
"""
_SITE_CONTENT = f"""
    SELECT {SITE} + sites.id, content_hash, x'', x'', x'', 0, data
    FROM json_each(?) CROSS JOIN sites ON sites.id = value JOIN bundles ON site_id = sites.id
    WHERE content_hash IS NOT NULL
"""
_HASHED = [("id", "i8"), ("content_hash", "i8")]


@dataclass(frozen=True)
class Catalog:
    """The listings at one moment, without their text."""

    revision: int
    topics: dict[int, str]
    listings: NDArray[Any]  # id, content_hash, site (or 0), picked, and shelf: 2 · topic + whether ODP's
    sites: NDArray[Any]  # id and content_hash, of those that have pages
    names: dict[int, str]  # of the user's own topics

    @classmethod
    def read(cls, store: Store) -> "Catalog":
        db = store.connection
        db.execute("BEGIN")
        with db:
            revision = store.revision
            topics = dict(db.execute("SELECT id, path FROM topics"))
            columns = [*_HASHED, ("site", "i8"), ("picked", "?"), ("shelf", "i8")]
            listings = np.fromiter(db.execute(_LISTINGS), columns)
            hashes = db.execute("SELECT id, content_hash FROM sites WHERE content_hash NOT NULL ORDER BY id")
            sites = np.fromiter(hashes, _HASHED)
        own = np.unique(listings["shelf"][listings["shelf"] % 2 == 0]) // 2
        return cls(revision, topics, listings, sites, _names(topics, own.tolist()))

    def shelf(self, number: int) -> Shelf:
        return Shelf(self.topics[number // 2], odp=bool(number % 2))

    def hashes(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The key of every part, in order, and the hash of its content."""
        names = np.array([self._name(topic)[:2] for topic in sorted(self.names)], np.int64).reshape(-1, 2)
        keys = LISTING + self.listings["id"], SITE + self.sites["id"], names[:, 0]
        hashes = self.listings["content_hash"], self.sites["content_hash"], names[:, 1]
        return np.concatenate(keys), np.concatenate(hashes)

    def sources(self, store: Store, keys: NDArray[np.int64]) -> Iterator[Source]:
        """The content of these parts as it is now, in reads that are short enough not to hold up a crawl."""
        yield from _read(store, _LISTING_CONTENT, keys[keys < SITE] - LISTING)
        yield from _read(store, _SITE_CONTENT, keys[(keys >= SITE) & (keys < NAME)] - SITE)
        yield from map(self._name, (keys[keys >= NAME] - NAME).tolist())

    def _name(self, topic: int) -> Source:
        name = self.names[topic].encode()
        return Source(NAME + topic, xxh32_intdigest(name), title=name)


def locate(keys: NDArray[np.int64], ordered: NDArray[np.int64]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """The position of each key among `ordered`, which is not empty, and whether it is there at all."""
    place = np.searchsorted(np.ascontiguousarray(ordered), keys).clip(max=len(ordered) - 1)
    return place, ordered[place] == keys


def source_size(source: Source) -> int:
    """About how many bytes a worker will have to read."""
    return 100 + len(source.title) + len(source.description) + len(source.text) + 6 * len(source.bundle)


def _read(store: Store, sql: str, ids: NDArray[np.int64]) -> Iterator[Source]:
    done = 0
    while done < len(ids):
        wanted = ids[done : done + ROWS_A_READ]
        cursor = store.connection.execute(sql, [orjson.dumps(wanted.tolist()).decode()])
        sources, size = [], 0
        for row in cursor:
            sources.append(Source(*row))
            if (size := size + source_size(sources[-1])) > BYTES_A_READ:
                wanted = wanted[wanted <= sources[-1].key % SITE]
                break
        cursor.close()
        done += len(wanted)
        yield from sources


def _names(topics: dict[int, str], own: list[int]) -> dict[int, str]:
    """The last step of the path of each of these topics and of their ancestors, except the root."""
    id_of = {path: id for id, path in topics.items()} if own else {}
    names: dict[int, str] = {}
    for topic in own:
        path = topics[topic]
        while "/" in path and id_of[path] not in names:
            parent, _, names[id_of[path]] = path.rpartition("/")
            path = parent
    return names
