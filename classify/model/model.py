"""A trained classifier that can be saved, loaded and asked why."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from crawler import InputError, StorageError, check_output_folder, publish, read_current
from indexer import BuildFiles, Format, write_build

from ..corpora.corpus import Corpus, label_matrix
from ..corpora.loading import as_documents
from ..features.featurizer import Featurizer, KnowledgeBase, batches
from ..features.settings import FeatureSettings
from ..learners.confidence import confidence, fit_slope
from ..learners.scorers import LinearScorer
from ..learners.thresholds import Decision, checked_labels, held_out_scores, learn_decision
from .explanation import Explainer, Reason, reasons_in

FORMAT = Format(noun="model", version=1, cure="train it again")


@dataclass(frozen=True)
class Prediction:
    """`labels` go from best to worst. `scores` has every label, between 0 and 1."""

    id: str
    labels: list[str]
    scores: dict[str, float]
    reasons: dict[str, list[Reason]] | None = None


@dataclass(frozen=True, repr=False)
class Model:
    """A feature space, a linear score for each label, and the rule that turns scores into labels."""

    labels: list[str]
    featurizer: Featurizer
    scorer: LinearScorer
    decision: Decision
    slope: float

    @classmethod
    def train(cls, corpus: Corpus, kb: KnowledgeBase = None, features: str = "auto", **options: Any) -> Self:
        """Fit a linear SVM to the corpus's training documents. `options` are those of `FeatureSettings`."""
        from ..learners.svm import fit_svm

        settings = FeatureSettings.of(**{"contexts": corpus.contexts, **options})
        labels = checked_labels(corpus.train, corpus.name)
        Y = label_matrix(corpus.train, labels)
        featurizer, X = Featurizer.fit(features, kb, settings, corpus.train, Y)
        if not X.nnz:
            raise InputError(f"No document of {corpus.name} has a usable word; check the text column.")
        held_out = held_out_scores(fit_svm, X, Y)
        decision = learn_decision(fit_svm, X, Y, held_out=held_out)
        return cls(labels, featurizer, fit_svm(X, Y), decision, fit_slope(held_out, decision.thresholds, Y))

    def predict(self, texts: Iterable[Any]) -> list[list[str]]:
        """The labels of each text."""
        return [prediction.labels for prediction in self.classify(texts)]

    def classify(
        self, texts: Iterable[Any], min_score: float | None = None, explain: bool = False
    ) -> Iterator[Prediction]:
        """Stream a prediction for each text or `Document`, in order.

        A text gets no label if the model knows nothing in it, and none that scores under `min_score`.
        """
        for documents in batches(as_documents(texts)):
            vectors = self.featurizer.transform(documents)
            margins = self.scorer.scores(vectors)
            scores = confidence(margins, self.decision.thresholds, self.slope).round(6)
            chosen = self.decision.decide(margins) & (np.diff(vectors.indptr) > 0)[:, None]
            chosen &= scores >= (min_score or 0)
            rows = scores.tolist()
            best = [
                sorted(own.nonzero()[0].tolist(), key=row.__getitem__, reverse=True)
                for own, row in zip(chosen, rows, strict=True)
            ]
            credits = self._explainer.credits(documents, vectors, best) if explain else None
            for document, row, columns in zip(documents, rows, best, strict=True):
                labels = [self.labels[j] for j in columns]
                reasons = dict(zip(labels, map(reasons_in, next(credits)), strict=True)) if credits else None
                yield Prediction(document.id, labels, dict(zip(self.labels, row, strict=True)), reasons)

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.featurizer, self.scorer.weights)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write arrays, JSON and the model's own copy of its index. An older model is replaced atomically."""
        home = Path(folder)
        self.check_destination(home)
        contents = {
            "features.json": self.featurizer.to_json(),
            "weights.npy": self.scorer.weights,
            "bias.npy": self.scorer.bias,
            "thresholds.npy": self.decision.thresholds,
        }
        facts = {"labels": self.labels, "at_least_one": self.decision.at_least_one, "slope": self.slope}
        with publish(home) as build:
            write_build(build, FORMAT, contents, facts)
            if self.featurizer.index:
                self.featurizer.index.copy_to(build / "index")

    @staticmethod
    def check_destination(folder: str | os.PathLike[str]) -> None:
        """Saving may replace a model, but never anything else."""
        check_output_folder(folder, lambda build: not (build / "concepts.json").exists(), "a model")

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        model = read_current(Path(folder), cls._read)
        if model is None:
            raise StorageError(f"{os.fspath(folder)} holds no model; make one with `odpkit train`.")
        return model

    @classmethod
    def _read(cls, build: Path) -> Self:
        files = BuildFiles(build, FORMAT)
        return cls(
            files.manifest["labels"],
            Featurizer.from_json(files.json("features.json"), build / "index"),
            LinearScorer(files.array("weights.npy"), files.array("bias.npy")),
            Decision(files.array("thresholds.npy"), files.manifest["at_least_one"]),
            files.manifest["slope"],
        )

    def __repr__(self) -> str:
        features, labels = self.scorer.weights.shape
        return f"<Model: {labels:,} labels, {features:,} {self.featurizer.name} features>"
