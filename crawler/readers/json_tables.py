"""The rows of JSON Lines, or of one JSON value in any of the layouts that pandas writes."""

import json
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import Any

from ..common.errors import InputError
from .archives import MAX_DOCUMENT, MAX_DOCUMENT_BYTES
from .rows import Row, count_known, record_cells

# Numbers stay as they were written, so that no long id is rounded.
_JSON = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False)

Lines = Iterator[tuple[int, str]]


def json_rows(lines: Lines, where: str, known: Collection[str], names: list[str]) -> Iterator[Row]:
    """JSON Lines are streamed, and one value is held in memory. `names` are for rows that are lists."""
    filled = ((number, line) for number, line in lines if not line.isspace())
    if not (first := next(filled, None)):
        return
    try:
        value = _parse(first[1], where, first[0])
    except InputError:
        value = _parse(_whole(chain([first], lines), where), where, first[0])  # it may go on for many lines
    records = _records(value, known, names)
    second = None if records is None else next(filled, None)
    if records is not None and not second:
        yield from (_row(record, where, number, "row") for number, record in enumerate(records, 1))
        return
    yield _row(value, where, first[0])
    for number, line in chain(filter(None, [second]), filled):
        yield _row(_parse(line, where, number), where, number)


def _records(value: Any, known: Collection[str], names: list[str]) -> Iterable[Any] | None:
    """The rows of a value that is a whole table, or None if it is one row."""
    if isinstance(value, list):
        return (
            dict(zip(names, row, strict=False)) if names and isinstance(row, list) else row for row in value
        )
    if not isinstance(value, dict) or not value:
        return None
    parts = list(value.values())
    has_columns = count_known(value, known) > 0
    if all(isinstance(part, dict) for part in parts):
        if not has_columns and count_known(parts[0], known):
            return parts  # {index: {column: cell}}
        index = dict.fromkeys(chain.from_iterable(parts))
        return ({name: cells.get(at) for name, cells in value.items()} for at in index)
    lists = [part for part in parts if isinstance(part, list)]
    if has_columns:  # {column: [cell]}, if it is a table at all
        if len(lists) < len(parts) or len(set(map(len, lists))) > 1:
            return None
        return (dict(zip(value, cells, strict=True)) for cells in zip(*lists, strict=True))
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return _records(value["data"], known, list(map(str, value["columns"])))
    tables = [each for each in lists if each and isinstance(each[0], dict) and count_known(each[0], known)]
    return tables[0] if len(tables) == 1 else None  # {"data": [{column: cell}]}


def _whole(lines: Lines, where: str) -> str:
    parts, size = [], 0
    for _, line in lines:
        parts.append(line)
        if (size := size + len(line)) > MAX_DOCUMENT_BYTES:
            raise InputError(
                f"{where} is over {MAX_DOCUMENT}, and its first line is no whole JSON object; "
                "save it as JSON Lines."
            )
    return "".join(parts)


def _parse(text: str, where: str, number: int) -> Any:
    try:
        return _JSON.decode(text.rstrip())
    except json.JSONDecodeError as error:
        cause = f"line {number + error.lineno - 1}: not valid JSON ({error.msg}, column {error.colno})"
    except RecursionError:
        cause = f"line {number}: the JSON is nested too deep"
    raise InputError(f"{where}, {cause}; write one whole object on each line.")


def _row(record: Any, where: str, number: int, unit: str = "line") -> Row:
    row = Row({}, where, number, unit)
    if not isinstance(record, dict):
        raise row.error('this is not a JSON object; write each row as {"column": "value"}.')
    try:
        return Row(record_cells(record), where, number, unit)
    except RecursionError:
        raise row.error("the JSON is nested too deep; write each cell as text or a list.") from None
