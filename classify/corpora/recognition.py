"""Tells from its content what a path holds, and reads it or names the command that does."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from crawler import TABLE_SUFFIXES, Folder, InputError, Member, filed_text, is_mail, is_page, members

from .corpus import Corpus, Document
from .folders import file_document, read_folders, side_of
from .ohsumed import is_ohsumed, read_ohsumed
from .rcv1 import is_rcv1, read_rcv1
from .reuters import is_reuters, read_reuters
from .settings import CorpusSettings, choose_set
from .snippets import is_snippets, read_snippets
from .tables import URL_COLUMNS, table_documents

Reader = Callable[[Iterable[Member], CorpusSettings], Corpus]

_PUBLIC_CORPORA: dict[Reader, Callable[[Member], bool]] = {
    read_reuters: is_reuters,
    read_rcv1: is_rcv1,
    read_ohsumed: is_ohsumed,
    read_snippets: is_snippets,
}
_RECOGNISED_WITHIN = 200  # files; a distribution has only a few READMEs and lists before its data

_PAGES = "for its pages, run `odpkit export KB pages`"
# How files that hold no texts begin, and what to do with them.
_NOT_TEXTS = {
    rb"WARC/\d\.\d+\r?\n|filedesc://": f"a web archive; read it with `odpkit crawl KB --from`; {_PAGES}",
    rb"(<\?xml[^>]*>)?\s*(<!--.*?-->\s*)?<RDF\b": "a directory's dump; read it with `odpkit import`",
}
_NOT_TEXTS_ALONE = {
    rb"SQLite format 3\0": f"a database; export a table as CSV or, if it is a knowledge base, {_PAGES}",
    rb"%PDF-\d|\{\\rtf1": "a PDF or RTF document; save its text as a plain file",
    rb"<\?xml\b": "XML; save its texts as CSV or JSON Lines",
    rb"From \S+ +\w{3} \w{3} ": "a mailbox; save its messages as .eml files in a folder",
}
_URL = re.compile(r"https?://\S+|(?:[a-z\d-]+\.)+[a-z]{2,}(?::\d+)?(?:/\S*)?", re.IGNORECASE)


class Sides(NamedTuple):
    """The documents of tables and lone files. They are streamed, so their labels are not settled yet."""

    name: str
    train: Iterable[Document]
    test: Iterable[Document] = ()


def read_path(
    path: Path, settings: CorpusSettings, labelled: bool, urls: bool = False, live: bool = False
) -> Corpus | Sides:
    if (path / "crawl.db").is_file():
        raise InputError(f"{path} is a knowledge base, not texts; {_PAGES}.")
    if (path / "CURRENT").is_file() and any(path.glob("build-*")):
        raise InputError(f"{path} is a model or an index, not texts; check the order of the arguments.")
    files = members(path, live)
    for file in islice(files, _RECOGNISED_WITHIN):
        rest = chain([file], files)  # a lone file may be a pipe, which cannot be opened again
        for reader, recognises in _PUBLIC_CORPORA.items():
            if recognises(file):
                return reader(rest, settings)
        _refuse(file, _NOT_TEXTS)
        if str(file.path) == "idf.npy" and path.is_file():
            raise InputError(f"{path} is a packed knowledge base, not texts; give it where a KB is taken.")
        if file.alone:
            choose_set(settings.label_set, ["all"], str(path))
            documents = (_read_file(each, settings, labelled, urls) for each in rest)
            return Sides(path.name, chain.from_iterable(documents))
    choose_set(settings.label_set, ["all"], str(path))
    folder = Folder(path)
    if not labelled and not (folder.tables or folder.documents):
        raise InputError(f"{path} holds no table, and no text, HTML or mail file; check the path.")
    if folder.holds_tables:
        return _read_tables(folder, settings, labelled, urls)
    return read_folders(folder, labelled)


def _refuse(file: Member, kinds: dict[bytes, str]) -> None:
    for start, kind in kinds.items():
        if re.match(start, file.head[:2000], re.DOTALL):
            raise InputError(f"{file.where} is {kind}.")


def _read_file(file: Member, settings: CorpusSettings, labelled: bool, urls: bool) -> Iterator[Document]:
    """A page or a message is one document. In any other file, each row or line is one."""
    if not settings.columns and not settings.text_column:
        if not labelled and file.suffix not in TABLE_SUFFIXES and (is_page(file) or is_mail(file)):
            return iter([file_document(filed_text(file, file.path))])
        _refuse(file, _NOT_TEXTS_ALONE)
        if _lists_urls(file):
            if urls:
                return _url_documents(file, settings)
            raise InputError(
                f"{file.where} is a list of URLs; give it to `odpkit categorize --input`, which fetches "
                "the pages, or give --columns text to take the addresses themselves for texts."
            )
    return table_documents(file, settings, labelled, urls)


def _lists_urls(file: Member) -> bool:
    """Whether nearly all of the first lines are URLs, apart from comments and a header."""
    top = map(str.strip, file.head[:20_000].decode("utf-8-sig", "replace").splitlines()[:30])
    lines = [line for line in top if line and line[0] != "#" and line.lower() not in URL_COLUMNS]
    found = [bool(_URL.fullmatch(line)) for line in lines]
    if file.suffix in TABLE_SUFFIXES and not (found and found[0] and "," not in lines[0]):
        return False
    return bool(found) and sum(found) >= 0.8 * len(found)


def _url_documents(file: Member, settings: CorpusSettings) -> Iterator[Document]:
    """A document for each line below any header. That of a comment is empty."""
    lines = map(str.strip, file.lines(settings.encoding))
    below = (line for at, line in enumerate(lines) if at or line.lower() not in URL_COLUMNS)
    for number, line in enumerate(below, 1):
        yield Document("" if line.startswith("#") else line, id=str(number))


def _read_tables(folder: Folder, settings: CorpusSettings, labelled: bool, urls: bool) -> Sides:
    """Tables named train and test are a split; without such names, all the tables are one corpus.

    Where there are several, a row's id begins with the name of its table.
    """
    sides = {table: side for table in folder.tables if (side := side_of(table.stem))}
    sides = sides or {table: side_of(table.parent.name) or "train" for table in folder.tables}
    found = {
        file.path: list(table_documents(file, settings, labelled, urls, f"{file.path}:" * (len(sides) > 1)))
        for file in folder.files(sides)
    }
    train, test = (
        [document for table in sorted(found) if sides[table] == side for document in found[table]]
        for side in ("train", "test")
    )
    return Sides(folder.source.absolute().name, train, test)
