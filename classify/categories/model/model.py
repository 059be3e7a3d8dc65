"""A learned directory: the profiles of its topics, and how much each kind of evidence counts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .calibration import probabilities
from .embeddings import Embedding
from .evidence import Evidence, Profiles, Values

WORDS_EXPLAINED = 8


@dataclass(frozen=True)
class CategoryModel:
    profiles: Profiles
    embeddings: Mapping[str, Embedding]
    coefficients: dict[str, float]

    def judge(self, texts: Sequence[str]) -> tuple[Evidence, Values]:
        """The evidence on these texts, and the probability of each entry of its shortlist."""
        evidence = self.profiles.evidence(texts, self.embeddings)
        return evidence, probabilities(evidence, self.coefficients)

    def explain(self, text: str, node: int) -> dict[str, float]:
        """The words of a text that speak most for a node, each with its share of what all of them say.

        Each word is scored alone, by its weights for the node, or by its dense vectors if no word has any.
        """
        profiles, vocabulary = self.profiles, self.profiles.vocabulary
        uses = Counter(vocabulary.analyzer.words(text))
        words = [*uses]
        if not words:
            return {}
        X, columns = vocabulary.vectorize(words), vocabulary.word_columns(words)
        support = vocabulary.idf[columns] * sum(
            each[:, [node]].toarray()[:, 0] for each in profiles.support(X)
        )
        if not (support[columns >= 0] > 0).any():
            support = support + sum(
                embed(words) @ profiles.directions[name][node] for name, embed in self.embeddings.items()
            )
        support = (support * (1 + np.log([*uses.values()]))).clip(0)
        shares = (support / max(support.sum(), 1e-30)).astype(float).round(3)
        best = np.argsort(-shares, kind="stable")[:WORDS_EXPLAINED]
        return {words[at]: float(shares[at]) for at in best if shares[at] >= 0.02}
