"""Users' own catalogs: tables with a topic or a parent column, and lists of URLs."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ...readers.archives import Member
from ...readers.folders import looks_like_html
from ...readers.rows import Row
from ...readers.tables import read_table
from ..entries import Entry, Listing, Reading
from ..topics import topic_of_url, topic_path
from . import parent_tables

COLUMNS = ("topic", "url", "title", "description", "text", "priority")
_URL = re.compile(r"[a-z]+://[^\s,;]+(/\S*)?|(localhost|[\w-]+(\.[\w-]+)+)(:\d+)?([/?]\S*)?", re.IGNORECASE)
_PRIORITY_WORDS = {"": 0, "no": 0, "false": 0, "yes": 1, "true": 1}


def recognises(file: Member) -> bool:
    """A lone file of no other format must be a table. In a folder, it might be a document."""
    return file.alone


def read(files: Iterable[Member], reading: Reading) -> Iterator[Entry]:
    for file in files:
        rows = read_table(file, COLUMNS + parent_tables.COLUMNS, reading.settings, plain="line")
        for first in islice(rows, 1):
            columns, rows = parent_tables.columns_of(first), chain([first], rows)
            yield from parent_tables.entries(rows, columns) if columns else _entries(rows)


def _entries(rows: Iterable[Row]) -> Iterator[Entry]:
    """The rows of a catalog table, or the lines of a list of URLs."""
    for row in rows:
        if row.cells.keys() != {"line"}:
            yield _listing(row)
        elif _URL.fullmatch(line := row.cells["line"]):
            yield Listing(topic_of_url(line), line)
        elif line and not line.startswith("#"):
            raise row.error(
                f"{line[:60]!r} is not a URL, nor a header with the columns topic and any of "
                f"{', '.join(COLUMNS[1:])}; correct it, or give --columns (topic, for a list of topics)."
            )


def _listing(row: Row) -> Listing:
    topic, url, title, description, text, priority = (row.cells.get(name, "") for name in COLUMNS)
    unknown = [name for name in row.cells if name not in COLUMNS]
    if not topic and (not url or unknown or "topic" in row.cells):
        cure = (
            "fill it in"
            if "topic" in row.cells
            else f"name one of the columns ({', '.join(row.cells)}) topic"
        )
        raise row.error(f"the row has no topic; {cure}.")
    if not (url or title or description or text):
        if unknown and row.cells.keys().isdisjoint(COLUMNS[1:5]) and any(map(row.cells.get, unknown)):
            raise row.error(
                f"nothing describes the topic; rename {unknown[0]!r} to url, description or text."
            )
        if _priority(priority, row):
            raise row.error(f"{topic!r} has a priority and nothing else; remove the row if it is a total.")
    path = topic_path(topic) if topic else topic_of_url(url)
    return Listing(path, url, title, description, _priority(priority, row), text, looks_like_html(text))


def _priority(cell: str, row: Row) -> int:
    if (word := _PRIORITY_WORDS.get(cell.lower())) is not None:
        return word
    try:
        if (number := float(cell)).is_integer() and abs(number) < 1e9:
            return int(number)
    except ValueError:
        pass
    raise row.error(
        f"the priority {cell[:40]!r} is not a whole number; write 1 for a pick, or leave it empty."
    )
