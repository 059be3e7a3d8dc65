"""The table of tokenizers. Each version of the analyzer has one, and a stored version never changes.

Text is cut in two steps. Bytes are first cut into *tokens* at ASCII space and at the punctuation that no
word can hold. A token of ASCII letters and digits is one word, and only the others need the word rule.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from . import sentences, version1, words

MAX_WORD_LENGTH = 48


@dataclass(frozen=True)
class Tokenizer:
    """A word rule and a sentence rule."""

    find_words: Callable[[str], Iterator[tuple[str, int, int]]]  # each word, with its start and end
    is_term: Callable[[str], bool]  # whether a word counts where codes are not wanted
    sentence_spans: Callable[[str], list[tuple[int, int]]]
    punctuation: str = ""  # the ASCII marks that a word can hold
    names: frozenset[str] = frozenset()  # the words that keep their capitals
    folds_accents: bool = False

    @cached_property
    def cuts(self) -> bytes:
        """For `bytes.translate`: turns every byte that ends a token into a space."""
        return bytes(
            c if c > 127 or chr(c).isalnum() or chr(c) in self.punctuation else 32 for c in range(256)
        )

    def split(self, text: str) -> list[str]:
        """The words of `find_words`, found faster."""
        found = []
        for token in drop_full_stops(utf8(text).translate(self.cuts)).decode().split(" "):
            if token.isalnum() and token.isascii():
                found.append(token if token in self.names else token.lower())
            elif token:
                found += [word for word, _, _ in self.find_words(token)]
        return found

    def keeps(self, word: str, codes: bool) -> bool:
        """Whether a word that is no stop word becomes a term."""
        return len(word) <= MAX_WORD_LENGTH and (codes or self.is_term(word))


TOKENIZERS = {
    1: Tokenizer(version1.find_words, version1.is_term, version1.sentence_spans),
    2: Tokenizer(words.find_words, words.is_term, sentences.sentence_spans, "'.&+#", words.NAMES, True),
}
VERSION = max(TOKENIZERS)


def split_words(text: str) -> list[str]:
    """Every word of a text by the current rule, in order, stop words and numbers included."""
    return TOKENIZERS[VERSION].split(text)


def drop_full_stops(data: bytes) -> bytes:
    """No word ends in a full stop, and without those before spaces most tokens need no word rule."""
    return data.replace(b". ", b"  ")


def utf8(text: str) -> bytes:
    return text.encode("utf-8", "replace")
