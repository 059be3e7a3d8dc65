"""From the probabilities of a shortlist's entries to the topics that are given as the answer."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .model.evidence import Shortlist, Values
from .model.tree import ROOT, Tree, sums_of_subtrees
from .settings import CategorySettings


class Level(NamedTuple):
    node: int
    score: float


Answer = list[list[Level]]  # for each topic, the levels from its branch down to itself


def answers(
    shortlist: Shortlist, chances: Values, tree: Tree, settings: CategorySettings
) -> Iterator[Answer]:
    """For each text, the deepest topics that reach the threshold, best first.

    A topic's score is the probability that the text belongs in it or below it. A topic that has subtopics
    competes with them on the strength of its own listings alone.
    """
    nodes, parents = shortlist.nodes, shortlist.parents
    mass = sums_of_subtrees(chances, shortlist.ends)
    is_own = tree.is_own_leaf[nodes]
    within = tree.depths[nodes] <= (settings.depth or np.inf)
    needed = np.where(tree.depths[nodes] == 1, settings.threshold(tree.branches), settings.threshold())
    sure = (mass >= needed) & within & (nodes != ROOT) & ~(is_own & (nodes[parents] == ROOT))
    deepest = sure & (np.bincount(parents[sure], minlength=len(nodes)) == 0)
    shown = np.where(is_own, parents, np.arange(len(nodes)))
    scores = mass.round(4).clip(0, 1)

    def levels(entry: int) -> list[Level]:
        above = [] if nodes[parents[entry]] == ROOT else levels(parents[entry])
        return [*above, Level(int(nodes[entry]), float(scores[entry]))]

    for start, end in pairwise([*shortlist.starts.tolist(), len(nodes)]):
        entries = start + np.flatnonzero(deepest[start:end])
        chosen: list[int] = []
        for entry in shown[entries[np.argsort(-mass[entries], kind="stable")]].tolist():
            implied = any(entry < other < shortlist.ends[entry] for other in chosen)
            if not implied and not (chosen and scores[entry] > scores[chosen[-1]]):
                chosen.append(entry)
            if len(chosen) == settings.k:
                break
        yield [*map(levels, chosen)]
