"""Labelled documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class Document:
    """A text to classify. Blank lines separate its paragraphs."""

    text: str
    title: str = ""
    labels: tuple[str, ...] = ()
    id: str = ""


@dataclass(frozen=True)
class Corpus:
    """Documents and, if the corpus has a split of its own, the test documents apart from them.

    `contexts` names the resolutions that suit this text, where the default ones do not.
    """

    name: str
    train: Sequence[Document]
    test: Sequence[Document] = ()
    contexts: tuple[str, ...] | None = None

    @property
    def documents(self) -> list[Document]:
        return [*self.train, *self.test]


def label_names(documents: Sequence[Document]) -> list[str]:
    return sorted({label for document in documents for label in document.labels})


def label_matrix(documents: Sequence[Document], names: Sequence[str]) -> NDArray[np.bool_]:
    """Documents × labels: true where the document has the label."""
    column = {name: j for j, name in enumerate(names)}
    matrix = np.zeros((len(documents), len(names)), dtype=bool)
    for i, document in enumerate(documents):
        matrix[i, [column[label] for label in document.labels if label in column]] = True
    return matrix
