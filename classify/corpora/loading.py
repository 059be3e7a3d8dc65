"""Recognises a corpus by its content, as an archive or unpacked, and reads it."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from crawler import Folder, InputError, Member, members

from .corpus import Corpus, Document
from .filed import read_filed
from .label_sets import choose_set
from .ohsumed import is_ohsumed, read_ohsumed
from .rcv1 import is_rcv1, read_rcv1
from .reuters import is_reuters, read_reuters
from .settings import CorpusSettings
from .snippets import is_snippets, read_snippets
from .spellings import with_one_spelling
from .splits import side_of
from .tabular import table_documents

Reader = Callable[[Iterable[Member], CorpusSettings], Corpus]

_FORMATS: dict[Reader, Callable[[Member], bool]] = {
    read_reuters: is_reuters,
    read_rcv1: is_rcv1,
    read_ohsumed: is_ohsumed,
    read_snippets: is_snippets,
}
_RECOGNISED_WITHIN = 200  # files; a distribution has only a few READMEs and lists before its data


def load_corpus(
    path: str | os.PathLike[str], test: str | os.PathLike[str] | None = None, **options: Any
) -> Corpus:
    """A public corpus, a table or a folder of labelled documents; see `CorpusSettings`.

    `test` is a second one, which takes the place of any test documents that the first has.
    """
    settings = CorpusSettings.of(**options)
    corpus = _labelled(Path(path), settings)
    if test is not None:
        held_out = _labelled(Path(test), settings)
        corpus = replace(corpus, test=held_out.test or held_out.train)
    return with_one_spelling(corpus)


def read_documents(path: str | os.PathLike[str], **options: Any) -> Iterator[Document]:
    """The documents of any corpus, or the lines of a text file, labelled or not. One file is streamed."""
    corpus = _read(Path(path), CorpusSettings.of(**options), labelled=False)
    return iter(corpus.documents) if isinstance(corpus, Corpus) else corpus


def _labelled(path: Path, settings: CorpusSettings) -> Corpus:
    corpus = _read(path, settings, labelled=True)
    if not isinstance(corpus, Corpus):
        corpus = Corpus(path.name, list(corpus))
    if not corpus.train:
        corpus = replace(corpus, train=corpus.test, test=())
    if not corpus.train:
        raise InputError(
            f"{path} has no labelled documents; give a table with the columns text and label, "
            "or a folder with a subfolder for each label."
        )
    return corpus


def _read(path: Path, settings: CorpusSettings, labelled: bool) -> Corpus | Iterator[Document]:
    files = members(path)
    for file in islice(files, _RECOGNISED_WITHIN):
        rest = chain([file], files)  # a lone file may be a pipe, which cannot be opened again
        for reader, recognises in _FORMATS.items():
            if recognises(file):
                return reader(rest, settings)
        if file.alone:
            choose_set(settings.label_set, ["all"], str(path))
            return (document for each in rest for document in table_documents(each, settings, labelled))
    choose_set(settings.label_set, ["all"], str(path))
    folder = Folder(path)
    return _read_tables(folder, settings, labelled) if folder.holds_tables else read_filed(folder, labelled)


def _read_tables(folder: Folder, settings: CorpusSettings, labelled: bool) -> Corpus:
    """Tables named train and test are a split; without such names, all the tables are one corpus."""
    sides = {table: side for table in folder.tables if (side := side_of(table.stem))}
    sides = sides or dict.fromkeys(folder.tables, "train")
    found = {file.path: list(table_documents(file, settings, labelled)) for file in folder.files(sides)}
    train, test = (
        [document for table in sorted(found) if sides[table] == side for document in found[table]]
        for side in ("train", "test")
    )
    return Corpus(folder.source.absolute().name, train, test)
