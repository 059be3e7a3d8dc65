"""odpkit as scikit-learn estimators: a classifier of texts, and a transformer of texts into features."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.utils.validation import check_is_fitted

from crawler import BUILTIN, InputError
from indexer import Index

from ..corpora.corpus import Document
from ..corpora.loading import as_documents
from ..features.encoders import EncoderLike
from ..features.featurizer import Featurizer, batches
from ..features.knowledge import NO_KNOWLEDGE, KnowledgeBase
from ..features.settings import FeatureSettings
from ..features.space import Labels
from ..learners.thresholds import check_label_count
from .model import Model


@dataclass(repr=False, eq=False)
class _TextEstimator(BaseEstimator):  # type: ignore[misc]
    """`features` names the feature set. The parameters after it are those of `FeatureSettings`."""

    kb: KnowledgeBase = BUILTIN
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
    encoder: EncoderLike | None = None

    def _settings(self) -> FeatureSettings:
        return FeatureSettings.of(**FeatureSettings.take(self.get_params(deep=False)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


class TextClassifier(ClassifierMixin, _TextEstimator):  # type: ignore[misc]
    """The classifier of `odpkit train`: `TextClassifier().fit(texts, labels).predict_proba(more)`.

    `y` has a class for each text or, for several labels, is an indicator matrix or has collections of
    labels; `predict` answers in the same form. A pickle holds all that it needs. `model_` is the `Model`.
    """

    def fit(self, X: Iterable[Any], y: Any) -> Self:
        from .training import fit_model

        documents, (classes, Y, self._form) = _documents(X), _targets(y)
        _check_lengths(documents, Y)
        if len(np.unique(np.packbits(Y, axis=1), axis=0)) < 2:
            raise InputError("A classifier needs examples of at least two classes, and these have one class.")
        check_label_count(len(classes), len(Y), "y")
        labels = [*map(str, classes)]
        self.model_ = Model(
            **fit_model(documents, Y, labels, self.features, self.kb, self.encoder, self._settings())
        )
        self.classes_ = classes
        return self

    def predict(self, X: Iterable[Any]) -> Any:
        margins = self._scored(X, "margins")
        if self._form == "classes":
            return self.classes_[margins.argmax(axis=1)]
        chosen = self.model_.decision.decide(margins)
        return (
            chosen.astype(int) if self._form == "matrix" else [self.classes_[row].tolist() for row in chosen]
        )

    def predict_proba(self, X: Iterable[Any]) -> NDArray[np.float64]:
        """Texts × `classes_`. With one class to a text, each row adds up to 1."""
        return self._scored(X, "probabilities")

    def decision_function(self, X: Iterable[Any]) -> NDArray[np.float64]:
        """Texts × `classes_`, or the second of two classes alone. With several labels, 0 is the cut."""
        margins = self._scored(X, "margins")
        if self._form == "classes":
            return margins[:, 1] if len(self.classes_) == 2 else margins
        return margins - np.nan_to_num(self.model_.decision.thresholds, posinf=0, neginf=-1e9)

    def _scored(self, X: Iterable[Any], what: str) -> NDArray[np.float64]:
        check_is_fitted(self)
        parts = (
            getattr(self.model_.score(each), what) for each in batches(as_documents(X, join_columns=True))
        )
        return np.vstack([np.zeros((0, len(self.classes_))), *parts])

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        return state | {"kb": str(self.kb.folder)} if isinstance(self.kb, Index) else state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


class ConceptFeatures(TransformerMixin, _TextEstimator):  # type: ignore[misc]
    """Texts to sparse vectors of words and concepts: `make_pipeline(ConceptFeatures(), LinearSVC())`.

    Labels, if `fit` gets any, guide selection and weighting. A pickle holds the built-in directory, but
    only names your own knowledge base. It refuses a rebuilt one; after a move, call `set_params(kb=...)`.
    """

    def fit(self, X: Iterable[Any], y: Any = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Iterable[Any], y: Any = None) -> sparse.csr_matrix:
        documents = _documents(X)
        labels = np.zeros((len(documents), 0), bool) if y is None else _targets(y, or_none=True)[1]
        _check_lengths(documents, labels)
        self._fitted, vectors = Featurizer.fit(
            self.features, self.kb, self._settings(), documents, labels, self.encoder
        )
        self._stored = None
        self.n_features_out_ = vectors.shape[1]
        vectors.sort_indices()
        return sparse.csr_matrix(vectors)

    def transform(self, X: Iterable[Any]) -> sparse.csr_matrix:
        return sparse.csr_matrix(self._featurizer().transform(as_documents(X, join_columns=True)))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        return np.array(self._featurizer().space.names, dtype=object)

    def _featurizer(self) -> Featurizer:
        check_is_fitted(self)
        if self._stored:
            self._fitted, self._stored = Featurizer.from_json(self._stored, self.kb, self.encoder), None
        return self._fitted

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if fitted := state.pop("_fitted", None):
            state["_stored"] = fitted.to_json()
            if isinstance(self.kb, str | os.PathLike) and self.kb not in (BUILTIN, NO_KNOWLEDGE):
                state["kb"] = str(Path(self.kb).absolute())  # so that it loads in any working folder
        return state


def _documents(X: Iterable[Any]) -> list[Document]:
    return list(as_documents(X, join_columns=True))


def _check_lengths(documents: list[Document], labels: Labels) -> None:
    if not documents or len(labels) != len(documents):
        raise InputError(f"Got {len(documents)} texts and {len(labels)} labels; give texts, each with one.")


def _targets(y: Any, or_none: bool = False) -> tuple[NDArray[Any], Labels, str]:
    """The classes, texts × classes, and whether `y` is "classes", a "matrix" or "collections" of labels.

    A regression's targets are refused or, with `or_none`, taken for no labels.
    """
    if y is None or isinstance(y, str):
        raise InputError("Give `y`, with a label for each text.")
    table = y.toarray() if sparse.issparse(y) else np.asarray(y) if hasattr(y, "ndim") else None
    cells = list(y) if table is None else (table.ravel() if table.shape[1:] == (1,) else table).tolist()
    nested = [isinstance(cell, list | tuple | set | frozenset | np.ndarray) for cell in cells]
    rows = [cell if is_nested else [cell] for cell, is_nested in zip(cells, nested, strict=True)]
    values = {value for row in rows for value in row}
    if values <= {0, 1} and len({*map(len, rows)}) == 1 and len(rows[0]) > 1:
        return np.arange(len(rows[0])), np.array(rows, bool), "matrix"
    for value in values:
        if (str(value) in ("None", "<NA>") and not isinstance(value, str)) or (
            isinstance(value, float) and not value.is_integer()
        ):
            if or_none:
                return np.zeros(0), np.zeros((len(rows), 0), bool), "classes"
            raise InputError(
                f"{value!r} is no class; leave out texts without a label, and give no fractions."
            )
    if len({isinstance(value, str) for value in values}) > 1:
        raise InputError("The labels mix strings and numbers; give one kind.")
    classes = np.array(sorted(values))
    Y = MultiLabelBinarizer(classes=classes.tolist(), sparse_output=True).fit_transform(rows)
    return classes, Y.astype(bool).toarray(), "collections" if any(nested) else "classes"
