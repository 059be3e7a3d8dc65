"""Search snippets: one a line, with its label as the last word."""

from collections.abc import Iterable

from crawler import Member

from .corpus import Corpus, Document
from .label_sets import choose_set
from .settings import CorpusSettings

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
    lines = [words for line in file.head[:20_000].splitlines()[:20] if (words := line.split(b" "))[1:]]
    named = file.path.name in ("train.txt", "test.txt")
    return named and bool(lines) and all(words[-1] in _LABELS for words in lines)


def read_snippets(files: Iterable[Member], settings: CorpusSettings) -> Corpus:
    choose_set(settings.label_set, ["all"], NAME)
    sides: dict[str, list[Document]] = {"train": [], "test": []}
    for file in filter(is_snippets, files):
        for number, line in enumerate(file.lines(), 1):
            text, _, label = line.strip().rpartition(" ")
            if label:
                sides[file.path.stem].append(Document(text, labels=(label,), id=f"{file.path.stem}-{number}"))
    return Corpus(NAME, sides["train"], sides["test"])
