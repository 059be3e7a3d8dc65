"""Two ways to get more from few labelled documents: the labels' names, and the features' purity."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..corpora.corpus import Document
from ..features.space import FeatureSpace, Labels
from .scorers import Learner, LinearScorer, Scorer, Scores

MOST_DOCUMENTS = 30_000  # with more, guidance is not worth a second copy of the vectors
USUAL_PURITY = 0.3  # of a feature about which nothing is known
PRIOR_PAIRS = 5  # of documents: the weight of that guess
FLOOR = 0.4  # added to each purity, so that no feature is lost
NAME_WEIGHT = 0.5  # of a text's likeness to a label's name, in the label's margin
DOUBT = 0.05  # over the examples: a name that falls short by so little may do so by chance
FEW = 10  # examples; with more, the name's weight falls in proportion

_CODE = re.compile(r"(?i)\W*(?:(?:label|class|category|cat|topic|[a-z])?[\W_]*\d[\d\W]*|[a-z]?)")
_BETWEEN_WORDS = re.compile(r"(?:_|(?<=\w)[-./:](?=\w))+|(?<=[a-z])(?=[A-Z][a-z])")


def name_as_text(label: str) -> str:
    """A label's words: "card arrival" for "card_arrival" or "CardArrival"."""
    return _BETWEEN_WORDS.sub(" ", label)


def name_documents(labels: Sequence[str]) -> list[Document]:
    """A document for each label's name. It is empty for a mere code, such as "C01" or "7"."""
    return [Document("" if _CODE.fullmatch(label) else name_as_text(label)) for label in labels]


@dataclass(frozen=True)
class Guided:
    """A learner that takes each label's name as one more example, and scales each feature by its purity.

    A linear classifier's weights then move towards the names, the more the fewer examples there are. All
    is worked out anew for each fit, so held-out documents have no part in it.
    """

    fit: Learner
    space: FeatureSpace
    names: sparse.csr_array  # labels × features

    def __call__(self, X: sparse.csr_array, Y: Labels, seed: int = 0) -> Scorer:
        if len(Y) > MOST_DOCUMENTS:
            return self.fit(X, Y, seed)
        apt, examples, mean = self._apt_names(X, Y), Y.sum(axis=0), X.sum(axis=0) / len(Y)
        X = sparse.vstack([X, self.names[apt]], format="csr")
        Y = np.vstack([Y, np.eye(len(apt), dtype=bool)[apt]])
        scale = (FLOOR + purity(X, Y)) / np.float32(FLOOR + USUAL_PURITY)
        scale[sum(bag.width for bag in self.space.bags if bag.weighting != "nnn") :] = 1  # dense kinds
        X.data *= scale[X.indices]
        scorer = self.fit(X, Y, seed)
        if not isinstance(scorer, LinearScorer):
            return _Scaled(scorer, scale)
        np.multiply(scorer.weights, scale[:, None], out=scorer.weights)
        pull = (self.names * (apt * NAME_WEIGHT * FEW / examples.clip(FEW))[:, None] * scale**2).tocoo()
        scorer.weights[pull.col, pull.row] += pull.data
        scorer.bias[:] -= pull @ mean
        return scorer

    def _apt_names(self, X: sparse.csr_array, Y: Labels) -> NDArray[np.bool_]:
        """Whether each name is no less like its own label's documents than like the average label's."""
        means = sparse.csr_array(Y.T / Y.sum(axis=0).clip(1)[:, None], dtype=np.float32) @ X
        likeness = (means @ self.names.T).toarray()
        apt = likeness.diagonal() >= likeness.mean(axis=0) - DOUBT / Y.sum(axis=0).clip(1)
        return np.asarray((apt | ~Y.any(axis=0)) & (np.diff(self.names.indptr) > 0))


@dataclass(frozen=True)
class _Scaled:
    scorer: Scorer
    scale: NDArray[np.float32]

    def scores(self, X: sparse.csr_array) -> Scores:
        return self.scorer.scores(X @ sparse.diags_array(self.scale))


def purity(X: sparse.csr_array, Y: Labels) -> NDArray[np.float32]:
    """For each feature, 1 − H(label | feature) / H(label): 0 if it is in all labels alike, 1 if in one.

    H is the collision entropy, −ln P(two documents share a label), which few documents estimate well.
    """
    classes = np.column_stack([Y, ~Y.any(axis=1)])
    present = sparse.csr_array((np.ones(X.nnz, np.float32), X.indices, X.indptr), X.shape)
    hits = sparse.csr_array(classes.T, dtype=np.float32) @ present
    agreeing = np.bincount(hits.indices, hits.data * (hits.data - 1), X.shape[1])
    df = np.ones(len(Y), np.float32) @ present
    chance = min(0.99, np.square(classes.mean(axis=0)).sum())
    agreement = (agreeing + PRIOR_PAIRS * chance ** (1 - USUAL_PURITY)) / (df * (df - 1) + PRIOR_PAIRS)
    return np.asarray((1 - np.log(agreement) / np.log(chance)).clip(0, 1), np.float32)
