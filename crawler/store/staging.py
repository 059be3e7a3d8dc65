"""Temporary tables that hold the sources of an import, so that nothing changes until all are read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from .store import Store

# Topic path, URL, host, priority, content hash, title, description, whether the text is HTML, and text.
ListingRow = tuple[str, str, str, int, int, str, str, int, str]


@dataclass(frozen=True)
class StagedSource:
    """A source that has been read: what identifies it, and its row ids in the staging tables."""

    location: str  # the absolute path; "" for a pipe
    file_name: str
    kind: str
    digest: str  # of its listings and topics, so the same in any order, format or compression
    language: str  # that it says it is in, or ""
    listings: range
    topics: range


class Staging:
    """The staging tables of one import. They last as long as the store's connection."""

    def __init__(self, store: Store) -> None:
        self._db = store.connection
        self._db.executescript("""
            PRAGMA cache_size = -80000;
            PRAGMA threads = 1;
            PRAGMA temp.page_size = 32768;
            CREATE TEMP TABLE staged_topics (id INTEGER PRIMARY KEY, path TEXT, identifier TEXT);
            CREATE TEMP TABLE staged_sites (id INTEGER PRIMARY KEY, site_id INTEGER);  -- of each listing
            CREATE TEMP TABLE staged_listings (
                id INTEGER PRIMARY KEY, topic TEXT, url TEXT, host TEXT, priority INTEGER,
                content_hash INTEGER, title TEXT, description TEXT, is_html INTEGER, text TEXT
            );
        """)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction for many calls of `add`. It does not lock the knowledge base."""
        self._db.execute("BEGIN")
        with self._db:
            yield

    def add(self, topics: Iterable[tuple[str, str]], listings: Iterable[ListingRow]) -> None:
        self._db.executemany("INSERT INTO staged_topics VALUES (NULL, ?, ?)", topics)
        self._db.executemany("INSERT INTO staged_listings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", listings)

    def next_ids(self) -> list[int]:
        """The ids that the next listing and the next topic will get."""
        return [
            self._db.execute(f"SELECT coalesce(max(id), 0) + 1 FROM {table}").fetchone()[0]
            for table in ("staged_listings", "staged_topics")
        ]

    def identified_topics(self) -> dict[str, str]:
        """The path for each identifier: of the staged sources, or else of those imported before."""
        return dict(
            self._db.execute("""
                SELECT identifier, path FROM identifiers JOIN topics ON id = topic_id
                UNION ALL SELECT identifier, path FROM staged_topics WHERE identifier != ''
            """)
        )

    def select(self, staged: StagedSource) -> None:
        """Make this the source that `sources` merges next.

        Its topics and sites get their ids, and the views `incoming` and `incoming_topics` show its rows.
        """
        run = self._db.execute
        listings, topics = (f"id >= {x.start} AND id < {x.stop}" for x in (staged.listings, staged.topics))
        declared = f"FROM staged_topics WHERE {topics}"
        paths = run(f"SELECT topic FROM staged_listings WHERE {listings} UNION SELECT path {declared}")
        self._db.executemany(
            """INSERT OR IGNORE INTO topics (path, parent_id)
            VALUES (?, (SELECT id FROM topics WHERE path = ?))""",
            _with_parents(path for (path,) in paths),
        )
        self._add_sites(listings)
        run("DROP VIEW IF EXISTS incoming")
        run(f"""
            CREATE TEMP VIEW incoming AS
            SELECT *, (SELECT id FROM topics WHERE path = topic) AS topic_id
            FROM staged_listings LEFT JOIN staged_sites USING (id) WHERE {listings}
        """)
        run("DROP VIEW IF EXISTS incoming_topics")
        run(f"""
            CREATE TEMP VIEW incoming_topics AS
            SELECT topics.id AS topic_id, identifier
            FROM (SELECT path, identifier {declared}) CROSS JOIN topics USING (path)
        """)

    def _add_sites(self, listings: str) -> None:
        """Add hosts and sites in order of host, so that no index has to fit in memory."""
        run = self._db.execute
        run(f"""
            CREATE TEMP TABLE by_host AS
            SELECT host, url, id FROM staged_listings WHERE {listings} AND url != '' ORDER BY host, url
        """)
        run("INSERT OR IGNORE INTO hosts (name) SELECT host FROM by_host")
        run("""
            INSERT OR IGNORE INTO sites (url, host_id)
            SELECT url, (SELECT id FROM hosts WHERE name = host) FROM by_host
        """)
        run("""
            INSERT INTO staged_sites
            SELECT id, (SELECT id FROM sites WHERE url = by_host.url) FROM by_host ORDER BY id
        """)
        run("DROP TABLE by_host")


def _with_parents(paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each of these sorted paths and its parent, after any ancestors that the path before did not have."""
    before = ""
    for path in paths:
        missing, ancestor = [], path
        while ancestor and not before.startswith(f"{ancestor}/"):
            parent = ancestor.rpartition("/")[0]
            missing.append((ancestor, parent))
            ancestor = parent
        yield from reversed(missing)
        before = f"{path}/"
