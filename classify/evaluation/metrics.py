"""Break-even point and F1, from counts that add up over labels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..features.space import Labels
from ..learners.scorers import Scores

Counts = NDArray[np.int64]


def break_even_hits(scores: Scores, truth: Labels) -> Counts:
    """For each label with R true documents, how many are among its R highest scores.

    Ties go against the classifier: of the documents at the cut-off, the false ones come first.
    """
    wanted = truth.sum(axis=0)
    cutoff = np.sort(scores, axis=0)[-wanted, np.arange(len(wanted))]
    surely = (truth & (scores > cutoff)).sum(axis=0)
    hits: Counts = np.maximum(surely, wanted - (~truth & (scores >= cutoff)).sum(axis=0))
    return hits


@dataclass(frozen=True)
class Tally:
    """Counts for each label on one test set."""

    support: Counts  # documents that have the label
    hits: Counts  # of those, how many rank above the break-even point
    predicted: Counts
    correct: Counts

    @classmethod
    def of(cls, scores: Scores, predicted: Labels, truth: Labels) -> Tally:
        hits = break_even_hits(scores, truth)
        return cls(truth.sum(axis=0), hits, predicted.sum(axis=0), (predicted & truth).sum(axis=0))

    @property
    def bep(self) -> NDArray[np.float64]:
        """Each label's break-even point; NaN for a label with no test document."""
        return self.hits / np.where(self.support, self.support, np.nan)

    @property
    def f1(self) -> NDArray[np.float64]:
        """Each label's F1; NaN for a label with no test document."""
        return 2 * self.correct / np.where(self.support, self.support + self.predicted, np.nan)

    def averages(self) -> dict[str, float]:
        """Micro averages pool the counts. Macro averages are over the labels that have a test document."""
        return {
            "micro_bep": float(self.hits.sum() / self.support.sum()),
            "macro_bep": float(np.nanmean(self.bep)),
            "micro_f1": float(2 * self.correct.sum() / (self.support + self.predicted).sum()),
            "macro_f1": float(np.nanmean(self.f1)),
        }
