"""Tables and plots as plain data, which the terminal, JSON and the HTML report each show in their way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from .results import Evaluation, Result

MEASURES = {
    "accuracy": "accuracy",
    "micro_bep": "micro BEP",
    "macro_bep": "macro BEP",
    "micro_f1": "micro F1",
    "macro_f1": "macro F1",
}
MARK = "*"
MARK_NOTE = f"{MARK} differs from the baseline at p < 0.05."


@dataclass(frozen=True)
class Table:
    """`rivals` tells whether its "rows" or its "columns" compete, so that a report can show the best."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    rivals: Literal["rows", "columns"] | None = None


@dataclass(frozen=True)
class Plot:
    """Series over the same named points. A series that is one number is a level line."""

    title: str
    x_label: str
    y_label: str
    points: Sequence[str]
    series: Mapping[str, Sequence[float] | float]
    bars: bool = False

    def table(self) -> Table:
        columns = [
            each if isinstance(each, Sequence) else [each] * len(self.points) for each in self.series.values()
        ]
        rows = [[point, *(f"{each[at]:.3f}" for each in columns)] for at, point in enumerate(self.points)]
        return Table(f"{self.title}: {self.y_label}", [self.x_label, *self.series], rows, rivals="columns")


Exhibit = Table | Plot


def mark(result: Result, measure: str) -> str:
    return MARK if result.comparison and result.comparison.differences[measure].significant else ""


def figure(result: Result, measure: str, splits: int) -> str:
    """Such as `0.854 ±0.004*`: the mean, its deviation over splits, and whether it beats chance."""
    deviation = f" ±{result.deviation[measure]:.3f}" if splits > 1 else ""
    return f"{result.measures[measure]:.3f}{deviation}{mark(result, measure)}"


def results_table(evaluation: Evaluation) -> Table:
    """Every measure of every variant, and under them each comparison in words."""
    results, measures = evaluation.results, list(evaluation.results[0].measures)
    rows = [
        [each.name, each.classifier, *(figure(each, m, evaluation.splits) for m in measures)]
        for each in results
    ]
    notes = [_verdict(each) for each in results if each.comparison]
    if any(mark(each, measure) for each in results for measure in measures):
        notes.append(MARK_NOTE)
    if untested := len(evaluation.untested_labels):
        notes.append(f"Labels with no test document, left out of the macro averages: {untested}.")
    title = f"{evaluation.corpus}: {evaluation.description}"
    return Table(title, ["features", "classifier", *map(MEASURES.__getitem__, measures)], rows, notes, "rows")


def _verdict(result: Result) -> str:
    assert result.comparison
    against, signs = result.comparison, result.comparison.sign_test
    measure = "micro_f1" if result.accuracy is None else "accuracy"
    low, high = against.interval
    return (
        f"{result.name} against {against.baseline}: {MEASURES[measure]} "
        f"{against.differences[measure].value:+.3f} (95% interval {low:+.3f} to {high:+.3f}); "
        f"labels won {signs.wins}, lost {signs.losses}, tied {signs.ties} "
        f"({signs.sidedness} sign test, p = {signs.p:.2g})."
    )
