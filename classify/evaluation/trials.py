"""A trial is one variant on one split. Variants share their blocks, and classifiers their vectors."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np
from scipy import sparse

from crawler import InputError

from ..features.space import Blocks, FeatureSet, Labels, take_rows
from ..learners.registry import train_classifier
from ..learners.rocchio import centroids
from ..learners.scorers import LinearScorer, Scorer
from .metrics import Tally
from .protocols import Split

GENERATED = ("concept:", "name:", "nominal:", "sense:")
USEFUL_PER_LABEL = 5


@dataclass(frozen=True)
class Variant:
    """One thing to measure. `options` are feature options that it alone has."""

    name: str
    features: str
    classifier: str = "svm"
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Trial:
    tally: Tally
    predicted: Labels  # for the split's test documents
    dimensions: int
    useful: list[tuple[int, str]]  # a label and a generated feature that serves it, best first

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "predicted": np.flatnonzero(self.predicted), "tested": len(self.predicted)}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        tally = Tally(**{name: np.array(counts) for name, counts in record["tally"].items()})
        predicted = np.zeros((record["tested"], len(tally.support)), dtype=bool)
        predicted.flat[record["predicted"]] = True
        return cls(tally, predicted, record["dimensions"], record["useful"])


class Vectors:
    """A split's documents in a feature space. Nothing that is fitted sees a test row."""

    def __init__(self, features: FeatureSet, blocks: Blocks, Y: Labels, split: Split) -> None:
        self._known = np.flatnonzero(Y[split.train].any(axis=0))
        self._labels, self._truth = Y[split.train][:, self._known], Y[split.test]
        training = take_rows(blocks, split.train)
        space = features.fit(training, self._labels)
        self._names = space.names
        if not self._names:
            raise InputError("The training documents give no feature; check the text column and --language.")
        self._train, self._test = space.transform(training), space.transform(take_rows(blocks, split.test))

    def trial(self, classifier: str, seed: int, binary: bool) -> Trial:
        """Train and test. A label that no training document has is never predicted, and so is missed."""
        scorer, decision = train_classifier(classifier, self._train, self._labels, seed, binary=binary)
        known_scores = scorer.scores(self._test)
        scores, predicted = np.full(self._truth.shape, -np.inf, np.float32), np.zeros_like(self._truth)
        scores[:, self._known], predicted[:, self._known] = known_scores, decision.decide(known_scores)
        useful = _useful_features(scorer, self._train, self._labels, self._names)
        useful = [(int(self._known[label]), name) for label, name in useful]
        return Trial(Tally.of(scores, predicted, self._truth), predicted, len(self._names), useful)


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
