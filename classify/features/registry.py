"""The table of feature sets, and what must be settled before one is built: its options and its language."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from crawler import BUILTIN, InputError, flag_of
from indexer import Index, other_language

from ..corpora.corpus import Document
from .auto import NgramFeatures, auto_features
from .encoders import Encoder
from .knowledge import NO_KNOWLEDGE, KnowledgeBase, open_index
from .linguistic.sets import LINGUISTIC_SETS, linguistic_set
from .paper import paper_features
from .settings import FeatureSettings
from .space import FeatureSet

log = logging.getLogger(__name__)

LANGUAGE_SAMPLE = 200  # documents


@dataclass(frozen=True)
class Recipe:
    """How to build a feature set, and the options that have an effect on it.

    For a set that is `guided`, a classifier also learns from the labels' names, and gives more weight to
    the features that keep to one label.
    """

    build: Callable[[Index | None, FeatureSettings, Encoder | None], FeatureSet]
    options: frozenset[str]
    guided: bool = False


_COMMON = frozenset({"language", "min_documents", "weighting"})
_WORDS = _COMMON | {"title_weight"}
_CONCEPTS = _WORDS | {"kb", "under", "contexts", "window", "top_concepts", "ancestors"}
_SELECTION = {"share", "selection"}


def _linguistic(name: str) -> Recipe:
    options = _WORDS | _SELECTION if "synsets" in name else _COMMON | {"spacy_model"}
    return Recipe(partial(linguistic_set, name), options | {"kb"} if "concept" in name else options)


FEATURE_SETS = {
    "auto": Recipe(auto_features, _CONCEPTS | {"encoder"}, guided=True),
    "ngrams": Recipe(lambda _, settings, __: NgramFeatures(settings), _WORDS),
    "paper": Recipe(partial(paper_features, "paper"), _CONCEPTS | _SELECTION),
    "words": Recipe(partial(paper_features, "words"), _WORDS),
    "concepts": Recipe(partial(paper_features, "concepts"), _CONCEPTS | _SELECTION),
    **{name: _linguistic(name) for name in LINGUISTIC_SETS},
}


def recipe(name: str) -> Recipe:
    if name not in FEATURE_SETS:
        raise InputError(f"There is no feature set {name!r}; choose from {', '.join(FEATURE_SETS)}.")
    return FEATURE_SETS[name]


def feature_set(
    name: str, index: Index | None, settings: FeatureSettings, encoder: Encoder | None = None
) -> FeatureSet:
    language = settings.language or (index.analyzer.language if index else "en")
    return recipe(name).build(index, replace(settings, language=language), encoder)


def checked_settings(
    names: Sequence[str],
    kb: KnowledgeBase,
    encoder: object,
    options: Mapping[str, Any],
    contexts: tuple[str, ...] | None = None,
) -> FeatureSettings:
    """The settings for these feature sets, refusing any option that would have no effect on them."""
    used = {option for name in names for option in recipe(name).options}
    settings = FeatureSettings.of(**options)
    for option, value in {**options, "encoder": encoder}.items():
        if value is None or (isinstance(value, tuple) and not value):
            continue
        if option not in used:
            takers = [name for name, each in FEATURE_SETS.items() if option in each.options]
            raise InputError(
                f"{flag_of(option)} has no effect on {' or '.join(names)}; "
                f"leave it out, or give --features {takers[0]}."
            )
        if kb in (None, NO_KNOWLEDGE) and option in _CONCEPTS - _WORDS:
            raise InputError(f"{flag_of(option)} has no effect without a knowledge base; leave it out.")
        if option == "window" and "windows" not in settings.contexts:
            raise InputError("--window has no effect without --contexts windows; give both, or neither.")
    return with_contexts(names[0], settings, contexts)


def with_contexts(name: str, settings: FeatureSettings, contexts: tuple[str, ...] | None) -> FeatureSettings:
    """A corpus may name the contexts that suit it. They are for the papers' sets, and yield to the user's."""
    return (
        settings if recipe(name).guided else replace(settings, contexts=settings.contexts or contexts or ())
    )


def settle(
    names: Iterable[str], kb: KnowledgeBase, settings: FeatureSettings, documents: Sequence[Document]
) -> tuple[Index | None, FeatureSettings]:
    """The index that these feature sets need, if any, and the settings with the documents' language."""
    index = None if kb == BUILTIN else open_index(kb)
    known = index.analyzer.language if index else "en"
    expected = settings.language or known
    found = language_other_than(expected, documents)
    if found and settings.language:
        log.warning("These documents seem to be in %r, not in %r as --language says.", found, expected)
    language = settings.language or found or known

    users = {name for name in names if "kb" in recipe(name).options}
    if users and language != known and (index or kb == BUILTIN):
        effect = "its concepts are left out" if users == {"auto"} else "its concepts will mean little"
        whose = "the knowledge base" if index else "the built-in directory"
        log.warning("The documents are in %r and %s is in %r, so %s.", language, whose, known, effect)
    if kb == BUILTIN and (users if language == known else users - {"auto"}):
        index = open_index(kb)
    return index, replace(settings, language=language)


def language_other_than(language: str, documents: Sequence[Document]) -> str | None:
    sample = documents[:: len(documents) // LANGUAGE_SAMPLE + 1]
    return other_language([f"{each.title} {each.text[:5000]}" for each in sample], language)
