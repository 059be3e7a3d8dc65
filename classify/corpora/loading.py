"""Corpora and documents from whatever a caller has: a path, a data frame, lists or `Document`s."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from crawler import InputError, batches_on_arrival, column_key, is_pipe, record_rows

from .corpus import Corpus, Document, as_labels, as_text
from .labels import (
    INDICATOR_ADVICE,
    check_no_indicators,
    is_indicator,
    with_one_spelling,
    with_separators_settled,
)
from .recognition import Sides, read_path
from .settings import CorpusSettings
from .tables import Columns, row_documents

_DATA = "The data"  # how a message names what has no path


def load_corpus(
    path: str | os.PathLike[str], test: str | os.PathLike[str] | None = None, **options: Any
) -> Corpus:
    """A public corpus, a table or a folder of labelled documents; see `CorpusSettings`.

    `test` is a second one, which takes the place of any test documents that the first has.
    """
    return as_corpus(path, test=test, **options)


def read_documents(path: str | os.PathLike[str], *, urls: bool = False, **options: Any) -> Iterator[Document]:
    """The documents of any corpus, or the lines of a text file, labelled or not. One file is streamed.

    Every row gives one document. With `urls`, a list or a column of URLs is taken too, each URL as a text.
    """
    found = read_path(Path(path), CorpusSettings.of(**options), labelled=False, urls=urls)
    return chain(found.train, found.test)


def read_batches(
    path: str | os.PathLike[str], *, urls: bool = False, **options: Any
) -> Iterator[Iterable[Document]]:
    """The documents of `read_documents`, in groups that can be answered without waiting for more input.

    A file is one group, which is streamed. A pipe gives a group whenever it pauses.
    """
    settings = CorpusSettings.of(**options)

    def arriving() -> Iterator[Document]:
        found = read_path(Path(path), settings, labelled=False, urls=urls, live=True)
        yield from chain(found.train, found.test)

    if is_pipe(path):
        return batches_on_arrival(arriving(), lambda document: len(document.text))
    return iter([read_documents(path, urls=urls, **options)])


def as_corpus(data: Any, labels: Any = None, *, test: Any = None, **options: Any) -> Corpus:
    """A labelled corpus from any of these, of which `test` may be a second:

    - a `Corpus`, or `Document`s;
    - a path, as for `load_corpus`;
    - a table: a data frame, a dictionary of columns or a list of dictionaries (see `CorpusSettings`);
    - texts with their `labels`, the pair `(texts, labels)`, or a list of `(text, label)` pairs.
    """
    settings = CorpusSettings.of(**options)
    corpus, from_table, from_people = _labelled(data, labels, settings)
    if test is not None:
        held_out, also_table, _ = _labelled(test, None, settings)
        corpus = replace(corpus, test=held_out.test or held_out.train)
        from_table |= also_table
    if corpus is not data:
        check_no_indicators(corpus)
    if from_table and not settings.label_separator:
        corpus = with_separators_settled(corpus)
    return with_one_spelling(corpus) if from_people else corpus


def as_documents(
    texts: Any, join_columns: bool = False, *, urls: bool = False, **options: Any
) -> Iterator[Document]:
    """Documents from strings, `Document`s, a `Corpus`, a table or a path. Those with no id are numbered.

    A table gives its text column, or its only column that has no other role. With `join_columns`, as for
    scikit-learn's X, it gives all of its columns joined, except `label`, `labels` and `id`.
    """
    if isinstance(texts, os.PathLike) or (isinstance(texts, str) and os.path.exists(texts)):  # noqa: PTH110
        return read_documents(texts, urls=urls, **options)
    if isinstance(texts, str | bytes | Document) or not isinstance(texts, Iterable | Corpus):
        raise InputError("Give a list of texts, or a path that exists, not one text.")
    items, first = _items(texts.documents if isinstance(texts, Corpus) else texts)
    if isinstance(first, Mapping):
        settings = _with_text_columns(CorpusSettings.of(**options), first, join_columns)
        return row_documents(record_rows(items, _DATA), settings, labelled=False, urls=urls)
    return (_document(item, str(number)) for number, item in enumerate(items, 1))


def _labelled(data: Any, labels: Any, settings: CorpusSettings) -> tuple[Corpus, bool, bool]:
    """The corpus, whether it is a table, and whether its labels were typed rather than set by a program."""
    if labels is None and isinstance(data, Corpus):
        return data, False, False
    is_path = isinstance(data, str | os.PathLike)
    if labels is None and is_path:
        found = read_path(Path(data), settings, labelled=True)
    else:
        found = _from_memory(data, labels, settings)
    train, test = list(found.train), list(found.test)
    if not (train or test):
        raise InputError(
            f"{data if is_path else _DATA} has no labelled documents; give a table with the columns text "
            "and label, or a folder with a subfolder for each label."
        )
    is_table = isinstance(found, Sides)
    corpus = found if isinstance(found, Corpus) else Corpus(found.name, ())
    return replace(corpus, train=train or test, test=test if train else ()), is_table, is_table or is_path


def _from_memory(data: Any, labels: Any, settings: CorpusSettings) -> Corpus | Sides:
    if labels is None and isinstance(data, tuple) and len(data) == 2 and _is_column(data[0], data[1]):
        data, labels = data
    if labels is not None:
        return Corpus(_DATA, _paired(list(as_documents(data, **vars(settings))), labels))
    if not isinstance(data, Iterable):
        raise InputError(f"Give a path, a data frame or a list as the corpus, not {data!r:.40}.")
    items, first = _items(data)
    if isinstance(first, Mapping):
        settings = _with_text_columns(settings, first, join=False)
        return Sides(_DATA, row_documents(record_rows(items, _DATA), settings, labelled=True))
    rows = list(items)
    if all(isinstance(row, Document) for row in rows):
        return Corpus(_DATA, list(as_documents(rows)))
    if all(isinstance(row, tuple | list | np.ndarray) and len(row) == 2 for row in rows):
        return _from_memory([row[0] for row in rows], [row[1] for row in rows], settings)
    raise InputError("These texts have no labels; give a list of labels too, one for each text.")


def _is_column(texts: Any, labels: Any) -> bool:
    """Whether a pair is two columns. Two rows would be tuples, `Document`s or dictionaries."""
    rows = isinstance(texts, tuple) and len(texts) == 2
    return not rows and all(
        isinstance(each, Sized) and not isinstance(each, str | Mapping) for each in (texts, labels)
    )


def _paired(documents: list[Document], labels: Any) -> list[Document]:
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise InputError(f"Give a list of labels, one for each text, not {labels!r:.40}.")
    if hasattr(labels, "toarray"):
        raise InputError(f"{_DATA}: {INDICATOR_ADVICE}")
    rows = np.asarray(labels, dtype=object).tolist() if hasattr(labels, "ndim") else list(labels)
    if len(rows) != len(documents):
        raise InputError(f"Got {len(documents):,} texts and {len(rows):,} labels; give one for each text.")
    if any(isinstance(row, list | tuple | np.ndarray) and is_indicator(list(row)) for row in rows):
        raise InputError(f"{_DATA}: {INDICATOR_ADVICE}")
    return [replace(each, labels=as_labels(row)) for each, row in zip(documents, rows, strict=True)]


def _items(data: Any) -> tuple[Iterator[Any], Any]:
    """The items of a collection, or the rows of a table as dictionaries; and the first of them."""
    if isinstance(data, Mapping) or hasattr(data, "columns"):
        names = list(data if isinstance(data, Mapping) else getattr(data, "column_names", data.columns))
        if len(set(names)) < len(names):
            raise InputError(f"{_DATA} has two columns of one name; rename one.")
        columns = [data[name] for name in names]
        if any(isinstance(each, str) or not isinstance(each, Sized) for each in columns) or (
            len(set(map(len, columns))) > 1
        ):
            raise InputError("A dictionary must hold a list for each column, and all of one length.")
        cells = (each.to_pylist() if hasattr(each, "to_pylist") else each for each in columns)
        data = (dict(zip(names, row, strict=True)) for row in zip(*cells, strict=True))
    items = iter(data)
    for first in items:
        return chain([first], items), first
    return items, None


def _with_text_columns(settings: CorpusSettings, record: Mapping[Any, Any], join: bool) -> CorpusSettings:
    columns, keys = Columns.of(settings), tuple(map(column_key, record))
    roles = ["label", "labels", "id"] if join else [*columns.labels, *columns.ids, *columns.titles]
    others = tuple(key for key in keys if key not in roles) or tuple(set(keys).intersection(columns.titles))
    if settings.text_column or not others or (len(others) > 1 and not join):
        return settings
    return replace(settings, text_column=others)


def _document(item: Any, number: str) -> Document:
    if isinstance(item, Document):
        return item if item.id else replace(item, id=number)
    cells = item if isinstance(item, np.ndarray) else [item]
    return Document("\n\n".join(map(as_text, cells)), id=number)
