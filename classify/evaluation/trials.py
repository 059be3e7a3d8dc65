"""A trial is one variant on one split. Variants share their blocks, and classifiers their vectors."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np
from scipy import sparse

from crawler import InputError

from ..features.auto import GENERAL
from ..features.space import Blocks, FeatureSet, Labels, take_rows
from ..learners.guidance import Guided
from ..learners.registry import train_classifier
from ..learners.rocchio import centroids
from ..learners.scorers import Learner, LinearScorer, Scorer, Scores
from .metrics import Tally
from .protocols import Split

GENERATED = ("concept:", GENERAL + "concept:", "name:", "nominal:", "sense:")
USEFUL_PER_LABEL = 5


@dataclass(frozen=True)
class Variant:
    """One thing to measure. `options` are feature options that it alone has.

    Without `knowledge`, it gets neither a knowledge base nor an encoder.
    """

    name: str
    features: str
    classifier: str = "svm"
    options: Mapping[str, Any] = field(default_factory=dict)
    knowledge: bool = True


@dataclass(frozen=True)
class Trial:
    tally: Tally
    predicted: Labels  # for the split's test documents
    sureness: Scores  # of each of those predictions; only its order matters
    dimensions: int
    useful: list[tuple[int, str]]  # a label and a generated feature that serves it, best first

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "predicted": np.flatnonzero(self.predicted), "tested": len(self.predicted)}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        tally = Tally(**{name: np.array(counts) for name, counts in record["tally"].items()})
        predicted = np.zeros((record["tested"], len(tally.support)), dtype=bool)
        predicted.flat[record["predicted"]] = True
        return cls(
            tally, predicted, np.array(record["sureness"], np.float32), record["dimensions"], record["useful"]
        )


class Vectors:
    """A split's documents in a feature space. Nothing that is fitted sees a test row.

    The blocks of a `guided` feature set have one more row for each label, after the documents: its name.
    """

    def __init__(
        self, features: FeatureSet, blocks: Blocks, Y: Labels, split: Split, guided: bool = False
    ) -> None:
        self._known = np.flatnonzero(Y[split.train].any(axis=0))
        self._labels, self._truth = Y[split.train][:, self._known], Y[split.test]
        names, n = len(Y) + self._known[: None if guided else 0], len(split.train)
        training = take_rows(blocks, np.append(split.train, names))
        self._space = features.fit(
            training, np.vstack([self._labels, np.eye(len(names), len(self._known), dtype=bool)])
        )
        self._names = self._space.names
        X, self._test = self._space.transform(training), self._space.transform(take_rows(blocks, split.test))
        self._train = X[:n] if guided else X
        self._label_names: sparse.csr_array | None = X[n:] if guided else None
        if not self._names or (guided and not self._train.nnz):
            raise InputError("The training documents give no feature; check the text column and --language.")

    def _guide(self, fit: Learner) -> Learner:
        return fit if self._label_names is None else Guided(fit, self._space, self._label_names)

    def trial(self, classifier: str, seed: int, binary: bool) -> Trial:
        """Train and test. A label that no training document has is never predicted, and so is missed."""
        scorer, decision = train_classifier(
            classifier, self._train, self._labels, seed, binary=binary, guide=self._guide
        )
        known_scores = scorer.scores(self._test)
        scores, predicted = np.full(self._truth.shape, -np.inf, np.float32), np.zeros_like(self._truth)
        scores[:, self._known], predicted[:, self._known] = known_scores, decision.decide(known_scores)
        useful = _useful_features(scorer, self._train, self._labels, self._names)
        useful = [(int(self._known[label]), name.removeprefix(GENERAL)) for label, name in useful]
        sureness = _leads(known_scores, predicted[:, self._known])
        return Trial(Tally.of(scores, predicted, self._truth), predicted, sureness, len(self._names), useful)


def _leads(scores: Scores, chosen: Labels) -> Scores:
    """How far each document's weakest chosen label is above the strongest of the others."""
    weakest = np.where(chosen, scores, scores.max(initial=0)).min(axis=1)
    return np.asarray(weakest - np.where(chosen, scores.min(initial=0), scores).max(axis=1), np.float32)


def _useful_features(
    scorer: Scorer, X: sparse.csr_array, Y: Labels, names: Sequence[str]
) -> list[tuple[int, str]]:
    """The generated features that most raise a label's score in its own documents above that in the rest."""
    generated = [j for j, name in enumerate(names) if name.startswith(GENERATED)]
    if not generated or not isinstance(scorer, LinearScorer):
        return []
    inside, outside = centroids(X[:, generated], Y)
    worth = scorer.weights[generated].clip(0) * (inside - outside)
    return [
        (label, names[generated[j]])
        for label, column in enumerate(worth.T)
        for j in np.argsort(-column, kind="stable")[:USEFUL_PER_LABEL]
        if column[j] > 0
    ]
