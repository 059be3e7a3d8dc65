"""`evaluate`: feature sets and classifiers, side by side on one corpus."""

import logging
from dataclasses import replace
from os import PathLike
from typing import Any

from crawler import InputError

from ..corpora.corpus import Corpus
from ..corpora.loading import load_corpus
from ..corpora.settings import CorpusSettings
from ..features.featurizer import KnowledgeBase, open_index
from ..features.settings import FeatureSettings
from .results import Evaluation
from .settings import EvaluationSettings
from .trials import Variant
from .workbench import Workbench

log = logging.getLogger(__name__)

Path = str | PathLike[str]


def evaluate(
    corpus: Corpus | Path, kb: KnowledgeBase = None, *, test: Path | None = None, **options: Any
) -> Evaluation:
    """Measure each feature set with each classifier, and compare it with the first feature set.

    The options are those of `EvaluationSettings`, `FeatureSettings` and `CorpusSettings`.
    """
    corpus_options, feature_options = CorpusSettings.take(options), FeatureSettings.take(options)
    settings = EvaluationSettings.of(**options)
    if test is not None:
        settings = _keeping_the_split(settings)
    if not isinstance(corpus, Corpus):
        corpus = load_corpus(corpus, test, **corpus_options)
    elif test is not None or corpus_options:
        raise InputError("This corpus is already loaded; give `test` and the column options to load_corpus.")

    classifiers = dict.fromkeys(settings.classifier)
    variants = [
        Variant(f"{features}, {classifier}" if len(classifiers) > 1 else features, features, classifier)
        for classifier in classifiers
        for features in dict.fromkeys(settings.features)
    ]
    return Workbench(open_index(kb)).evaluate(corpus, variants, settings, feature_options)


def _keeping_the_split(settings: EvaluationSettings) -> EvaluationSettings:
    """Documents that the user set aside for testing are never trained on."""
    if settings.folds or settings.test_share:
        raise InputError("--test already splits the corpus; leave it out, or --folds and --test-share.")
    if settings.repeats and not settings.per_class:
        log.warning("--test fixes the split, so --repeats has nothing to vary; it runs once.")
        return replace(settings, repeats=None)
    return settings
