"""One text as the page shows it: concepts for the whole and for each sentence, and where their words are."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from indexer import Index, find_concepts, other_language

MAX_SENTENCES = 200
CONCEPTS_A_SENTENCE = 3


def annotate(index: Index, text: str, k: int, under: Sequence[str]) -> dict[str, Any]:
    """Positions count code points. A mark shows the words of a concept that have one of its `stems`.

    What follows the first `MAX_SENTENCES` sentences is the `rest`, which has marks but no concepts.
    """
    analyzer = index.analyzer
    spans = analyzer.sentence_spans(text)
    shown, more = spans[:MAX_SENTENCES], spans[MAX_SENTENCES:]
    (whole,) = find_concepts(index, [("", text)], k, under, explain=True)
    sentences = [("", text[start:end]) for start, end in shown]
    found = list(find_concepts(index, sentences, min(k, CONCEPTS_A_SENTENCE), under, explain=True))
    words = list({word for each in (whole, *found) for one in each["concepts"] for word in one["words"]})
    stems = dict(zip(words, analyzer.stem(words), strict=True))
    marks = _marks(index, text, {*stems.values()})

    def passage(start: int, end: int) -> dict[str, Any]:
        first, last = (bisect_left(marks, place, key=lambda mark: mark["start"]) for place in (start, end))
        return {"start": start, "end": end, "marks": marks[first:last]}

    return {
        "concepts": whole["concepts"],
        "sentences": [
            {**passage(*span), "concepts": each["concepts"]} for span, each in zip(shown, found, strict=True)
        ],
        "more_sentences": len(more),
        "rest": passage(more[0][0], more[-1][1]) if more else None,
        "stems": stems,
        "other_language": other_language([text], analyzer.language),
    }


def _marks(index: Index, text: str, wanted: set[str]) -> list[dict[str, Any]]:
    words = index.analyzer.spans(text)
    stems = index.analyzer.stem([each.word for each in words])
    return [
        {"start": word.start, "end": word.end, "stem": stem}
        for word, stem in zip(words, stems, strict=True)
        if stem in wanted
    ]
