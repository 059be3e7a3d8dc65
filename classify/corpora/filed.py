"""Corpora that are a folder for each label: users' own, 20 Newsgroups, OHSUMED's diseases, movie reviews."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

import indexer
from crawler import FiledText, Folder, InputError

from .corpus import Corpus, Document
from .splits import side_of

_SUBJECT = re.compile(r"^Subject:(.*(?:\n[ \t].*)*)", re.MULTILINE)
_REVIEW = re.compile(r"cv\d+_.*")
_DISEASE = re.compile(r"C\d\d")


def read_filed(folder: Folder, labelled: bool) -> Corpus:
    wanted = folder.filed if labelled else folder.documents
    texts = sorted(folder.texts(wanted), key=lambda each: each.path.parts)
    places = _places([each.path.parent.parts for each in texts])
    labels = {label for _, label in places}
    messages = 2 * sum(_is_message(each.text) for each in texts) > len(texts)
    diseases = bool(labels) and all(map(_DISEASE.fullmatch, labels))
    parse = _message if messages else _abstract if diseases else _document
    sides: dict[str, dict[object, Document]] = {"train": {}, "test": {}}
    for text, (side, label) in zip(texts, places, strict=True):
        # A copy in another folder is one more label, except that 20 Newsgroups counts each cross-post.
        key = text.path if messages else text.path.name if diseases else (text.path.name, text.text)
        document = sides[side].get(key) or parse(text)
        sides[side][key] = replace(document, labels=(*document.labels, label) if label else document.labels)
    train, test = (sorted(side.values(), key=lambda each: each.id) for side in sides.values())
    if messages and "alt.atheism" in labels:
        return Corpus("20 Newsgroups", train, test, contexts=("paragraphs", "document"))
    movies = labels == {"neg", "pos"} and bool(_REVIEW.fullmatch(texts[0].path.name))
    return Corpus(
        "OHSUMED" if diseases else "Movie reviews" if movies else folder.source.absolute().name, train, test
    )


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


def _document(file: FiledText) -> Document:
    if not file.is_html:
        return Document(file.text, id=str(file.path))
    try:
        page = indexer.extract_text(file.text)
    except InputError as error:
        raise InputError(f"{file.path}: {error}") from error
    return Document("\n\n".join(page.blocks), page.title, id=str(file.path))


def _is_message(text: str) -> bool:
    head = text.partition("\n\n")[0]
    return all(re.search(f"^{name}:", head, re.MULTILINE) for name in ("Subject", "From"))


def _message(file: FiledText) -> Document:
    """The subject and the body alone: other headers, such as Newsgroups, give the label away."""
    if not _is_message(file.text):
        return _document(file)
    head, _, body = file.text.partition("\n\n")
    subject = _SUBJECT.findall(head)[0]
    return Document(body.strip(), " ".join(subject.split()), id=str(file.path))


def _abstract(file: FiledText) -> Document:
    """The title comes first and may wrap; each sentence of the abstract is an indented line."""
    title, _, abstract = file.text.partition("\n ")
    return Document(" ".join(abstract.split()), " ".join(title.split()), id=file.path.name)
