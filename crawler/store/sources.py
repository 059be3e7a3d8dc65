"""The sources of a knowledge base, and the merge of a staged source into the catalog's tables."""

from dataclasses import dataclass
from datetime import UTC, datetime

from .staging import StagedSource
from .store import Store

# What makes two listings "the same one" from edition to edition, though moved or edited.
ITEM = "coalesce(site_id, nullif(title, ''), content_hash)"


@dataclass(frozen=True)
class ImportedSource:
    """A row of the table `sources`: a file or folder that was imported."""

    id: int
    name: str
    kind: str
    location: str
    digest: str
    listings: int


@dataclass(frozen=True)
class Changes:
    """Counts of listings. One that was both moved and edited counts as moved."""

    added: int = 0
    moved: int = 0
    edited: int = 0
    removed: int = 0


def imported_sources(store: Store) -> list[ImportedSource]:
    rows = store.connection.execute("SELECT id, name, kind, location, digest, listings FROM sources")
    return [ImportedSource(*row) for row in rows]


def catalog_totals(store: Store) -> list[int]:
    """The numbers of topics, listings and sites."""
    return [store.scalar(f"SELECT count(*) FROM {table}") for table in ("topics", "listings", "sites")]


def record_source(store: Store, staged: StagedSource, name: str, source_id: int | None) -> int:
    """Write a source's row, over that of `source_id` if it is given, and return its id."""
    row = {
        "id": source_id,
        "name": name,
        "kind": staged.kind,
        "location": staged.location,
        "digest": staged.digest,
        "listings": len(staged.listings),
        "imported_at": datetime.now(UTC).isoformat(timespec="seconds"),
    }
    values = ", ".join(f":{column}" for column in row)
    store.connection.execute(f"REPLACE INTO sources ({', '.join(row)}) VALUES ({values})", row)
    return int(store.scalar("SELECT id FROM sources WHERE name = ?", name))


def overlapping(
    store: Store, staged: StagedSource, sources: list[ImportedSource], share: float, key: str
) -> list[ImportedSource]:
    """The sources that have `share` of their listings (or else topics) in common with the file."""
    old, new = "listings", "incoming"
    if not staged.listings:
        old, new, key = "declared_topics", "incoming_topics", "topic_id"
    size = len(staged.listings) or store.scalar("SELECT count(DISTINCT topic_id) FROM incoming_topics")
    possible = [
        each for each in sources if not each.listings or share * size <= each.listings <= size / share
    ]
    if not possible:
        return []
    rows = store.connection.execute(f"""
        SELECT source_id, sum(({key}) IN (SELECT {key} FROM {new})), count(*) FROM {old}
        WHERE source_id IN ({", ".join(str(each.id) for each in possible)}) GROUP BY source_id
    """)
    shares = {source_id: shared / max(size, total) for source_id, shared, total in rows}
    return [each for each in possible if shares.get(each.id, 0) >= share]


def add_source(store: Store, staged: StagedSource, source_id: int) -> Changes:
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
    run(f"""
        INSERT OR IGNORE INTO identifiers
        SELECT {source_id}, identifier, topic_id FROM incoming_topics WHERE identifier != ''
    """)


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
    _move_documents(store, source_id)
    run(f"DELETE FROM identifiers WHERE source_id = {source_id}")
    _insert(store, source_id, f"id IN (SELECT value {ids} WHERE value > 0)")
    return changes


def _move_documents(store: Store, source_id: int) -> None:
    """Documents that were filed by identifier follow a concept that the new edition moves or renames."""
    store.connection.execute(f"""
        UPDATE listings SET topic_id = new.topic_id
        FROM incoming_topics AS new CROSS JOIN identifiers AS old USING (identifier)
        WHERE old.source_id = {source_id} AND old.topic_id != new.topic_id
        AND listings.topic_id = old.topic_id
        AND listings.source_id IN (SELECT id FROM sources WHERE kind = 'documents')
    """)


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
