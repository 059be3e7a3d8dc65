"""Cutting a document into contexts (Gabrilovich and Markovitch, section 3.4.1)."""

import re

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n")
_SENTENCE_END = re.compile(
    r"""
    [.!?。！？]
    (?<!\b[A-Za-z]\.)                              # not an initial, U.S. or e.g.
    (?<!\b(?:Mr|Ms|Dr|St|Jr|vs)\.)
    (?<!\b(?:Mrs|Gen|Sen|Rep|Gov)\.)
    ["'”’)\]]*
    (?: (?=\s+[^\sa-z]) | (?=[^\S\n]*\n) | (?<=\s.)(?=\s) )   # lower-cased text has "end . next"
    """,
    re.VERBOSE,
)


def paragraphs(text: str) -> list[str]:
    return [each for each in _PARAGRAPH_BREAK.split(text) if each and not each.isspace()]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, without the space around it. None crosses a paragraph break."""
    ends = {match.end() for pattern in (_SENTENCE_END, _PARAGRAPH_BREAK) for match in pattern.finditer(text)}
    spans, start = [], 0
    for end in sorted(ends | {len(text)}):
        piece = text[start:end]
        if length := len(piece.strip()):
            first = end - len(piece.lstrip())
            spans.append((first, first + length))
        start = end
    return spans


def sentences(paragraph: str) -> list[str]:
    return [paragraph[start:end] for start, end in sentence_spans(paragraph)]
