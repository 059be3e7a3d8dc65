"""Dense vectors, which relate a text to a topic that it shares no word with."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from crawler import BUILTIN
from indexer import Index

from ...features.encoders import Encoder, encode
from ...features.matrices import unit_rows

Vectors = NDArray[np.float32]
Embedding = Callable[[Sequence[str]], Vectors]

MAX_CONCEPTS_FOR_KNOWLEDGE = 40_000  # a larger directory knows more than the built-in one does


def knowledge_for(index: Index) -> Index | None:
    """The built-in directory, if it can add to what this one knows."""
    helps = index.analyzer.language == "en" and len(index.parents) <= MAX_CONCEPTS_FOR_KNOWLEDGE
    return Index.open(BUILTIN) if helps else None


def embeddings_for(knowledge: Index | None, encoder: Encoder | None) -> dict[str, Embedding]:
    found: dict[str, Embedding] = {}
    if knowledge is not None:
        found["latent"] = partial(_latent, knowledge)
    if encoder is not None:
        found["encoder"] = partial(encode, encoder)
    return found


def _latent(knowledge: Index, texts: Sequence[str]) -> Vectors:
    return unit_rows(knowledge.vectorize(texts) @ knowledge.latent)
