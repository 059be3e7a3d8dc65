"""Labels that people typed in more than one way."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from .corpus import Corpus, Document

log = logging.getLogger(__name__)


def with_one_spelling(corpus: Corpus) -> Corpus:
    """Take `Sport`, `sport` and `sport.`, or `1` and `1.0`, for the one that training uses most."""
    ranked = [
        Counter(label for each in side for label in each.labels) for side in (corpus.train, corpus.test)
    ]
    usual: dict[str, str] = {}
    spelling = {
        label: usual.setdefault(_key(label), label) for side in ranked for label, _ in side.most_common()
    }
    changed = [f"{typed!r} as {label!r}" for typed, label in spelling.items() if typed != label]
    if not changed:
        return corpus
    log.warning(
        "%s: reading the label %s%s.", corpus.name, ", ".join(changed[:5]), ", and so on" * (len(changed) > 5)
    )

    def respelled(documents: Sequence[Document]) -> list[Document]:
        return [
            replace(each, labels=tuple(dict.fromkeys(map(spelling.__getitem__, each.labels))))
            for each in documents
        ]

    return replace(corpus, train=respelled(corpus.train), test=respelled(corpus.test))


def _key(label: str) -> str:
    if len(label) == 1:
        return label  # the letters A and a may well be two classes
    key = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return key.removesuffix(".0") if re.fullmatch(r"-?\d+\.0", key) else key.removesuffix(".")
