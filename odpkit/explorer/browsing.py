"""The concept tree: children, attributes, listings and search."""

import re
import unicodedata
from bisect import bisect_left
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from crawler import Store, listings_in, outcomes_in, resolve_topic, topics_below
from indexer import Index, fold_accents

TOP_ATTRIBUTES = 60
ROOT = -1  # stands above the top branches, as in `Index.parents`

_SEPARATORS = re.compile(r"[\s_/\u2215\u203a\u2192»>:,.'\u2019\"()&-]+")


class ConceptTree:
    """What browsing needs of one index, worked out once."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._children = np.bincount(index.parents + 1, minlength=len(index.parents) + 1)[1:]

    def __contains__(self, concept: str) -> bool:
        number = bisect_left(self.index.concepts, concept)
        return self.index.concepts[number : number + 1] == [concept]

    def describe(self, typed: str, page: slice) -> dict[str, Any]:
        """A concept's ancestors, top attributes and a page of its children; for "", the top branches."""
        index, number = self.index, self._number(typed)
        children = np.flatnonzero(index.parents == number)
        below = {"children": [*map(self._entry, children[page])], "total": len(children)}
        if number == ROOT:
            return {"concept": "", "ancestors": [], "position": 0, "attributes": {}, **below}
        ancestors, above = [], number
        while (above := index.parents[above]) != ROOT:
            ancestors.append(index.concepts[above])
        return {
            **index.record_of(index.concepts[number]),
            "ancestors": ancestors[::-1],
            "position": int(np.count_nonzero(index.parents[:number] == index.parents[number])),
            "attributes": dict(islice(index.attributes(number).items(), TOP_ATTRIBUTES)),
            **below,
        }

    def search(self, query: str, page: slice) -> dict[str, Any]:
        """The concepts whose paths hold all of the query's words, those named by it first."""
        phrase = _searchable(re.sub("(?i)^ *top */", "", query))
        words = phrase.split()
        found = [number for number, key in enumerate(self._keys) if words and all(w in key for w in words)]

        def rank(number: int) -> tuple[int, ...]:
            name, last = _searchable(self.index.concepts[number].rpartition("/")[2]), words[-1]
            closest_first = name == phrase, phrase.endswith(name), f" {last} " in name, last in name
            return *(not each for each in closest_first), len(self._keys[number])

        return {"concepts": [*map(self._entry, sorted(found, key=rank)[page])], "total": len(found)}

    def listings(self, store: Store | None, typed: str, page: slice) -> dict[str, Any]:
        """A page of the listings in and below a concept, and how the crawl of all their sites ended."""
        number = self._number(typed)
        if store is None or number == ROOT:
            return {"listings": [], "outcomes": {}, "total": 0}
        topics = self._topics(store, number)
        outcomes = outcomes_in(store, topics)
        return {
            "listings": listings_in(store, topics, page.start, page.stop - page.start),
            "outcomes": {outcome: count for outcome, count in outcomes.items() if outcome},
            "total": sum(outcomes.values()),
        }

    def _topics(self, store: Store, number: int) -> list[str]:
        """The topics of a concept and of those below it. "Top" is beside the branches, not above them."""
        index, concept = self.index, self.index.concepts[number]
        concepts = [concept]
        if self._children[number]:
            first, last = (bisect_left(index.concepts, concept + edge) for edge in "/0")  # "0" follows "/"
            concepts += index.concepts[first:last]
        topics = [topic for each in concepts for topic in index.topics_of(each)]
        if concept != "Top":  # An index of format 1 does not know which topics were folded into a concept.
            held = {*concepts}
            topics += (topic for topic in topics_below(store, concept) if index.concept_of(topic) in held)
        return sorted({*topics}, key=lambda topic: topic.split("/"))

    def _number(self, typed: str) -> int:
        """That of a concept, or of the concept into which this topic was folded."""
        index = self.index
        if (holder := index.concept_of(typed)) and typed in index.topics_of(holder):
            typed = holder
        if typed not in self:
            if typed in ("", "Top"):
                return ROOT
            typed = resolve_topic(typed, index.concepts)
        return bisect_left(index.concepts, typed)

    def _entry(self, number: int) -> dict[str, Any]:
        return {**self.index.record_of(self.index.concepts[number]), "children": int(self._children[number])}

    @cached_property
    def _keys(self) -> list[str]:
        return [_searchable(path.removeprefix("Top/")) for path in self.index.concepts]


def _searchable(text: str) -> str:
    """The words of a path or a query, without capitals or accents, and with a space on each side."""
    words = _SEPARATORS.sub(" ", fold_accents(unicodedata.normalize("NFKC", text).casefold()))
    return f" {words.strip()} "
