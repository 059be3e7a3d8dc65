"""Documents from the rows of a table, whether it is a file or a data frame."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Self

from crawler import TABLE_SUFFIXES, InputError, Member, Row, column_key, read_table

from .corpus import Document
from .labels import INDICATOR_ADVICE, cell_labels, is_indicator, list_items
from .settings import CorpusSettings

log = logging.getLogger(__name__)

URL_COLUMNS = "url", "urls", "domain", "website", "site", "host", "hostname", "origin", "homepage", "link"
_SITE_COLUMNS = "html", *URL_COLUMNS, "description"  # the first that is filled stands in for a missing text

_CHECKED_ROWS = 20  # in JSON Lines, the first row need not have every key
_FLAG = re.compile(r"\b(?:[01]|true|false)\b", re.IGNORECASE)
_CURE = "name its columns with --text-column and --label-column"


@dataclass(frozen=True)
class Columns:
    """The names that each role may have. Texts are joined, and of the others the first found is taken."""

    texts: Sequence[str]
    labels: Sequence[str]
    titles: Sequence[str]
    ids: Sequence[str]

    @classmethod
    def of(cls, settings: CorpusSettings) -> Self:
        def named(given: str | None, *usual: str) -> Sequence[str]:
            return [column_key(given)] if given else usual

        texts = [column_key(name) for name in settings.text_column or ["text"]]
        return cls(
            texts,
            named(settings.label_column, "label", "labels", "category"),
            [name for name in named(settings.title_column, "title") if name not in texts],
            named(settings.id_column, "id", "index_id"),  # "category" and "index_id" are SIB-200's names
        )

    @property
    def known(self) -> list[str]:
        return [*self.texts, *self.labels, *self.titles, *self.ids]


def table_documents(
    file: Member, settings: CorpusSettings, labelled: bool, urls: bool = False, id_prefix: str = ""
) -> Iterator[Document]:
    """The documents of a table or, if no labels are needed, of a file of plain lines."""
    plain = None if labelled or settings.text_column or file.suffix in TABLE_SUFFIXES else "text"
    known = list(dict.fromkeys([*Columns.of(settings).known, *(_SITE_COLUMNS if urls else ["url"])]))
    rows = read_table(file, known, settings, plain=plain, cure=_CURE, keep_empty=True)
    return row_documents(rows, settings, labelled, urls, id_prefix)


def row_documents(
    rows: Iterator[Row], settings: CorpusSettings, labelled: bool, urls: bool = False, id_prefix: str = ""
) -> Iterator[Document]:
    """A document for each row, whose id is the row's number unless a column gives one.

    If labels are needed, an empty `labels` cell means "none of them", but an empty `label` means "not
    labelled yet", and that row is left out. With `urls`, a row may describe a site and have no text.
    """
    columns = Columns.of(settings)
    fallback = _SITE_COLUMNS if urls and not settings.text_column else ()
    needed: list[tuple[str, Sequence[str]]] = [("text", [name, *fallback]) for name in columns.texts]
    needed += [("label", columns.labels)] if labelled else []
    needed += [("title", columns.titles)] if settings.title_column and columns.titles else []
    needed += [("id", columns.ids)] if settings.id_column else []
    unlabelled = []
    for number, row in enumerate(_checked(rows, needed), 1):
        column = next((name for name in columns.labels if name in row.cells), "")
        cell = row.cells.get(column, "")
        if labelled and not any(row.cells.values()):
            continue
        if labelled and not cell and column != "labels":
            unlabelled.append(f"{row.file}, {row.unit} {row.line}")
            continue
        if labelled and _FLAG.search(cell) and is_indicator(list_items(cell) or ()):
            raise row.error(INDICATOR_ADVICE)
        text = _joined(row, columns.texts) or next(filter(None, map(row.cells.get, fallback)), "")
        described = ["description"] if fallback and row.cells.get("description") != text else []
        yield Document(
            text,
            _joined(row, [*columns.titles, *described]),
            cell_labels(cell, settings.label_separator, plural=column == "labels"),
            next(filter(None, map(row.cells.get, columns.ids)), f"{id_prefix}{number}"),
        )
    if unlabelled:
        log.warning("%s: left out %d row(s) with no label, from here on.", unlabelled[0], len(unlabelled))


def _joined(row: Row, columns: Sequence[str]) -> str:
    return "\n\n".join(filter(None, map(row.cells.get, columns)))


def _checked(rows: Iterator[Row], needed: Sequence[tuple[str, Sequence[str]]]) -> Iterator[Row]:
    """The same rows, once the first few have shown a column for each role."""
    top, present = [], {}
    for row in islice(rows, _CHECKED_ROWS):
        top.append(row)
        present.update(row.cells)
        if not (needed := [(role, names) for role, names in needed if present.keys().isdisjoint(names)]):
            break
    if top and needed:
        role, names = needed[0]
        pages = ", or give its URLs to `odpkit categorize`" if role == "text" and "url" in present else ""
        raise InputError(
            f"{top[0].file} has no column {names[0]!r}, only {', '.join(islice(present, 30))}; "
            f"name the right one with --{role}-column{pages}."
        )
    return chain(top, rows)
