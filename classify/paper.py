"""The feature sets of Gabrilovich and Markovitch, section 5.2.3."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .settings import FeatureSettings
from .space import Bag, Blocks, Extractor, FeatureSpace, Labels


@dataclass(frozen=True)
class PaperFeatures:
    """Words, concepts or both, in one ltc vector. Only the concepts undergo selection."""

    extractors: Mapping[str, Extractor]
    settings: FeatureSettings

    def fit(self, blocks: Blocks, labels: Labels) -> FeatureSpace:
        keep = {kind: blocks[kind].frequent(self.settings.min_documents or 3) for kind in self.extractors}
        return FeatureSpace((Bag.learn(blocks, keep, self.settings.weighting),))
