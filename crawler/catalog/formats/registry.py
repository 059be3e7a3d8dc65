"""The table of catalog formats. To add one, write its module in this folder and give it a row."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from ...readers.archives import Member, members
from ..entries import Entry, Reading
from . import curlie, dmoz, folders, tables


class CatalogFormat(NamedTuple):
    """How to tell a format's files by their content, and how to read them."""

    name: str
    recognises: Callable[[Member], bool]
    read: Callable[[Iterable[Member], Reading], Iterator[Entry]]
    kind: str = "own"  # "odp" for the Open Directory, whose branches and small topics are pruned


# The first row that recognises a file decides.
FORMATS = (
    CatalogFormat("Curlie", curlie.recognises, curlie.read, "odp"),
    CatalogFormat("DMOZ", dmoz.recognises, dmoz.read, "odp"),
    CatalogFormat("table", tables.recognises, tables.read),
)
FOLDER = CatalogFormat("folder", lambda _: False, folders.read)


def read_source(reading: Reading) -> tuple[CatalogFormat, Iterator[Entry]]:
    """The format of a file, folder or archive, and its entries, which are read as they are asked for."""
    files = members(reading.path)
    for file in files:
        if found := next((each for each in FORMATS if each.recognises(file)), None):
            # A lone file may be a pipe, which cannot be opened again; `files` keeps it open meanwhile.
            return found, found.read(filter(found.recognises, chain([file], files)), reading)
    return FOLDER, FOLDER.read((), reading)
