"""`auto`, the default feature set, and `ngrams`, the baseline that it must beat."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crawler import BUILTIN
from indexer import Analyzer, Index

from ..corpora.corpus import Document
from .encoders import Encoder
from .extractors import Concepts, Encoded, Latent, Words
from .knowledge import Knowledge
from .ngrams import CharacterNgrams, Openings, Shapes, WordNgrams
from .settings import FeatureSettings
from .space import Bag, Block, Blocks, Extractor, FeatureSpace, Labels, Vocabulary

GENERAL = "builtin-"  # before the kinds that the built-in directory gives beside another knowledge base

#: Each kind's share of a vector's squared length. Choosing these for each corpus, on held-out documents
#: or by marginal likelihood, did worse than fixing them.
SHARES = {
    "token": 0.3,
    "piece": 0.5,
    "word": 0.3,
    "opening": 0.08,
    "shape": 0.12,
    "concept": 0.2,
    "latent": 0.35,
    "encoder": 0.8,
}
MOST_TOKENS = 200_000  # features; each other kind may have half as many
TOKEN_WEIGHTS = 120_000_000  # tokens × labels; with hundreds of labels, rare features make way
BUILTIN_DIMENSIONS, OWN_DIMENSIONS = 300, 128
DENSE_VALUES = 40_000_000  # documents × latent dimensions; a corpus that has more needs fewer dimensions
JUDGES = 1000  # documents


@dataclass(frozen=True)
class NgramFeatures:
    """scikit-learn's TF-IDF of word 1-2-grams beside that of `char_wb` 2-5-grams, with `sublinear_tf`."""

    settings: FeatureSettings

    @property
    def extractors(self) -> Mapping[str, Extractor]:
        title = self.settings.title_weight
        return {"token": WordNgrams(title, plain=True), "piece": CharacterNgrams(2, 5, title, plain=True)}

    def fit(self, blocks: Blocks, labels: Labels) -> FeatureSpace:
        def bag(kind: str, block: Block) -> Bag:
            keep = block.frequent(self.settings.min_documents or 1)
            vocabulary = Vocabulary.learn(kind, block, keep, lambda df, n: _smooth_idf(df, n) * (df > 0))
            return Bag((vocabulary,), 1.0, self.settings.weighting)

        return FeatureSpace(tuple(bag(kind, blocks[kind]) for kind in self.extractors))


@dataclass(frozen=True)
class AutoFeatures:
    """Each kind of feature is brought to its own length, so that none drowns another."""

    extractors: Mapping[str, Extractor]
    settings: FeatureSettings

    def fit(self, blocks: Blocks, labels: Labels) -> FeatureSpace:
        shares = {kind: SHARES[kind.removeprefix(GENERAL)] for kind in self.extractors}
        if GENERAL + "concept" in shares:
            trust = _trust(blocks, labels)
            for kind in shares.keys() & {"concept", "latent"}:
                shares[kind] *= trust
                shares[GENERAL + kind] *= 1 - trust / 2
        return FeatureSpace(
            tuple(self._bag(kind, blocks, share**0.5, *labels.shape) for kind, share in shares.items())
        )

    def _bag(self, kind: str, blocks: Blocks, length: float, documents: int, labels: int) -> Bag:
        extractor = self.extractors[kind]
        if isinstance(extractor, Latent | Encoded):
            most = max(32, DENSE_VALUES // documents) if isinstance(extractor, Latent) else None
            return Bag.dense(kind, extractor([Document("text")]).names[:most], length)
        block = blocks[kind]
        df, most = block.document_frequency(), min(MOST_TOKENS, TOKEN_WEIGHTS // max(1, labels))
        most //= 1 if kind == "token" else 2
        least = 1 + np.sort(df)[-most - 1] if len(df) > most else 1
        keep = block.frequent(self.settings.min_documents or least)
        vocabulary = Vocabulary.learn(kind, block, keep, lambda df, n: np.sqrt(_smooth_idf(df, n)))
        return Bag((vocabulary,), length, self.settings.weighting)


def auto_features(index: Index | None, settings: FeatureSettings, encoder: Encoder | None) -> AutoFeatures:
    """Dense kinds come last, where the SVM reads them fastest."""
    title, language = settings.title_weight, settings.language or "en"
    extractors: dict[str, Extractor] = {
        "token": WordNgrams(title),
        "piece": CharacterNgrams(3, 5, title),
        "opening": Openings(title),
        "shape": Shapes(title),
    }
    if language != "en":
        extractors["word"] = Words(Analyzer(language, codes=True), title)
    sources = knowledge_for(index, language, settings.under)
    for prefix, each in sources.items():
        contexts = settings.contexts or ("document",)
        extractors[prefix + "concept"] = Concepts(
            each, contexts, settings.window, settings.top_concepts, settings.ancestors, title
        )
    extractors |= {prefix + "latent": Latent(each, title) for prefix, each in sources.items() if each.width}
    if encoder is not None:
        extractors["encoder"] = Encoded(encoder)
    return AutoFeatures(extractors, settings)


def knowledge_for(index: Index | None, language: str, under: tuple[str, ...] = ()) -> dict[str, Knowledge]:
    """The knowledge that serves text in this language, by the prefix of its kinds of feature.

    English text gets the built-in directory beside the user's own, unless it is to have one branch alone.
    """
    if index is None:
        return {}
    builtin = Index.open(BUILTIN) if language == "en" and not under else None
    own = [index] if index != builtin and index.analyzer.language == language else []
    editions = [Knowledge.of(each, under, OWN_DIMENSIONS) for each in own]
    editions += [Knowledge.of(builtin, (), BUILTIN_DIMENSIONS)] if builtin else []
    return dict(zip(("", GENERAL), editions, strict=False))


def _smooth_idf(df: Any, n: int) -> Any:
    return 1 + np.log((n + 1) / (df + 1))


def _trust(blocks: Blocks, labels: Labels) -> float:
    """From 0 to 1: how well the user's knowledge base sorts these documents, beside the built-in one."""
    rows = np.arange(0, len(labels), len(labels) // JUDGES + 1)
    kind = "latent" if "latent" in blocks else "concept"
    own, general = (_alignment(blocks[each][rows], labels[rows]) for each in (kind, GENERAL + kind))
    return 1.0 if own >= general else (max(own, 0) / max(general, 1e-9)) ** 4


def _alignment(block: Block, labels: Labels) -> float:
    """The correlation, over pairs of documents, between their cosine and their having a label in common."""
    vectors = block.counts[:, block.frequent(1)].toarray()
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    pairs = np.triu_indices(len(labels), 1)

    def products(rows: NDArray[Any]) -> NDArray[np.float64]:
        centred = (rows - rows.mean(axis=0)).astype(np.float32)
        found = (centred @ centred.T)[pairs].astype(np.float64)
        found -= found.sum() / max(1, len(found))
        return np.asarray(found / max(np.linalg.norm(found), 1e-12))

    return float(products(vectors) @ products(labels))
