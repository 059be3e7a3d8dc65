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
from tqdm import tqdm

from indexer import Index

from ..cache import Cache, digest
from ..corpora.corpus import Corpus, Document, label_matrix, label_names
from ..features.registry import feature_set
from ..features.settings import FeatureSettings
from ..features.space import Block, Blocks, Extractor, FeatureSet, Labels
from ..learners.thresholds import checked_labels
from .protocols import Split, make_splits, titles_only
from .results import Evaluation
from .settings import EvaluationSettings
from .summary import Summary
from .trials import Trial, Variant, Vectors

log = logging.getLogger(__name__)


class Workbench:
    """Keeps the blocks of the texts that it last saw and, given a cache, every finished trial."""

    def __init__(self, index: Index | None, cache: Cache | None = None) -> None:
        self.index, self._cache = index, cache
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
        options = {"contexts": corpus.contexts, **feature_options}
        trials = self._trials(corpus, Y, splits, variants, settings, options)
        results = Summary(documents, names, Y, splits).results(variants, trials)
        return Evaluation(
            results,
            corpus.name,
            len(documents),
            len(names),
            untested_labels=[name for name in names if name not in results[0].labels],
            protocol=protocol + ", titles only" * settings.titles_only,
            splits=len(splits),
            settings=asdict(settings) | asdict(FeatureSettings.of(**options)),
            versions=self.versions() | {"corpus": digest([self._texts, Y])},
        )

    def versions(self) -> dict[str, str]:
        found = {"python": platform.python_version()}
        for package in ("odpkit", "numpy", "scipy", "numba", "scikit-learn", "spacy", "en_core_web_sm"):
            with suppress(PackageNotFoundError):
                found[package] = version(package)
        if self.index:
            found["knowledge base"] = f"{self.index.build_id} ({len(self.index.concepts):,} concepts)"
        return found

    def _trials(
        self,
        corpus: Corpus,
        Y: Labels,
        splits: Sequence[Split],
        variants: Sequence[Variant],
        settings: EvaluationSettings,
        options: Mapping[str, Any],
    ) -> list[list[Trial]]:
        """For each variant, its trial on each split."""
        documents = corpus.documents
        if (texts := digest([(each.title, each.text) for each in documents])) != self._texts:
            self._texts, self._blocks = texts, {}
        spaces: dict[tuple[str, FeatureSettings], list[int]] = {}
        for at, each in enumerate(variants):
            chosen = FeatureSettings.of(**{**options, **each.options})
            spaces.setdefault((each.features, chosen), []).append(at)
        sets = {space: feature_set(space[0], self.index, space[1]) for space in spaces}
        context = digest([self.versions(), texts, Y, settings.seed, settings.binary])

        trials: list[list[Trial]] = [[] for _ in variants]
        steps = [(space, split) for space in spaces for split in splits]
        for space, split in tqdm(steps, corpus.name, unit=" splits", disable=None, leave=False, delay=1):
            vectors = None
            for at in spaces[space]:
                key = [context, space, variants[at].classifier, split]
                if self._cache and (kept := self._cache.get(key)):
                    trials[at].append(Trial.from_json(kept))
                    continue
                vectors = vectors or Vectors(sets[space], self._extract(sets[space], documents), Y, split)
                trials[at].append(vectors.trial(variants[at].classifier, settings.seed, settings.binary))
                if self._cache:
                    self._cache.put(key, trials[at][-1].to_json())
        return trials

    def _extract(self, features: FeatureSet, documents: Sequence[Document]) -> Blocks:
        for extractor in features.extractors.values():
            if extractor not in self._blocks:
                self._blocks[extractor] = extractor(documents)
        return {kind: self._blocks[extractor] for kind, extractor in features.extractors.items()}


def _warn_of_unlearned(names: Sequence[str], Y: Labels, splits: Sequence[Split]) -> None:
    unlearned = np.any([Y[each.test].any(axis=0) & ~Y[each.train].any(axis=0) for each in splits], axis=0)
    if missed := list(compress(names, unlearned)):
        listed = ", ".join(missed[:10]) + (f" and {len(missed) - 10} more" if len(missed) > 10 else "")
        log.warning("Tested with no training example, and so counted as missed: %s.", listed)
