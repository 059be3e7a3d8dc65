"""The one analyzer, for pages, contexts and documents alike: words, less stop words, stemmed."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, compress, islice
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import Stemmer
from numpy.typing import NDArray
from scipy.sparse import csr_array

from crawler import InputError, StorageError

from .words import ASCII_FOLD, split_words, stop_words, token_words, utf8

if TYPE_CHECKING:
    from .vocabulary import Vocabulary

VERSION = 1  # of what counts as a word
MAX_WORD_LENGTH = 48
COMPILED_FROM_BYTES = 6_000_000
HAS_DIGIT = re.compile(r"\d").search
END = b" \xff "  # closes each text in a buffer of many; UTF-8 never holds this byte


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
        return list(compress(words, self._are_kept(words)))

    def stem(self, words: Sequence[str]) -> list[str]:
        stems = self._stemmer().stemWords(words)
        return [stem or word for stem, word in zip(stems, words, strict=True)]

    def terms(self, text: str) -> list[str]:
        """The terms of a text, in order."""
        return self.stem(self.words(text))

    def count(self, texts: Iterable[str]) -> TermCounts:
        """Count the terms of many texts. A stem's readable word is its most frequent, then its first."""
        by_word, words = self.count_words(_encoded(texts))
        stem_of = self.stem(words)
        stems = sorted(set(stem_of))
        columns = _positions(stem_of, stems)
        totals = np.bincount(by_word.indices, by_word.data, len(words))
        readable = readable_words(columns, totals, words)
        return TermCounts(_merge_columns(by_word, columns, len(stems)), stems, readable)

    def count_known(
        self, texts: Iterable[str], columns_of: Callable[[list[str]], NDArray[np.int32]], width: int
    ) -> csr_array:
        """Count terms into the columns of a fixed vocabulary, leaving out those whose column is -1."""
        by_word, words = self.count_words(_encoded(texts))
        return _merge_columns(by_word, columns_of(self.stem(words)), width)

    def count_words(self, texts: Sequence[bytes]) -> tuple[csr_array, list[str]]:
        """Count the words of UTF-8 texts, unstemmed: a matrix of texts by words, and the words."""
        data = END.join([b"", *texts, b""]).translate(ASCII_FOLD)
        vocabulary = _vocabulary_for(len(data))
        numbers = vocabulary.number(data)
        tokens = _decoded(vocabulary.text())
        by_token = _incidence(numbers[1:], np.flatnonzero(numbers == 0), len(tokens))  # END is token 0

        # An ASCII token is one word. Any other stands for the words in it, which are numbered likewise.
        wide = [number for number, token in enumerate(tokens) if not token.isascii()]
        parts = [token_words(tokens[number]) for number in wide]
        sizes = np.ones(len(tokens), np.int32)
        sizes[wide] = [*map(len, parts)]
        is_wide = np.zeros(len(tokens), bool)
        is_wide[wide] = True
        targets = np.repeat(np.arange(len(tokens), dtype=np.int32), sizes)
        targets[np.repeat(is_wide, sizes)] = vocabulary.number(" ".join([*chain(*parts), ""]).encode())
        tokens += _decoded(vocabulary.text(len(tokens)))

        kept = np.zeros(len(tokens), bool)
        kept[targets] = True
        kept &= np.array(self._are_kept(tokens), bool)
        words = list(compress(tokens, kept.tolist()))
        columns = np.where(kept, np.cumsum(kept, dtype=np.int32) - 1, -1)[targets]
        return by_token @ _incidence(columns, np.append(0, np.cumsum(sizes)), len(words)), words

    def to_json(self) -> dict[str, Any]:
        """All that decides this analyzer's terms, to store beside whatever was built with it."""
        stops = " ".join(sorted(self.stops or ()))
        return {"version": VERSION, "language": self.language, "codes": self.codes, "stops": stops}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        if record["version"] > VERSION:
            raise StorageError("This was built with the analyzer of a newer odpkit; upgrade odpkit.")
        return cls(record["language"], record["codes"], frozenset(record["stops"].split()))

    def _are_kept(self, words: Iterable[str]) -> list[bool]:
        stops, codes = self.stops or (), self.codes
        shortest = 1 if codes else 2
        return [
            shortest <= len(word) <= MAX_WORD_LENGTH
            and word not in stops
            and (codes or word.isalpha() or not HAS_DIGIT(word))
            for word in words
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


class _PlainVocabulary:
    """The compiled `Vocabulary` in plain Python: a tenth as fast, but ready at once."""

    bytes_read = 0  # by this process, in all

    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {}

    def number(self, tokens: bytes) -> NDArray[np.int32]:
        numbers = self._numbers
        return np.array([numbers.setdefault(token, len(numbers)) for token in tokens.split()], np.int32)

    def text(self, start: int = 0) -> bytes:
        return b" ".join([*islice(self._numbers, start, None), b""])


def _vocabulary_for(size: int) -> "Vocabulary | _PlainVocabulary":
    """Use plain Python until that would have cost this process about as much as loading numba."""
    _PlainVocabulary.bytes_read += size
    if _PlainVocabulary.bytes_read < COMPILED_FROM_BYTES:
        return _PlainVocabulary()
    from .vocabulary import Vocabulary

    return Vocabulary()


def _encoded(texts: Iterable[str]) -> list[bytes]:
    if isinstance(texts, str):
        raise InputError("Give a list of texts, not one string.")
    try:
        return [utf8(text) for text in texts]
    except AttributeError as error:
        raise InputError(f"Each text must be a string, not {error.obj!r:.40}.") from None


def _decoded(tokens: bytes) -> list[str]:
    return tokens.decode("utf-8", "replace").split(" ")[:-1]


def _positions(items: Sequence[str], among: Sequence[str]) -> NDArray[np.int32]:
    position = dict(zip(among, range(len(among)), strict=True))
    return np.array([position[item] for item in items], np.int32)


def _merge_columns(counts: csr_array, columns: NDArray[np.int32], width: int) -> csr_array:
    """Add each column of `counts` to the one that `columns` names for it."""
    merged = counts @ _incidence(columns, np.arange(len(columns) + 1), width)
    merged.sort_indices()
    return merged


def _incidence(columns: NDArray[np.int32], starts: NDArray[np.integer], width: int) -> csr_array:
    """Row i has a one in each of columns[starts[i]:starts[i + 1]] that is not -1."""
    if columns.min(initial=0) < 0:
        starts, columns = np.append(0, np.cumsum(columns >= 0))[starts], columns[columns >= 0]
    arrays = np.ones(len(columns), np.int32), columns, starts.astype(np.int32)
    return csr_array(arrays, shape=(len(starts) - 1, width))
