"""WordNet's senses as features: one for each noun (Moschitti and Basili), or all of every word's."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice

import numpy as np
from scipy import sparse

from indexer import Analyzer, ltc

from ...corpora.corpus import Document
from ..knowledge import Knowledge
from ..space import Block
from .counting import Tagged, count, tagged
from .tagging import Tagger
from .tokens import Terms
from .wordnet import PARTS, Synset, lexicon

CONCEPTS = 100  # that stand for a document or a sense

Choices = Iterator[dict[str, Synset]]  # for each document, the sense of each of its nouns
Disambiguator = Callable[[Sequence[Document], Sequence[Sequence[str]]], Choices]


@dataclass(frozen=True)
class FirstSense:
    """The baseline, BL: the most frequent sense."""

    def __call__(self, documents: Sequence[Document], nouns: Sequence[Sequence[str]]) -> Choices:
        senses = lexicon("noun").senses
        return ({noun: senses(noun)[0] for noun in each} for each in nouns)


@dataclass(frozen=True)
class GlossOverlap:
    """Alg1: the sense whose definition shares most other nouns with the document."""

    def __call__(self, documents: Sequence[Document], nouns: Sequence[Sequence[str]]) -> Choices:
        words, split = lexicon("noun"), Analyzer(version=1).split

        @cache
        def glosses(noun: str) -> list[set[str]]:
            return [set(map(words.lemma, split(each.definition))) - {noun} for each in words.senses(noun)]

        for context in map(set, nouns):
            yield _best({noun: [len(gloss & context) for gloss in glosses(noun)] for noun in context})


@dataclass(frozen=True)
class ConceptSimilarity:
    """In place of the commercial Alg2: the sense whose words and definition are nearest to the document
    in concept space."""

    knowledge: Knowledge

    def __call__(self, documents: Sequence[Document], nouns: Sequence[Sequence[str]]) -> Choices:
        from sklearn.preprocessing import normalize

        senses = lexicon("noun").senses
        rows: dict[str, range] = {}
        glosses: list[str] = []
        for noun in dict.fromkeys(chain.from_iterable(nouns)):
            rows[noun] = range(len(glosses), len(glosses) + len(senses(noun)))
            glosses += [" ".join([*each.words, each.definition]) for each in senses(noun)]
        vectors = normalize(self._match(glosses or [""]))
        contexts = self._match([f"{each.title} {each.text}" for each in documents])
        for at, distinct in enumerate(map(dict.fromkeys, nouns)):
            candidates = vectors[[row for noun in distinct for row in rows[noun]]]
            similarity = iter((candidates @ contexts[[at]].toarray()[0]).tolist())
            yield _best({noun: list(islice(similarity, len(rows[noun]))) for noun in distinct})

    def _match(self, texts: Sequence[str]) -> sparse.csr_array:
        return self.knowledge.match(ltc(self.knowledge.count(texts), self.knowledge.idf), CONCEPTS)


def _best(scores: Mapping[str, Sequence[float]]) -> dict[str, Synset]:
    """Each noun's sense with the highest score; of several, the most frequent."""
    senses = lexicon("noun").senses
    return {noun: senses(noun)[each.index(max(each))] for noun, each in scores.items()}


@dataclass(frozen=True)
class Senses:
    """The sense of each noun that WordNet knows."""

    tagger: Tagger
    disambiguate: Disambiguator

    def __call__(self, documents: Sequence[Document]) -> Block:
        terms = Terms("en")
        nouns = [list(filter(None, _nouns(each, terms))) for each in tagged(documents, self.tagger)]
        choices = zip(nouns, self.disambiguate(documents, nouns), strict=True)
        return count([chosen[noun].name for noun in each] for each, chosen in choices)


@dataclass(frozen=True)
class OtherTokens:
    """The tokens that remain when senses replace their nouns."""

    tagger: Tagger

    def __call__(self, documents: Sequence[Document]) -> Block:
        terms = Terms("en")
        return count(
            [terms[token] for token, noun in zip(each.tokens, _nouns(each, terms), strict=True) if not noun]
            for each in tagged(documents, self.tagger)
        )


def _nouns(document: Tagged, terms: Terms) -> list[str]:
    """For each token, its lemma if it is a noun of WordNet, or else ""."""
    lemma = lexicon("noun").lemma
    return [
        lemma(token.lower()) if letter in "NP" and terms[token] else ""
        for token, letter in zip(*document, strict=True)
    ]


@dataclass(frozen=True)
class Synsets:
    """Every synset of every word, with its immediate hypernyms (Gabrilovich and Markovitch, Appendix B).

    With no disambiguation, each of a word's n senses counts 1/n.
    """

    def __call__(self, documents: Sequence[Document]) -> Block:
        analyzer = Analyzer("en", version=1)
        words = count(analyzer.words(f"{each.title} {each.text}") for each in documents)
        senses = [synsets_of(word) for word in words.names]
        synsets = count([each.name for sense in of_word for each in sense] for of_word in senses)
        shares = 1 / np.array([len(each) or 1 for each in senses], dtype=np.float32)
        return Block(synsets.names, words.counts.multiply(shares).tocsr() @ synsets.counts)


def synsets_of(word: str) -> list[list[Synset]]:
    """Each sense of a word in any part of speech, followed by its immediate hypernyms."""
    return [
        [sense, *map(words.synset, sense.hypernyms)]
        for words in map(lexicon, PARTS)
        for sense in words.senses(words.lemma(word))
    ]
