"""Who won an evaluation, by how much, and how surely."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

from classify import MEASURES, Evaluation, Result


@dataclass(frozen=True)
class Verdict:
    """Results are ranked by accuracy or, where a document may have several labels, by micro F1.

    The `rival` is the best of those that a significance test compared with the winner.
    """

    measure: str
    ranking: list[Result]
    rival: Result | None

    @classmethod
    def of(cls, evaluation: Evaluation) -> Verdict:
        measure = "micro_f1" if evaluation.results[0].accuracy is None else "accuracy"
        winner, *others = ranking = sorted(evaluation.results, key=lambda each: -each.measures[measure])
        tested = (each for each in others if _is_baseline(each, winner) or _is_baseline(winner, each))
        return cls(measure, ranking, next(tested, None))

    @property
    def winner(self) -> Result:
        return self.ranking[0]

    def lead_over(self, other: Result) -> float:
        """In points, which are hundredths."""
        return round(100 * (self.winner.measures[self.measure] - other.measures[self.measure]), 9)

    @property
    def p(self) -> float:
        """The p-value of the lead over the rival."""
        assert self.rival
        comparison = (self.winner if _is_baseline(self.rival, self.winner) else self.rival).comparison
        assert comparison
        return comparison.differences[self.measure].p

    @property
    def is_sure(self) -> bool:
        return bool(self.rival and self.lead_over(self.rival) and self.p < 0.05)

    def __str__(self) -> str:
        winner, rival = self.winner, self.rival
        score = f"{MEASURES[self.measure]} {winner.measures[self.measure]:.3f}"
        if not rival:
            return f"“{winner.name}” has {score}, and nothing was compared with it."
        tied = [f"“{each.name}”" for each in self.ranking if not self.lead_over(each)]
        if not self.lead_over(rival):
            return f"Nobody wins: {_listed(tied)} tie at {score}."
        leads = [f"{_points(self.lead_over(rival))} above “{rival.name}”"]
        if len(tied) == 1 and (second := self.ranking[1]) is not rival:
            leads.insert(0, f"{_points(self.lead_over(second))} above “{second.name}”")
        p = "p < 0.001" if self.p < 0.001 else f"p = {self.p:.2g}"
        wins = "wins" if len(tied) == 1 else "share the win"
        lead = "that lead" if len(leads) == 1 else f"the lead over “{rival.name}”"
        surely = "is unlikely to be" if self.is_sure else "could be"
        return f"{_listed(tied)} {wins} with {score}, {_listed(leads)}; {lead} {surely} chance ({p})."


def opening(evaluations: Sequence[Evaluation]) -> str:
    """A report's first sentence. It is empty for an experiment that evaluates nothing."""
    verdicts = [*map(Verdict.of, evaluations)]
    if len(verdicts) < 2:
        return "".join(map(str, verdicts))
    leads = [(each, each.lead_over(each.ranking[1])) for each in verdicts if each.rival]
    wins = Counter(each.winner.name for each, lead in leads if lead)
    if not wins:
        return f"None of the {len(verdicts)} evaluations has a winner."
    name, most = wins.most_common(1)[0]
    if len(level := [f"“{each}”" for each in wins if wins[each] == most]) > 1:
        return f"Nobody wins overall: {_listed(level)} each win {most} of the {len(verdicts)} evaluations."
    won = [(each, lead) for each, lead in leads if lead and each.winner.name == name]
    sure = sum(each.is_sure for each, _ in won)
    return (
        f"“{name}” wins {most} of the {len(verdicts)} evaluations, in which it is on average "
        f"{_points(mean(lead for _, lead in won))} above the next best; by the tests with the baseline, "
        f"{most - sure or 'none'} of these wins could be chance (p ≥ 0.05)."
    )


def _is_baseline(baseline: Result, other: Result) -> bool:
    return bool(other.comparison and other.comparison.baseline == baseline.name)


def _points(lead: float) -> str:
    return f"{lead:.1f} points" if lead >= 0.05 else "under 0.1 points"


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
