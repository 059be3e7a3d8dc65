"""The feature sets of Gabrilovich and Markovitch, section 5.2.3."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crawler import InputError
from indexer import CRITERIA, Analyzer, Index

from .extractors import Concepts, Words
from .knowledge import Knowledge
from .settings import PAPER_CONTEXTS, FeatureSettings
from .space import Bag, Block, Blocks, Extractor, FeatureSpace, Labels
from .validation import choose

MIN_DOCUMENTS = 3
SHARES = (1.0, 0.3, 0.1)
UNSPACED = {"zh", "ja", "ko", "th", "lo", "km", "my"}  # languages that the papers' word rule cannot cut


@dataclass(frozen=True)
class PaperFeatures:
    """Words, concepts or both, in one ltc vector. Only the concepts undergo selection."""

    extractors: Mapping[str, Extractor]
    settings: FeatureSettings

    def fit(self, blocks: Blocks, labels: Labels) -> FeatureSpace:
        blocks, share = {kind: blocks[kind] for kind in self.extractors}, self.settings.share
        if share is None and "concept" in self.extractors:
            share = SHARES[choose(self._candidates, blocks, labels)]
        return next(self._spaces(blocks, labels, [share or 0.0]))

    def _candidates(
        self, blocks: Blocks, labels: Labels, held: Blocks
    ) -> Iterator[tuple[sparse.csr_array, sparse.csr_array]]:
        return (
            (each.transform(blocks), each.transform(held)) for each in self._spaces(blocks, labels, SHARES)
        )

    def _spaces(self, blocks: Blocks, labels: Labels, shares: Sequence[float]) -> Iterator[FeatureSpace]:
        keep = {kind: self._frequent(blocks[kind]) for kind in self.extractors}
        if "concept" in keep:
            ranked = rank_features(blocks["concept"], keep["concept"], labels, self.settings.selection)
        for share in shares:
            if "concept" in keep:
                keep["concept"] = ranked[: int(np.ceil(share * len(ranked)))]
            yield FeatureSpace((Bag.learn(blocks, keep, self.settings.weighting),))

    def _frequent(self, block: Block) -> NDArray[np.int64]:
        """The features in at least 3 documents, unless the rest are a fifth of all that documents hold."""
        if self.settings.min_documents:
            return block.frequent(self.settings.min_documents)
        df = block.document_frequency()
        useful = (df >= MIN_DOCUMENTS) & (df < block.counts.shape[0])
        return block.frequent(1 if 5 * df[~useful].sum() >= df.sum() else MIN_DOCUMENTS)


def paper_features(
    name: str, index: Index | None, settings: FeatureSettings, _: object = None
) -> PaperFeatures:
    """The set "words", "concepts", or "paper", which has both."""
    extractors: dict[str, Extractor] = {}
    if name != "concepts":
        language = settings.language or "en"
        analyzer = Analyzer(language, version=2 if language in UNSPACED else 1)
        extractors["word"] = Words(analyzer, settings.title_weight)
    if name != "words":
        extractors["concept"] = Concepts(
            whole_knowledge(name, index, settings.under),
            settings.contexts or PAPER_CONTEXTS,
            settings.window,
            settings.top_concepts,
            settings.ancestors,
            settings.title_weight,
        )
    return PaperFeatures(extractors, settings)


def whole_knowledge(name: str, index: Index | None, under: tuple[str, ...] = ()) -> Knowledge:
    """Every concept's whole vector, for the feature set `name`."""
    if index is None:
        raise InputError(f"The feature set {name!r} needs a knowledge base; give one with --kb.")
    return Knowledge.of(index, under)


def rank_features(
    block: Block, columns: NDArray[np.int64], labels: Labels, criterion: str
) -> NDArray[np.int64]:
    """These columns, best first, by a criterion summed over the labels. Ties go by name."""
    columns = np.array(sorted(columns.tolist(), key=block.names.__getitem__), np.int64)
    present = sparse.csr_array(
        (np.ones(block.counts.nnz, np.float32), block.counts.indices, block.counts.indptr),
        shape=block.counts.shape,
    )
    hits = (sparse.csr_array(labels.T, dtype=np.float32) @ present)[:, columns]
    df, worth = block.document_frequency()[columns], np.zeros(len(columns))
    for label, size in enumerate(labels.sum(axis=0)):
        worth += CRITERIA[criterion](hits[[label]].toarray()[0], df, size, len(labels)).clip(0)
    return columns[np.argsort(-worth, kind="stable")]
