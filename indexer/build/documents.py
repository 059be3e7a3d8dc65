"""The documents of each concept, and the parts that they are made of."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crawler import Snapshot

from .parts import LISTING, NAME, SITE, Part, topic_names
from .pruning import Section, Tree, prune
from .settings import IndexSettings


@dataclass(frozen=True)
class Documents:
    """The parts of all documents: each document's together, and the concepts in depth-first order.

    The name of a topic that has no listings of its own is a part that stands alone.
    """

    snapshot: Snapshot
    names: dict[int, Part]  # of the user's own topics, by id
    tree: Tree
    order: list[int]  # the concepts, depth first
    listings: NDArray[np.int64]  # for each concept, without those of its children
    parts: NDArray[Any]  # key, concept, document, weight

    @classmethod
    def of(cls, snapshot: Snapshot, settings: IndexSettings) -> Documents:
        listings, topics, names = snapshot.listings, snapshot.topics, topic_names(snapshot)
        numbers, in_section, sizes = np.unique(
            2 * listings["topic"] + listings["odp"], return_inverse=True, return_counts=True
        )
        sections = [Section(topics[number // 2], odp=bool(number % 2)) for number in numbers.tolist()]
        filled = dict(zip(sections, sizes.tolist(), strict=True))
        named = {Section(topics[topic], odp=False): topic for topic in names}
        bare = {section: topic for section, topic in named.items() if section not in filled}
        tree = prune(dict.fromkeys(bare, 0) | filled, topics.values(), settings)

        concepts = np.array([tree.concept_of.get(section, -1) for section in sections], np.int32)[in_section]
        document = np.arange(len(listings), dtype=np.int32)
        weight = np.where(listings["picked"], settings.pick_weight, 1)
        parts = np.concatenate(
            [
                _parts(LISTING + listings["id"], concepts, document, weight),
                _parts(SITE + listings["site"], concepts, document, weight)[listings["site"] > 0],
                _parts(NAME + listings["topic"].astype(np.int64), concepts, document, 1)[~listings["odp"]],
                _parts(
                    NAME + np.array([*bare.values()], np.int64),
                    [tree.concept_of.get(section, -1) for section in bare],
                    len(listings) + np.arange(len(bare)),
                    1,
                ),
            ]
        )
        parts = parts[parts["concept"] >= 0]
        order = sorted(range(len(tree.concepts)), key=lambda concept: tree.concepts[concept].split("/"))
        parts = parts[np.lexsort((parts["document"], np.argsort(order)[parts["concept"]]))]
        counts = np.bincount(concepts[concepts >= 0], minlength=len(order))
        return cls(snapshot, names, tree, order, counts, parts)

    def concept_of_topics(self) -> dict[str, int]:
        """The concept that holds each topic's listings. If they are split, that of the user's own."""
        sections = sorted(self.tree.concept_of, key=attrgetter("odp"), reverse=True)
        sections.sort(key=attrgetter("path"))
        return {section.path: self.tree.concept_of[section] for section in sections}


def _parts(keys: NDArray[np.int64], concepts: Any, documents: Any, weights: Any) -> NDArray[Any]:
    parts = np.empty(len(keys), [("key", "i8"), ("concept", "i4"), ("document", "i4"), ("weight", "i4")])
    parts["key"], parts["concept"], parts["document"], parts["weight"] = keys, concepts, documents, weights
    return parts
