"""The bags of tokens: Tokens, Linguistic-Tokens, and either with parts of speech."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...corpora.corpus import Document
from ..space import Block
from .counting import Tagged, count, tagged
from .tagging import Tagger
from .tokens import Terms, tokenize

CONTENT = {"N": "/N", "P": "/N", "V": "/V", "J": "/A"}


@dataclass(frozen=True)
class Tokens:
    """Every token but punctuation and stop words. It needs no tagger."""

    language: str

    def __call__(self, documents: Sequence[Document]) -> Block:
        term = Terms(self.language).__getitem__
        return count(map(term, tokenize(f"{each.title} {each.text}")) for each in documents)


@dataclass(frozen=True)
class TaggedTokens:
    """With `content_only`, just nouns, verbs and adjectives; with `pos`, those as check/N and check/V."""

    language: str
    tagger: Tagger
    content_only: bool
    pos: bool

    def __call__(self, documents: Sequence[Document]) -> Block:
        terms = Terms(self.language)
        return count(self._names(each, terms) for each in tagged(documents, self.tagger))

    def _names(self, document: Tagged, terms: Terms) -> Iterator[str]:
        for term, letter in zip(map(terms.__getitem__, document.tokens), document.classes, strict=True):
            if letter in CONTENT:
                yield term + CONTENT[letter] if term and self.pos else term
            elif not self.content_only:
                yield term
