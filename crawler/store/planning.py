"""What the plan of a crawl reads: the state of millions of sites and listings, as arrays, in seconds."""

import json
import time
from collections.abc import Iterator, Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from .store import Store

_ROWS_AT_ONCE = 50_000


class SiteState(IntEnum):
    PENDING = 0
    EXCLUDED = 1
    DUE_AGAIN = 2
    SETTLED = 3


def site_states(
    store: Store, *, visited_before: float, outcomes: Sequence[str], pages: int, unrecorded_limit: int
) -> tuple[NDArray[np.int32], NDArray[np.int8]]:
    """Each site's host and SiteState, by id.

    A site is due again when its retry is, when it is older than `visited_before`, when it has one of
    `outcomes`, or when it was stopped at a limit below `pages`.
    """
    state_of = f"""CASE
        WHEN outcome = 'pending' THEN {SiteState.PENDING} WHEN outcome = 'excluded' THEN {SiteState.EXCLUDED}
        WHEN retry_at <= :now OR visited_at <= :before OR outcome IN (SELECT value FROM json_each(:outcomes))
            OR outcome = 'done' AND pages < :pages
            AND pages >= ifnull((SELECT page_limit FROM page_limits WHERE site_id = id), :unrecorded)
        THEN {SiteState.DUE_AGAIN} ELSE {SiteState.SETTLED} END"""
    values = {"now": time.time(), "before": visited_before, "outcomes": json.dumps(outcomes)}
    values |= {"pages": pages, "unrecorded": unrecorded_limit}
    size = _id_bound(store, "sites")
    host, state = np.zeros(size, np.int32), np.full(size, SiteState.SETTLED, np.int8)
    for ids, both in _columns(store, "sites", ["id", f"host_id * 4 + {state_of}"], f"id < {size}", **values):
        host[ids], state[ids] = np.divmod(both, 4)
    return host, state


def listed_sites(store: Store, sites: int, topics: int) -> Iterator[tuple[NDArray[np.int64], ...]]:
    """Site, topic, and whether the source is the user's own, for the ids below these bounds."""
    own = "source_id IN (SELECT id FROM sources WHERE kind = 'own')"
    where = f"site_id < {sites} AND topic_id < {topics}"
    for site, both in _columns(store, "listings", ["site_id", f"topic_id * 2 + ({own})"], where):
        yield site, *np.divmod(both, 2)


def topic_bound(store: Store) -> int:
    return _id_bound(store, "topics")


def topics_below(store: Store, bound: int) -> Iterator[tuple[str, int]]:
    """Path and id, less what an import has added since `topic_bound`."""
    return store.connection.execute("SELECT path, id FROM topics NOT INDEXED WHERE id < ?", (bound,))


def topics_by_path(store: Store) -> NDArray[np.int64]:
    return np.fromiter(
        (row[0] for row in store.connection.execute("SELECT id FROM topics ORDER BY path")), int
    )


def _id_bound(store: Store, table: str) -> int:
    return int(store.scalar(f"SELECT max(id) FROM {table}") or 0) + 1


def _columns(
    store: Store, table: str, columns: list[str], where: str, **values: object
) -> Iterator[list[NDArray[np.int64]]]:
    """Integer columns, in short reads. As text they cross from SQLite five times as fast as in rows."""
    lists = ", ".join(f"group_concat({column})" for column in columns)
    query = f"SELECT {lists} FROM {table} WHERE id >= :start AND id < :start + {_ROWS_AT_ONCE} AND +({where})"
    for start in range(0, _id_bound(store, table), _ROWS_AT_ONCE):
        row = store.connection.execute(query, {"start": start, **values}).fetchone()
        if row[0]:
            yield [np.fromstring(text, np.int64, sep=",") for text in row]
