"""A model from the labels' names or one-line descriptions, with no labelled documents."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crawler import BUILTIN, InputError, TableSettings, members, read_table
from indexer import Analyzer, Index, ltc

from ..corpora.corpus import Document
from ..corpora.loading import as_documents
from ..features.auto import knowledge_for
from ..features.encoders import Encoder, EncoderLike, load_encoder
from ..features.extractors import Encoded, Latent, Words, term_vectors
from ..features.featurizer import Featurizer, batches
from ..features.knowledge import Knowledge, KnowledgeBase
from ..features.matrices import unit_rows
from ..features.registry import checked_settings, settle
from ..features.settings import FeatureSettings
from ..features.space import Bag, Extractor, FeatureSpace, Vocabulary
from ..learners.confidence import USUAL_SLOPE, Calibration
from ..learners.guidance import name_as_text
from ..learners.scorers import LinearScorer, Scores
from ..learners.thresholds import Decision
from .model import Model

NEAREST_CONCEPTS = 30
LITERAL_WEIGHT, UNKNOWN_WEIGHT = 1.0, 4.0
EXPANSION_WEIGHT, LATENT_WEIGHT, ENCODER_WEIGHT = 3.0, 1.0, 3.0
USUAL_IDF, RARE_IDF = 5.0, 8.0
SELF_TRAINING_C = 0.15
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
    kb: KnowledgeBase = BUILTIN,
    unlabelled: Any = (),
    encoder: EncoderLike | None = None,
    **options: Any,
) -> Model:
    """A model that gives each text one of `labels`: names, or names with descriptions.

    A label's profile is its own words, the attributes of its 30 nearest concepts, its latent direction and
    its vector by the encoder. With `unlabelled` texts, an SVM then learns from the half of each label's
    texts that fit it most surely, and labels them anew, three times over.
    """
    if isinstance(labels, str | os.PathLike):
        labels = read_labels(labels)
    given = labels if isinstance(labels, Mapping) else dict.fromkeys(labels, "")
    described = {str(name): text or "" for name, text in given.items()}
    if len(described) < 2:
        raise InputError(f"A classifier needs at least two labels, not {len(described)}; give one a line.")
    names, documents = sorted(described), list(as_documents(unlabelled))
    if 0 < len(documents) < FEWEST_PER_LABEL * len(names):
        raise InputError(
            f"{len(documents):,} unlabelled documents are too few to improve {len(names)} labels; "
            f"give at least {FEWEST_PER_LABEL * len(names):,}, or none."
        )
    seeds = [Document(f"{name_as_text(name)} {described[name]}".strip()) for name in names]
    index, settings = settle(
        ["auto"], kb, checked_settings(["auto"], kb, encoder, options), documents or seeds
    )
    encoder = None if encoder is None else load_encoder(encoder)
    model = _from_profiles(names, seeds, index, encoder, settings)
    return _self_trained(model, seeds, documents, index, encoder) if documents else model


Profile = tuple[Extractor, Bag, NDArray[np.float32]]  # the last is labels × the bag's columns


def _from_profiles(
    names: list[str],
    seeds: list[Document],
    index: Index | None,
    encoder: Encoder | None,
    settings: FeatureSettings,
) -> Model:
    language, title = settings.language or "en", settings.title_weight
    sources = knowledge_for(index, language, settings.under)
    profiles = [
        _literal(names, seeds, Words(Analyzer(language, codes=True), title), [*sources.values()], encoder)
    ]
    for prefix, knowledge in sources.items():
        share = 1 / len(sources)
        profiles.append(_expanded(prefix + "attribute", seeds, knowledge, title, EXPANSION_WEIGHT * share))
        if knowledge.width:
            profiles.append(
                _direction(prefix + "latent", seeds, Latent(knowledge, title), LATENT_WEIGHT * share)
            )
    if encoder is not None:
        profiles.append(_direction("encoder", seeds, Encoded(encoder), ENCODER_WEIGHT))
    extractors = {bag.vocabularies[0].kind: extractor for extractor, bag, _ in profiles}
    weights = SCALE * np.hstack([weights for *_, weights in profiles]).T
    return Model(
        names,
        Featurizer("auto", settings, extractors, FeatureSpace(tuple(bag for _, bag, _ in profiles))),
        LinearScorer(np.ascontiguousarray(weights, np.float32), np.zeros(len(names), np.float32)),
        Decision(np.full(len(names), np.inf), at_least_one=True),
        Calibration(USUAL_SLOPE / 2),
    )


def _literal(
    names: list[str], seeds: list[Document], words: Words, sources: list[Knowledge], encoder: Encoder | None
) -> Profile:
    """The labels' own words. A word that no knowledge base has counts for more, since nothing else does."""
    block = words(seeds)
    for name, size in zip(names, np.diff(block.counts.indptr), strict=True):
        if not size and encoder is None:
            raise InputError(f"The label {name!r} has only stop words or symbols; add a description.")
    idf, known = np.full(len(block.names), RARE_IDF, np.float32), np.zeros(len(block.names), bool)
    for knowledge in sources:
        terms = knowledge.term_ids(block.names)
        idf[terms >= 0], known[terms >= 0] = knowledge.idf[terms[terms >= 0]].clip(0.1), True
    weights = ltc(block.counts, idf).toarray() * np.where(known, LITERAL_WEIGHT, UNKNOWN_WEIGHT)
    return words, Bag((Vocabulary.of("word", block.names, idf, USUAL_IDF),)), weights


