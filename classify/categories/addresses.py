"""Tells an address from a text, and finds the words in it."""

import re
from contextlib import suppress
from urllib.parse import unquote

import numpy as np

from crawler import listed_url

from .model.features import Vocabulary

_WITH_SCHEME = re.compile(r"[a-z][a-z\d+.-]*://\S+", re.IGNORECASE)
_BARE = re.compile(
    r"""(?: (?:[^\W_][\w-]{0,62}\.){1,8} (?P<ending>[^\W\d_]{2,24}|xn--[\w-]+) \.?
          | localhost(?=:\d) | (?:\d{1,3}\.){3}\d{1,3} ) (?::\d+)? (?:[/?]\S*)?""",
    re.VERBOSE,
)
_IN_CAPITALS = re.compile(r"^(?i:www\.)|\.(?i:com|org|edu|gov)\b|^[^a-z]+\.[A-Z]{2}$")
# Endings of file names that are no top-level domains.
_FILE_TYPES = (
    "asp aspx css csv doc docx exe gif gz htm html jpeg jpg js json jsonl php png pdf tsv txt xls xlsx xml"
)
_FILLER = frozenset(f"www co com org net edu gov ac index default home {_FILE_TYPES}".split())
_PARTS = re.compile(r"(?:\w+://)?(?:[^/@]*@)?([^/:?#]*)[^/?#]*([^?#]*)")
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_SHORTEST, _LONGEST = 3, 63  # letters in a word that is split off, and in a run that is split
_COST_OF_A_LETTER = 5.0  # that belongs to no word; a word costs its IDF


def as_address(text: str) -> str | None:
    """The URL, if the text is just one or a bare domain name. "ASP.NET" and "node.js" are not."""
    text = text.strip()
    if _WITH_SCHEME.fullmatch(text):
        return text
    if not (found := _BARE.fullmatch(text)):
        return None
    ending = found["ending"] or "com"
    typical = ending.islower() or _IN_CAPITALS.search(text)
    return listed_url(text) if typical and ending.lower() not in _FILE_TYPES.split() else None


def address_words(url: str, vocabulary: Vocabulary) -> str:
    """The words of a URL's host and path: "leeds boiler repair" for http://www.leedsboilerrepair.co.uk/."""
    found = _PARTS.match(url.lower())
    assert found
    host = found[1].rpartition(".")[0]
    with suppress(UnicodeError):
        host = host.encode().decode("idna")
    runs = _LETTERS.findall(f"{host} {unquote(found[2][:200])}")
    return " ".join(word for run in runs if run not in _FILLER for word in _segments(run, vocabulary))


def _segments(run: str, vocabulary: Vocabulary) -> list[str]:
    """The cheapest split into known words, by the Viterbi algorithm; or the run, if they miss much of it."""
    if not 2 * _SHORTEST <= len(run) <= _LONGEST:
        return [run]
    spans = [(start, end) for end in range(len(run) + 1) for start in range(end - _SHORTEST + 1)]
    columns = vocabulary.word_columns([run[start:end] for start, end in spans])
    costs = {spans[at]: float(vocabulary.idf[columns[at]]) for at in np.flatnonzero(columns >= 0)}
    best: list[tuple[float, list[str]]] = [(0, [])]
    for end in range(1, len(run) + 1):
        options = [(best[-1][0] + _COST_OF_A_LETTER, best[-1][1])]
        options += [
            (cost + costs[start, end], [*words, run[start:end]])
            for start, (cost, words) in enumerate(best)
            if (start, end) in costs
        ]
        best.append(min(options))
    words = best[-1][1]
    if sum(map(len, words)) == len(run):
        return words
    return [run, *(word for word in words if len(word) > _SHORTEST + 1)]
