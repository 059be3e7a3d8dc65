"""The one analyzer, for pages, contexts and documents alike: words, less stop words, stemmed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
import Stemmer
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from crawler import InputError, StorageError

from .words import ASCII_FOLD, split_words, stop_words, token_words, utf8

VERSION = 1  # of what counts as a word
MAX_WORD_LENGTH = 48
COMPILED_FROM_BYTES = 1 << 21  # under this, loading numba would cost more than it saves
END = b" \xff "  # closes each text in a buffer of many; UTF-8 never holds this byte


class TermCounts(NamedTuple):
    """How often each text (row) holds each of the sorted `stems`. `words` has a readable word for each."""

    matrix: csr_matrix
    stems: list[str]
    words: list[str]


@dataclass(frozen=True)
class Analyzer:
    """Turns text into terms: Porter's stems for English, and Snowball's for the other languages.

    Stop words, single letters, numbers and mixed alphanumerics go. With `codes` only stop words do, so
    that "E404", "2FA" and the "C" of "vitamin C" stay. `stops` replaces the language's stop list.
    """

    language: str = "en"
    codes: bool = False
    stops: frozenset[str] | None = None

    def __post_init__(self) -> None:
        self._stemmer()
        if self.stops is None:
            object.__setattr__(self, "stops", stop_words(self.language))

    def __repr__(self) -> str:
        return f"Analyzer(language={self.language!r}, codes={self.codes})"

    def words(self, text: str) -> list[str]:
        """The words of a text that become terms, in order."""
        return self._kept(split_words(text))

    def stem(self, words: Sequence[str]) -> list[str]:
        stems = self._stemmer().stemWords(words)
        return [stem or word for stem, word in zip(stems, words, strict=True)]

    def terms(self, text: str) -> list[str]:
        """The terms of a text, in order."""
        return self.stem(self.words(text))

    def count(self, texts: Iterable[str]) -> TermCounts:
        """Count the terms of many texts. A stem's readable word is its most frequent, then its first."""
        by_word, words = self.count_words([utf8(text) for text in texts])
        stem_of = self.stem(words)
        stems = sorted(set(stem_of))
        columns = _positions(stem_of, stems)
        totals = np.bincount(by_word.indices, by_word.data, len(words))
        matrix = by_word @ _incidence(columns, np.arange(len(words) + 1), len(stems))
        matrix.sort_indices()
        return TermCounts(matrix, stems, readable_words(columns, totals, words))

    def count_words(self, texts: Sequence[bytes]) -> tuple[csr_matrix, list[str]]:
        """Count the words of UTF-8 texts, unstemmed: a matrix of texts by words, and the words."""
        numbers, tokens = _number_tokens(END.join([b"", *texts, b""]).translate(ASCII_FOLD))
        parts = [[], *map(token_words, tokens[1:])]  # token 0 is END
        found = list(chain.from_iterable(parts))
        words = self._kept(dict.fromkeys(found))
        columns = _positions(found, words)
        kept_before = np.append(0, np.cumsum(columns >= 0))
        starts = kept_before[np.cumsum([0, *map(len, parts)])]
        by_token = _incidence(numbers[1:], np.flatnonzero(numbers == 0), len(tokens))
        return by_token @ _incidence(columns[columns >= 0], starts, len(words)), words

    def to_json(self) -> dict[str, Any]:
        """All that decides this analyzer's terms, to store beside whatever was built with it."""
        stops = " ".join(sorted(self.stops or ()))
        return {"version": VERSION, "language": self.language, "codes": self.codes, "stops": stops}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        if record["version"] > VERSION:
            raise StorageError("This was built with the analyzer of a newer odpkit; upgrade odpkit.")
        return cls(record["language"], record["codes"], frozenset(record["stops"].split()))

    def _kept(self, words: Iterable[str]) -> list[str]:
        stops, codes = self.stops or (), self.codes
        return [
            word
            for word in words
            if word not in stops
            and len(word) <= MAX_WORD_LENGTH
            and (codes or (len(word) > 1 and (word.isalpha() or not any(map(str.isdigit, word)))))
        ]

    def _stemmer(self) -> Any:
        """A new stemmer each time, since threads cannot share one."""
        try:
            return Stemmer.Stemmer("porter" if self.language == "en" else self.language, 0)
        except (KeyError, UnicodeError):
            message = f"There is no stemmer for {self.language!r}; give --language a code such as en or it."
            raise InputError(message) from None


def readable_words(terms: NDArray[np.integer], totals: NDArray[Any], words: Sequence[str]) -> list[str]:
    """For each term from 0 up, its word with the highest total; of several, the first in the alphabet."""
    highest = np.zeros(terms.max(initial=-1) + 1, totals.dtype)
    np.maximum.at(highest, terms, totals)
    best = sorted(np.flatnonzero(totals == highest[terms]).tolist(), key=words.__getitem__, reverse=True)
    chosen = dict(zip(terms[best].tolist(), best, strict=True))
    return [words[chosen[term]] for term in range(len(highest))]


def _number_tokens(data: bytes) -> tuple[NDArray[np.int32], list[str]]:
    """The number of each token, by first appearance, and the distinct tokens."""
    if len(data) < COMPILED_FROM_BYTES:
        seen: dict[bytes, int] = {}
        numbers = np.array([seen.setdefault(token, len(seen)) for token in data.split()], np.int32)
        distinct = b" ".join([*seen, b""])
    else:
        from .vocabulary import Vocabulary

        vocabulary = Vocabulary()
        numbers, distinct = vocabulary.number(data), vocabulary.text()
    return numbers, distinct.decode("utf-8", "replace").split(" ")[:-1]


def _positions(items: Sequence[str], among: Sequence[str]) -> NDArray[np.int32]:
    position = dict(zip(among, range(len(among)), strict=True))
    return np.array([position.get(item, -1) for item in items], np.int32)


def _incidence(columns: NDArray[np.integer], starts: NDArray[np.integer], width: int) -> csr_matrix:
    return csr_matrix((np.ones(len(columns), np.int32), columns, starts), shape=(len(starts) - 1, width))
