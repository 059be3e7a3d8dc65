"""Learns the profiles of a directory's topics from examples, and how far to trust each kind of evidence."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from indexer import Analyzer, Index

from ...features.matrices import grouping, unit_rows
from .calibration import Trial, fit_coefficients
from .embeddings import Embedding, Vectors, related_words
from .evidence import Profiles
from .examples import Examples
from .features import PAIRS, PIECES, STEMS, Vocabulary
from .model import CategoryModel
from .priors import Kind, prior_for
from .tree import ROOT, Numbers, Tree, distinct
from .weights import Filing, learn_weights

MAX_CHARACTERS_FOR_PIECES = 30_000_000
FOLDS = 5
MIN_TRIAL_TEXTS, MAX_TRIAL_TEXTS = 1500, 4000
TEXTS_A_TRIAL = 500
MAX_EXAMPLES_TO_REFIT = 200_000  # with more, the few that were held out would add nothing
EXAMPLES_EMBEDDED = 50_000  # if each leaf can still have three
MAX_SHARE_OF_PLACES = 0.5
NAME_CHARACTERS = 200  # a topic with less text than this has little more than its names


def learn(
    examples: Examples,
    analyzer: Analyzer,
    knowledge: Index | None,
    embeddings: Mapping[str, Embedding],
    is_builtin: bool,
) -> CategoryModel:
    """Where most topics have several examples, each gets an SVM, and held-out ones set the coefficients."""
    filing = examples.filing
    shared = filing.rows[np.bincount(filing.leaves)[filing.leaves] > 1]
    kind: Kind = "listings"
    if is_builtin:
        kind = "builtin"
    elif len(shared) <= len(filing.rows) / 2:
        kind = "names" if len(_named_only(examples)) > examples.tree.is_leaf.sum() / 2 else "texts"
    learner = Learner.of(examples, analyzer, knowledge, embeddings, kind)
    if kind != "listings":
        return CategoryModel(learner.profiles(), embeddings, prior_for(kind, embeddings))
    trials: list[Trial] = []
    for held_out in _folds(distinct(shared)):
        profiles = learner.profiles(held_out)
        parts = np.array_split(held_out, 1 + len(held_out) // TEXTS_A_TRIAL)
        trials += (learner.trial(profiles, rows) for rows in parts)
    if len(examples.texts) <= MAX_EXAMPLES_TO_REFIT:
        profiles = learner.profiles()
    return CategoryModel(profiles, embeddings, fit_coefficients(trials, prior_for(kind, embeddings)))


@dataclass(frozen=True)
class Learner:
    """The examples as vectors. Each leaf has one more example, which is made of its path.

    Without SVMs, a leaf that has only names also gets the words that the knowledge relates to them.
    """

    examples: Examples
    vocabulary: Vocabulary
    X: sparse.csr_array
    embeddings: Mapping[str, Embedding]
    embedded: Numbers  # the rows that have dense vectors
    vectors: Mapping[str, Vectors]
    with_svms: bool

    @classmethod
    def of(
        cls,
        examples: Examples,
        analyzer: Analyzer,
        knowledge: Index | None,
        embeddings: Mapping[str, Embedding],
        kind: Kind,
    ) -> Learner:
        tree, texts, filing = examples
        leaves = np.flatnonzero(tree.is_leaf)
        labels = len(texts) + np.arange(len(leaves))
        filing = Filing.of(np.append(filing.rows, labels), np.append(filing.leaves, leaves))
        texts = texts + [_label(tree, leaf) for leaf in leaves.tolist()]
        from_last = filing.leaves.searchsorted(filing.leaves, "right") - np.arange(len(filing.rows))
        most = max(3, np.sort(from_last)[:EXAMPLES_EMBEDDED][-1])
        embedded = distinct(filing.rows[from_last <= most])
        vectors = {name: embed([texts[row] for row in embedded]) for name, embed in embeddings.items()}
        if knowledge is not None and kind != "listings":
            named = _named_only(examples)
            added = len(texts) + np.arange(len(named))
            filing = Filing.of(
                np.append(filing.rows, added), np.append(filing.leaves, np.array([*named], int))
            )
            texts += related_words(knowledge, named.values())
        small = sum(map(len, texts)) <= MAX_CHARACTERS_FOR_PIECES
        vocabulary, X = Vocabulary.learn(texts, analyzer, (STEMS, PAIRS, PIECES) if small else (STEMS, PAIRS))
        return cls(
            Examples(tree, texts, filing), vocabulary, X, embeddings, embedded, vectors, kind == "listings"
        )

    def profiles(self, held_out: Numbers | None = None) -> Profiles:
        tree, _, filing = self.examples
        filing = filing if held_out is None else filing.without(held_out)
        starts, ends = filing.spans(tree)
        names = self.vocabulary.vectorize([*map(tree.name, range(len(tree)))]).T.tocsr()
        weights = learn_weights(self.X, filing, tree, self.with_svms)
        directions = {name: self._directions(each, filing) for name, each in self.vectors.items()}
        return Profiles(tree, ends - starts, self.vocabulary, weights, names, directions)

    def trial(self, profiles: Profiles, rows: Numbers) -> Trial:
        """Texts that are filed under places weigh no more than the rest do, however many they are."""
        tree, texts, filing = self.examples
        evidence = profiles.evidence([texts[row] for row in rows], self.embeddings)
        own = np.isin(filing.rows, rows)
        numbers, leaves = rows.searchsorted(filing.rows[own]), filing.leaves[own]
        right = np.zeros(len(evidence.possible), bool)
        right[evidence.shortlist.entries_for(numbers, leaves, tree)] = True
        in_place = np.isin(np.arange(len(rows)), numbers[tree.is_place[leaves]])
        share = in_place.mean()
        weight = (
            min(1, MAX_SHARE_OF_PLACES / (1 - MAX_SHARE_OF_PLACES) * (1 - share) / share)
            if 0 < share < 1
            else 1
        )
        weights = np.where(in_place, weight, 1.0)
        return Trial(evidence, right, weights / weights.mean())

    def _directions(self, vectors: Vectors, filing: Filing) -> Vectors:
        """The mean vector of each node's examples, less what all examples have in common."""
        tree, known = self.examples.tree, np.isin(filing.rows, self.embedded)
        entries = (
            np.ones(known.sum(), np.float32),
            (filing.leaves[known], self.embedded.searchsorted(filing.rows[known])),
        )
        sums = sparse.csr_array(entries, (len(tree), len(vectors))) @ vectors
        for depth in range(tree.depths.max(), 0, -1):
            sums += grouping(np.where(tree.depths == depth, tree.parents, -1), len(tree)) @ sums
        sums = unit_rows(sums)
        return unit_rows(sums - np.outer(sums @ sums[ROOT], sums[ROOT]))


def _label(tree: Tree, leaf: int) -> str:
    steps = tree.topic(leaf).replace("_", " ").split("/")[1:]
    return "\n".join([*steps[-3:], *steps[-1:]])


def _named_only(examples: Examples) -> dict[int, str]:
    """The leaves that have next to no text, each with all that is said of it."""
    tree, texts, filing = examples
    starts, ends = filing.spans(tree)
    said = (
        (leaf, " ".join(texts[row][:NAME_CHARACTERS] for row in filing.rows[starts[leaf] : ends[leaf]]))
        for leaf in np.flatnonzero(tree.is_leaf).tolist()
    )
    return {leaf: f"{_label(tree, leaf)}\n{text}" for leaf, text in said if len(text) < NAME_CHARACTERS}


def _folds(rows: Numbers) -> Iterator[Numbers]:
    """Fifths of the rows, until there are enough to calibrate on."""
    shuffled = np.random.default_rng(0).permutation(rows)[:MAX_TRIAL_TEXTS]
    size = -(-len(rows) // FOLDS)
    for first in range(0, min(len(shuffled), MIN_TRIAL_TEXTS), size):
        yield np.sort(shuffled[first : first + size])
