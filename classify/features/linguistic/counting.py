"""What the linguistic extractors share: tagged documents in, a block of counts out."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...corpora.corpus import Document
from ..space import Block
from .tagging import Tagger
from .tokens import tokenize

AT_ONCE = 2000  # documents


class Tagged(NamedTuple):
    """A document's tokens, and a letter for the class of each."""

    tokens: list[str]
    classes: str


def tagged(documents: Sequence[Document], tagger: Tagger) -> Iterator[Tagged]:
    """Title and text are tagged apart, and joined by a full stop, so that no phrase spans them."""
    for start in range(0, len(documents), AT_ONCE):
        texts = [
            tokenize(part) for each in documents[start : start + AT_ONCE] for part in (each.title, each.text)
        ]
        classes = tagger.tag(texts)
        for at in range(0, len(texts), 2):
            yield Tagged([*texts[at], ".", *texts[at + 1]], f"{classes[at]}-{classes[at + 1]}")


def count(bags: Iterable[Iterable[str]]) -> Block:
    """A row for each bag of names. The empty name is no feature."""
    columns: dict[str, int] = {}
    indices, values, ends = array("i"), array("f"), [0]
    for bag in bags:
        counts = Counter(filter(None, bag))
        indices.extend([columns.setdefault(name, len(columns)) for name in counts])
        values.extend(counts.values())
        ends.append(len(indices))
    arrays = (np.array(values), np.array(indices), np.array(ends, dtype=np.int32))
    return Block(list(columns), sparse.csr_array(arrays, shape=(len(ends) - 1, len(columns))))
