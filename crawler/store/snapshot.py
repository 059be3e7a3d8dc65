"""What an index is built from: the catalog at one moment, and then the content of the parts that changed."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .store import Store

ROWS_A_READ = 256
BYTES_A_READ = 4_000_000

_LISTINGS = """
    SELECT id, content_hash, ifnull(site_id, 0), topic_id, priority > 0,
        source_id IN (SELECT id FROM sources WHERE kind = 'odp')
    FROM listings ORDER BY id"""
_LISTING_CONTENT = """
    SELECT listings.id, content_hash, ifnull(is_html, 0),
        CAST(title AS BLOB), CAST(description AS BLOB), ifnull(CAST(text AS BLOB), x'')
    FROM json_each(?) CROSS JOIN listings ON listings.id = value
    LEFT JOIN texts ON listing_id = listings.id"""
_SITE_CONTENT = """
    SELECT sites.id, content_hash, url, data
    FROM json_each(?) CROSS JOIN sites ON sites.id = value JOIN bundles ON site_id = sites.id
    WHERE content_hash IS NOT NULL"""
_IDENTIFIERS = "SELECT path, identifier FROM identifiers JOIN topics ON id = topic_id ORDER BY source_id DESC"
Ids = Sequence[int] | NDArray[np.int64]
_HASHED = [("id", "i8"), ("content_hash", "i8")]


class Snapshot(NamedTuple):
    """The catalog at one moment, without its text. Both arrays are in order of id."""

    revision: int
    topics: dict[int, str]  # the path for each id
    listings: NDArray[Any]  # id, content_hash, site (or 0), topic, picked, and odp: from DMOZ or Curlie
    sites: NDArray[Any]  # id and content_hash, of those that have pages
    identifiers: dict[str, str]  # the URI or id for each path that has one


def read_snapshot(store: Store) -> Snapshot:
    db = store.connection
    db.execute("BEGIN")
    with db:
        columns = [*_HASHED, ("site", "i8"), ("topic", "i4"), ("picked", "?"), ("odp", "?")]
        listings = np.fromiter(db.execute(_LISTINGS), columns)
        identifiers = dict(db.execute(_IDENTIFIERS))
        return Snapshot(store.revision, topic_paths(store), listings, sites_with_pages(store), identifiers)


def topic_paths(store: Store) -> dict[int, str]:
    return dict(store.connection.execute("SELECT id, path FROM topics"))


def sites_with_pages(store: Store) -> NDArray[Any]:
    """The `id` and `content_hash` of each site that has pages to index."""
    query = "SELECT id, content_hash FROM sites WHERE content_hash NOT NULL ORDER BY id"
    return np.fromiter(store.connection.execute(query), _HASHED)


def listing_contents(store: Store, ids: Ids) -> Iterator[tuple[int, int, bool, bytes, bytes, bytes]]:
    """For ascending ids: id, content hash, whether the text is HTML, and UTF-8 title, description, text."""
    return _rows(store, _LISTING_CONTENT, ids)


def sample_text(store: Store, listings: int = 300) -> list[str]:
    """The opening words of listings from all over the catalog, or nothing if DMOZ or Curlie is a source."""
    if store.scalar("SELECT 1 FROM sources WHERE kind = 'odp'"):
        return []
    last = store.scalar("SELECT ifnull(max(id), 0) FROM listings")
    contents = listing_contents(store, range(1, last + 1, 1 + last // listings))
    return [
        b" ".join([title, description, b"" if is_html else text[:1000]]).decode(errors="ignore")
        for _, _, is_html, title, description, text in contents
    ]


def site_bundles(store: Store, ids: Ids) -> Iterator[tuple[int, int, str, bytes]]:
    """For ascending ids: id, content hash, listed URL, and the pages as `read_bundle` takes them."""
    return _rows(store, _SITE_CONTENT, ids)


def _rows(store: Store, query: str, ids: Ids) -> Iterator[Any]:
    """Short reads, so that a slow consumer never holds up a crawl. The last column is the large one."""
    done = 0
    while done < len(ids):
        wanted = np.asarray(ids[done : done + ROWS_A_READ]).tolist()
        cursor = store.connection.execute(query, [json.dumps(wanted)])
        rows, size = [], 0
        for row in cursor:
            rows.append(row)
            if (size := size + len(row[-1])) > BYTES_A_READ:
                del wanted[wanted.index(row[0]) + 1 :]
                break
        cursor.close()
        done += len(wanted)
        yield from rows
