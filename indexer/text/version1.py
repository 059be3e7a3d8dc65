"""The word and sentence rules of analyzer version 1, for what was stored with it and for the papers.

A word is a run of letters, marks and digits, in lower case and in Unicode's NFKC form.
"""

import re
import unicodedata
from collections.abc import Iterator

from .sentences import PARAGRAPH_BREAK, spans_between
from .words import INVISIBLE, WORD_CHARACTERS

_RUN = re.compile(r"[^ ]+")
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


def find_words(text: str) -> Iterator[tuple[str, int, int]]:
    for run in _RUN.finditer(text.translate(WORD_CHARACTERS)):
        normal = unicodedata.normalize("NFKC", run[0].replace(INVISIBLE, "")).lower()
        for word in normal.translate(WORD_CHARACTERS).split():
            yield word, *run.span()


def is_term(word: str) -> bool:
    """Single letters, numbers and mixed alphanumerics are no terms."""
    return len(word) > 1 and (word.isalpha() or not any(map(str.isdigit, word)))


def sentence_spans(text: str) -> list[tuple[int, int]]:
    patterns = _SENTENCE_END, PARAGRAPH_BREAK
    return spans_between(text, [match.end() for pattern in patterns for match in pattern.finditer(text)])
