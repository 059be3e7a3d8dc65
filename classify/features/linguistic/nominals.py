"""+CN: proper nouns, and complex nominals mined for each label (Moschitti and Basili, section 2)."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer import idf

from ...corpora.corpus import Document
from ..space import Block, Labels
from .counting import Tagged, count, tagged
from .tagging import Tagger
from .tokens import Terms

KEY_TERMS = 200  # of each label, which may head its nominals
MIN_DOCUMENTS = 3  # of the label
MIN_INFORMATION = 3.0  # bits

# Grammars over the tagger's classes. English puts the head last, unless a preposition follows it.
PROPER_NOUN = re.compile("P+(?:IP+)?")
HEAD_LAST = re.compile("[JNP]{1,3}N|NIJ?N")
HEAD_FIRST = re.compile("N[JN]{1,2}|NJ?INJ?")


@dataclass(frozen=True)
class ProperNouns:
    """Names of several capitalised words, such as "George Bush" and "Bureau of Law"."""

    tagger: Tagger

    def __call__(self, documents: Sequence[Document]) -> Block:
        return count(map(self._names, tagged(documents, self.tagger)))

    def _names(self, document: Tagged) -> Iterator[str]:
        classes = "".join(
            letter if letter != "P" or token[0].isupper() else "-"
            for token, letter in zip(*document, strict=True)
        )
        for match in PROPER_NOUN.finditer(classes):
            if len(match[0]) > 1:
                yield " ".join(document.tokens[match.start() : match.end()]).lower()


@dataclass(frozen=True)
class Candidates:
    """Every run of two to four tokens that the grammar admits, named by its terms, with the head last."""

    language: str
    tagger: Tagger

    def __call__(self, documents: Sequence[Document]) -> Block:
        terms = Terms(self.language)
        return count(self._names(each, terms) for each in tagged(documents, self.tagger))

    def _names(self, document: Tagged, terms: Terms) -> Iterator[str]:
        grammar = HEAD_LAST if self.language == "en" else HEAD_FIRST
        for run in re.finditer("[JNP][JNPI]+", document.classes):
            for start in range(run.start(), run.end() - 1):
                for end in range(start + 2, min(start + 4, run.end()) + 1):
                    if grammar.fullmatch(classes := document.classes[start:end]):
                        pairs = zip(document.tokens[start:end], classes, strict=True)
                        words = [terms[token] for token, letter in pairs if letter != "I"]
                        if grammar is HEAD_FIRST or "I" in classes:  # "rate of interest" is "interest rate"
                            words.append(words.pop(0))
                        if all(word[:1].isalpha() for word in words):
                            yield " ".join(words)


def mine_nominals(candidates: Block, tokens: Block, labels: Labels) -> NDArray[np.int64]:
    """The union of the labels' dictionaries, as columns of `candidates`.

    A label's dictionary has the candidates in at least three of its documents that are headed by one of
    its key terms (by tf·idf), and whose words attract each other in its text: for n words, the mutual
    information log₂(P(phrase) / Π P(word)) / (n − 1) is at least three bits.
    """
    frequent = candidates.frequent(MIN_DOCUMENTS)
    column = {name: j for j, name in enumerate(tokens.names)}
    words = [[column[word] for word in candidates.names[j].split()] for j in frequent]
    members = sparse.csr_array(labels.T, dtype=np.float32)
    counts = candidates.counts[:, frequent]
    phrases, documents, terms = members @ counts, members @ counts.sign(), members @ tokens.counts
    rarity = idf(tokens.document_frequency().clip(1), len(labels))

    chosen = set()
    for label in range(labels.shape[1]):
        tf, phrase_tf = terms[[label]].toarray()[0], phrases[[label]].toarray()[0]
        weight, total = tf * rarity, tf.sum()
        is_key = weight >= np.sort(weight)[-KEY_TERMS:].min(initial=np.inf)
        for j in np.flatnonzero(documents[[label]].toarray()[0] >= MIN_DOCUMENTS):
            if is_key[words[j][-1]]:
                information = np.log2(phrase_tf[j] / total) - np.log2(tf[words[j]] / total).sum()
                if information >= MIN_INFORMATION * (len(words[j]) - 1):
                    chosen.add(j)
    return frequent[sorted(chosen)]
