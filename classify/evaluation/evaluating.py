"""`evaluate`: feature sets and classifiers, side by side on one corpus."""

import logging
from dataclasses import asdict, replace
from os import PathLike
from typing import Any

import numpy as np

from crawler import BUILTIN, InputError, flag_of

from ..corpora.corpus import Corpus, label_matrix, label_names
from ..corpora.labels import with_known_labels
from ..corpora.loading import as_corpus
from ..corpora.settings import CorpusSettings
from ..features.encoders import EncoderLike, load_encoder
from ..features.featurizer import batches
from ..features.knowledge import NO_KNOWLEDGE, KnowledgeBase
from ..features.registry import checked_settings
from ..features.settings import FeatureSettings
from ..model.model import Model
from .metrics import Tally
from .protocols import Split
from .results import Evaluation
from .settings import EvaluationSettings
from .summary import Summary
from .trials import Trial, Variant
from .workbench import Workbench, package_versions

log = logging.getLogger(__name__)

Path = str | PathLike[str]
WITHOUT_KNOWLEDGE = "auto without knowledge"


def evaluate(
    corpus: Any,
    kb: KnowledgeBase = BUILTIN,
    *,
    test: Any = None,
    labels: Any = None,
    encoder: EncoderLike | None = None,
    model: Model | Path | None = None,
    **options: Any,
) -> Evaluation:
    """Measure each feature set with each classifier, and compare it with the first feature set.

    By default the sets are `ngrams`, `auto` without knowledge, and `auto`. With `model`, that trained model
    is measured instead. The corpus is anything that `as_corpus` takes, and the options are those of
    `EvaluationSettings`, `FeatureSettings` and `CorpusSettings`.
    """
    reading = CorpusSettings.take(options)
    if isinstance(corpus, Corpus) and (test is not None or reading):
        raise InputError("This corpus is already loaded; give `test` and the column options to load_corpus.")
    if model is not None:
        for name in [*options, *["kb"] * (kb != BUILTIN), *["encoder"] * (encoder is not None)]:
            raise InputError(f"{flag_of(name)} has no effect on a trained model; leave it out, or --model.")
        loaded = model if isinstance(model, Model) else Model.load(model)
        return _evaluate_model(loaded, as_corpus(corpus, labels, test=test, **reading))

    feature_options = FeatureSettings.take(options)
    settings = EvaluationSettings.of(**options)
    checked_settings(settings.features, kb, encoder, feature_options)
    if test is not None:
        settings = _keeping_the_split(settings)
    sets = {name: Variant(name, name) for name in settings.features}
    if "features" not in options and (kb not in (None, NO_KNOWLEDGE) or encoder is not None):
        plain = Variant(WITHOUT_KNOWLEDGE, "auto", knowledge=False)
        sets = {"ngrams": sets["ngrams"], WITHOUT_KNOWLEDGE: plain, "auto": sets["auto"]}
    classifiers = dict.fromkeys(settings.classifier)
    variants = [
        replace(each, name=f"{name}, {classifier}" if len(classifiers) > 1 else name, classifier=classifier)
        for classifier in classifiers
        for name, each in sets.items()
    ]
    bench = Workbench(kb, encoder=None if encoder is None else load_encoder(encoder))
    return bench.evaluate(
        as_corpus(corpus, labels, test=test, **reading), variants, settings, feature_options
    )


def _evaluate_model(model: Model, corpus: Corpus) -> Evaluation:
    """On the corpus's test documents if it has any, or else on all. A document left unlabelled is wrong."""
    corpus = with_known_labels(corpus, set(model.labels))
    documents = corpus.test or corpus.train
    if not set(given := label_names(documents)) & set(model.labels):
        raise InputError(
            f"{corpus.name} has no label of the model, such as {model.labels[0]!r}; check --label-column."
        )
    if unknown := sorted(set(given) - set(model.labels)):
        log.warning("The model lacks these labels, which count as missed: %s.", ", ".join(unknown[:10]))
    names = [*model.labels, *unknown]
    Y, known = label_matrix(documents, names), slice(len(model.labels))
    margins, predicted, sureness = np.full(Y.shape, -np.inf, np.float32), np.zeros_like(Y), np.zeros(len(Y))
    rows = slice(0, 0)
    for scored in map(model.score, batches(documents)):
        rows = slice(rows.stop, rows.stop + len(scored.known))
        margins[rows, known], predicted[rows, known] = scored.margins, model.choose(scored)
        sureness[rows] = np.where(predicted[rows, known], scored.scores, 1).min(axis=1)
    trial = Trial(Tally.of(margins, predicted, Y), predicted, sureness, len(model.scorer.weights), [])
    summary = Summary(documents, names, Y, [Split(np.arange(0), np.arange(len(Y)))])
    results = summary.results([Variant("model", model.featurizer.name)], [[trial]])
    return Evaluation(
        results,
        corpus.name,
        len(documents),
        len(names),
        untested_labels=[name for name in names if name not in results[0].labels],
        protocol="a trained model" + " on the test split" * bool(corpus.test),
        splits=1,
        settings=asdict(model.featurizer.settings) | {"min_score": model.min_score},
        versions=package_versions() | {"model": model.id or "not saved"},
    )


def _keeping_the_split(settings: EvaluationSettings) -> EvaluationSettings:
    """Documents that the user set aside for testing are never trained on."""
    if settings.folds or settings.test_share:
        raise InputError("--test already splits the corpus; leave it out, or --folds and --test-share.")
    if settings.repeats and not settings.per_class:
        log.warning("--test fixes the split, so --repeats has nothing to vary; it runs once.")
        return replace(settings, repeats=None)
    return settings
