"""The table of catalog formats. To add one, write its module in this folder and give it a row."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from ...common.errors import InputError
from ...readers.archives import Member, members
from ..entries import Entry, Reading
from . import annif, bookmarks, curlie, dmoz, folders, mediawiki, mesh, skos, tables

log = logging.getLogger(__name__)

_NOTES = re.compile("readme|licen[cs]e|copying|changes|changelog", re.IGNORECASE)
_WEB_ARCHIVE = re.compile(rb"WARC/\d\.\d+\r?\n|filedesc://")
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml|!|\w+[\s>])")


class CatalogFormat(NamedTuple):
    """How to tell a format's files by their content, and how to read them.

    The kind is "odp" for the Open Directory, whose branches and small topics are pruned; "documents" for
    texts that name their topics by identifier; "wiki"; and otherwise "own".
    """

    name: str
    recognises: Callable[[Member], bool]
    read: Callable[[Iterable[Member], Reading], Iterator[Entry]]
    kind: str = "own"


# The first row that recognises a file decides.
FORMATS = (
    CatalogFormat("Curlie", curlie.recognises, curlie.read, "odp"),
    CatalogFormat("SKOS", skos.recognises, skos.read),
    CatalogFormat("DMOZ", dmoz.recognises, dmoz.read, "odp"),
    CatalogFormat("MediaWiki", mediawiki.recognises, mediawiki.read, "wiki"),
    CatalogFormat("MeSH", mesh.recognises, mesh.read),
    CatalogFormat("bookmarks", bookmarks.recognises, bookmarks.read),
    CatalogFormat("Annif vocabulary", annif.recognises_vocabulary, annif.read_vocabulary),
    CatalogFormat("Annif documents", annif.recognises_documents, annif.read_documents, "documents"),
    CatalogFormat("table", tables.recognises, tables.read),
)
FOLDER = CatalogFormat("folder", lambda _: False, folders.read)


def read_source(reading: Reading) -> tuple[CatalogFormat, Iterator[Entry]]:
    """The format of a file, folder or archive, and its entries, which are read as they are asked for.

    A folder has the format of at least half of its files, so that one thesaurus or bookmark file among
    many documents is only a document.
    """
    if (reading.path / "crawl.db").is_file():
        raise InputError(f"{reading.path} is a knowledge base; import its `odpkit export KB listings`.")
    files = members(reading.path)
    counts: Counter[CatalogFormat] = Counter()
    for file in files:
        found = _format_of(file, reading)
        if file.alone or found.kind == "odp":
            # A lone file may be a pipe, which cannot be opened again; `files` keeps it open meanwhile.
            return found, found.read(filter(found.recognises, chain([file], files)), reading)
        if found is not FOLDER or not _NOTES.search(file.path.name):
            counts[found] += 1
    others = counts.pop(FOLDER, 0)
    if not counts or counts.total() < others:
        return FOLDER, FOLDER.read((), reading)
    found, *more = counts
    if more:
        raise InputError(f"{reading.path} mixes {found.name} and {more[0].name}; give its files one by one.")
    if others:
        log.warning("%s: left out %d file(s) that are not %s.", reading.path, others, found.name)
    return found, found.read(filter(found.recognises, members(reading.path)), reading)


def _format_of(file: Member, reading: Reading) -> CatalogFormat:
    """Files that are no catalog are refused, before they can pass for a table or for documents."""
    if _WEB_ARCHIVE.match(file.head):
        raise InputError(
            f"{file.where} is a web archive; import a list of its sites, then run `odpkit crawl KB --from`."
        )
    if str(file.path) == "idf.npy" and reading.path.is_file():
        raise InputError(f"{reading.path} is a packed knowledge base; give it where a KB is taken.")
    found = next((each for each in FORMATS if each.recognises(file)), FOLDER)
    if found.name == "table" and _MARKUP.match(file.head):
        raise InputError(
            f"{file.where} is XML or HTML, but no DMOZ or MediaWiki dump, SKOS thesaurus, MeSH descriptors "
            "or bookmarks; if it should be one, get a whole copy."
        )
    return found
