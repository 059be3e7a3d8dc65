"""What an evaluation returns. These fields are also the keys of its JSON."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from .significance import LEVEL, SignTest


@dataclass(frozen=True)
class LabelResult:
    """Means over the splits that tested the label; `examples` counts its training documents."""

    examples: float
    tested: float
    bep: float
    f1: float
    bep_deviation: float
    f1_deviation: float


@dataclass(frozen=True)
class Difference:
    """A measure less the baseline's, with the p-value that `test` gives it."""

    value: float
    p: float
    test: str

    @property
    def significant(self) -> bool:
        return self.p < LEVEL


@dataclass(frozen=True)
class Example:
    """A test document, with the labels that the baseline gave it and those that it gets now."""

    id: str
    text: str
    labels: list[str]
    before: list[str]
    after: list[str]


@dataclass(frozen=True)
class Confusion:
    """How many tested documents lacked their `label` and got `predicted` instead, and some of them."""

    label: str
    predicted: str
    count: int
    examples: list[Example]


@dataclass(frozen=True)
class Comparison:
    """A result beside its baseline. `interval` is a 95% interval on the difference in micro-F1.

    A document is fixed if it now gets exactly its labels and did not before, and broken if the reverse.
    """

    baseline: str
    differences: dict[str, Difference]
    interval: tuple[float, float]
    sign_test: SignTest
    fixed: int
    broken: int
    fixed_examples: list[Example]
    broken_examples: list[Example]


@dataclass(frozen=True)
class Result:
    """One variant's means over the splits, and in `deviation` their standard deviations.

    `confusions` has the commonest mistakes first. `coverage` has points of (threshold, coverage, precision):
    answering only where the classifier is at least that sure labels that share of the documents, and that
    share of those labels is right. A threshold is a trained model's score, or else a lead in margin.
    """

    name: str
    features: str
    classifier: str
    micro_bep: float
    macro_bep: float
    micro_f1: float
    macro_f1: float
    accuracy: float | None  # where each document has one label
    deviation: dict[str, float]
    dimensions: int
    options: dict[str, Any]
    labels: dict[str, LabelResult]
    useful_features: dict[str, list[str]]  # for each label, in the first split
    comparison: Comparison | None
    confusions: list[Confusion]
    coverage: list[tuple[float, float, float]]
    predictions: dict[int, list[str]] = field(repr=False)  # by row of `Corpus.documents`, when first tested

    @property
    def measures(self) -> dict[str, float]:
        names = ("accuracy", "micro_bep", "macro_bep", "micro_f1", "macro_f1")
        return {name: value for name in names if (value := getattr(self, name)) is not None}


@dataclass(frozen=True)
class Evaluation:
    """`untested_labels` are in no test document, and so in no macro average."""

    results: list[Result]
    corpus: str
    documents: int
    labels: int
    untested_labels: list[str]
    protocol: str
    splits: int
    settings: dict[str, Any]
    versions: dict[str, str]

    @property
    def description(self) -> str:
        return f"{self.documents:,} documents, {self.labels} labels, {self.protocol}"

    def __getitem__(self, name: str) -> Result:
        return {each.name: each for each in self.results}[name]

    def to_json(self) -> dict[str, Any]:
        """All but the predictions."""
        record = asdict(replace(self, results=[replace(each, predictions={}) for each in self.results]))
        for result in record["results"]:
            del result["predictions"]
            if result["accuracy"] is None:
                del result["accuracy"]
        return record
