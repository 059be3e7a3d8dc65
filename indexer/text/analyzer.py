"""The one analyzer, for pages, contexts and documents alike: words, less stop words, stemmed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import Stemmer
from numpy.typing import NDArray
from scipy.sparse import csr_array

from crawler import InputError, StorageError

from .counting import WordCounts, count_words, running_sums
from .language import language_code
from .stopwords import stop_words
from .token_table import incidence
from .tokenizers import TOKENIZERS, VERSION, Tokenizer, utf8
from .words import fold_accents


class Word(NamedTuple):
    """A word as the analyzer spells it, and the span of the text that it came from."""

    word: str
    start: int
    end: int


class TermCounts(NamedTuple):
    """How often each text (row) holds each of the sorted `stems`. `words` has a readable word for each."""

    matrix: csr_array
    stems: list[str]
    words: list[str]


@dataclass(frozen=True)
class Analyzer:
    """Turns text into terms: Porter's stems for English, and Snowball's where a language has a stemmer.

    Stop words and numbers go. With `codes` only stop words do, so that "404" stays. `stops` replaces the
    language's stop list. `version` 1 is the papers' rule, by which single letters and words with digits
    count as codes too, punctuation always ends a word, and accents matter.
    """

    language: str = "en"
    codes: bool = False
    stops: frozenset[str] | None = None
    version: int = VERSION

    def __post_init__(self) -> None:
        object.__setattr__(self, "language", language_code(self.language))
        if self.version not in TOKENIZERS:
            raise InputError(f"There is no analyzer of version {self.version!r}; the latest is {VERSION}.")
        if self.stops is None:
            object.__setattr__(self, "stops", stop_words(self.language, self.version))

    def __repr__(self) -> str:
        return f"Analyzer(language={self.language!r}, codes={self.codes}, version={self.version})"

    def split(self, text: str) -> list[str]:
        """Every word of a text, in order, stop words and numbers included."""
        return self._tokenizer.split(text)

    def words(self, text: str) -> list[str]:
        """The words of a text that become terms, in order."""
        return [*filter(self._keeps, self.split(text))]

    def spans(self, text: str) -> list[Word]:
        """`words`, each with its place in the text. In scripts without spaces, neighbours overlap."""
        return [Word(*found) for found in self._tokenizer.find_words(text) if self._keeps(found[0])]

    def sentence_spans(self, text: str) -> list[tuple[int, int]]:
        """Where each sentence starts and ends, without the space around it."""
        return self._tokenizer.sentence_spans(text)

    def sentences(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self.sentence_spans(text)]

    def stem(self, words: Sequence[str]) -> list[str]:
        """The term for each word: its stem, without accents."""
        folds = self._tokenizer.folds_accents and self.language != "vi"  # whose accents tell most words apart
        if self.language == "en":  # Porter's rules know no accents, while Snowball's rely on them
            return _stems("porter", [*map(fold_accents, words)] if folds else words)
        stems = _stems(self.language, words)
        return [*map(fold_accents, stems)] if folds else stems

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
        self,
        texts: Iterable[str],
        columns_of: Callable[[list[str]], NDArray[np.int32]],
        width: int,
        job_factor: float = 1,
    ) -> csr_array:
        """Count terms into the columns of a fixed vocabulary, leaving out those whose column is -1."""
        by_word, words = self.by_word(texts, job_factor)
        return _merge_columns(by_word, columns_of(self.stem(words)), width)

    def by_word(self, texts: Iterable[str], job_factor: float = 1) -> tuple[csr_array, list[str]]:
        """Texts × unstemmed words, and those words. The whole job is `job_factor` times this much work."""
        encoded = _encoded(texts)
        counts = self.count_words(encoded, job_factor * sum(map(len, encoded)))
        words = counts.words.decode().split()
        return csr_array(counts[:3], shape=(len(counts.indptr) - 1, len(words))), words

    def count_words(self, texts: Sequence[bytes], job_size: float = 0) -> WordCounts:
        """Count the words of UTF-8 texts, unstemmed. They may be one batch of a job of `job_size` bytes."""
        return count_words(texts, self._tokenizer, self._stops, self.codes, job_size)

    def to_json(self) -> dict[str, Any]:
        """All that decides this analyzer's terms, to store beside whatever was built with it."""
        stops = " ".join(sorted(self._stops))
        return {"version": self.version, "language": self.language, "codes": self.codes, "stops": stops}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        if record["version"] > VERSION:
            raise StorageError("This was built with the analyzer of a newer odpkit; upgrade odpkit.")
        return cls(record["language"], record["codes"], frozenset(record["stops"].split()), record["version"])

    @property
    def _stops(self) -> frozenset[str]:
        return self.stops or frozenset()

    @property
    def _tokenizer(self) -> Tokenizer:
        return TOKENIZERS[self.version]

    def _keeps(self, word: str) -> bool:
        return word not in self._stops and self._tokenizer.keeps(word, self.codes)


def _stems(algorithm: str, words: Sequence[str]) -> list[str]:
    try:
        stemmer = Stemmer.Stemmer(algorithm, 0)  # a new one each time, since threads cannot share one
    except KeyError:
        return [*words]
    return [stem or word for stem, word in zip(stemmer.stemWords(words), words, strict=True)]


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
