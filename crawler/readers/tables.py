"""The table reader, for catalogs and corpora: CSV, TSV and JSON Lines as people really save them."""

import csv
import json
import logging
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from ..common.errors import InputError
from .archives import MAX_DOCUMENT, MAX_DOCUMENT_BYTES, Member
from .encoding import tidy
from .settings import TableSettings

log = logging.getLogger(__name__)

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", *JSON_SUFFIXES)
HEADER_WITHIN = 30  # lines
MAX_CELL_LINES = 1_000_000
_SEPARATORS = "\t,;|"
_NO_SEPARATOR = "\x1f"  # in a table of one column, a comma is text
_CODE_FENCE = "```"  # which a table copied from a README or a chat ends with
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_JSON = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False)


class Row(NamedTuple):
    """The cells of one record, by `column_key`. A JSON list or object stays JSON text."""

    cells: dict[str, str]
    file: str
    line: int

    def error(self, message: str) -> InputError:
        return InputError(f"{self.file}, line {self.line}: {message}")


def column_key(name: str) -> str:
    return tidy(name).casefold()


def read_table(
    file: Member,
    known: Collection[str],
    settings: TableSettings,
    *,
    plain: str | None = None,
    cure: str = "rename its columns",
) -> Iterator[Row]:
    """Stream the rows of a table whose header names one of the `known` columns, at least.

    If the file has no such header, and `plain` names a column, each of its lines is that cell of a row.
    """
    lines = file.lines(settings.encoding)
    top = list(islice(lines, HEADER_WITHIN))
    numbered = enumerate(chain(top, lines), 1)
    start = "".join(line[:200] for line in top).strip()
    if _JSON_START.match(start) or file.suffix in JSON_SUFFIXES:
        return (_json_array if start.startswith("[") else _json_lines)(numbered, file.where)
    if settings.columns:
        names = settings.columns.split(",")
        return _delimited(numbered, file.where, names, _separator_for(len(names), top))
    if header := _find_header(top, known, titled=file.suffix in TABLE_SUFFIXES):
        above, names, separator = header
        if any(line.strip() for line in top[:above]):
            log.info("%s: the header is line %d; skipping what is above it.", file.where, above + 1)
        _check_distinct(names, known, file.where)
        return _delimited(islice(numbered, above + 1, None), file.where, names, separator)
    if "\0" in start:
        raise InputError(f"{file.where} is not text; save it as CSV, TSV or JSON Lines.")
    if plain or not start:
        return (Row({plain: tidy(line)}, file.where, n) for n, line in numbered if plain)
    raise InputError(
        f"{file.where} has no header with any of the columns {', '.join(known)}: it begins "
        f"{start.splitlines()[0][:80]!r}; {cure}, or give --columns if it has no header."
    )


def _split(line: str, separator: str) -> list[str]:
    line = line[:100_000]  # the csv module's own limit; no header is so long
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _find_header(top: list[str], known: Collection[str], titled: bool) -> tuple[int, list[str], str] | None:
    """The line and separator that give the most known columns: the lines above, the names, the separator.

    In a file not named as a table (`titled`), one known word may be prose. It makes a header only on the
    first line, and only if the next line has as many cells.
    """
    best, most = None, 0
    for above, line in enumerate(top):
        for separator in _SEPARATORS:
            names = _split(line, separator)
            found = len({column_key(name) for name in names}.intersection(known))
            separator = separator if len(names) > 1 else _NO_SEPARATOR
            if found > most and (found > 1 or titled or _heads(top, above, len(names), separator)):
                best, most = (above, names, separator), found
    return best


def _heads(top: list[str], above: int, width: int, separator: str) -> bool:
    below = [line for line in top[above + 1 :] if line.strip()][:1]
    fits = all('"' in line or len(_split(line, separator)) == width for line in below)
    return fits and not "".join(top[:above]).strip()


def _separator_for(width: int, top: list[str]) -> str:
    """The separator that gives most lines the width that the user expects."""
    if width == 1:
        return _NO_SEPARATOR
    return max(_SEPARATORS, key=lambda separator: sum(len(_split(line, separator)) == width for line in top))


def _check_distinct(names: list[str], known: Collection[str], where: str) -> None:
    keys = [column_key(name) for name in names]
    for key in known:
        if keys.count(key) > 1:
            raise InputError(f"{where} has two columns named {key!r}; rename one.")


