"""The rows of a CSV or TSV file, below its header."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

from ..common.errors import InputError
from .archives import MAX_DOCUMENT, MAX_DOCUMENT_BYTES
from .encoding import tidy
from .rows import Row, column_key

MAX_CELL_LINES = 1_000_000
NO_SEPARATOR = "\x1f"  # in a table of one column, a comma is text
_CODE_FENCE = "```"  # which a table copied from a README or a chat ends with


def delimited_rows(
    lines: Iterator[tuple[int, str]], where: str, names: list[str], separator: str
) -> Iterator[Row]:
    """A blank line is no row, unless the table has one column and more rows follow."""
    keys = [column_key(name) for name in names]
    while len(keys) > 1 and not keys[-1] and separator != "\t":  # a cell there may be a stray comma's
        keys.pop()
    width, ragged, blanks = len(keys), False, 0
    for number, cells, ended in _records(lines, where, separator, width):
        if not cells:
            blanks += width == 1
            continue
        if blanks:
            yield from (Row({keys[0]: ""}, where, line) for line in range(number - blanks, number))
            blanks = 0
        cells = [tidy(cell) for cell in cells]
        row = Row(dict(zip(keys, chain(cells, [""] * (width - len(cells))), strict=False)), where, number)
        if any(cells[width:]):
            raise row.error(
                f"there are {len(cells)} cells for {width} columns; "
                f"put quotes around a cell that holds {separator!r}."
            )
        if len(cells) < width and any(cells):
            if not (ended or ragged):
                raise row.error("the file ends in the middle of this row; get a whole copy, or end the line.")
            ragged = True
        yield row


def _records(
    lines: Iterator[tuple[int, str]], where: str, separator: str, width: int
) -> Iterator[tuple[int, list[str], bool]]:
    """Each record's first line number, its cells (none if it is blank), and whether a line end follows.

    Many programs write tabs with no quoting at all, so there a quote that cannot open a cell is text.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))
    quotes_optional = separator in ("\t", NO_SEPARATOR)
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
        if line.strip() != _CODE_FENCE:
            yield number, cells if line.strip(" \n") else [], taken[-1][1].endswith("\n")


def _quoted_cells(lines: Iterable[str], separator: str) -> list[str] | None:
    try:
        return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return None


def _whole_rows(lines: list[tuple[int, str]], width: int) -> bool:
    """Whether what looks like one cell with line breaks is several rows between two stray quotes."""
    rows = (line for _, line in lines if not line.isspace())
    return len(lines) > 1 and width > 1 and all(line.count("\t") == width - 1 for line in rows)
