"""A folder or archive of catalog tables, or of documents whose subfolders are the topics."""

from collections.abc import Iterable, Iterator

from ...readers.archives import Member
from ...readers.folders import Folder
from ..entries import Entry, Listing, Reading
from ..topics import rooted
from . import tables


def read(_: Iterable[Member], reading: Reading) -> Iterator[Entry]:
    """Each document is a listing. In a folder with no subfolders, each is also a topic of its own."""
    folder = Folder(reading.path)
    if folder.holds_tables:
        yield from tables.read(folder.files(folder.tables), reading)
        return
    for each in folder.texts(folder.filed or folder.documents):
        topic = rooted(each.path.parent.parts or [each.path.stem])
        yield Listing(
            topic, title=each.title or each.path.stem.replace("_", " "), text=each.text, is_html=each.is_html
        )
