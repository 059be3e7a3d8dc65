"""Every feature set, by name."""

from crawler import InputError
from indexer import Analyzer, Index

from .extractors import Concepts, Words
from .paper import PaperFeatures
from .settings import PAPER_CONTEXTS, FeatureSettings
from .space import Extractor, FeatureSet


def feature_set(name: str, index: Index | None, settings: FeatureSettings) -> FeatureSet:
    if name not in ("auto", "paper", "words", "concepts"):
        from .linguistic import linguistic_set

        return linguistic_set(name, index, settings)
    language = settings.language or (index.analyzer.language if index else "en")
    extractors: dict[str, Extractor] = {}
    if name != "concepts":
        extractors["word"] = Words(Analyzer(language), settings.title_weight)
    if name != "words" and (index or name != "auto"):
        if index is None:
            raise InputError(f"The feature set {name!r} needs a knowledge base; give one with --kb.")
        extractors["concept"] = Concepts(
            index,
            settings.contexts or PAPER_CONTEXTS,
            settings.window,
            settings.top_concepts,
            settings.ancestors,
            settings.title_weight,
            settings.under,
        )
    return PaperFeatures(extractors, settings)
