"""Users' tables of documents."""

import ast
import json
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from crawler import TABLE_SUFFIXES, Member, Row, column_key, read_table

from ..corpus import Document
from .settings import CorpusSettings

log = logging.getLogger(__name__)

# "category" and "index_id" are SIB-200's names.
_LABEL_COLUMNS = ("label", "labels", "category")
_ID_COLUMNS = ("id", "index_id")
_MAX_LIST_LENGTH = 100_000


def table_documents(file: Member, settings: CorpusSettings, labelled: bool) -> Iterator[Document]:
    """A document for each row, whose id is its number unless a column gives one.

    If labels are needed, an empty `labels` cell means "none of them", but an empty `label` means "not
    labelled yet", and that row is left out.
    """
    texts = [column_key(name) for name in settings.text_column or ["text"]]
    labels, titles, ids = (
        (column_key(given),) if given else usual
        for given, usual in (
            (settings.label_column, _LABEL_COLUMNS),
            (settings.title_column, ("title",)),
            (settings.id_column, _ID_COLUMNS),
        )
    )
    named = {
        "text": texts,
        "title": titles if settings.title_column else (),
        "id": ids if settings.id_column else (),
    }
    plain = None if labelled or file.suffix in TABLE_SUFFIXES else texts[0]
    unlabelled: list[int] = []
    rows = read_table(file, [*texts, *labels, *titles, *ids], settings, plain=plain)
    for number, row in enumerate(rows, 1):
        if number == 1:
            _check_columns(row, {**named, "label": labels if labelled else ()})
        column = next((name for name in labels if name in row.cells), "")
        found = _labels(row.cells.get(column, ""))
        if labelled and not found and column != "labels" and row.cells.get(column) != "[]":
            unlabelled.append(row.line)
            continue
        text = "\n\n".join(filter(None, map(row.cells.get, texts)))
        title = "" if titles[0] in texts else row.cells.get(titles[0], "")
        yield Document(text, title, found, next(filter(None, map(row.cells.get, ids)), str(number)))
    if unlabelled:
        log.warning(
            "%s: left out %d row(s) with no label, the first on line %d.",
            file.where,
            len(unlabelled),
            unlabelled[0],
        )


def _check_columns(row: Row, needed: dict[str, Sequence[str]]) -> None:
    for role, names in needed.items():
        absent = [name for name in names if name not in row.cells]
        if absent and (role != "label" or len(absent) == len(names)):
            raise row.error(
                f"there is no column {absent[0]!r}, only {', '.join(row.cells)}; "
                f"name the right one with --{role}-column."
            )


def _labels(cell: str) -> tuple[str, ...]:
    """From a JSON list, a list as pandas writes it, or names between | or ;."""
    names = re.split(r"[|;]", cell)
    if cell[:1] + cell[-1:] == "[]" and len(cell) < _MAX_LIST_LENGTH:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                names = [str(name) for name in parse(cell) if name is not None]
                break
    return tuple(dict.fromkeys(filter(None, map(str.strip, names))))
