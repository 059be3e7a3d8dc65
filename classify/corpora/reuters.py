"""Reuters-21578, with the ModApte split."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from crawler import InputError, Member

from .corpus import Corpus, Document
from .settings import CorpusSettings, choose_set

NAME = "Reuters-21578"
_ATTRIBUTE = re.compile(r'\b([A-Z]{1,12})="([^"]*)"')
_CONTROL_REFERENCE = re.compile(r"&#(?:[12]?\d|3[01]|127);")
_SIGN_OFF = re.compile(r"\breuter\Z", re.IGNORECASE)


def is_reuters(file: Member) -> bool:
    return file.head.lstrip().startswith((b"<!DOCTYPE lewis", b"<REUTERS "))


def read_reuters(files: Iterable[Member], settings: CorpusSettings) -> Corpus:
    """Every ModApte document stays, even with none of the chosen labels.

    "90" is the labels that have both a training and a test document; "10" is the largest of them.
    """
    label_set = choose_set(settings.label_set, ("90", "10"), NAME)
    stories = [story for file in files if is_reuters(file) for story in _stories(file)]
    stories.sort(key=lambda story: story[1].id.zfill(9))
    train, test = ([document for split, document in stories if split == side] for side in ("TRAIN", "TEST"))
    sizes = Counter(label for document in train for label in document.labels)
    tested = {label for document in test or train for label in document.labels}
    ranked = [label for label, _ in sizes.most_common() if label in tested] if train else list(tested)
    chosen = set(ranked[:10] if label_set == "10" else ranked)
    train, test = (
        [replace(each, labels=tuple(label for label in each.labels if label in chosen)) for each in side]
        for side in (train, test)
    )
    return Corpus(NAME, train, test)


def _stories(file: Member) -> Iterator[tuple[str, Document]]:
    for story in file.read().decode("latin-1").replace("\r\n", "\n").split("<REUTERS")[1:]:
        if "</REUTERS>" not in story:
            raise InputError(f"{file.where} is truncated: a story has no </REUTERS>; get a whole copy.")
        about = dict(_ATTRIBUTE.findall(story.partition(">")[0]))
        if about.get("TOPICS") == "YES":
            labels = tuple(dict.fromkeys(re.findall(r"<D>([^<]+)</D>", _inside("TOPICS", story))))
            text = _inside("TEXT", story)
            body = _inside("BODY", text) if "<TITLE>" in text or "<BODY>" in text else text
            title = " ".join(_plain(_inside("TITLE", text)).split())
            yield (
                about.get("LEWISSPLIT", ""),
                Document(_paragraphs(body), title, labels, about.get("NEWID", "")),
            )


def _inside(tag: str, sgml: str) -> str:
    return sgml.partition(f"<{tag}")[2].partition(">")[2].partition(f"</{tag}>")[0]


def _plain(sgml: str) -> str:
    return html.unescape(_CONTROL_REFERENCE.sub("", sgml))


def _paragraphs(body: str) -> str:
    """An indented line begins a paragraph."""
    text = _SIGN_OFF.sub("", _plain(body).rstrip())
    return "\n\n".join(filter(None, (" ".join(each.split()) for each in text.split("\n  "))))