def _delimited(
    lines: Iterator[tuple[int, str]], where: str, names: list[str], separator: str
) -> Iterator[Row]:
    keys = [column_key(name) for name in names]
    while len(keys) > 1 and not keys[-1]:
        keys.pop()
    width, ragged = len(keys), False
    for number, cells, ended in _records(lines, where, separator, width):
        cells = [tidy(cell) for cell in cells]
        if not any(cells) and width > 1:
            continue
        row = Row(dict(zip(keys, chain(cells, [""] * (width - len(cells))), strict=False)), where, number)
        if any(cells[width:]):
            raise row.error(
                f"there are {len(cells)} cells for {width} columns; "
                f"put quotes around a cell that holds {separator!r}."
            )
        if len(cells) < width:
            if not (ended or ragged):
                raise row.error("the file ends in the middle of this row; get a whole copy, or end the line.")
            ragged = True
        yield row


def _records(
    lines: Iterator[tuple[int, str]], where: str, separator: str, width: int
) -> Iterator[tuple[int, list[str], bool]]:
    """Each record's first line number, its cells, and whether a line end follows it.

    Many programs write tabs with no quoting at all, so there a quote that cannot open a cell is text.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))
    quotes_optional = separator in ("\t", _NO_SEPARATOR)
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def record_lines() -> Iterator[str]:
        yield taken[0][1]
        # No line is read more than twice.
        while not again and len(taken) < MAX_CELL_LINES and (more := next(lines, None)):
            taken.append(more)
            yield more[1]

    while first := again.popleft() if again else next(lines, None):
        number, line = first
        taken[:] = [first]
        cells = _quoted_cells(record_lines(), separator) if '"' in line else line.split(separator)
        if quotes_optional and (cells is None or _whole_rows(taken, width)):
            again.extend(taken[1:])
            del taken[1:]
            cells = line.split(separator)
        if cells is None:
            raise InputError(
                f"{where}, line {number}: a quoted cell does not close properly within {MAX_DOCUMENT} "
                f'and {MAX_CELL_LINES:,} lines; write a quote inside a cell as "".'
            )
        if line.strip() not in ("", _CODE_FENCE):
            yield number, cells, taken[-1][1].endswith("\n")


def _quoted_cells(lines: Iterable[str], separator: str) -> list[str] | None:
    try:
        return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return None


def _whole_rows(lines: list[tuple[int, str]], width: int) -> bool:
    """Whether what looks like one cell with line breaks is several rows between two stray quotes."""
    rows = (line for _, line in lines if not line.isspace())
    return len(lines) > 1 and width > 1 and all(line.count("\t") == width - 1 for line in rows)


def _json_lines(lines: Iterable[tuple[int, str]], where: str) -> Iterator[Row]:
    for number, line in lines:
        if not line.isspace():
            yield _json_row(_parse_json(line, where, number), where, number)


def _json_array(lines: Iterable[tuple[int, str]], where: str) -> Iterator[Row]:
    """The objects of one JSON array, which unlike JSON Lines is held in memory."""
    parts, size = [], 0
    for _, line in lines:
        parts.append(line)
        if (size := size + len(line)) > MAX_DOCUMENT_BYTES:
            raise InputError(f"{where} is one JSON array of over {MAX_DOCUMENT}; save it as JSON Lines.")
    for number, record in enumerate(_parse_json("".join(parts), where, 1), 1):
        yield _json_row(record, f"{where} (taking each item as a line)", number)


def _parse_json(text: str, where: str, number: int) -> Any:
    try:
        return _JSON.decode(text.rstrip())
    except json.JSONDecodeError as error:
        cause = f"line {number + error.lineno - 1}: not valid JSON ({error.msg}, column {error.colno})"
    except RecursionError:
        cause = f"line {number}: the JSON is nested too deep"
    raise InputError(f"{where}, {cause}; write one whole object on each line.")


def _json_row(record: Any, where: str, number: int) -> Row:
    row = Row({}, where, number)
    if not isinstance(record, dict):
        raise row.error('this is not a JSON object; write each row as {"column": "value"}.')
    for name, value in record.items():
        text = value if isinstance(value, str) else "" if value is None else json.dumps(value)
        row.cells[column_key(name)] = tidy(text)
    return row
