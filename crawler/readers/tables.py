"""The table reader, for catalogs and corpora. It tells a file's format, and finds its header."""

import csv
import logging
import re
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import NamedTuple

from ..common.errors import InputError
from .archives import Member
from .binary_tables import PARQUET_MAGIC, WORKBOOK_MAGIC, parquet_rows, workbook_rows
from .delimited import NO_SEPARATOR, delimited_rows
from .encoding import tidy
from .json_tables import json_rows
from .rows import HEADER_WITHIN, Row, check_distinct, column_key, count_known, find_header, no_header
from .settings import TableSettings

log = logging.getLogger(__name__)

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TEXT_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", *JSON_SUFFIXES)
TABLE_SUFFIXES = (*TEXT_TABLE_SUFFIXES, ".parquet", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SEPARATORS = "\t,;|"
# A stray NUL harms no table, and UTF-16 has many; but with other control bytes it shows a binary file.
_BINARY = re.compile(rb"(?!\xff\xfe|\xfe\xff)(?=.*\0).*(?:[\1-\7\x0e-\x19]|\0\0)", re.DOTALL)
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')


class _Header(NamedTuple):
    above: int  # lines
    names: list[str]
    separator: str


def read_table(
    file: Member,
    known: Collection[str],
    settings: TableSettings,
    *,
    plain: str | None = None,
    cure: str = "rename its columns",
    keep_empty: bool = False,
) -> Iterator[Row]:
    """Stream the rows of a table whose header names one of the `known` columns, at least.

    If the file has no such header, and `plain` names a column, each of its lines is that cell of a row.
    Rows whose cells are all empty are left out, unless `keep_empty`.
    """
    if file.head.startswith(PARQUET_MAGIC) or file.suffix == ".parquet":
        rows = parquet_rows(file, known)
    elif file.head.startswith(WORKBOOK_MAGIC):
        rows = workbook_rows(file, known, settings, cure)
    else:
        rows = _text_rows(file, known, settings, plain, cure)
    return rows if keep_empty else (row for row in rows if any(row.cells.values()))


def _text_rows(
    file: Member, known: Collection[str], settings: TableSettings, plain: str | None, cure: str
) -> Iterator[Row]:
    if not settings.encoding and _BINARY.match(file.head, 0, 200):
        raise _not_text(file)
    lines = file.lines(settings.encoding)
    only_arrived = file.live and (plain or file.head.startswith(b"{"))
    top = list(
        islice(lines, min(HEADER_WITHIN, file.head.count(b"\n") or 1) if only_arrived else HEADER_WITHIN)
    )
    numbered = enumerate(chain(top, lines), 1)
    start = "".join(line[:200] for line in top).strip()
    given = settings.columns.split(",") if settings.columns else []
    may_be_prose = bool(plain) and file.suffix not in TABLE_SUFFIXES
    if may_be_prose and list(map(column_key, given)) == [plain]:
        header = None
    elif _JSON_START.match(start) or file.suffix in JSON_SUFFIXES:
        return json_rows(numbered, file.where, known, given)
    elif given:
        return delimited_rows(numbered, file.where, given, _separator_for(len(given), top))
    elif (header := _find_header(top, known)) and may_be_prose:
        header = header if _is_no_prose(header, top, known, file, plain or "") else None
    if header:
        if any(line.strip() for line in top[: header.above]):
            log.info("%s: the header is line %d; skipping what is above it.", file.where, header.above + 1)
        check_distinct(header.names, known, file.where)
        below = islice(numbered, header.above + 1, None)
        return delimited_rows(below, file.where, header.names, header.separator)
    if "\0" in start:
        raise _not_text(file)
    if plain or not start:
        return (Row({plain: tidy(line)}, file.where, n) for n, line in numbered if plain)
    raise no_header(file.where, known, start.splitlines()[0], cure)


def _not_text(file: Member) -> InputError:
    return InputError(f"{file.where} is not text; save it as CSV, TSV or JSON Lines in UTF-8.")


def _split(line: str, separator: str) -> list[str]:
    line = line[:100_000]  # the csv module's own limit; no header is so long
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _find_header(top: list[str], known: Collection[str]) -> _Header | None:
    """The line and the separator that give the most known columns."""
    headers = []
    for separator in _SEPARATORS:
        rows = [_split(line, separator) for line in top]
        if (above := find_header(rows, known)) is not None:
            headers.append(_Header(above, rows[above], separator if rows[above][1:] else NO_SEPARATOR))
    return max(headers, key=lambda each: (count_known(each.names, known), -each.above), default=None)


def _is_no_prose(header: _Header, top: list[str], known: Collection[str], file: Member, plain: str) -> bool:
    """Whether a line is surely a header, in a file that may also be plain lines of text."""
    line, keys = top[header.above].strip(), list(map(column_key, header.names))
    is_first = not "".join(top[: header.above]).strip()
    below = [each.strip("\n") for each in top[header.above + 1 :] if each.strip()][:1]
    if len(keys) == 1:
        return is_first and _heads_one_column(keys[0], below, file, plain)
    fits = all('"' in each or len(_split(each, header.separator)) == len(keys) for each in below)
    found, spaced_as_prose = count_known(keys, known), f"{header.separator} " in line
    if found == len(keys):
        return is_first or fits
    if found > 1:
        return not spaced_as_prose or (fits and all(" " not in key for key in keys))
    return is_first and fits and not spaced_as_prose and (" " not in line or plain in keys)


def _heads_one_column(key: str, below: list[str], file: Member, plain: str) -> bool:
    """A lone word leaves doubt, so the choice is logged. A pipe seldom begins with `plain` by chance."""
    if key == "url" and all("." in line and " " not in line.strip() for line in below):
        return True
    if key == plain and not file.suffix:
        log.info("%s: %r is taken for a header; if it is none, give --columns %s.", file.where, key, key)
        return True
    log.info("%s: %r is not taken for a header; if it is one, name the file *.csv.", file.where, key)
    return False


def _separator_for(width: int, top: list[str]) -> str:
    """The separator that gives most lines the width that the user expects."""
    if width == 1:
        return NO_SEPARATOR
    return max(_SEPARATORS, key=lambda separator: sum(len(_split(line, separator)) == width for line in top))
