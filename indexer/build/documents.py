"""The documents of each concept, and the parts that they are made of."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .pruning import Shelf, Tree, prune
from .settings import IndexSettings
from .snapshot import LISTING, NAME, SITE, Catalog


@dataclass(frozen=True)
class Documents:
    """The parts of all documents: each document's together, and the concepts in depth-first order.

    The name of a topic that has no listings of its own is a part that stands alone.
    """

    tree: Tree
    order: list[int]  # the concepts, depth first
    listings: NDArray[np.int64]  # for each concept, without those of its children
    parts: NDArray[Any]  # key, concept, document, weight

    @classmethod
    def of(cls, catalog: Catalog, settings: IndexSettings) -> "Documents":
        numbers, on_shelf, sizes = np.unique(
            catalog.listings["shelf"], return_inverse=True, return_counts=True
        )
        shelves = [catalog.shelf(number) for number in numbers.tolist()]
        filled = dict(zip(shelves, sizes.tolist(), strict=True))
        named = {Shelf(catalog.topics[topic], odp=False): topic for topic in catalog.names}
        bare = {shelf: topic for shelf, topic in named.items() if shelf not in filled}
        tree = prune(dict.fromkeys(bare, 0) | filled, catalog.topics.values(), settings)

        concepts = np.array([tree.concept_of.get(shelf, -1) for shelf in shelves], np.int32)[on_shelf]
        listings = catalog.listings
        document = np.arange(len(listings))
        weight = np.where(listings["picked"], settings.pick_weight, 1)
        own = listings["shelf"] % 2 == 0
        parts = np.concatenate(
            [
                _parts(LISTING + listings["id"], concepts, document, weight),
                _parts(SITE + listings["site"], concepts, document, weight)[listings["site"] > 0],
                _parts(NAME + listings["shelf"] // 2, concepts, document, 1)[own],
                _parts(
                    NAME + np.array([*bare.values()], np.int64),
                    [tree.concept_of.get(shelf, -1) for shelf in bare],
                    len(listings) + np.arange(len(bare)),
                    1,
                ),
            ]
        )
        parts = parts[parts["concept"] >= 0]
        order = sorted(range(len(tree.concepts)), key=lambda concept: tree.concepts[concept].split("/"))
        parts = parts[np.lexsort((parts["document"], np.argsort(order)[parts["concept"]]))]
        return cls(tree, order, np.bincount(concepts[concepts >= 0], minlength=len(order)), parts)


def _parts(keys: NDArray[np.int64], concepts: Any, documents: Any, weights: Any) -> NDArray[Any]:
    parts = np.empty(len(keys), [("key", "i8"), ("concept", "i4"), ("document", "i4"), ("weight", "i4")])
    parts["key"], parts["concept"], parts["document"], parts["weight"] = keys, concepts, documents, weights
    return parts
