"""The one analyzer, for pages, contexts and documents alike: words, less stop words, stemmed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np
import Stemmer
from numpy.typing import NDArray
from scipy.sparse import csr_array

from crawler import InputError, StorageError

from .counting import WordCounts, count_words, incidence, running_sums
from .tokenize import are_terms, split_words, stop_words, utf8

VERSION = 1  # of what counts as a word


class TermCounts(NamedTuple):
    """How often each text (row) holds each of the sorted `stems`. `words` has a readable word for each."""

    matrix: csr_array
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
        words = split_words(text)
        return list(compress(words, are_terms(words, self._stops, self.codes)))

    def stem(self, words: Sequence[str]) -> list[str]:
        stems = self._stemmer().stemWords(words)
        return [stem or word for stem, word in zip(stems, words, strict=True)]

    def terms(self, text: str) -> list[str]:
        """The terms of a text, in order."""
        return self.stem(self.words(text))

    def count(self, texts: Iterable[str]) -> TermCounts:
        """Count the terms of many texts. A stem's readable word is its most frequent, then its first."""
        by_word, words = self.by_word(texts)
        stem_of = self.stem(words)
        stems = sorted(set(stem_of))
        column = dict(zip(stems, range(len(stems)), strict=True))
        columns = np.array([column[stem] for stem in stem_of], np.int32)
        readable = readable_words(columns, np.bincount(by_word.indices, by_word.data, len(words)), words)
        return TermCounts(_merge_columns(by_word, columns, len(stems)), stems, readable)

    def count_known(
        self, texts: Iterable[str], columns_of: Callable[[list[str]], NDArray[np.int32]], width: int
    ) -> csr_array:
        """Count terms into the columns of a fixed vocabulary, leaving out those whose column is -1."""
        by_word, words = self.by_word(texts)
        return _merge_columns(by_word, columns_of(self.stem(words)), width)

    def by_word(self, texts: Iterable[str]) -> tuple[csr_array, list[str]]:
        """Texts × unstemmed words, and those words."""
        counts = self.count_words(_encoded(texts))
        words = counts.words.decode().split()
        return csr_array(counts[:3], shape=(len(counts.indptr) - 1, len(words))), words

    def count_words(self, texts: Sequence[bytes]) -> WordCounts:
        """Count the words of UTF-8 texts, unstemmed."""
        return count_words(texts, self._stops, self.codes)

    def to_json(self) -> dict[str, Any]:
        """All that decides this analyzer's terms, to store beside whatever was built with it."""
        stops = " ".join(sorted(self._stops))
        return {"version": VERSION, "language": self.language, "codes": self.codes, "stops": stops}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        if record["version"] > VERSION:
            raise StorageError("This was built with the analyzer of a newer odpkit; upgrade odpkit.")
        return cls(record["language"], record["codes"], frozenset(record["stops"].split()))

    @property
    def _stops(self) -> frozenset[str]:
        return self.stops or frozenset()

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


def _encoded(texts: Iterable[str]) -> list[bytes]:
    if isinstance(texts, str):
        raise InputError("Give a list of texts, not one string.")
    try:
        return [utf8(text) for text in texts]
    except AttributeError as error:
        raise InputError(f"Each text must be a string, not {error.obj!r:.40}.") from None


def _merge_columns(counts: csr_array, columns: NDArray[np.int32], width: int) -> csr_array:
    """Add each column of `counts` to the one that `columns` names for it, unless that is -1."""
    merged = counts @ incidence(columns[columns >= 0], running_sums(columns >= 0), width)
    merged.sort_indices()
    return merged
