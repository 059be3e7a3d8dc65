"""Every feature set, by name."""

from crawler import InputError
from indexer import Analyzer, Index

from .auto import AutoFeatures
from .extractors import Concepts, Latent, Pieces, Words
from .paper import PaperFeatures
from .settings import PAPER_CONTEXTS, FeatureSettings
from .space import Extractor, FeatureSet


def feature_set(name: str, index: Index | None, settings: FeatureSettings) -> FeatureSet:
    language = language_of(index, settings)
    match name:
        case "words":
            return PaperFeatures(
                {"word": Words(Analyzer(language, version=1), settings.title_weight)}, settings
            )
        case "paper" | "concepts":
            if index is None:
                raise InputError(f"The feature set {name!r} needs a knowledge base; give one with --kb.")
            words = feature_set("words", index, settings).extractors if name == "paper" else {}
            return PaperFeatures({**words, "concept": _concepts(index, settings, PAPER_CONTEXTS)}, settings)
        case "auto":
            return AutoFeatures(_auto_extractors(index, settings, language), settings, index)
    from .linguistic import linguistic_set

    return linguistic_set(name, index, settings)


def language_of(index: Index | None, settings: FeatureSettings) -> str:
    return settings.language or (index.analyzer.language if index else "en")


def _auto_extractors(index: Index | None, settings: FeatureSettings, language: str) -> dict[str, Extractor]:
    extractors: dict[str, Extractor] = {
        "word": Words(Analyzer(language, codes=True), settings.title_weight),
        "piece": Pieces(settings.title_weight),
    }
    if index:
        extractors["concept"] = _concepts(index, settings, ("document",))
        if index.latent is not None and not settings.under:  # the latent space mixes all branches
            extractors["latent"] = Latent(index, settings.title_weight)
    return extractors


def _concepts(index: Index, settings: FeatureSettings, contexts: tuple[str, ...]) -> Concepts:
    index.branches(settings.under)  # refuses an unknown topic before any work is done
    return Concepts(
        index,
        settings.contexts or contexts,
        settings.window,
        settings.top_concepts,
        settings.ancestors,
        settings.title_weight,
        settings.under,
    )
