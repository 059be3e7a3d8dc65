"""The best concepts of each text in a stream, as records: what `odpkit concepts` prints."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from crawler import batches_by_size

from .index import Index, Topics

BATCH_CHARACTERS = 2_000_000
EXPLAINING_WORDS = 10


def find_concepts(
    index: Index, texts: Iterable[tuple[str, str]], k: int = 10, under: Topics = (), explain: bool = False
) -> Iterator[dict[str, Any]]:
    """For each (id, text), its `id` and its best `concepts`: `concept`, `score` and perhaps `words`."""
    index.match([], k, under)  # refuses bad options even if there is no text
    for batch in batches_by_size(texts, lambda item: len(item[1]) + 10 * k, BATCH_CHARACTERS):
        scores = index.match([text for _, text in batch], k, under).tocoo()
        order = np.lexsort((scores.col, -scores.data, scores.row))
        paths = [index.concepts[concept] for concept in scores.col[order].tolist()]
        rounded = scores.data[order].astype(float).round(7).tolist()
        records = [
            {**index.record_of(path), "score": score} for path, score in zip(paths, rounded, strict=True)
        ]
        spans = pairwise(np.searchsorted(scores.row[order], np.arange(len(batch) + 1)).tolist())
        for (id, text), (start, end) in zip(batch, spans, strict=True):
            found = records[start:end]
            if explain:
                for record, shares in zip(found, index.explain_each(text, paths[start:end]), strict=True):
                    record["words"] = {word: round(share, 4) for word, share in shares[:EXPLAINING_WORDS]}
            yield {"id": id, "concepts": found}
