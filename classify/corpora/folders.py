"""Corpora that are a folder for each label: users' own, 20 Newsgroups, OHSUMED's diseases, movie reviews."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

import indexer
from crawler import FiledText, Folder, InputError

from .corpus import Corpus, Document

_SIDE = re.compile(
    r"(?:^|[-_. ])(?:(test|testing)|train|training|dev|val|valid|validation)(?:-\d+-of-\d+(?:-\w+)?)?$",
    re.IGNORECASE,
)
_SUBJECT = re.compile(r"^Subject:(.*(?:\n[ \t].*)*)", re.MULTILINE)
_NEWSGROUP_POST = re.compile(r"(.*/)?alt\.atheism/\d+")
_DISEASE_ABSTRACT = re.compile(r"(.*/)?C[012]\d/0\d{6}")
_REVIEW = re.compile(r"(.*/)?(pos|neg)/cv\d{3}_\w+(\.\w+)?")


def side_of(name: str) -> str | None:
    """The side of a split that a file's or folder's name gives, if any.

    Validation data counts as "train", because every method here holds out its own.
    """
    found = _SIDE.search(name)
    return None if not found else "test" if found[1] else "train"


def read_folders(folder: Folder, labelled: bool) -> Corpus:
    """If labels are needed, copies of a file in several folders are one document with several labels."""
    wanted = folder.filed if labelled else folder.documents
    paths = list(map(str, folder.filed))
    news = any(map(_NEWSGROUP_POST.fullmatch, paths))
    diseases = bool(paths) and all(map(_DISEASE_ABSTRACT.fullmatch, paths))
    texts = sorted(folder.texts(wanted, mail=not news), key=lambda each: each.path.parts)
    diseases = diseases and 2 * sum("\n " in each.text for each in texts) > len(texts)
    size = sum(len(each.text) for each in texts if each.is_html)
    parse = _post if news else _abstract if diseases else partial(file_document, job_size=size)
    merging = diseases or (labelled and not news)  # 20 Newsgroups counts each cross-post
    sides: dict[str, dict[object, Document]] = {"train": {}, "test": {}}
    for text, (side, label) in zip(texts, _places([each.path.parent.parts for each in texts]), strict=True):
        key = (text.path.name, text.title, text.text) if merging else text.path
        document = sides[side].get(key) or parse(text)
        sides[side][key] = replace(document, labels=(*document.labels, label) if label else document.labels)
    train, test = (sorted(side.values(), key=lambda each: each.id) for side in sides.values())
    if news:
        return Corpus("20 Newsgroups", train, test, contexts=("paragraphs", "document"))
    movies = bool(paths) and all(map(_REVIEW.fullmatch, paths))
    name = "OHSUMED" if diseases else "Movie reviews" if movies else folder.source.absolute().name
    return Corpus(name, train, test)


def _places(folders: Sequence[tuple[str, ...]]) -> Iterable[tuple[str, str]]:
    """Each file's side and label, from its folders below those that all files share."""
    distinct = set(folders)
    shared = sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, zip(*distinct, strict=False)))
    if len(distinct) == 1:
        shared = max(0, shared - 1)
    below = [each[shared:] for each in folders]
    if {side_of(each[0]) if each else None for each in set(below)} == {"train", "test"}:
        return [(side_of(each[0]) or "", "/".join(each[1:])) for each in below]
    return [("train", "/".join(each)) for each in below]


def file_document(file: FiledText, job_size: int = 0) -> Document:
    """A text file or a message as it is, or the main text of a page."""
    if not file.is_html:
        return Document(file.text, file.title, id=str(file.path))
    try:
        page = indexer.extract_text(file.text, job_size=job_size)
    except InputError as error:
        raise InputError(f"{file.path}: {error}") from error
    return Document("\n\n".join(page.blocks), file.title or page.title, id=str(file.path))


def _post(file: FiledText) -> Document:
    """The subject and the body alone: other headers, such as Newsgroups, give the label away."""
    head, _, body = file.text.partition("\n\n")
    if not (subject := _SUBJECT.search(head)):
        return file_document(file)
    return Document(body.strip(), " ".join(subject[1].split()), id=str(file.path))


def _abstract(file: FiledText) -> Document:
    """The title comes first and may wrap; each sentence of the abstract is an indented line."""
    title, _, abstract = file.text.partition("\n ")
    return Document(" ".join(abstract.split()), " ".join(title.split()), id=file.path.name)
