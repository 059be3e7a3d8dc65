"""The best concepts of each text in a stream, as records: what `odpkit concepts` prints."""

from collections.abc import Iterable, Iterator
from itertools import compress, pairwise
from typing import Any

import numpy as np

from crawler import batches_by_size

from .explanation import word_shares
from .index import Index, Topics

BATCH_CHARACTERS = 2_000_000
EXPLAINING_WORDS = 10


def find_concepts(
    index: Index, texts: Iterable[tuple[str, str]], k: int = 10, under: Topics = (), explain: bool = False
) -> Iterator[dict[str, Any]]:
    """For each (id, text), its `id` and its best `concepts`: `concept`, `score` and perhaps `words`."""
    index.match([], k, under)  # refuses bad options even if there is no text
    copies = max(1, k // 10) if explain else 1  # explaining holds a number for each word and concept
    for batch in batches_by_size(texts, lambda item: len(item[1]) * copies + 10 * k, BATCH_CHARACTERS):
        contents = [text for _, text in batch]
        scores = index.match(contents, k, under).tocoo()
        order = np.lexsort((scores.col, -scores.data, scores.row))
        paths = [index.concepts[concept] for concept in scores.col[order].tolist()]
        rounded = scores.data[order].astype(float).round(7).tolist()
        records = [
            {**index.record_of(path), "score": score} for path, score in zip(paths, rounded, strict=True)
        ]
        starts = np.searchsorted(scores.row[order], np.arange(len(batch) + 1))
        if explain:
            found = np.arange(np.diff(starts).max()) < np.diff(starts)[:, None]
            concepts = np.full(found.shape, -1)
            concepts[found] = scores.col[order]
            shares = word_shares(index, contents, concepts, EXPLAINING_WORDS, digits=4)
            for record, words in zip(records, compress(shares, found.flat), strict=True):
                record["words"] = words
        for (id, _), (start, end) in zip(batch, pairwise(starts.tolist()), strict=True):
            yield {"id": id, "concepts": records[start:end]}
