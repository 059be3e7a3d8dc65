"""The units in which text is counted and cached.

A document is a listing together with its site. It has up to three *parts*, each counted and cached alone:
the listing's fields, the site's pages and, in a user's own taxonomy, the name of its topic.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from crawler import Snapshot, Store, listing_contents, site_bundles

# A part's key is one of these plus the id of its listing, site or topic.
LISTING, SITE, NAME = 0, 1 << 48, 2 << 48

Keys = NDArray[np.int64]


class Part(NamedTuple):
    """The content of a part: a listing's fields, a topic's name as a title, or a site's bundle of pages."""

    key: int
    content_hash: int
    is_html: bool = False
    title: bytes = b""
    description: bytes = b""
    text: bytes = b""
    bundle: bytes = b""
    url: str = ""
    skip: frozenset[int] = frozenset()  # the positions of pages that must not be parsed

    @property
    def size(self) -> int:
        """About how many bytes a worker will have to read."""
        return 100 + len(self.title) + len(self.description) + len(self.text) + 6 * len(self.bundle)


def topic_names(snapshot: Snapshot) -> dict[int, Part]:
    """The last step of the path of each of the user's own topics and of their ancestors, except the root."""
    own = np.unique(snapshot.listings["topic"][~snapshot.listings["odp"]]).tolist()
    id_of = {path: id for id, path in snapshot.topics.items()} if own else {}
    names: dict[int, Part] = {}
    for path in map(snapshot.topics.__getitem__, own):
        while "/" in path and (topic := id_of[path]) not in names:
            path, _, name = path.rpartition("/")
            names[topic] = Part(NAME + topic, xxh32_intdigest(name.encode()), title=name.encode())
    return dict(sorted(names.items()))


def content_hashes(snapshot: Snapshot, names: dict[int, Part]) -> tuple[Keys, NDArray[np.int64]]:
    """The key of every part, in order, and the hash of its content."""
    named = np.array([part[:2] for part in names.values()], np.int64).reshape(-1, 2)
    keys = LISTING + snapshot.listings["id"], SITE + snapshot.sites["id"], named[:, 0]
    hashes = snapshot.listings["content_hash"], snapshot.sites["content_hash"], named[:, 1]
    return np.concatenate(keys), np.concatenate(hashes)


def read_parts(store: Store, names: dict[int, Part], keys: Keys) -> Iterator[Part]:
    """The content of the parts with these ascending keys, as it is now."""
    yield from (Part(*row) for row in listing_contents(store, keys[keys < SITE]))
    for site, content_hash, url, bundle in site_bundles(store, keys[(keys >= SITE) & (keys < NAME)] - SITE):
        yield Part(SITE + site, content_hash, bundle=bundle, url=url)
    yield from map(names.__getitem__, (keys[keys >= NAME] - NAME).tolist())


def locate(keys: Keys, ordered: Keys) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """The position of each key among `ordered`, which is not empty, and whether it is there at all."""
    place = np.searchsorted(np.ascontiguousarray(ordered), keys).clip(max=len(ordered) - 1)
    return place, ordered[place] == keys
