"""A trained classifier that can be saved, loaded and asked why."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from crawler import BUILTIN, InputError, StorageError, check_output_folder, publish, read_current

from ..corpora.corpus import Document, label_matrix
from ..corpora.loading import as_corpus, as_documents
from ..corpora.settings import CorpusSettings
from ..features.encoders import EncoderLike
from ..features.featurizer import Featurizer, batches
from ..features.knowledge import KnowledgeBase
from ..features.registry import checked_settings, language_other_than
from ..features.space import Labels
from ..learners.confidence import Calibration, confidence
from ..learners.scorers import LinearScorer, Scores
from ..learners.thresholds import Decision, checked_labels
from .explanation import Explainer, Reason
from .storage import read_model, write_model

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Prediction:
    """`labels` go from best to worst. `scores` has every label, between 0 and 1.

    `abstained` is "unknown" if the model knows nothing in the text, and "unsure" if each label that it
    would have given scores too low.
    """

    id: str
    labels: list[str]
    scores: dict[str, float]
    reasons: dict[str, list[Reason]] | None = None
    abstained: str | None = None


@dataclass(frozen=True)
class Scored:
    """A batch of documents as a model sees it. `known` tells which have anything that the model knows."""

    vectors: sparse.csr_array
    margins: Scores
    probabilities: Scores
    known: Labels

    @cached_property
    def scores(self) -> Scores:
        return self.probabilities.round(6)


@dataclass(frozen=True, repr=False, eq=False)
class Model:
    """A feature space, a linear margin for each label, and the rules that turn margins into labels.

    If a precision was asked for, `min_score` is the score that gave it on held-out documents, and
    `coverage` the share of them that got a label. A loaded model has an `id`, which is a hash of its files.
    """

    labels: list[str]
    featurizer: Featurizer
    scorer: LinearScorer
    decision: Decision
    calibration: Calibration
    min_score: float = 0.0
    coverage: float | None = None
    id: str = ""
    _languages_seen: set[str] = field(default_factory=set)

    @classmethod
    def train(
        cls,
        corpus: Any,
        kb: KnowledgeBase = BUILTIN,
        features: str = "auto",
        *,
        labels: Any = None,
        encoder: EncoderLike | None = None,
        precision: float | None = None,
        **options: Any,
    ) -> Self:
        """Fit a linear SVM to the training documents of anything that `as_corpus` takes.

        `Model.train(texts, labels)` works too. `options` are those of `FeatureSettings` and `CorpusSettings`.
        """
        from .training import fit_model

        if labels is None and not isinstance(kb, str) and hasattr(kb, "__len__"):
            labels, kb = kb, BUILTIN
        corpus = as_corpus(corpus, labels, **CorpusSettings.take(options))
        settings = checked_settings([features], kb, encoder, options, corpus.contexts)
        names = checked_labels(corpus.train, corpus.name)
        Y = label_matrix(corpus.train, names)
        return cls(**fit_model(corpus.train, Y, names, features, kb, encoder, settings, precision))

    def predict(self, texts: Any) -> list[list[str]]:
        """The labels of each text."""
        scored = map(self.score, batches(as_documents(texts)))
        return [
            [self.labels[j] for j in row]
            for each in scored
            for row in _ranked(self.choose(each), each.scores)
        ]

    def classify(
        self, texts: Any, min_score: float | None = None, explain: bool = False, k: int | None = None
    ) -> Iterator[Prediction]:
        """Stream a prediction for each of anything that `as_documents` takes, in order.

        A text gets no label if the model knows nothing in it, and none that scores under `min_score`, which
        is by default the model's own. With `k` it gets its k best labels.
        """
        for documents in batches(as_documents(texts)):
            scored = self.score(documents)
            best = _ranked(self.choose(scored, min_score, k), scored.scores)
            unsure = self.choose(scored, 0, k).any(axis=1)
            abstained = np.where(scored.known, np.where(unsure, "unsure", ""), "unknown").tolist()
            if explain:
                rows = np.repeat(np.arange(len(best)), [*map(len, best)])
                columns = np.array([j for row in best for j in row], np.intp)
                found = iter(self._explainer.reasons(documents, scored.vectors, rows, columns))
            for document, row, scores, why in zip(documents, best, scored.scores, abstained, strict=True):
                labels = [self.labels[j] for j in row]
                reasons = {label: next(found) for label in labels} if explain else None
                named = dict(zip(self.labels, scores.tolist(), strict=True))
                yield Prediction(document.id, labels, named, reasons, None if labels else why or None)

    def score(self, documents: Sequence[Document]) -> Scored:
        """The margins and scores of one batch."""
        vectors = self.featurizer.vectors(documents)
        margins, familiarity = self.scorer.scores(vectors), self.calibration.familiarity_of(vectors)
        scores = confidence(margins, self.decision.thresholds, self.calibration.slope, familiarity)
        if self.calibration.centroids is None or familiarity.mean() < 0.9:
            self._check_language(documents)
        shapes = self.featurizer.space.spans.get("shape", slice(0, 0))  # every word has some shape
        return Scored(vectors, margins, scores, np.diff(vectors.indptr) > np.diff(vectors[:, shapes].indptr))

    def choose(self, scored: Scored, min_score: float | None = None, k: int | None = None) -> Labels:
        """Documents × labels: the labels that are given."""
        if k is None:
            chosen = self.decision.decide(scored.margins)
        elif k < 1:
            raise InputError(f"-k must be at least 1, not {k}.")
        else:
            chosen = np.lexsort((-scored.margins, -scored.scores)).argsort(axis=1) < k
        least = self.min_score if min_score is None else min_score
        return chosen & scored.known[:, None] & (scored.scores >= least)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write a folder that holds all that the model needs. An older model is replaced atomically."""
        self.check_destination(folder)
        with publish(Path(folder)) as build:
            write_model(self, build)

    @staticmethod
    def check_destination(folder: str | os.PathLike[str]) -> None:
        """Saving may replace a model, but never anything else."""
        check_output_folder(folder, lambda build: not (build / "concepts.json").exists(), "a model")

    @classmethod
    def load(cls, folder: str | os.PathLike[str], encoder: EncoderLike | None = None) -> Self:
        """`encoder` is needed only if the model was trained with an encoder object of your own."""
        stored = read_current(Path(folder), lambda build: read_model(build, encoder))
        if stored is None:
            raise StorageError(f"{os.fspath(folder)} holds no model; make one with `odpkit train`.")
        return cls(**stored)

    def _check_language(self, documents: Sequence[Document]) -> None:
        own = self.featurizer.settings.language or "en"
        if (found := language_other_than(own, documents)) and found not in self._languages_seen:
            self._languages_seen.add(found)
            log.warning("These texts seem to be in %r, and the model was trained on %r.", found, own)

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.featurizer, self.scorer.weights)

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __repr__(self) -> str:
        features, labels = self.scorer.weights.shape
        return f"<Model: {labels:,} labels, {features:,} {self.featurizer.name} features>"


def _ranked(chosen: Labels, scores: Scores) -> list[list[int]]:
    """Each document's chosen labels, best first."""
    rows, columns = chosen.nonzero()
    ranked: list[list[int]] = [[] for _ in chosen]
    order = np.argsort(-scores[rows, columns], kind="stable")
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        ranked[row].append(column)
    return ranked
