"""Users' own catalogs: tables, lists of URLs, and folders of documents."""

import re
from collections.abc import Iterable, Iterator

from ...readers.archives import Member
from ...readers.folders import FiledText, looks_like_html
from ...readers.settings import TableSettings
from ...readers.tables import Row, read_table
from ..listing import Listing
from ..topics import rooted, topic_path

COLUMNS = ("topic", "url", "title", "description", "text", "priority")
_URL = re.compile(r"[a-z]+://[^\s,;]+(/\S*)?|(localhost|[\w-]+(\.[\w-]+)+)(:\d+)?([/?]\S*)?", re.IGNORECASE)
_PRIORITY_WORDS = {"": 0, "no": 0, "false": 0, "yes": 1, "true": 1}


def table_listings(file: Member, settings: TableSettings) -> Iterator[Listing]:
    """The rows of a catalog table, or the lines of a list of URLs."""
    for row in read_table(file, COLUMNS, settings, plain="line"):
        if row.cells.keys() != {"line"}:
            yield _listing(row)
        elif _URL.fullmatch(line := row.cells["line"]):
            yield Listing(_topic_of_url(line), line)
        elif line and not line.startswith("#"):
            raise row.error(
                f"{line[:60]!r} is not a URL, nor a header with the columns topic and any of "
                f"{', '.join(COLUMNS[1:])}; correct it, or give --columns."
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
    path = topic_path(topic) if topic else _topic_of_url(url)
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


def _topic_of_url(url: str) -> str:
    """A site with no topic is a topic of its own: Top/example.org/docs."""
    return rooted(re.sub(r"^(\w+://)?([^/@]*@)?(www\.)?|[?#].*", "", url).split("/"))


def folder_listings(texts: Iterable[FiledText]) -> Iterator[Listing]:
    """One listing a file. In a folder with no subfolders, each file is a topic of its own."""
    for each in texts:
        topic = rooted(each.path.parent.parts or [each.path.stem])
        yield Listing(topic, title=each.path.stem.replace("_", " "), text=each.text, is_html=each.is_html)
