"""Recognises what kind of catalog a path holds, and reads it."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Literal

from ...readers.archives import members
from ...readers.folders import Folder
from ...readers.settings import TableSettings
from ..listing import Entry
from .curlie import curlie_entries, is_curlie
from .dmoz import dmoz_entries, is_dmoz
from .user import folder_listings, table_listings

Kind = Literal["odp", "own"]


def read_source(path: Path, settings: TableSettings) -> tuple[Kind, Iterator[Entry]]:
    files = members(path)
    for file in files:
        if is_curlie(file):
            return "odp", curlie_entries(path)
        # A lone file may be a pipe, which cannot be opened again; `files` keeps it open meanwhile.
        rest = chain([file], files)
        if is_dmoz(file):
            return "odp", (entry for each in rest if is_dmoz(each) for entry in dmoz_entries(each))
        if file.alone:
            return "own", (listing for each in rest for listing in table_listings(each, settings))
    folder = Folder(path)
    if folder.holds_tables:
        return "own", (
            listing for table in folder.files(folder.tables) for listing in table_listings(table, settings)
        )
    return "own", folder_listings(folder.texts(folder.filed or folder.documents))
