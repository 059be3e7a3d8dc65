"""Moves a staged source into the catalog's tables, as a new source or over an older edition of it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..store.store import Store
from .staging import Staged

# What makes two listings "the same one" from edition to edition, though moved or edited.
ITEM = "coalesce(site_id, nullif(title, ''), content_hash)"


@dataclass(frozen=True)
class Changes:
    """Counts of listings. One that was both moved and edited counts as moved."""

    added: int = 0
    moved: int = 0
    edited: int = 0
    removed: int = 0


def admit(store: Store, staged: Staged) -> None:
    """Give the source's topics and sites their ids, and define the views `incoming` and `incoming_topics`."""
    run = store.connection.execute
    listings, topics = (f"id >= {ids.start} AND id < {ids.stop}" for ids in (staged.listings, staged.topics))
    declared = f"SELECT path FROM staged_topics WHERE {topics}"
    paths = run(f"SELECT topic FROM staged_listings WHERE {listings} UNION {declared}")
    store.connection.executemany(
        "INSERT OR IGNORE INTO topics (path, parent_id) VALUES (?, (SELECT id FROM topics WHERE path = ?))",
        _with_parents(path for (path,) in paths),
    )
    _add_sites(store, listings)
    run("DROP VIEW IF EXISTS incoming")
    run(f"""
        CREATE TEMP VIEW incoming AS
        SELECT *, (SELECT id FROM topics WHERE path = topic) AS topic_id
        FROM staged_listings LEFT JOIN staged_sites USING (id) WHERE {listings}
    """)
    run("DROP VIEW IF EXISTS incoming_topics")
    run(f"""
        CREATE TEMP VIEW incoming_topics AS
        SELECT topics.id AS topic_id FROM ({declared}) CROSS JOIN topics USING (path)
    """)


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


def _add_sites(store: Store, listings: str) -> None:
    """In order of host, each index is written and read in runs, so none has to fit in memory."""
    run = store.connection.execute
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


def add_source(store: Store, staged: Staged, source_id: int) -> Changes:
    _insert(store, source_id, "TRUE")
    return Changes(added=len(staged.listings))


def _insert(store: Store, source_id: int, condition: str) -> None:
    run = store.connection.execute
    last = store.scalar("SELECT seq FROM sqlite_sequence WHERE name = 'listings'") or 0
    shift = last + 1 - (store.scalar(f"SELECT id FROM incoming WHERE {condition} ORDER BY id LIMIT 1") or 0)
    run(f"""
        INSERT INTO listings (id, source_id, topic_id, site_id, title, description, priority, content_hash)
        SELECT id + {shift}, {source_id}, topic_id, site_id, title, description, priority, content_hash
        FROM incoming WHERE {condition}
    """)
    run(
        f"INSERT INTO texts SELECT id + {shift}, text, is_html FROM incoming WHERE {condition} AND text != ''"
    )
    run(f"INSERT OR IGNORE INTO declared_topics SELECT {source_id}, topic_id FROM incoming_topics")


def replace_source(store: Store, source_id: int) -> Changes:
    """Swap the listings that differ, and leave the others, and every crawled page, as they are."""
    run = store.connection.execute
    columns = f"id, {ITEM} AS item, topic_id, priority, content_hash"
    run("DROP TABLE IF EXISTS differing")
    run(f"""
        CREATE TEMP TABLE differing AS
        SELECT item, topic_id, priority, content_hash, sum(NOT new) AS old, sum(new) AS new,
            json_group_array(iif(new, id, -id)) AS ids
        FROM (
            SELECT {columns}, FALSE AS new FROM listings WHERE source_id = {source_id}
            UNION ALL SELECT {columns}, TRUE FROM incoming
        )
        GROUP BY item, topic_id, priority, content_hash HAVING sum(new) != sum(NOT new)
    """)
    changes = _count_changes(store)
    ids = "FROM differing, json_each(ids)"
    run(f"DELETE FROM texts WHERE listing_id IN (SELECT -value {ids})")
    run(f"DELETE FROM listings WHERE id IN (SELECT -value {ids})")
    run(f"DELETE FROM declared_topics WHERE source_id = {source_id}")
    _insert(store, source_id, f"id IN (SELECT value {ids} WHERE value > 0)")
    return changes


def _count_changes(store: Store) -> Changes:
    def shared(columns: str) -> int:
        groups = f"SELECT min(sum(old), sum(new)) AS n FROM differing GROUP BY {columns}"
        return int(store.scalar(f"SELECT total(n) FROM ({groups})"))

    old, new = map(int, store.connection.execute("SELECT total(old), total(new) FROM differing").fetchone())
    items, in_place, same = map(shared, ("item", "item, topic_id", "rowid"))
    return Changes(added=new - items, moved=items - in_place, edited=in_place - same, removed=old - items)


def clear_unused(store: Store) -> None:
    """Drop the topics, and the sites never tried, that no source has any more."""
    store.connection.execute("""
        DELETE FROM topics WHERE id NOT IN (
            WITH RECURSIVE used (id) AS (
                SELECT topic_id FROM listings UNION SELECT topic_id FROM declared_topics
                UNION SELECT parent_id FROM topics JOIN used USING (id) WHERE parent_id IS NOT NULL
            )
            SELECT id FROM used
        )
    """)
    store.connection.execute("""
        DELETE FROM sites WHERE outcome = 'pending' AND pages = 0
        AND NOT EXISTS (SELECT 1 FROM listings WHERE site_id = sites.id)
    """)
