"""Concept features as a scikit-learn transformer."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.utils.validation import check_is_fitted

from crawler import InputError

from ..corpora.loading import as_documents
from ..features.featurizer import Featurizer, KnowledgeBase
from ..features.settings import FeatureSettings
from ..features.space import Labels


@dataclass(repr=False, eq=False)
class ConceptFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Texts to sparse vectors of words and concepts: `make_pipeline(ConceptFeatures("kb"), LinearSVC())`.

    `features` names the feature set; the other parameters are those of `FeatureSettings`. Labels, if
    `fit` gets any, guide selection and weighting. A pickle names its index without holding it, and
    refuses to work with a rebuilt one; after moving the knowledge base, `set_params(kb=...)`.
    """

    kb: KnowledgeBase = None
    features: str = "auto"
    language: str | None = FeatureSettings.language
    under: str | tuple[str, ...] = FeatureSettings.under
    contexts: str | tuple[str, ...] = FeatureSettings.contexts
    window: int = FeatureSettings.window
    top_concepts: int = FeatureSettings.top_concepts
    ancestors: bool = FeatureSettings.ancestors
    title_weight: float = FeatureSettings.title_weight
    min_documents: int | None = FeatureSettings.min_documents
    share: float | None = FeatureSettings.share
    selection: str = FeatureSettings.selection
    weighting: str = FeatureSettings.weighting
    spacy_model: str | None = FeatureSettings.spacy_model

    def fit(self, X: Iterable[Any], y: Any = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Iterable[Any], y: Any = None) -> sparse.csr_matrix:
        documents = list(as_documents(X, join_columns=True))
        labels = np.zeros((len(documents), 0), bool) if y is None else _label_matrix(y)
        if not documents or len(labels) != len(documents):
            raise InputError(
                f"Got {len(documents)} texts and {len(labels)} labels; give texts, each with one."
            )
        settings = FeatureSettings.of(**FeatureSettings.take(self.get_params(deep=False)))
        self._fitted, vectors = Featurizer.fit(self.features, self.kb, settings, documents, labels)
        self._stored = None
        self.n_features_out_ = vectors.shape[1]
        return sparse.csr_matrix(vectors)

    def transform(self, X: Iterable[Any]) -> sparse.csr_matrix:
        return sparse.csr_matrix(self._featurizer().transform(as_documents(X, join_columns=True)))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        return np.array(self._featurizer().space.names, dtype=object)

    def _featurizer(self) -> Featurizer:
        check_is_fitted(self)
        if self._stored:
            self._fitted, self._stored = Featurizer.from_json(self._stored, self.kb), None
        return self._fitted

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if fitted := state.pop("_fitted", None):
            state["_stored"] = fitted.to_json()
            if isinstance(self.kb, str | os.PathLike):  # so that it loads in any working folder
                state["kb"] = str(Path(self.kb).absolute())
        return state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _label_matrix(y: Any) -> Labels:
    """From classes, collections of labels or an indicator matrix. A regression's targets are no labels."""
    if sparse.issparse(y):
        return np.asarray(y.toarray(), bool)
    rows = np.asarray(y).tolist() if hasattr(y, "ndim") else list(y)
    rows = [row if isinstance(row, list | tuple | set | frozenset | np.ndarray) else [row] for row in rows]
    values = {value for row in rows for value in row}
    if values <= {0, 1} and len({*map(len, rows)}) == 1 and len(rows[0]) > 1:
        return np.array(rows, bool)
    if any(isinstance(value, float) and not value.is_integer() for value in values):
        return np.zeros((len(rows), 0), bool)
    return np.asarray(MultiLabelBinarizer().fit_transform(rows), bool)
