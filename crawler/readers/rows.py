"""The rows that every kind of table is read into, and how a header is told from the rows around it."""

import json
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ..common.errors import InputError
from .encoding import tidy

HEADER_WITHIN = 30  # lines
_as_json = json.JSONEncoder(default=str).encode


class Row(NamedTuple):
    """The cells of one record, as text, by `column_key`. A list or an object is JSON text."""

    cells: dict[str, str]
    file: str
    line: int
    unit: str = "line"  # what `line` counts

    def error(self, message: str) -> InputError:
        return InputError(f"{self.file}, {self.unit} {self.line}: {message}")


@lru_cache(1024, typed=True)
def column_key(name: Hashable) -> str:
    return tidy(str(name)).casefold()


def record_rows(records: Iterable[Mapping[Any, Any]], where: str, first: int = 1) -> Iterator[Row]:
    """Rows from mappings of column names to Python values."""
    for number, record in enumerate(records, first):
        yield Row(record_cells(record), where, number, "row")


def record_cells(record: Mapping[Any, Any]) -> dict[str, str]:
    return {column_key(name): tidy(cell_text(value)) for name, value in record.items()}


def cell_text(value: Any) -> str:
    """A Python, NumPy or pandas value as text. A missing value is empty, and 2.0 is "2"."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, (list, tuple)):
        return _as_json([item if isinstance(item, (str, list, dict)) else cell_text(item) for item in value])
    if isinstance(value, dict | bool):
        return _as_json(value)
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return "" if text in ("None", "nan", "<NA>", "NaT") else text


def count_known(names: Iterable[str], known: Collection[str]) -> int:
    return len(set(map(column_key, names)).intersection(known))


def find_header(top: Sequence[Sequence[str]], known: Collection[str]) -> int | None:
    """The position of the first row that names the most `known` columns, if any row names one.

    One known word may be a mere cell, so it makes a header only if every row above is narrower.
    """
    best, most, widest = None, 0, 0
    for position, cells in enumerate(top):
        found, width = count_known(cells, known), sum(bool(cell.strip()) for cell in cells)
        if found > most and (found > 1 or width > widest):
            best, most = position, found
        widest = max(widest, width)
    return best


def check_distinct(names: Iterable[Hashable], known: Collection[str], where: str) -> None:
    keys = [column_key(name) for name in names]
    for key in known:
        if keys.count(key) > 1:
            raise InputError(f"{where} has two columns named {key!r}; rename one.")


def no_header(where: str, known: Collection[str], first_line: str, cure: str) -> InputError:
    return InputError(
        f"{where} has no header with any of the columns {', '.join(known)}: it begins "
        f"{first_line[:80]!r}; {cure}, or give --columns if it has no header."
    )
