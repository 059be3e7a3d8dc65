"""Moves a staged source into the catalog's tables, as a new source or over an older edition of it."""

from dataclasses import dataclass

from ..branches import ROOT
from ..store import Store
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
    _add_topics(store, f"SELECT topic FROM staged_listings WHERE {listings} UNION {declared}")
    # In order of host, the three indexes grow at their ends, and need not fit in memory.
    with_url = f"FROM staged_listings WHERE {listings} AND url != ''"
    run(f"INSERT OR IGNORE INTO hosts (name) SELECT host {with_url} GROUP BY host")
    run(f"""
        INSERT OR IGNORE INTO sites (url, host_id)
        SELECT url, (SELECT id FROM hosts WHERE name = host) {with_url} ORDER BY host
    """)
    run("DROP VIEW IF EXISTS incoming")
    run(f"""
        CREATE TEMP VIEW incoming AS
        SELECT *, (SELECT id FROM topics WHERE path = topic) AS topic_id,
            (SELECT id FROM sites WHERE url = staged_listings.url) AS site_id
        FROM staged_listings WHERE {listings}
    """)
    run("DROP VIEW IF EXISTS incoming_topics")
    run(f"CREATE TEMP VIEW incoming_topics AS SELECT id AS topic_id FROM topics WHERE path IN ({declared})")


def _add_topics(store: Store, paths: str) -> None:
    """Add the topics that a query names, each after its ancestors."""
    ids: dict[str, int] = {}  # of the last path's ancestors, which the next one mostly shares

    def id_of(path: str) -> int:
        if path not in ids:
            found = store.scalar("SELECT id FROM topics WHERE path = ?", path)
            if found is None:
                parent = None if path == ROOT else id_of(path.rpartition("/")[0])
                sql = "INSERT INTO topics (path, parent_id) VALUES (?, ?)"
                found = store.connection.execute(sql, (path, parent)).lastrowid
            ids[path] = found
        return ids[path]

    for (path,) in store.connection.execute(paths):
        id_of(path)
        if len(ids) > 1000:
            ids.clear()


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
    run(f"INSERT INTO declared_topics SELECT {source_id}, topic_id FROM incoming_topics")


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