def _expanded(kind: str, seeds: list[Document], knowledge: Knowledge, title: float, weight: float) -> Profile:
    """The attributes of each label's nearest concepts."""
    near = knowledge.match(term_vectors(seeds, knowledge, title), NEAREST_CONCEPTS)
    attributes = near @ knowledge.postings.T
    terms = np.unique(attributes.indices)
    names = [knowledge.terms[term] for term in terms.tolist()]
    bag = Bag((Vocabulary.of(kind, names, knowledge.idf[terms], float(np.median(knowledge.idf))),))
    return Words(knowledge.analyzer, title), bag, weight * unit_rows(attributes[:, terms].toarray())


def _direction(kind: str, seeds: list[Document], extractor: Extractor, weight: float) -> Profile:
    block = extractor(seeds)
    return extractor, Bag.dense(kind, block.names), weight * block.counts.toarray()


def _self_trained(
    model: Model,
    seeds: list[Document],
    documents: list[Document],
    index: Index | None,
    encoder: Encoder | None,
) -> Model:
    """The descriptions stay among the examples and keep a vote, so that no label dies out or drifts."""
    from ..learners.svm import fit_svm

    texts, labels = [*seeds, *documents], np.eye(len(seeds), dtype=bool)
    prior = np.vstack([model.scorer.scores(model.featurizer.vectors(each)) for each in batches(documents)])
    unknown = np.zeros((len(texts), 0), bool)
    featurizer, X = Featurizer.fit("auto", index, model.featurizer.settings, texts, unknown, encoder)
    scores = vote = VOTE * prior / ((prior - prior.mean(axis=1, keepdims=True)).std() or 1)
    for _ in range(ROUNDS):
        scores = scores - scores.mean(axis=0) / 2  # a label that suits every text a little must not take all
        trusted = _surest(scores)
        rows = np.append(np.arange(len(seeds)), len(seeds) + trusted)
        scorer = fit_svm(
            X[rows], np.vstack([labels, labels[scores[trusted].argmax(axis=1)]]), C=SELF_TRAINING_C
        )
        scores = scorer.scores(X[len(seeds) :]) + vote
    return replace(model, featurizer=featurizer, scorer=scorer, calibration=Calibration(USUAL_SLOPE))


def _surest(scores: Scores) -> NDArray[np.int64]:
    """Of the documents that go to each label, those with the widest lead over their second label."""
    lead, best = np.diff(np.sort(scores, axis=1)[:, -2:])[:, 0], scores.argmax(axis=1)
    order = np.argsort(-lead, kind="stable")
    own = (order[best[order] == label] for label in range(scores.shape[1]))
    return np.concatenate([each[: int(np.ceil(TRUSTED_SHARE * len(each)))] for each in own])
