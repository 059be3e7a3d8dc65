"""Search snippets: one a line, with its label as the last word."""

from collections.abc import Iterable

from crawler import Member

from .corpus import Corpus, Document
from .settings import CorpusSettings, choose_set

NAME = "Search snippets"
_LABELS = {
    b"business",
    b"computers",
    b"culture-arts-entertainment",
    b"education-science",
    b"engineering",
    b"health",
    b"politics-society",
    b"sports",
}


def is_snippets(file: Member) -> bool:
    """Anyone's lines may end in "sports" or "health", so one of the hyphenated labels must occur."""
    if file.path.name not in ("train.txt", "test.txt"):
        return False
    labels = {words[-1] for line in file.head.split(b"\n")[:-1] if (words := line.split())}
    return labels <= _LABELS and any(b"-" in label for label in labels)


def read_snippets(files: Iterable[Member], settings: CorpusSettings) -> Corpus:
    choose_set(settings.label_set, ["all"], NAME)
    sides: dict[str, list[Document]] = {"train": [], "test": []}
    for file in filter(is_snippets, files):
        for number, line in enumerate(file.lines(), 1):
            text, _, label = line.strip().rpartition(" ")
            if label:
                sides[file.path.stem].append(Document(text, labels=(label,), id=f"{file.path.stem}-{number}"))
    return Corpus(NAME, sides["train"], sides["test"])
