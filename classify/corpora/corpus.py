"""Labelled documents."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crawler import InputError, cell_text


@dataclass(frozen=True, slots=True)
class Document:
    """A text to classify. Blank lines separate its paragraphs.

    `labels` may be given as one label or as any collection. They are kept as a tuple of strings.
    """

    text: str
    title: str = ""
    labels: tuple[str, ...] = ()
    id: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            object.__setattr__(self, "text", as_text(self.text))
        if type(self.labels) is not tuple or not all(type(label) is str for label in self.labels):
            object.__setattr__(self, "labels", as_labels(self.labels))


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


def as_text(value: Any) -> str:
    """A string, or "" for the ways in which Python, NumPy and pandas say that a value is missing."""
    if (text := cell_text(value)) and not isinstance(value, str):
        raise InputError(f"Each text must be a string, not {value!r:.40}.")
    return text


def as_labels(value: Any) -> tuple[str, ...]:
    several = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    items = sorted(value, key=str) if isinstance(value, set | frozenset) else value if several else [value]
    names = (str(item) if isinstance(item, bool | np.bool_) else cell_text(item) for item in items)
    return tuple(dict.fromkeys(filter(None, names)))


def label_names(documents: Sequence[Document]) -> list[str]:
    return sorted({label for document in documents for label in document.labels})


def label_matrix(documents: Sequence[Document], names: Sequence[str]) -> NDArray[np.bool_]:
    """Documents × labels: true where the document has the label."""
    column = {name: j for j, name in enumerate(names)}
    matrix = np.zeros((len(documents), len(names)), dtype=bool)
    for i, document in enumerate(documents):
        matrix[i, [column[label] for label in document.labels if label in column]] = True
    return matrix
