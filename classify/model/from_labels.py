"""A model from the labels' names or one-line descriptions, with no labelled documents."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crawler import InputError, TableSettings, members, read_table
from indexer import Index

from ..corpora.corpus import Document
from ..corpora.loading import as_documents
from ..features.extractors import Latent, Words
from ..features.featurizer import Featurizer, KnowledgeBase, open_index
from ..features.matrices import unit_rows
from ..features.settings import FeatureSettings
from ..features.space import Bag, Extractor, FeatureSpace, Vocabulary
from ..learners.confidence import USUAL_SLOPE
from ..learners.scorers import LinearScorer, Scores
from ..learners.thresholds import Decision
from .model import Model

NEAREST_CONCEPTS = 30
EXPANSION_WEIGHT = 3.0
SCALE = 5.0  # brings sums of cosines to about the size of an SVM's margins
ROUNDS = 3
TRUSTED_SHARE = 0.5
VOTE = 0.4
FEWEST_PER_LABEL = 20  # with fewer unlabelled documents, self-training loses more than it gains


def read_labels(path: str | os.PathLike[str]) -> dict[str, str]:
    """Descriptions by label, from a table of `label` and `description`, or lines of `label: description`."""
    described: dict[str, str] = {}
    for file in members(Path(path)):
        between = r"[\t,;]" if file.suffix == ".csv" else r"\t|:\s"
        known = ("label", "labels", "name", "description", "text")
        for row in read_table(file, known, TableSettings(), plain="line"):
            if "line" in row.cells:
                label, description, *_ = [*re.split(between, row.cells["line"], maxsplit=1), ""]
            else:
                label = next(filter(None, map(row.cells.get, known[:3])), "")
                description = next(filter(None, map(row.cells.get, known[3:])), "")
            if label := label.strip(' "'):
                described[label] = f"{described.get(label, '')} {description}".strip()
            elif any(row.cells.values()):
                raise row.error("there is no label; give the columns label and description.")
    return described


def train_from_labels(
    labels: Mapping[str, str] | Sequence[str],
    kb: KnowledgeBase,
    unlabelled: Iterable[Any] = (),
    **options: Any,
) -> Model:
    """A model that gives each text one of `labels`: names, or names with descriptions.

    A label's profile is its own words, the attributes of its 30 nearest concepts and its latent direction.
    With `unlabelled` texts, an SVM then learns from the half of each label's texts that fit it most surely,
    and labels them anew, three times over.
    """
    described = labels if isinstance(labels, Mapping) else dict.fromkeys(labels, "")
    if len(described) < 2:
        raise InputError(f"A classifier needs at least two labels, not {len(described)}; give one a line.")
    index = open_index(kb)
    if index is None:
        raise InputError("Labels without examples need a knowledge base; give one with --kb.")
    settings = replace(FeatureSettings.of(**options), language=index.analyzer.language)
    names = sorted(described)
    seeds = [
        Document(described[name] + " " + re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name)) for name in names
    ]
    model = _from_profiles(names, seeds, index, settings)
    documents = list(as_documents(unlabelled))
    if 0 < len(documents) < FEWEST_PER_LABEL * len(names):
        raise InputError(
            f"{len(documents):,} unlabelled documents are too few to improve {len(names)} labels; "
            f"give at least {FEWEST_PER_LABEL * len(names):,}, or none."
        )
    return _self_trained(model, seeds, documents) if documents else model


def _from_profiles(names: list[str], seeds: list[Document], index: Index, settings: FeatureSettings) -> Model:
    own = index.vectorize([each.text for each in seeds])
    for name, known in zip(names, np.diff(own.indptr), strict=True):
        if not known:
            raise InputError(f"The knowledge base knows no word of the label {name!r}; add a description.")
    near = index.match_vectors(own, NEAREST_CONCEPTS, settings.under)
    profiles = own.toarray() + EXPANSION_WEIGHT * unit_rows((index.postings @ near.T).T.toarray())
    terms = np.flatnonzero(profiles.any(axis=0))
    columns = {index.terms[term]: column for column, term in enumerate(terms.tolist())}
    extractors: dict[str, Extractor] = {"word": Words(index.analyzer, settings.title_weight)}
    bags = [Bag((Vocabulary("word", columns, index.idf[terms], float(np.median(index.idf))),))]
    weights = [profiles[:, terms]]
    if index.latent is not None and not settings.under:
        extractors["latent"] = latent = Latent(index, settings.title_weight)
        block = latent(seeds)
        bags.append(Bag((Vocabulary.learn("latent", block, block.frequent(0)),), 1.0, "nnn"))
        weights.append(_distinctive(block.counts.toarray(), index.postings.sum(axis=1) @ index.latent))
    return Model(
        names,
        Featurizer("auto", settings, index, extractors, FeatureSpace(tuple(bags))),
        LinearScorer(np.hstack(weights).T.astype(np.float32) * SCALE, np.zeros(len(names), np.float32)),
        Decision(np.full(len(names), np.inf), at_least_one=True),
        USUAL_SLOPE / 2,
    )


def _distinctive(directions: NDArray[np.float32], common: NDArray[np.float32]) -> NDArray[np.float32]:
    """Less the direction that all text shares, or else the vaguest label would win every long document."""
    common = unit_rows(common[None])
    return unit_rows(directions - directions @ common.T @ common)


def _self_trained(model: Model, seeds: list[Document], documents: list[Document]) -> Model:
    """The descriptions stay among the examples and keep a vote, so that no label dies out or drifts."""
    from ..learners.svm import fit_svm

    texts, labels = [*seeds, *documents], np.eye(len(seeds), dtype=bool)
    prior = model.scorer.scores(model.featurizer.transform(documents))
    first = model.featurizer
    featurizer, X = Featurizer.fit(
        "auto", first.index, first.settings, texts, np.zeros((len(texts), 0), bool)
    )
    scores = vote = VOTE * prior / ((prior - prior.mean(axis=1, keepdims=True)).std() or 1)
    for _ in range(ROUNDS):
        scores = scores - scores.mean(axis=0) / 2  # a label that suits every text a little must not take all
        trusted = _surest(scores)
        rows = np.append(np.arange(len(seeds)), len(seeds) + trusted)
        scorer = fit_svm(X[rows], np.vstack([labels, labels[scores[trusted].argmax(axis=1)]]), C=0.3)
        scores = scorer.scores(X[len(seeds) :]) + vote
    return replace(model, featurizer=featurizer, scorer=scorer, slope=USUAL_SLOPE)


def _surest(scores: Scores) -> NDArray[np.int64]:
    """Of the documents that go to each label, those with the widest lead over their second label."""
    lead, best = np.diff(np.sort(scores, axis=1)[:, -2:])[:, 0], scores.argmax(axis=1)
    order = np.argsort(-lead, kind="stable")
    own = (order[best[order] == label] for label in range(scores.shape[1]))
    return np.concatenate([each[: int(np.ceil(TRUSTED_SHARE * len(each)))] for each in own])
