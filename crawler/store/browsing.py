"""The queries that browsing a catalog needs: its topics, and their listings with each site's outcome."""

import json
from collections.abc import Sequence
from typing import Any

from .store import Store

_LISTINGS_IN = """
    FROM json_each(:topics) AS wanted CROSS JOIN topics ON topics.path = wanted.value
    CROSS JOIN listings ON topic_id = topics.id LEFT JOIN sites ON sites.id = site_id"""


def topics_below(store: Store, topic: str) -> list[str]:
    """Return the paths of a topic's descendants."""
    query = "SELECT path FROM topics WHERE path > ? AND path < ?"  # "0" follows "/"
    return [path for (path,) in store.connection.execute(query, (f"{topic}/", f"{topic}0"))]


def listings_in(store: Store, topics: Sequence[str], offset: int, limit: int) -> list[dict[str, Any]]:
    """Return a page of the listings of these topics, in the order in which the topics are given."""
    rows = store.connection.execute(
        f"SELECT topics.path AS topic, title, description, url, outcome, pages, detail {_LISTINGS_IN}"
        " ORDER BY wanted.key, listings.id LIMIT :limit OFFSET :offset",
        {"topics": json.dumps(topics), "limit": limit, "offset": offset},
    )
    names = [column[0] for column in rows.description]
    return [dict(zip(names, row, strict=True)) for row in rows]


def outcomes_in(store: Store, topics: Sequence[str]) -> dict[str | None, int]:
    """Count these topics' listings by their site's outcome, commonest first. None stands for no URL."""
    query = f"SELECT outcome, count(*) {_LISTINGS_IN} GROUP BY 1 ORDER BY 2 DESC, 1"
    return dict(store.connection.execute(query, {"topics": json.dumps(topics)}))


def has_odp_source(store: Store) -> bool:
    """Tell whether any listing came from DMOZ or Curlie, whose licence asks for a credit."""
    return bool(store.scalar("SELECT 1 FROM sources WHERE kind = 'odp'"))
