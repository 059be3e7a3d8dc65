"""The concept tree: children, attributes, listings and search."""

from bisect import bisect_left
from collections import Counter
from heapq import nsmallest
from itertools import islice
from typing import Any

import numpy as np

from crawler import Store, resolve_topic
from indexer import Index

PAGE = 50
TOP_ATTRIBUTES = 60

# "0" follows "/", so this range is a topic's descendants.
_LISTINGS_UNDER = """
    FROM topics CROSS JOIN listings ON topic_id = topics.id LEFT JOIN sites ON sites.id = site_id
    WHERE path >= :path AND path < :path || '0' AND (path = :path OR path >= :path || '/')"""


class ConceptTree:
    """What browsing needs of one index, worked out once."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._children = np.bincount(index.parents + 1, minlength=len(index.parents) + 1)[1:]
        self._keys = [_searchable(path) for path in index.concepts]

    def describe(self, typed: str, offset: int) -> dict[str, Any]:
        """A concept's ancestors, top attributes and a page of its children; for "", the top branches."""
        index, number = self.index, self.number(typed) if typed else -1
        children = np.flatnonzero(index.parents == number)
        ancestors, above = [], number
        while above >= 0 and (above := index.parents[above]) >= 0:
            ancestors.append(index.concepts[above])
        return {
            "concept": index.concepts[number] if typed else "",
            "ancestors": ancestors[::-1],
            "attributes": dict(islice(index.attributes(number).items(), TOP_ATTRIBUTES)) if typed else {},
            "children": [self._entry(child) for child in children[offset : offset + PAGE]],
            "total": len(children),
        }

    def search(self, query: str) -> dict[str, Any]:
        """The concepts whose paths hold all of the query's words, those named by it first."""
        phrase = " ".join(words := _searchable(query).replace(">", " ").split())
        found = [number for number, key in enumerate(self._keys) if words and all(w in key for w in words)]

        def rank(number: int) -> tuple[bool, bool, int]:
            name = self._keys[number].rpartition("/")[2]
            return name != phrase, words[-1] not in name, len(self._keys[number])

        return {"concepts": [*map(self._entry, nsmallest(PAGE, found, key=rank))], "total": len(found)}

    def number(self, typed: str) -> int:
        concepts = self.index.concepts
        number = bisect_left(concepts, typed)
        exact = concepts[number : number + 1] == [typed]
        return number if exact else bisect_left(concepts, resolve_topic(typed, concepts))

    def _entry(self, number: int) -> dict[str, Any]:
        return {"concept": self.index.concepts[number], "children": int(self._children[number])}


def listings_of(store: Store, concept: str, offset: int) -> dict[str, Any]:
    """A page of the listings in and below a concept, and how the crawl of all their sites ended."""
    outcomes: Counter[str | None] = Counter()
    listings: list[dict[str, Any]] = []
    for path in _topics_of(store, concept):
        page = {"path": path, "limit": PAGE - len(listings), "offset": max(0, offset - outcomes.total())}
        rows = store.connection.execute(
            f"SELECT path AS topic, title, description, url, outcome, pages, detail {_LISTINGS_UNDER}"
            " ORDER BY path, listings.id LIMIT :limit OFFSET :offset",
            page,
        )
        listings += [dict(zip((column[0] for column in rows.description), row, strict=True)) for row in rows]
        outcomes.update(
            dict(store.connection.execute(f"SELECT outcome, count(*) {_LISTINGS_UNDER} GROUP BY 1", page))
        )
    by_name = {outcome: count for outcome, count in outcomes.most_common() if outcome}
    return {"listings": listings, "outcomes": by_name, "total": outcomes.total()}


def _topics_of(store: Store, concept: str) -> list[str]:
    """The topics that a concept stands for. Its path skips letter levels, as in Titles/S/Star_Wars."""
    root, *names = concept.split("/")
    paths = [root]
    for name in names:
        paths = [topic for path in paths for topic in _named_below(store, path, name)]
    return paths


def _named_below(store: Store, parent: str, name: str) -> list[str]:
    def existing(*paths: str) -> list[str]:
        return [path for path in paths if store.scalar("SELECT 1 FROM topics WHERE path = ?", path)]

    if found := existing(f"{parent}/{name}"):
        return found
    letters = store.connection.execute(
        "SELECT path FROM topics WHERE path > ?1 || '/' AND path < ?1 || '0'"
        " AND length(path) = length(?1) + 2",
        [parent],
    )
    return [topic for (letter,) in letters.fetchall() for topic in _named_below(store, letter, name)]


def _searchable(text: str) -> str:
    return text.casefold().replace("_", " ")
