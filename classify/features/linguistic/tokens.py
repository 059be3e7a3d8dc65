"""Moschitti and Basili's Tokens: the most general bag of words, with its numbers and symbols."""

import re
import unicodedata

from indexer import Analyzer

_TOKEN = re.compile(
    r"""n't\b | '(?:s|m|d|re|ve|ll)\b           # English clitics, as the tagger knows them
    | \w+(?:(?:[-./&@]|(?<=\d),(?=\d))\w+)*  # U.S, x86-64, 1,000.5, me@example.org
    | (\S)\1*                                # a symbol, or a run of it
    """,
    re.VERBOSE,
)
_PUNCTUATION = ".,;:!?'\"`()[]{}-–—‘’“”«»…"


def tokenize(text: str) -> list[str]:
    """The tokens of a text, punctuation included, as the tagger and every linguistic set see them."""
    normal = unicodedata.normalize("NFC", text).replace("’", "'").replace("n't", " n't")
    return [match[0] for match in _TOKEN.finditer(normal)]


class Terms(dict[str, str]):
    """Each token's term: its stem if it is a word, "" if it is punctuation or a stop word, or else itself."""

    def __init__(self, language: str) -> None:
        self._analyzer = Analyzer(language, version=1)

    def __missing__(self, token: str) -> str:
        term = token.lower()
        if term in (self._analyzer.stops or ()) or "'" in term or not term.strip(_PUNCTUATION):
            term = ""
        elif term.isalpha():
            (term,) = self._analyzer.stem([term])
        self[token] = term
        return term
