"""Runs variants over the splits of a corpus, doing no piece of work twice."""

import logging
import platform
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError, version
from itertools import compress
from typing import Any

import numpy as np

from crawler import progress_bar
from indexer import Index

from ..cache import Cache, digest
from ..corpora.corpus import Corpus, Document, label_matrix, label_names
from ..features.encoders import Encoder
from ..features.knowledge import KnowledgeBase
from ..features.registry import feature_set, recipe, settle, with_contexts
from ..features.settings import FeatureSettings
from ..features.space import Batch, Block, Blocks, Extractor, FeatureSet, Labels
from ..learners.guidance import name_documents
from ..learners.thresholds import checked_labels
from .protocols import Split, make_splits, titles_only
from .results import Evaluation
from .settings import EvaluationSettings
from .summary import Summary
from .trials import Trial, Variant, Vectors

log = logging.getLogger(__name__)


class Workbench:
    """Keeps the blocks of the texts that it last saw and, given a cache, every finished trial."""

    def __init__(self, kb: KnowledgeBase, cache: Cache | None = None, encoder: Encoder | None = None) -> None:
        self.index = kb if isinstance(kb, Index) else None
        self._kb, self._cache, self._encoder = kb, cache, encoder
        self._texts = ""
        self._blocks: dict[Extractor, Block] = {}

    def evaluate(
        self,
        corpus: Corpus,
        variants: Sequence[Variant],
        settings: EvaluationSettings,
        feature_options: Mapping[str, Any],
    ) -> Evaluation:
        """Measure each variant, and compare it with its baseline."""
        checked_labels(corpus.train, corpus.name)
        names = label_names(corpus.documents)
        corpus = titles_only(corpus) if settings.titles_only else corpus
        documents = corpus.documents
        Y = label_matrix(documents, names)
        protocol, splits = make_splits(corpus, Y, settings)
        _warn_of_unlearned(names, Y, splits)
        sets = [each.features for each in variants if each.knowledge]
        self.index, shared = settle(sets, self._kb, FeatureSettings.of(**feature_options), corpus.train)
        trials = self._trials(corpus, names, Y, splits, variants, settings, shared)
        results = Summary(documents, names, Y, splits).results(variants, trials)
        return Evaluation(
            results,
            corpus.name,
            len(documents),
            len(names),
            untested_labels=[name for name in names if name not in results[0].labels],
            protocol=protocol + ", titles only" * settings.titles_only,
            splits=len(splits),
            settings=asdict(settings)
            | asdict(with_contexts("paper", shared, corpus.contexts) if "paper" in sets else shared),
            versions=self.versions() | {"corpus": digest([self._texts, Y])},
        )

    def versions(self) -> dict[str, str]:
        found = package_versions()
        if self._encoder is not None:
            found["encoder"] = str(getattr(self._encoder, "name", type(self._encoder).__name__))
        if self.index:
            found["knowledge base"] = f"{self.index.build_id} ({len(self.index.concepts):,} concepts)"
        return found

    def _trials(
        self,
        corpus: Corpus,
        names: Sequence[str],
        Y: Labels,
        splits: Sequence[Split],
        variants: Sequence[Variant],
        settings: EvaluationSettings,
        shared: FeatureSettings,
    ) -> list[list[Trial]]:
        """For each variant, its trial on each split."""
        documents = Batch([*corpus.documents, *name_documents(names)])
        if (texts := digest([(each.title, each.text) for each in documents])) != self._texts:
            self._texts, self._blocks = texts, {}
        spaces: dict[tuple[str, FeatureSettings, bool], list[int]] = {}
        for at, each in enumerate(variants):
            chosen = FeatureSettings.of(**{**asdict(shared), **each.options})
            spaces.setdefault(
                (each.features, with_contexts(each.features, chosen, corpus.contexts), each.knowledge), []
            ).append(at)
        sets = {space: self._feature_set(*space) for space in spaces}
        context = digest([self.versions(), texts, Y, settings.seed, settings.binary])

        trials: list[list[Trial]] = [[] for _ in variants]
        steps = [(space, split) for space in spaces for split in splits]
        for space, split in progress_bar(steps, corpus.name, unit=" splits", delay=1):
            vectors = None
            for at in spaces[space]:
                key = [context, space, variants[at].classifier, split]
                if self._cache and (kept := self._cache.get(key)):
                    trials[at].append(Trial.from_json(kept))
                    continue
                blocks = self._extract(sets[space], documents)
                vectors = vectors or Vectors(sets[space], blocks, Y, split, recipe(space[0]).guided)
                trials[at].append(vectors.trial(variants[at].classifier, settings.seed, settings.binary))
                if self._cache:
                    self._cache.put(key, trials[at][-1].to_json())
        return trials

    def _feature_set(self, name: str, settings: FeatureSettings, knowledge: bool) -> FeatureSet:
        return feature_set(
            name, self.index if knowledge else None, settings, self._encoder if knowledge else None
        )

    def _extract(self, features: FeatureSet, documents: Sequence[Document]) -> Blocks:
        for extractor in features.extractors.values():
            if extractor not in self._blocks:
                self._blocks[extractor] = extractor(documents)
        return {kind: self._blocks[extractor] for kind, extractor in features.extractors.items()}


def package_versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in ("odpkit", "numpy", "scipy", "numba", "scikit-learn", "spacy", "en_core_web_sm"):
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found


def _warn_of_unlearned(names: Sequence[str], Y: Labels, splits: Sequence[Split]) -> None:
    unlearned = np.any([Y[each.test].any(axis=0) & ~Y[each.train].any(axis=0) for each in splits], axis=0)
    if missed := list(compress(names, unlearned)):
        listed = ", ".join(missed[:10]) + (f" and {len(missed) - 10} more" if len(missed) > 10 else "")
        log.warning("Tested with no training example, and so counted as missed: %s.", listed)
