"""Each linguistic feature set, put together from the parts that its name lists."""

from collections.abc import Mapping
from dataclasses import dataclass

from crawler import InputError
from indexer import Analyzer, Index

from ..extractors import Words
from ..paper import PaperFeatures, whole_knowledge
from ..settings import FeatureSettings
from ..space import Bag, Blocks, Extractor, FeatureSet, FeatureSpace, Labels
from .bags import TaggedTokens, Tokens
from .nominals import MIN_DOCUMENTS, Candidates, ProperNouns, mine_nominals
from .senses import ConceptSimilarity, Disambiguator, FirstSense, GlossOverlap, OtherTokens, Senses, Synsets
from .tagging import ENGLISH_MODEL, Tagger
from .wordnet import lexicon

BASES = ("tokens", "linguistic-tokens")
DISAMBIGUATORS = ("first", "gloss", "concept")

LINGUISTIC_SETS = (
    *(base + added for base in BASES for added in ("", "+pos", "+cn", "+pos+cn")),
    *(f"{kept}senses-{method}" for kept in ("tokens+", "") for method in DISAMBIGUATORS),
    "words+synsets",
)

#: What a model's record may name: the extractors, and the objects among their parameters.
LINGUISTIC_KINDS = {
    "tokens": Tokens,
    "tagged-tokens": TaggedTokens,
    "proper-nouns": ProperNouns,
    "nominals": Candidates,
    "senses": Senses,
    "tokens-but-nouns": OtherTokens,
    "synsets": Synsets,
    "tagger": Tagger,
    "first-sense": FirstSense,
    "gloss-overlap": GlossOverlap,
    "concept-similarity": ConceptSimilarity,
}


def needs_tagger(name: str) -> bool:
    return name in LINGUISTIC_SETS and name not in ("tokens", "words+synsets")


@dataclass(frozen=True)
class LinguisticFeatures:
    """Tokens and whatever is added to them, in one ltc vector. "plain" only serves to mine nominals."""

    extractors: Mapping[str, Extractor]
    settings: FeatureSettings

    def fit(self, blocks: Blocks, labels: Labels) -> FeatureSpace:
        least = self.settings.min_documents or 1
        keep = {kind: blocks[kind].frequent(least) for kind in ("token", "sense") if kind in self.extractors}
        if "nominal" in self.extractors:
            keep["name"] = blocks["name"].frequent(max(least, MIN_DOCUMENTS))
            keep["nominal"] = mine_nominals(blocks["nominal"], blocks["plain"], labels)
        return FeatureSpace((Bag.learn(blocks, keep, self.settings.weighting),))


def linguistic_set(name: str, index: Index | None, settings: FeatureSettings, _: object = None) -> FeatureSet:
    """Whatever a set needs is checked here, before any work is done."""
    language = settings.language or "en"
    if name == "tokens":
        return LinguisticFeatures({"token": Tokens(language)}, settings)
    if "senses" in name or "synsets" in name:
        if language != "en":
            raise InputError(f"WordNet is English, so {name!r} cannot read {language!r}; choose another set.")
        lexicon("noun")
    if name == "words+synsets":
        words = Words(Analyzer(language, version=1), settings.title_weight)
        return PaperFeatures({"word": words, "concept": Synsets()}, settings)

    tagger, (base, *added) = _tagger(language, settings.spacy_model), name.split("+")
    extractors: dict[str, Extractor] = {"token": Tokens(language)}
    if base == "linguistic-tokens" or "pos" in added:
        extractors["token"] = TaggedTokens(language, tagger, base == "linguistic-tokens", "pos" in added)
    if "cn" in added:
        extractors["name"], extractors["nominal"] = ProperNouns(tagger), Candidates(language, tagger)
        extractors["plain"] = Tokens(language)
    if base.startswith("senses"):
        extractors["token"] = OtherTokens(tagger)
    if "senses" in name:
        extractors["sense"] = Senses(tagger, _disambiguator(name, index))
    return LinguisticFeatures(extractors, settings)


def _tagger(language: str, model: str | None) -> Tagger:
    if language != "en" and not model:
        raise InputError(f"This feature set needs a tagger for {language!r}; name one with --spacy-model.")
    tagger = Tagger(model or ENGLISH_MODEL)
    tagger.check(language)
    return tagger


def _disambiguator(name: str, index: Index | None) -> Disambiguator:
    if not name.endswith("concept"):
        return FirstSense() if name.endswith("first") else GlossOverlap()
    return ConceptSimilarity(whole_knowledge(name, index))
