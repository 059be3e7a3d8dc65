"""What an experiment is made of, and what it finds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from crawler import InputError
from indexer import Index

from ..corpora.corpus import Corpus
from ..evaluation.exhibits import Exhibit, results_table
from ..evaluation.results import Evaluation
from ..evaluation.trials import Variant
from ..features.knowledge import KnowledgeBase, open_index
from ..features.settings import FeatureSettings


@dataclass(frozen=True)
class Task:
    """How an experiment treats a corpus that it knows by name. One corpus may give several tasks."""

    corpus: str
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Run:
    """What there is to show: each task's corpus and, if the experiment has variants, its evaluation."""

    title: str
    corpora: Sequence[Corpus]
    evaluations: Sequence[Evaluation]
    settings: FeatureSettings
    kb: KnowledgeBase

    @cached_property
    def index(self) -> Index:
        if (index := open_index(self.kb)) is None:
            raise InputError("This experiment needs a knowledge base; give one with --kb.")
        return index


Layout = Callable[[Run], Sequence[Exhibit]]


def every_measure(run: Run) -> list[Exhibit]:
    return [results_table(each) for each in run.evaluations]


@dataclass(frozen=True)
class Experiment:
    """Variants to measure on each corpus, and a layout that shows them.

    Options are those of `evaluate`. A task's override the experiment's, and the user's override both.
    """

    title: str
    variants: Sequence[Variant] = ()
    show: Layout = every_measure
    tasks: Sequence[Task] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    required: Sequence[str] = ()  # options without which it would mean nothing
    note: str = ""
    needs_corpus: bool = True


@dataclass(frozen=True)
class Findings:
    name: str
    title: str
    exhibits: Sequence[Exhibit]
    evaluations: Sequence[Evaluation]
    notes: Sequence[str]
    versions: Mapping[str, str]

    def to_json(self) -> dict[str, Any]:
        exhibits = [asdict(each) for each in self.exhibits]
        return vars(self) | {
            "exhibits": exhibits,
            "evaluations": [each.to_json() for each in self.evaluations],
        }
