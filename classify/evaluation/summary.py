"""From variants' trials to their results: means, deviations, and the comparison with a baseline."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ..corpora.corpus import Document
from ..features.space import Labels
from ..learners.thresholds import is_single_label
from .protocols import Split
from .results import Comparison, Confusion, Difference, Example, LabelResult, Result
from .significance import f1_standard_error, macro_sign_test, normal_test, paired_t_test
from .trials import Trial, Variant

EXAMPLES = 12
CONFUSIONS, EXAMPLES_OF_A_CONFUSION = 20, 3
COVERAGE_POINTS = 40
EXCERPT = 300  # characters


@dataclass(frozen=True)
class _Measured:
    result: Result
    by_split: dict[str, list[float]]
    by_document: NDArray[np.int64]  # over all its tests: labels right, and labels predicted plus labels true


@dataclass(frozen=True)
class Summary:
    """The corpus and the splits that all of an evaluation's trials share."""

    documents: Sequence[Document]
    names: Sequence[str]
    Y: Labels
    splits: Sequence[Split]

    def results(self, variants: Sequence[Variant], trials: Sequence[Sequence[Trial]]) -> list[Result]:
        """A variant's baseline is the first before it with the same classifier, or else the very first."""
        first, *others = measured = list(map(self._measure, variants, trials, strict=True))
        results = [first.result]
        for at, each in enumerate(others, 1):
            alike = (base for base in measured[:at] if base.result.classifier == each.result.classifier)
            results.append(replace(each.result, comparison=self._compare(each, next(alike, first))))
        return results

    def _measure(self, variant: Variant, trials: Sequence[Trial]) -> _Measured:
        by_split: dict[str, list[float]] = {}
        by_document = np.zeros((len(self.Y), 2), dtype=np.int64)
        predicted = np.zeros_like(self.Y)
        for trial, split in reversed(list(zip(trials, self.splits, strict=True))):
            truth, averages = self.Y[split.test], trial.tally.averages()
            if is_single_label(self.Y):
                averages["accuracy"] = float((trial.predicted == truth).all(axis=1).mean())
            for name, value in averages.items():
                by_split.setdefault(name, []).append(value)
            by_document[split.test, 0] += (trial.predicted & truth).sum(axis=1)
            by_document[split.test, 1] += trial.predicted.sum(axis=1) + truth.sum(axis=1)
            predicted[split.test] = trial.predicted

        tested = np.unique(np.concatenate([split.test for split in self.splits]))
        predictions: dict[int, list[str]] = {row: [] for row in tested.tolist()}
        for row, label in np.argwhere(predicted).tolist():
            predictions[row].append(self.names[label])
        useful: dict[str, list[str]] = {}
        for label, feature in trials[0].useful:
            useful.setdefault(self.names[label], []).append(feature)
        means = {name: float(np.mean(values)) for name, values in by_split.items()}
        result = Result(
            name=variant.name,
            features=variant.features,
            classifier=variant.classifier,
            accuracy=means.pop("accuracy", None),
            **means,
            deviation={name: _deviation(values) for name, values in by_split.items()},
            dimensions=round(np.mean([each.dimensions for each in trials])),
            options=dict(variant.options),
            labels=self._by_label(trials),
            useful_features=useful,
            comparison=None,
            confusions=self._confusions(predictions),
            coverage=self._coverage(trials),
            predictions=predictions,
        )
        return _Measured(result, by_split, by_document)

    def _confusions(self, predictions: Mapping[int, list[str]]) -> list[Confusion]:
        rows: dict[tuple[str, str], list[int]] = {}
        for row, given in predictions.items():
            true = set(self.documents[row].labels)
            for pair in product(sorted(true.difference(given)), sorted(set(given) - true)):
                rows.setdefault(pair, []).append(row)
        return [
            Confusion(
                *pair,
                len(found),
                [self._example(row, [], predictions[row]) for row in found[:EXAMPLES_OF_A_CONFUSION]],
            )
            for pair, found in sorted(rows.items(), key=lambda each: -len(each[1]))[:CONFUSIONS]
        ]

    def _coverage(self, trials: Sequence[Trial]) -> list[tuple[float, float, float]]:
        """Over the tests of all splits together."""
        sureness = np.concatenate([each.sureness for each in trials])
        given = np.concatenate([each.predicted.sum(axis=1) for each in trials])
        pairs = zip(trials, self.splits, strict=True)
        right = np.concatenate([(each.predicted & self.Y[split.test]).sum(axis=1) for each, split in pairs])
        if not given.any():
            return []
        cuts = np.quantile(sureness[given > 0], np.arange(COVERAGE_POINTS) / COVERAGE_POINTS, method="lower")
        return [
            (float(cut), float(covered.mean()), float(right[covered].sum() / given[covered].sum()))
            for cut in np.unique(cuts)[::-1]
            for covered in [(sureness >= cut) & (given > 0)]
        ]

    def _by_label(self, trials: Sequence[Trial]) -> dict[str, LabelResult]:
        examples = np.mean([self.Y[split.train].sum(axis=0) for split in self.splits], axis=0)
        table = np.array([(each.tally.support, each.tally.bep, each.tally.f1) for each in trials])
        results = {}
        for j in np.flatnonzero(table[:, 0].any(axis=0)).tolist():
            support, bep, f1 = table[table[:, 0, j] > 0, :, j].T
            results[self.names[j]] = LabelResult(
                examples=float(examples[j]),
                tested=float(support.mean()),
                bep=float(bep.mean()),
                f1=float(f1.mean()),
                bep_deviation=_deviation(bep),
                f1_deviation=_deviation(f1),
            )
        return results

    def _compare(self, ours: _Measured, theirs: _Measured) -> Comparison:
        """Several splits get the paired t-test and one gets the sign test, as in Gabrilovich and Markovitch.

        On one split, micro-F1 and accuracy are tested over documents, in agreement with the interval.
        """
        new, old = ours.result, theirs.result
        by_bep = macro_sign_test(*([each.bep for each in side.labels.values()] for side in (new, old)))
        by_f1 = macro_sign_test(*([each.f1 for each in side.labels.values()] for side in (new, old)))
        error = f1_standard_error(ours.by_document, theirs.by_document)
        by_document, interval = normal_test(new.micro_f1 - old.micro_f1, error)

        def test(name: str) -> tuple[float, str]:
            if len(self.splits) > 1:
                return paired_t_test(ours.by_split[name], theirs.by_split[name]), "paired t-test"
            if name in ("accuracy", "micro_f1"):
                return by_document, "paired z-test over documents"
            return (by_f1 if name == "macro_f1" else by_bep).p, "macro sign test"

        differences = {
            name: Difference(value - old.measures[name], *test(name)) for name, value in new.measures.items()
        }
        now, before = self._right(new), self._right(old)
        fixed, broken = (
            [
                self._example(row, old.predictions[row], new.predictions[row])
                for row in sorted(rows)[:: len(rows) // EXAMPLES or 1][:EXAMPLES]
            ]
            for rows in (now - before, before - now)
        )
        return Comparison(
            old.name, differences, interval, by_bep, len(now - before), len(before - now), fixed, broken
        )

    def _right(self, result: Result) -> set[int]:
        return {row for row, given in result.predictions.items() if {*given} == {*self.documents[row].labels}}

    def _example(self, row: int, before: list[str], after: list[str]) -> Example:
        document = self.documents[row]
        whole = ": ".join(filter(None, (document.title, document.text[: 4 * EXCERPT])))
        text = textwrap.wrap(" ".join(whole.split()), EXCERPT) or [""]
        excerpt = text[0] + " …" * (len(text) > 1)
        return Example(document.id, excerpt, list(document.labels), before, after)


def _deviation(values: Sequence[float] | NDArray[np.float64]) -> float:
    return float(np.std(values, ddof=1)) if len(values) > 1 else 0.0
