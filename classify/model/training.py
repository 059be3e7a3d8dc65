"""Training a model: its features, its SVM, and on held-out documents its thresholds and its scores."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from crawler import InputError

from ..corpora.corpus import Document
from ..features.encoders import EncoderLike
from ..features.featurizer import Featurizer
from ..features.knowledge import KnowledgeBase
from ..features.registry import recipe
from ..features.settings import FeatureSettings
from ..features.space import Labels
from ..learners.confidence import Calibration, Centroids, confidence, cut_for_precision
from ..learners.guidance import MOST_DOCUMENTS, Guided, name_documents
from ..learners.scorers import Learner, LinearScorer
from ..learners.svm import fit_svm
from ..learners.thresholds import held_out_folds, is_single_label, learn_decision

ENOUGH_FOR_A_SLOPE = 500  # held-out documents
ENOUGH_FOR_THRESHOLDS = 15_000
FEWEST_IN_FOLDS, MOST_IN_FOLDS = 5000, 60_000  # documents; between these, half of them settle a slope
_NOT_TEXT = " \t\r\n.,;:-"


def fit_model(
    documents: Sequence[Document],
    Y: Labels,
    labels: list[str],
    features: str,
    kb: KnowledgeBase,
    encoder: EncoderLike | None,
    settings: FeatureSettings,
    precision: float | None = None,
) -> dict[str, Any]:
    """The fields of a `Model` for documents × labels `Y`."""
    if precision is not None and not 0 < precision <= 1:
        raise InputError(f"--precision must be above 0 and at most 1, not {precision}.")
    names = name_documents(labels) if recipe(features).guided and len(Y) <= MOST_DOCUMENTS else []
    named = np.vstack([Y, np.eye(len(names), len(labels), dtype=bool)])
    featurizer, X = Featurizer.fit(features, kb, settings, [*documents, *names], named, encoder)
    fit: Learner = fit_svm
    if names:
        fit, X = Guided(fit, featurizer.space, X[len(Y) :]), X[: len(Y)]
    if not X.nnz or not any((each.title + each.text).strip(_NOT_TEXT) for each in documents):
        raise InputError("No training document has a usable word; check the text column.")

    enough, most = ENOUGH_FOR_THRESHOLDS, MOST_IN_FOLDS
    if is_single_label(Y) and precision is None:
        enough, most = ENOUGH_FOR_A_SLOPE, min(most, max(FEWEST_IN_FOLDS, len(Y) // 2 + 1))
    fit_centroids = partial(Centroids.fit, featurizer.space)
    rows, margins, likeness = held_out_folds([fit, fit_centroids], X, Y, enough=enough, most=most)
    decision = learn_decision(fit, X, Y, held_out=(rows, margins))
    telling = ~Y[rows][:, Y.sum(axis=0) < 2].any(axis=1)  # a label's only example was never learned
    margins, likeness, truth = margins[telling], likeness[telling], Y[rows[telling]]
    calibration = Calibration.fit(margins, likeness, truth, decision.thresholds, fit_centroids(X, Y))

    scorer = fit(X, Y, 0)
    assert isinstance(scorer, LinearScorer)
    scorer.weights[:] = scorer.weights.astype(np.float16)  # as they are saved
    model = {
        "labels": labels,
        "featurizer": featurizer,
        "scorer": scorer,
        "decision": decision,
        "calibration": calibration,
    }
    if precision is None:
        return model
    scores = confidence(
        margins, decision.thresholds, calibration.slope, calibration.familiarity(likeness)
    ).round(6)
    chosen = decision.decide(margins)
    cut = cut_for_precision(scores, chosen, truth, precision)
    return model | {"min_score": cut, "coverage": float((chosen & (scores >= cut)).any(axis=1).mean())}
