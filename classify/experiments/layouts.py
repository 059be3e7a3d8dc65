"""The shapes in which the papers show their measurements."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..evaluation.exhibits import MARK_NOTE, MEASURES, Exhibit, Plot, Table, figure, mark
from ..evaluation.results import Evaluation, Result
from .declaration import Run

SIZES = (1, 10, 30, 100, 300, 1000)  # where the bins of training documents start
LARGEST = 10  # labels that get a row of their own


@dataclass(frozen=True)
class Gains:
    """A row for each corpus and measure: every variant, and its gain relative to the baseline."""

    measures: Sequence[str] = ("micro_bep", "macro_bep")

    def __call__(self, run: Run) -> list[Exhibit]:
        names = list(dict.fromkeys(result.name for each in run.evaluations for result in each.results))
        rows = []
        for evaluation in run.evaluations:
            for measure in self.measures:
                cells = {each.name: self._cell(each, measure, evaluation) for each in evaluation.results}
                rows.append([evaluation.corpus, MEASURES[measure], *(cells.get(name, "") for name in names)])
        return [Table(run.title, ["corpus", "measure", *names], rows, [MARK_NOTE], "columns")]

    def _cell(self, result: Result, measure: str, evaluation: Evaluation) -> str:
        value = result.measures[measure]
        baseline = evaluation[result.comparison.baseline].measures[measure] if result.comparison else 0
        return f"{value:.3f}" + (f" ({value / baseline - 1:+.1%}){mark(result, measure)}" if baseline else "")


@dataclass(frozen=True)
class ByLabel:
    """A table for each measure, "bep" or "f1": the largest labels, then the micro average."""

    measures: Sequence[str] = ("bep", "f1")

    def __call__(self, run: Run) -> list[Exhibit]:
        return [self._table(each, measure) for each in run.evaluations for measure in self.measures]

    def _table(self, evaluation: Evaluation, measure: str) -> Table:
        results, micro = evaluation.results, f"micro_{measure}"
        sizes = {name: label.examples for name, label in results[0].labels.items()}
        rows = [
            [name, *(f"{getattr(each.labels[name], measure):.3f}" for each in results)]
            for name in sorted(sizes, key=sizes.__getitem__, reverse=True)[:LARGEST]
        ]
        rows.append([MEASURES[micro], *(figure(each, micro, evaluation.splits) for each in results)])
        title = f"{measure.upper()} on {evaluation.corpus}: {evaluation.description}"
        return Table(title, ["label", *(each.name for each in results)], rows, [MARK_NOTE], "columns")


@dataclass(frozen=True)
class Curves:
    """A measure against one feature option. Variants named `series: anything` lie on one curve, and those
    that do not set the option are level lines."""

    option: str
    x_label: str
    measure: str = "macro_bep"

    def __call__(self, run: Run) -> list[Exhibit]:
        return [self._plot(each) for each in run.evaluations]

    def _plot(self, evaluation: Evaluation) -> Plot:
        levels: dict[str, float] = {}
        curves: dict[str, dict[float, float]] = {}
        for each in evaluation.results:
            if self.option in each.options:
                curve = curves.setdefault(each.name.partition(":")[0], {})
                curve[each.options[self.option]] = each.measures[self.measure]
            else:
                levels[each.name] = each.measures[self.measure]
        points = sorted({x for curve in curves.values() for x in curve})
        series = levels | {name: [curve.get(x, np.nan) for x in points] for name, curve in curves.items()}
        return Plot(
            evaluation.corpus, self.x_label, MEASURES[self.measure], [f"{x:g}" for x in points], series
        )


def gain_by_size(run: Run) -> list[Exhibit]:
    """The labels of all tasks, binned by size: the last variant's mean gain over the first, in points."""
    gains: dict[int, list[float]] = {}
    for evaluation in run.evaluations:
        before, after = evaluation.results[0].labels, evaluation.results[-1].labels
        for name, label in before.items():
            at = int(np.digitize(label.examples, SIZES[1:]))
            gains.setdefault(at, []).append(100 * (after[name].bep - label.bep))
    ends = [*(f"–{size - 1}" for size in SIZES[1:]), "+"]
    points = [f"{SIZES[at]}{ends[at]} ({len(gains[at])})" for at in sorted(gains)]
    means = [float(np.mean(gains[at])) for at in sorted(gains)]
    x_label, y_label = "training documents (labels)", "mean gain in BEP, in points"
    return [Plot(run.title, x_label, y_label, points, {"gain": means}, bars=True)]
