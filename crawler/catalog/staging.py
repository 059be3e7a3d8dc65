"""Reads a source into temporary tables, so that the knowledge base is untouched until all of it is read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection

from tqdm import tqdm
from xxhash import xxh3_64_intdigest

from ..common.errors import InputError
from ..common.urls import host_of, listed_url
from ..readers.encoding import tidy
from ..readers.settings import TableSettings
from .formats.registry import Kind, read_source
from .listing import Entry, Listing, Topic

_BATCH_CHARACTERS = 100_000


@dataclass(frozen=True)
class Staged:
    """A source that has been read: what identifies it, and its row ids in the staging tables."""

    location: str  # the absolute path; "" for a pipe
    file_name: str
    kind: Kind
    digest: str  # of what it says, so the same in any order, format or compression
    listings: range
    topics: range


def prepare_staging(connection: Connection) -> None:
    connection.executescript("""
        PRAGMA cache_size = -80000;
        PRAGMA threads = 1;
        PRAGMA temp.page_size = 32768;
        CREATE TEMP TABLE staged_topics (id INTEGER PRIMARY KEY, path TEXT);
        CREATE TEMP TABLE staged_sites (id INTEGER PRIMARY KEY, site_id INTEGER);  -- of each staged listing
        CREATE TEMP TABLE staged_listings (
            id INTEGER PRIMARY KEY, topic TEXT, url TEXT, host TEXT, priority INTEGER, content_hash INTEGER,
            title TEXT, description TEXT, is_html INTEGER, text TEXT
        );
    """)


def stage(connection: Connection, path: Path, settings: TableSettings) -> Staged:
    kind, entries = read_source(path, settings)
    before = _next_ids(connection)
    digest = 0
    with (
        connection,
        tqdm(desc=path.name, unit=" listings", unit_scale=True, disable=None, leave=False) as bar,
    ):
        connection.execute("BEGIN")
        for some_topics, some_listings in _batches(entries):
            digest += _stage_topics(connection, some_topics) + _stage_listings(connection, some_listings)
            bar.update(len(some_listings))
    listings, topics = map(range, before, _next_ids(connection))
    if not (listings or topics):
        raise InputError(f"{path} has no listings; give a catalog with at least one.")
    lasting = path.is_file() or path.is_dir()
    location = tidy(str(path.resolve())) if lasting else ""
    file_name = tidy(path.absolute().name) if lasting else "stdin"
    return Staged(location, file_name, kind, f"{digest % (1 << 64):016x}", listings, topics)


def _batches(entries: Iterable[Entry]) -> Iterator[tuple[list[Topic], list[Listing]]]:
    """Parsing, hashing and inserting a few hundred at a time is faster than taking turns."""
    topics: list[Topic] = []
    listings: list[Listing] = []
    size = 0
    for entry in entries:
        if isinstance(entry, Topic):
            topics.append(entry)
            size += len(entry.path)
        else:
            listings.append(entry)
            size += len(entry.topic) + len(entry.title) + len(entry.description) + len(entry.text)
        if size > _BATCH_CHARACTERS:
            yield topics, listings
            topics, listings, size = [], [], 0
    yield topics, listings


def _stage_topics(connection: Connection, topics: list[Topic]) -> int:
    connection.executemany("INSERT INTO staged_topics (path) VALUES (?)", topics)
    return sum(xxh3_64_intdigest(topic.path.encode()) for topic in topics)


def _stage_listings(connection: Connection, listings: list[Listing]) -> int:
    """Insert them, and return their part of the digest."""
    urls = [listed_url(listing.url) for listing in listings]
    hosts = [url and host_of(url) for url in urls]
    digest, rows = 0, []
    for (topic, _, title, description, priority, text, is_html), url, host in zip(
        listings, urls, hosts, strict=True
    ):
        content = xxh3_64_intdigest(f"{title}\0{description}\0{text}{'html' * is_html}".encode())
        digest += xxh3_64_intdigest(f"{topic}\0{url}\0{priority}".encode(), content)
        rows.append((topic, url, host, priority, content - (1 << 63), title, description, int(is_html), text))
    connection.executemany("INSERT INTO staged_listings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    return digest


def _next_ids(connection: Connection) -> list[int]:
    return [
        connection.execute(f"SELECT coalesce(max(id), 0) + 1 FROM {table}").fetchone()[0]
        for table in ("staged_listings", "staged_topics")
    ]
