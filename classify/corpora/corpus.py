"""Labelled documents."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crawler import InputError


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


def as_documents(texts: Iterable[Any]) -> Iterator[Document]:
    """Documents from strings, a pandas column or rows of a data frame, numbered from 1 if they have no id."""
    if isinstance(texts, str | bytes | Document):
        raise InputError("Give a list of texts, not one text.")
    rows = np.asarray(texts, dtype=object) if getattr(texts, "ndim", 1) == 2 else texts
    for number, row in enumerate(rows, start=1):
        if isinstance(row, Document):
            yield row if row.id else replace(row, id=str(number))
        else:
            cells = row if isinstance(row, np.ndarray) else [row]
            yield Document("\n\n".join(map(_cell_text, cells)), id=str(number))


def _cell_text(cell: Any) -> str:
    if isinstance(cell, str):
        return str(cell)
    if str(cell) in ("None", "nan", "<NA>"):  # how Python, NumPy and pandas each say "empty"
        return ""
    raise InputError(f"Each text must be a string, not {cell!r:.40}.")


def label_names(documents: Sequence[Document]) -> list[str]:
    return sorted({label for document in documents for label in document.labels})


def label_matrix(documents: Sequence[Document], names: Sequence[str]) -> NDArray[np.bool_]:
    """Documents × labels: true where the document has the label."""
    column = {name: j for j, name in enumerate(names)}
    matrix = np.zeros((len(documents), len(names)), dtype=bool)
    for i, document in enumerate(documents):
        matrix[i, [column[label] for label in document.labels if label in column]] = True
    return matrix
