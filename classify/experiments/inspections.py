"""Layouts that look at the knowledge base and the corpora, rather than at measurements."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..corpora.corpus import Corpus, Document, label_matrix, label_names
from ..evaluation.exhibits import Exhibit, Table
from ..features.linguistic.senses import synsets_of
from ..features.registry import feature_set, recipe
from ..features.settings import PAPER_CONTEXTS, FeatureSettings
from ..features.space import extract
from .declaration import Run

TOP = 10


@dataclass(frozen=True)
class Attributes:
    """The heaviest attributes of the concepts `under`, or else of these, or else of the largest branches."""

    concepts: Sequence[str]

    def __call__(self, run: Run) -> list[Exhibit]:
        index = run.index
        children = np.bincount(index.parents[index.parents >= 0], minlength=len(index.concepts))
        chosen = [index.concepts[index.branches([topic]).argmax()] for topic in run.settings.under]
        if not chosen:
            largest = (index.concepts[j] for j in np.argsort(-children, kind="stable")[:TOP])
            known = [each for each in self.concepts if each in index.concepts]
            chosen = list(dict.fromkeys([*known, *largest]))[:TOP]
        rows = [[concept, ", ".join(list(index.attributes(concept))[:TOP])] for concept in chosen]
        return [Table(run.title, ["concept", "attributes"], rows)]


@dataclass(frozen=True)
class TopConcepts:
    """The best concepts of each sentence and, with `synsets`, what WordNet offers for its words."""

    sentences: Sequence[str]
    synsets: bool = False

    def __call__(self, run: Run) -> list[Exhibit]:
        tables: list[Exhibit] = []
        for sentence in self.sentences:
            tables.append(Table(f"“{sentence}”", ["concept", "score", "evoked by"], _concepts(run, sentence)))
            if self.synsets:
                rows = [[word, _synsets(word)] for word in run.index.analyzer.words(sentence)]
                tables.append(Table("Its words in WordNet", ["word", "synsets → hypernyms"], rows))
        return tables


@dataclass(frozen=True)
class UnderTheGlass:
    """These test documents, or else some that the last variant fixed: their labels and their concepts."""

    ids: Sequence[str]

    def __call__(self, run: Run) -> list[Exhibit]:
        tables: list[Exhibit] = []
        for corpus, evaluation in zip(run.corpora, run.evaluations, strict=True):
            documents, last = corpus.documents, evaluation.results[-1]
            rows = {documents[row].id: row for row in last.predictions}
            fixed = [each.id for each in last.comparison.fixed_examples] if last.comparison else []
            for id in [each for each in self.ids if each in rows] or fixed[: len(self.ids)]:
                document = documents[rows[id]]
                given = {"Its labels": document.labels}
                given |= {each.name: tuple(each.predictions[rows[id]]) for each in evaluation.results}
                notes = [f"{name}: {', '.join(labels) or 'none'}." for name, labels in given.items()]
                concepts = _concepts(run, f"{document.title} {document.text}")
                title = f"Document {id} {document.title}"
                tables.append(Table(title, ["concept", "score", "evoked by"], concepts, notes))
        return tables


@dataclass(frozen=True)
class Sizes:
    """Documents, labels and words of each corpus, and the features that each of these sets finds in it."""

    features: Sequence[str] = ()

    def __call__(self, run: Run) -> list[Exhibit]:
        rows = []
        for corpus in run.corpora:
            documents = corpus.documents
            counts = [len(documents), len(label_names(documents)), _words(documents)]
            counts += [self._dimensions(run, name, corpus) for name in self.features]
            rows.append([corpus.name, *(f"{each:,}" for each in counts)])
        return [Table(run.title, ["corpus", "documents", "labels", "words", *self.features], rows)]

    def _dimensions(self, run: Run, name: str, corpus: Corpus) -> int:
        index = run.index if "kb" in recipe(name).options else None
        features, documents = feature_set(name, index, run.settings), corpus.documents
        labels = label_matrix(documents, label_names(documents))
        return len(features.fit(extract(features.extractors, documents), labels).names)


def timings(run: Run) -> list[Exhibit]:
    """Words a second of feature generation, once the index and the compiled loops are loaded."""
    ways = {
        "single words": replace(run.settings, contexts=("words",)),
        "10-word windows": replace(run.settings, contexts=("windows",), window=10),
        "multi-resolution": replace(run.settings, contexts=PAPER_CONTEXTS),
    }
    rows = [
        [corpus.name, f"{_words(corpus.documents):,}", *(_speed(run, each, corpus) for each in ways.values())]
        for corpus in run.corpora
    ]
    return [Table(f"{run.title}, in words a second", ["corpus", "words", *ways], rows)]


def _speed(run: Run, settings: FeatureSettings, corpus: Corpus) -> str:
    features, documents = feature_set("concepts", run.index, settings), corpus.documents
    extract(features.extractors, documents[: len(documents) // 4 + 1])
    start = time.perf_counter()
    extract(features.extractors, documents)
    return f"{_words(documents) / (time.perf_counter() - start):,.0f}"


def _words(documents: Sequence[Document]) -> int:
    return sum(len(each.title.split()) + len(each.text.split()) for each in documents)


def _concepts(run: Run, text: str) -> list[list[str]]:
    found = run.index.match([text], run.settings.top_concepts, run.settings.under)
    order = np.lexsort((found.indices, -found.data))
    concepts, scores = found.indices[order].tolist(), found.data[order]
    return [
        [run.index.concepts[concept], f"{score:.3f}", ", ".join(word for word, _ in words[:4])]
        for concept, score, words in zip(
            concepts, scores, run.index.explain_each(text, concepts), strict=True
        )
    ]


def _synsets(word: str) -> str:
    chains = (" → ".join(f"{{{', '.join(each.words[:3])}}}" for each in sense) for sense in synsets_of(word))
    return "; ".join(chains).replace("_", " ") or "not in WordNet"
