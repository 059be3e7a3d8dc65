"""One text as the page shows it: concepts for the whole and for each sentence, and where their words are."""

import re
from collections.abc import Sequence
from typing import Any

from classify import sentence_spans
from indexer import Index, find_concepts

MAX_SENTENCES = 200
CONCEPTS_A_SENTENCE = 3

_TOKEN = re.compile(r"[^\s\0-/:-@\[-`{-\xa9\xab\xbb\xbf\u2010-\u205e\u3000-\u3003]+")


def annotate(index: Index, text: str, k: int, under: Sequence[str]) -> dict[str, Any]:
    """Positions count code points. A mark shows the words of a concept that have one of its `stems`."""
    spans = sentence_spans(text)
    shown = spans[:MAX_SENTENCES]
    (whole,) = find_concepts(index, [("", text)], k, under, explain=True)
    sentences = [("", text[start:end]) for start, end in shown]
    found = list(find_concepts(index, sentences, min(k, CONCEPTS_A_SENTENCE), under, explain=True))
    words = list(
        {word for each in (whole, *found) for concept in each["concepts"] for word in concept["words"]}
    )
    stems = dict(zip(words, index.analyzer.stem(words), strict=True))
    return {
        "concepts": whole["concepts"],
        "sentences": [
            {
                "start": start,
                "end": end,
                "concepts": each["concepts"],
                "marks": _marks(index, text, start, end, set(stems.values())),
            }
            for (start, end), each in zip(shown, found, strict=True)
        ],
        "more_sentences": len(spans) - len(shown),
        "stems": stems,
    }


def _marks(index: Index, text: str, start: int, end: int, stems: set[str]) -> list[dict[str, Any]]:
    return [
        {"start": token.start(), "end": token.end(), "stem": stem}
        for token in _TOKEN.finditer(text, start, end)
        if (stem := next(filter(stems.__contains__, index.analyzer.terms(token[0])), None))
    ]
