"""Dense vectors and related words, which link a text to a topic that it shares no word with."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import batched, pairwise

import numpy as np
from numpy.typing import NDArray

from crawler import BUILTIN
from indexer import Index

from ...features.encoders import Encoder, encode
from ...features.matrices import unit_rows

Vectors = NDArray[np.float32]
Embedding = Callable[[Sequence[str]], Vectors]

MAX_CONCEPTS_FOR_KNOWLEDGE = 40_000  # a larger directory knows more than the built-in one does
ENCODED_CHARACTERS = 300  # an encoder is slow, and the other signals read the rest of a text
NEAREST_CONCEPTS, RELATED_WORDS = 30, 200
RELATED_WORDS_IN_ALL = 1_000_000


def knowledge_for(index: Index) -> Index | None:
    """The built-in directory, if it can add to what this one knows."""
    helps = index.analyzer.language == "en" and len(index.parents) <= MAX_CONCEPTS_FOR_KNOWLEDGE
    return Index.open(BUILTIN) if helps else None


def embeddings_for(knowledge: Index | None, encoder: Encoder | None) -> dict[str, Embedding]:
    found: dict[str, Embedding] = {}
    if knowledge is not None:
        found["latent"] = partial(_latent, knowledge)
    if encoder is not None:
        found["encoder"] = partial(_encoded, encoder)
    return found


def related_words(knowledge: Index, names: Collection[str]) -> Iterator[str]:
    """For each name, the heaviest attributes of its nearest concepts, heaviest first."""
    attributes, most = (
        knowledge.postings.T.tocsr(),
        min(RELATED_WORDS, RELATED_WORDS_IN_ALL // (1 + len(names))),
    )
    for batch in batched(names, 1000, strict=False):
        weights = knowledge.match(batch, NEAREST_CONCEPTS).power(2) @ attributes
        for start, end in pairwise(weights.indptr):
            terms = weights.indices[start + np.argsort(-weights.data[start:end])[:most]]
            yield ", ".join(knowledge.words[term] for term in terms)


def _encoded(encoder: Encoder, texts: Sequence[str]) -> Vectors:
    return encode(encoder, [text[:ENCODED_CHARACTERS] for text in texts])


def _latent(knowledge: Index, texts: Sequence[str]) -> Vectors:
    return unit_rows(knowledge.vectorize(texts) @ knowledge.latent)
