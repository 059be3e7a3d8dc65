"""The tables that only a report has, and what the measures in any table mean."""

import re
from dataclasses import dataclass

from classify import Evaluation, Table

from .verdict import Verdict

MOST_CHANGES = 10  # labels won, and as many lost
MOST_CONFUSIONS = 10
PRECISIONS = (0.9, 0.95, 0.99)
MEANINGS = {
    "accuracy": "the share of test documents that get the right label",
    "BEP": "the break-even point: with documents ranked by their score for a label, the precision (the share "
    "of those taken that have the label) at the cut where it equals the recall (the share of those with the "
    "label that are taken)",
    "F1": "the harmonic mean of precision (the share of labels given that are right) and recall (the share "
    "of true labels that are given)",
    "micro": "counted over all labels at once, so that large labels weigh most",
    "macro": "the mean over labels, so that each weighs the same",
    "±": "the standard deviation over the splits into training and test documents",
    "baseline": "the first feature set, with which the others are compared",
    "interval": "the range in which the true difference is likely to lie",
    "sign test": "asks whether so many more labels could be won than lost by chance",
}


@dataclass(frozen=True)
class Change:
    """A label's break-even point for the rival and for the winner."""

    label: str
    tested: float
    before: float
    after: float

    @property
    def points(self) -> float:
        return round(100 * (self.after - self.before), 9)


def changes(verdict: Verdict) -> list[Change]:
    """Every label, from the winner's largest gain to its largest loss, and then by size."""
    before = (verdict.rival or verdict.winner).labels
    labels = verdict.winner.labels.items()
    found = [Change(name, each.tested, before[name].bep, each.bep) for name, each in labels]
    return sorted(found, key=lambda each: (-each.points, -each.tested))


def label_table(verdict: Verdict, measure: str) -> Table:
    """Each label's "bep" or "f1" for every result, the winner's first, in the order of its gain."""
    winner, rival = verdict.winner, verdict.rival

    def gain(name: str) -> float:
        ours, theirs = (getattr(each.labels[name], measure) for each in (winner, rival or winner))
        return float(100 * (ours - theirs))

    rows = [
        [
            name,
            *(f"{getattr(each.labels[name], measure):.3f}" for each in verdict.ranking),
            *([f"{gain(name):+.1f}"] if rival else []),
            f"{label.examples:,.0f} / {label.tested:,.0f}",
        ]
        for name, label in sorted(winner.labels.items(), key=lambda item: (-gain(item[0]), -item[1].tested))
    ]
    columns = [
        "label",
        *(each.name for each in verdict.ranking),
        *["points gained"] * bool(rival),
        "train / test",
    ]
    notes = [f"Points gained are hundredths, of “{winner.name}” over “{rival.name}”."] if rival else []
    notes.append("The last figures count the label's training and test documents.")
    return Table(f"Each label's {measure.upper()}", columns, rows, notes, rivals="columns")


def coverage_table(evaluation: Evaluation) -> Table:
    def widest(curve: list[tuple[float, float, float]], least: float) -> str:
        return f"{max((coverage for _, coverage, precision in curve if precision >= least), default=0):.0%}"

    rows = [
        [each.name, *(widest(each.coverage, least) for least in PRECISIONS)] for each in evaluation.results
    ]
    note = "These cuts are chosen on the test documents; odpkit train --precision sets one without them."
    return Table("Coverage", ["coverage at precision", *(f"{each:.0%}" for each in PRECISIONS)], rows, [note])


def best_cells(table: Table) -> set[tuple[int, int]]:
    """The row and column of each highest figure among a table's rivals, unless all of them are equal."""
    contests: dict[int, dict[tuple[int, int], float]] = {}
    for row, cells in enumerate(table.rows if table.rivals else []):
        for column, cell in enumerate(cells[1:], 1):
            if figure := re.match(r"[01]\.\d{3}", cell):
                contest = contests.setdefault(column if table.rivals == "rows" else row, {})
                contest[row, column] = float(figure[0])
    ranges = [(each, min(each.values()), max(each.values())) for each in contests.values()]
    return {place for each, low, high in ranges for place in each if each[place] == high > low}


def meanings_in(table: Table) -> dict[str, str]:
    cells = (cell for row in table.rows for cell in row[1:])
    text = " ".join([table.title, *table.columns, *cells, *table.notes])
    return {term: each for term, each in MEANINGS.items() if re.search(rf"(?<!\w){term}(?![^\W\d])", text)}
