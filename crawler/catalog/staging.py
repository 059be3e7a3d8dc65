"""Reads a source into temporary tables, so that the knowledge base is untouched until all of it is read."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection

from tqdm import tqdm
from xxhash import xxh3_64_intdigest

from ..errors import InputError
from ..tables import TableSettings
from ..text import tidy
from ..urls import host_of, listed_url
from .listing import Topic
from .sources import Kind, read_source


@dataclass(frozen=True)
class Staged:
    """A source that has been read: what identifies it, and its row ids in the two staging tables."""

    location: str  # the absolute path; "" for a pipe
    file_name: str
    kind: Kind
    digest: str  # of what it says, so the same in any order, format or compression
    listings: range
    topics: range


def prepare_staging(connection: Connection) -> None:
    connection.executescript("""
        PRAGMA cache_size = -100000;
        PRAGMA threads = 1;
        PRAGMA temp.page_size = 32768;
        CREATE TEMP TABLE staged_topics (id INTEGER PRIMARY KEY, path TEXT);
        CREATE TEMP TABLE staged_listings (
            id INTEGER PRIMARY KEY, topic TEXT, url TEXT, host TEXT, priority INTEGER, content_hash INTEGER,
            title TEXT, description TEXT, is_html INTEGER, text TEXT
        );
    """)


def stage(connection: Connection, path: Path, settings: TableSettings) -> Staged:
    kind, entries = read_source(path, settings)
    digest = 0

    def rows() -> Iterator[tuple[str | int, ...]]:
        nonlocal digest
        for entry in tqdm(entries, path.name, unit=" entries", unit_scale=True, disable=None, leave=False):
            if isinstance(entry, Topic):
                digest += xxh3_64_intdigest(entry.path.encode())
                connection.execute("INSERT INTO staged_topics (path) VALUES (?)", entry)
                continue
            topic, url, title, description, priority, text, is_html = entry
            url = listed_url(url)
            content = xxh3_64_intdigest(f"{title}\0{description}\0{text}{'html' * is_html}".encode())
            digest += xxh3_64_intdigest(f"{topic}\0{url}\0{priority}".encode(), content)
            signed = content - (1 << 63)
            yield topic, url, url and host_of(url), priority, signed, title, description, int(is_html), text

    before = _next_ids(connection)
    with connection:
        connection.execute("BEGIN")
        connection.executemany("INSERT INTO staged_listings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows())
    listings, topics = map(range, before, _next_ids(connection))
    if not (listings or topics):
        raise InputError(f"{path} has no listings; give a catalog with at least one.")
    lasting = path.is_file() or path.is_dir()
    location = tidy(str(path.resolve())) if lasting else ""
    file_name = tidy(path.absolute().name) if lasting else "stdin"
    return Staged(location, file_name, kind, f"{digest % (1 << 64):016x}", listings, topics)


def _next_ids(connection: Connection) -> list[int]:
    return [
        connection.execute(f"SELECT coalesce(max(id), 0) + 1 FROM {table}").fetchone()[0]
        for table in ("staged_listings", "staged_topics")
    ]
