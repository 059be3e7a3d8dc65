"""Tables in which each row has an id, a name and its parent's id, such as the IAB's taxonomies."""

import re
from collections.abc import Iterable, Iterator

from ...readers.rows import Row
from ..entries import Entry, Listing, Topic
from ..hierarchy import Descriptor, tree_paths

# What each column may be called, in order of preference. Spaces, hyphens and underscores do not count.
_HEADINGS = {
    "id": ("uniqueid", "id", "uri", "identifier", "code", "categoryid", "topicid", "conceptid", "notation"),
    "parent": ("parentid", "parent", "parenturi", "parentcode", "parentcategoryid", "broader", "parents"),
    "name": ("name", "label", "preflabel", "title", "category", "categoryname", "term"),
}
COLUMNS = ("name", "parent", "parent id", "parent_id", "parentid", "parent code", "parent_code", "broader")
_NO_PARENT = ("", "0", "-1", "-", "null", "none", "nan", "n/a", "root", "[]")


def columns_of(row: Row) -> dict[str, str] | None:
    """Which of the row's columns are its id, parent and name. With no id, parents are given by name."""
    keys = {re.sub(r"[ _-]", "", key): key for key in row.cells}
    found = {
        role: keys[each] for role, names in _HEADINGS.items() for each in reversed(names) if each in keys
    }
    if "topic" in keys or "parent" not in found:
        return None
    if "name" not in found:
        raise row.error(f"the table has parents and no names; call one of {', '.join(row.cells)} name.")
    return {"id": found["name"]} | found


def entries(rows: Iterable[Row], columns: dict[str, str]) -> Iterator[Entry]:
    """An id may have several rows, or several parents in one cell, and is one topic all the same."""
    descriptors: dict[str, Descriptor] = {}
    links, listings = [], []
    for row in rows:
        identifier, parent, name = (row.cells.get(columns[role], "") for role in _HEADINGS)
        if not (identifier and name):
            raise row.error(f"the row has no {columns['name' if identifier else 'id']}; fill it in.")
        if (known := descriptors.setdefault(identifier, Descriptor(name)).name) != name:
            raise row.error(f"{identifier!r} is the id of both {known!r} and {name!r}; change one.")
        links.append((identifier, parent, row))
        url, description, text = (row.cells.get(each, "") for each in ("url", "description", "text"))
        listings.append(
            Listing(identifier, url, name, description or row.cells.get("definition", ""), 0, text)
        )
    for identifier, cell, row in links:
        for parent in [cell] if cell in descriptors else re.split(r"\s*[|;,]\s*", cell):
            parent = parent if parent in descriptors else parent.strip("[]\"'").removesuffix(".0")
            if parent not in descriptors and parent.lower() not in _NO_PARENT:
                raise row.error(f"no row has the parent's id, {parent!r}; add that row, or empty the cell.")
            descriptors[identifier].parents.append(parent)
    paths = tree_paths(descriptors)
    has_ids = columns["id"] != columns["name"]
    yield from (Topic(path, identifier if has_ids else "") for identifier, path in paths.items())
    yield from (each._replace(topic=paths[each.topic]) for each in dict.fromkeys(listings))
