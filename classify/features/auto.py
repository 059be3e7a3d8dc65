"""`auto`: words, pieces of words, concepts and latent directions, each at its own learned weight."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from indexer import Index

from .matrices import side_by_side
from .settings import FeatureSettings
from .space import Bag, Block, Blocks, Extractor, FeatureSpace, Labels, Vocabulary
from .validation import choose

log = logging.getLogger(__name__)

Mix = Mapping[str, float]  # the length of each kind's part of a vector

# Each mix is about 0.9 long in all, which suits an SVM at C = 1.
BALANCED: Mix = {"word": 0.5, "piece": 0.5, "concept": 0.25, "latent": 0.5}
MIXES: tuple[Mix, ...] = (
    BALANCED,
    {"word": 0.4, "piece": 0.4, "concept": 0.2, "latent": 0.7},
    {"word": 0.55, "piece": 0.55, "concept": 0.2, "latent": 0.25},
    {"word": 1.0, "piece": 0.2, "concept": 0.1, "latent": 0.1},
)
FEW_KNOWN = 0.5


@dataclass
class AutoFeatures:
    """Every kind is normalised alone, so that many concepts cannot drown a few words."""

    extractors: Mapping[str, Extractor]
    settings: FeatureSettings
    index: Index | None
    advised: bool = False  # once is enough for all the folds of a corpus

    def fit(self, blocks: Blocks, labels: Labels) -> FeatureSpace:
        if not self.advised:
            _advise(self.index, blocks["word"])
            self.advised = True
        mix = MIXES[choose(self._candidates, blocks, labels)]
        return FeatureSpace(tuple(replace(bag, weight=mix[kind]) for kind, bag in self._bags(blocks).items()))

    def _candidates(
        self, blocks: Blocks, labels: Labels, held: Blocks
    ) -> Iterator[tuple[sparse.csr_array, sparse.csr_array]]:
        bags = self._bags(blocks)
        sides = [{kind: bag.transform(side) for kind, bag in bags.items()} for side in (blocks, held)]
        for mix in MIXES:
            train, test = (side_by_side([side[kind] * mix[kind] for kind in side]) for side in sides)
            yield train, test

    def _bags(self, blocks: Blocks) -> dict[str, Bag]:
        bags = {}
        for kind in self.extractors:
            keep = blocks[kind].frequent(0 if kind == "latent" else self.settings.min_documents or 1)
            vocabulary = Vocabulary.learn(kind, blocks[kind], keep, smooth=True)
            bags[kind] = Bag((vocabulary,), 1.0, "nnn" if kind == "latent" else self.settings.weighting)
        return bags


def _advise(index: Index | None, words: Block) -> None:
    if index is None:
        log.warning(
            "There is no knowledge base (--kb), so `auto` has only the documents' own words to go by."
        )
        return
    uses = words.document_frequency() * np.array([name.isalpha() for name in words.names], bool)
    known = uses[index.term_ids(words.names) >= 0].sum() / max(1, uses.sum())
    if known < FEW_KNOWN:
        log.warning(
            "The knowledge base knows only %.0f%% of this corpus's words, so concepts will help little; "
            "check its language and its subjects.",
            100 * known,
        )
