"""Users' tables of documents."""

import ast
import json
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from crawler import TABLE_SUFFIXES, InputError, Member, Row, column_key, read_table

from .corpus import Document
from .settings import CorpusSettings

log = logging.getLogger(__name__)

# "category" and "index_id" are SIB-200's names.
_LABEL_COLUMNS = ("label", "labels", "category")
_ID_COLUMNS = ("id", "index_id")
_MAX_LIST_LENGTH = 100_000
_CHECKED_ROWS = 20  # in JSON Lines, the first row need not have every key
_CURE = "name its columns with --text-column and --label-column"


def table_documents(file: Member, settings: CorpusSettings, labelled: bool) -> Iterator[Document]:
    """A document for each row, whose id is its number unless a column gives one.

    If labels are needed, an empty `labels` cell means "none of them", but an empty `label` means "not
    labelled yet", and that row is left out.
    """
    texts = [column_key(name) for name in settings.text_column or ["text"]]
    labels = _columns(settings.label_column, *_LABEL_COLUMNS)
    titles = [name for name in _columns(settings.title_column, "title") if name not in texts]
    ids = _columns(settings.id_column, *_ID_COLUMNS)
    plain = None if labelled or settings.text_column or file.suffix in TABLE_SUFFIXES else "text"
    rows = read_table(file, [*texts, *labels, *titles, *ids], settings, plain=plain, cure=_CURE)
    top = list(islice(rows, _CHECKED_ROWS))
    needed = [("text", [name]) for name in texts] + [("label", labels)] * labelled
    needed += [("title", titles)] * bool(settings.title_column and titles) + [("id", ids)] * bool(
        settings.id_column
    )
    _check_columns(top, needed)
    unlabelled = []
    for number, row in enumerate(chain(top, rows), 1):
        column = next((name for name in labels if name in row.cells), "")
        found = _labels(row.cells.get(column, ""))
        if labelled and not found and column != "labels" and row.cells.get(column) != "[]":
            unlabelled.append(row.line)
        else:
            name = next(filter(None, map(row.cells.get, ids)), str(number))
            yield Document(_joined(row, texts), _joined(row, titles), found, name)
    if unlabelled:
        message = "%s: left out %d row(s) with no label, the first on line %d."
        log.warning(message, file.where, len(unlabelled), unlabelled[0])


def _columns(given: str | None, *usual: str) -> Sequence[str]:
    return [column_key(given)] if given else usual


def _joined(row: Row, columns: Sequence[str]) -> str:
    return "\n\n".join(filter(None, map(row.cells.get, columns)))


def _check_columns(rows: Sequence[Row], needed: Sequence[tuple[str, Sequence[str]]]) -> None:
    """For each role, one of its names must be a column."""
    present = dict.fromkeys(name for row in rows for name in row.cells)
    for role, names in needed:
        if rows and present.keys().isdisjoint(names):
            raise InputError(
                f"{rows[0].file} has no column {names[0]!r}, only {', '.join(present)}; "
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
