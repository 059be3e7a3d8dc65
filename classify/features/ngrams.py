"""Features of the text itself, in any language: runs of tokens and of characters, and tokens' shapes.

Python looks at each distinct token once. All that is done for each occurrence is done by NumPy.
"""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..corpora.corpus import Document
from .space import Block, by_document, fields_of, once_per_batch

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"  # and kana: each character is a token
_MARKS = "\u0300-\u036f\u0483-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0eff\u1000-\u109f\u1780-\u17d3"
_TOKEN = re.compile(rf"(?:[^\W_{_IDEOGRAPHS}]++|[{_MARKS}])++|\S")
_LONG_WORD = re.compile(r"\w\w+")
_REPEATS = re.compile(r"(.)\1\1+")
LONGEST_TOKEN = 60  # characters; the rest of a longer one is left out


@dataclass(frozen=True)
class Sequences:
    """Rows of names in their order. Row i has the names numbered `ids[starts[i]:starts[i + 1]]`."""

    names: list[str]
    ids: NDArray[np.int32]
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, rows: Iterable[Iterable[str]]) -> Self:
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        ids, starts, number = array("i"), array("q", [0]), numbers.__getitem__
        for row in rows:
            ids.extend(map(number, row))
            starts.append(len(ids))
        return cls([*numbers], np.frombuffer(ids, np.int32), np.frombuffer(starts, np.int64))

    def split(self, parts_of: Callable[[str], Iterable[str]]) -> Sequences:
        """Each name replaced by its parts."""
        parts = Sequences.of(map(parts_of, self.names))
        chosen = parts.matrix()[self.ids]
        return Sequences(parts.names, chosen.indices, chosen.indptr[self.starts])

    def renamed(self, rename: Callable[[str], str]) -> Sequences:
        new = Sequences.of([map(rename, self.names)])
        return Sequences(new.names, new.ids[self.ids], self.starts)

    def pairs(self) -> Sequences:
        """Every two neighbours in a row, with a space between them."""
        follows = np.ones(len(self.ids) + 1, bool)
        follows[self.starts] = False
        seconds, names = np.flatnonzero(follows), self.names
        keys, ids = np.unique(
            self.ids[seconds - 1].astype(np.int64) * len(names) + self.ids[seconds], return_inverse=True
        )
        halves = (each.tolist() for each in np.divmod(keys, len(names) or 1))
        joined = [f"{names[first]} {names[second]}" for first, second in zip(*halves, strict=True)]
        return Sequences(joined, ids.astype(np.int32), seconds.searchsorted(self.starts))

    def first(self, size: int) -> Sequences:
        """The beginning of each row."""
        places = self.starts[:-1, None] + np.arange(size)
        inside = places < self.starts[1:, None]
        return Sequences(self.names, self.ids[places[inside]], np.append(0, inside.sum(axis=1).cumsum()))

    def counted(self, title_weight: float) -> Block:
        """The block of documents whose `fields_of` are these rows."""
        return Block(self.names, by_document(self.matrix(), title_weight))

    def matrix(self) -> sparse.csr_array:
        arrays = (np.ones(len(self.ids), np.float32), self.ids, self.starts.astype(np.int32))
        return sparse.csr_array(arrays, shape=(len(self.starts) - 1, len(self.names)))


def split_tokens(text: str) -> list[str]:
    """Runs of letters and digits, however short, and each symbol, emoji or Chinese character by itself."""
    if text.isascii() and text.isalnum():
        return [text[:LONGEST_TOKEN]]
    usual = unicodedata.normalize("NFKC", text.encode(errors="replace").decode()).replace("’", "'")
    return [token[:LONGEST_TOKEN] for token in _TOKEN.findall(usual)]


@once_per_batch
def _between_spaces(documents: Sequence[Document]) -> Sequences:
    return Sequences.of(map(str.split, fields_of(documents)))


@once_per_batch
def cased_tokens(documents: Sequence[Document]) -> Sequences:
    return _between_spaces(documents).split(split_tokens)


@once_per_batch
def _tokens(documents: Sequence[Document], plain: bool) -> Sequences:
    if plain:
        return _between_spaces(documents).split(lambda text: _LONG_WORD.findall(text.lower()))
    return cased_tokens(documents).renamed(str.lower)


@dataclass(frozen=True)
class WordNgrams:
    """Each token in lower case, and each pair of neighbours.

    `plain` tokens are those of scikit-learn: runs of two or more letters and digits, and no symbols.
    """

    title_weight: float = 2.0
    plain: bool = False

    def __call__(self, documents: Sequence[Document]) -> Block:
        tokens = _tokens(documents, self.plain)
        return _joined(tokens, tokens.pairs(), self.title_weight)


@dataclass(frozen=True)
class CharacterNgrams:
    """The runs of `shortest` to `longest` characters in each token, with a space at either end of it.

    They tie a word to its kin where a stemmer does not: compounds, Greek and Latin roots, misspellings.
    With `plain`, a token is whatever stands between spaces, as for scikit-learn's `char_wb`.
    """

    shortest: int
    longest: int
    title_weight: float = 2.0
    plain: bool = False

    def __call__(self, documents: Sequence[Document]) -> Block:
        tokens = _between_spaces(documents) if self.plain else _tokens(documents, False)
        runs = Sequences.of(map(self._runs, tokens.names))
        return Block(runs.names, tokens.counted(self.title_weight).counts @ runs.matrix())

    def _runs(self, token: str) -> list[str]:
        padded = f" {token.lower().encode(errors='replace').decode() if self.plain else token} "
        return [
            padded[start : start + size]
            for size in range(self.shortest, self.longest + 1)
            for start in range(len(padded) - size + 1)
        ]


@dataclass(frozen=True)
class Openings:
    """The first token and the first two, which tell one kind of question or command from another."""

    title_weight: float = 2.0

    def __call__(self, documents: Sequence[Document]) -> Block:
        tokens = _tokens(documents, False)
        return _joined(tokens.first(1), tokens.first(2).pairs(), self.title_weight)


@dataclass(frozen=True)
class Shapes:
    """Each token with its letters and digits masked: "Aaa" for "Paris", "99" for "2024", "AA" for "FREE"."""

    title_weight: float = 2.0

    def __call__(self, documents: Sequence[Document]) -> Block:
        return cased_tokens(documents).renamed(_shape).counted(self.title_weight)


def _shape(token: str) -> str:
    if token.isalpha() and token.islower():
        return "aa"[: len(token)]
    masks = ("9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in token)
    return _REPEATS.sub(r"\1\1", "".join(masks))


def _joined(singles: Sequences, pairs: Sequences, title_weight: float) -> Block:
    counts = [each.counted(title_weight).counts for each in (singles, pairs)]
    return Block(singles.names + pairs.names, sparse.hstack(counts, format="csr"))
